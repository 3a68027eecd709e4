"""Runs the binary for this process."""

import contextlib
import json
import subprocess
from typing import Iterator, List, Optional, Sequence, Union

from . import _caller
from ._binary import binary
from ._errors import Error
from ._report import Report

STATUSES = {"ok": 0, "broken": 1, "unknown": 3}
SECONDS_TO_END = 1


def module_options(modules: Sequence[str]) -> List[str]:
    for module in modules:
        if not isinstance(module, str):
            raise TypeError(f"name each module as a string, not as a {type(module).__name__}")
        if not module or module.startswith("-") or not all(each.isalnum() or each in "._-" for each in module):
            raise ValueError(f"{module!r} is not the name of a module or a package")
    return [word for module in modules for word in ("-m", module)]


@contextlib.contextmanager
def started(words: Sequence[str], stdin: int, stderr: int, **wishes: bool) -> Iterator["subprocess.Popen[bytes]"]:
    """The process does not outlive the block. One that is stuck in a dead file system is not waited for."""
    try:
        command = [binary(), *_caller.option(is_live=True, **wishes), *words]
        child = subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=_caller.environment())
    except OSError as error:
        raise Error(f"whyload could not be started: {error}") from None
    try:
        yield child
    finally:
        for end in (child.terminate, child.kill):
            if child.poll() is None:
                end()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(SECONDS_TO_END)
        for pipe in (child.stdin, child.stdout, child.stderr):
            if pipe:
                with contextlib.suppress(OSError):
                    pipe.close()


def encoded(text: Union[str, bytes]) -> bytes:
    return text if isinstance(text, bytes) else text.encode("utf-8", "replace")


def report(
    words: Sequence[str], text: Union[str, bytes] = b"", timeout: Optional[float] = None, no_gpu: bool = False
) -> Report:
    """The binary writes JSON to its output, and the same report as text to its error stream."""
    with started([*words, "--json"], subprocess.PIPE, subprocess.PIPE, wants_text=True, no_gpu=no_gpu) as child:
        try:
            output, errors = child.communicate(encoded(text), timeout)
        except subprocess.TimeoutExpired:
            raise Error(f"whyload gave no answer within {timeout:g} seconds") from None
    said = errors.decode("utf-8", "replace").replace("\r\n", "\n").rstrip()
    try:
        raw = json.loads(output.decode("utf-8"))
        # A program that ignores SIGCHLD gets 0 for any status.
        if child.returncode in (STATUSES[raw["verdict"]], 0):
            return Report(raw, said, _caller.set_too_late())
    except (ValueError, KeyError, TypeError):
        pass
    raise Error(said or f"whyload gave no report, and ended with status {child.returncode}")
