from ._report import Report


def complaint(report: Report) -> str:
    """The report may start with what is fine."""
    if report.verdict == "broken":
        return f"the requirements are not met\n\n{report}"
    return f"could not tell whether the requirements are met\n\n{report}"


class Error(Exception):
    """whyload gave no report: its binary is missing, refused the request, failed, or took too long."""


class RequirementError(RuntimeError):
    """From `require`. It is no ImportError, so that a handler for optional modules does not swallow it."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return complaint(self.report)


class CouldNotTell(UserWarning):
    """`require` found no error, but could not rule one out."""


# A traceback shows the public name.
Error.__module__ = RequirementError.__module__ = CouldNotTell.__module__ = "whyload"
