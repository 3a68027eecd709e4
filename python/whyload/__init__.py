"""Why a module, a library or a GPU framework will not load in this Python. Each call runs the whyload binary.

    print(whyload.check("cv2"))
    whyload.require("torch", gpu=True)

In a notebook, `%load_ext whyload` diagnoses each cell that fails to load something.
"""

import warnings
from typing import Any, List, Optional, Sequence, Union

from . import _process, _tracebacks
from ._binary import binary
from ._errors import CouldNotTell, Error, RequirementError, complaint
from ._report import Evidence, Finding, Fix, Report, Unknown

__all__ = [
    "CouldNotTell",
    "Error",
    "Evidence",
    "Finding",
    "Fix",
    "Report",
    "RequirementError",
    "Unknown",
    "binary",
    "check",
    "explain",
    "require",
]

_TIMEOUT = 120.0


def _check_command(modules: Sequence[str], gpu: bool) -> List[str]:
    return ["check", *_process.module_options(modules), *(["--require-gpu"] if gpu else [])]


def check(*modules: str, gpu: bool = False, timeout: Optional[float] = _TIMEOUT) -> Report:
    """Predicts whether this process can import the modules, without importing them.

    With no module, checks the GPU and each package that has native code. With `gpu`, whatever stops the use of a GPU
    is an error. Raises Error if whyload gives no report.
    """
    return _process.report(_check_command(modules, gpu), timeout=timeout)


def explain(
    text: Union[str, bytes, BaseException], *, here: bool = False, timeout: Optional[float] = _TIMEOUT
) -> Report:
    """Diagnoses the text of a log, or an exception. With `here`, also checks this process for the faults in it."""
    words = ["explain", "--here"] if here else ["explain"]
    if isinstance(text, BaseException):
        # With no module at all, the check would report on every package, related or not.
        words += _process.module_options([_tracebacks.failed_module(text) or "sys"] if here else [])
        text = _tracebacks.as_text(text)
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"explain takes text or an exception, not {type(text).__name__}")
    return _process.report(words, text, timeout)


def require(
    *modules: str, gpu: bool = False, strict: bool = False, timeout: Optional[float] = _TIMEOUT
) -> Optional[Report]:
    """Raises RequirementError, with the diagnosis, if a module will not import, or with `gpu` will not use a GPU.

    If whyload cannot tell, or itself fails, this warns with CouldNotTell and lets the program go on; with `strict` it
    raises instead. Returns the report, or None if whyload gave none.
    """
    try:
        report = _process.report(_check_command(modules, gpu), timeout=timeout, no_gpu=not gpu)
    except Error as error:
        if strict:
            raise
        warnings.warn(f"nothing was checked: {error}", CouldNotTell, stacklevel=2)
        return None
    if report.verdict == "broken" or (strict and report.verdict != "ok"):
        raise RequirementError(report)
    if report.verdict != "ok":
        warnings.warn(complaint(report), CouldNotTell, stacklevel=2)
    return report


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext whyload`."""
    from . import _notebook

    _notebook.load(shell)


def unload_ipython_extension(shell: Any) -> None:
    """For `%unload_ext whyload`."""
    from . import _notebook

    _notebook.unload(shell)
