"""The IPython extension. It uses post_run_cell, since Colab already owns the custom exception handler."""

import codecs
import contextlib
import importlib
import os
import shlex
import subprocess
import sys
import tempfile
from typing import Any, List, Optional

from . import _process, _tracebacks, explain
from ._errors import Error, RequirementError

# The prompt waits for the diagnosis, so it gets less time than a call that the user made.
TIMEOUT = 20.0


def _after_cell(result: Any) -> None:
    """IPython would show an exception from here as a second traceback, and give it to %debug in place of the user's."""
    try:
        error = getattr(result, "error_in_exec", None)
        if error is None or isinstance(error, RequirementError) or not _tracebacks.may_be_about_loading(error):
            return
        report = explain(error, here=True, timeout=TIMEOUT)
        if report.verdict == "broken":
            importlib.import_module("IPython.display").display(report)
    except Error as failure:
        print(f"whyload has no diagnosis of the error above: {failure}", file=sys.stderr)
    except (Exception, KeyboardInterrupt):
        return


def _words(line: str) -> List[str]:
    splitter = shlex.shlex(line, posix=True)
    splitter.whitespace_split = True
    splitter.commenters = ""
    if os.name == "nt":
        splitter.escape = ""
    return [os.path.expanduser(word) for word in splitter]


def _relay(child: "subprocess.Popen[bytes]") -> None:
    assert child.stdout
    output = child.stdout.fileno()
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    for part in iter(lambda: os.read(output, 1 << 16), b""):
        print(decoder.decode(part), end="", flush=True)
    child.wait()


def _magic(line: str, cell: Optional[str] = None) -> None:
    """Runs a whyload command for this kernel's Python, as in `%whyload -m torch` or `%whyload fix --yes -m torch`.

    With `%%whyload explain`, the rest of the cell is the command's input.
    """
    with tempfile.TemporaryFile() as given:
        given.write(_process.encoded(cell or ""))
        given.seek(0)
        with _process.started(_words(line), given.fileno(), subprocess.STDOUT) as child:
            try:
                _relay(child)
            except KeyboardInterrupt:  # `fix` may have to roll back; a second interrupt kills it
                child.terminate()
                _relay(child)
                raise


def load(shell: Any) -> None:
    unload(shell)
    shell.events.register("post_run_cell", _after_cell)
    shell.register_magic_function(_magic, "line_cell", "whyload")


def unload(shell: Any) -> None:
    with contextlib.suppress(ValueError):
        shell.events.unregister("post_run_cell", _after_cell)
    for magics in shell.magics_manager.magics.values():
        magics.pop("whyload", None)
