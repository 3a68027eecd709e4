from ._report import Report


class Error(Exception):
    """whyload gave no report: its binary is missing, refused the request, failed, or took too long."""


class RequirementError(RuntimeError):
    """From `require`. It is no ImportError, so that a handler for optional modules does not swallow it."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class CouldNotTell(UserWarning):
    """`require` found no error, but could not rule one out."""


# A traceback shows the public name.
Error.__module__ = RequirementError.__module__ = CouldNotTell.__module__ = "whyload"
