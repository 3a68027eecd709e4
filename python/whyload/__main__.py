"""`python -m whyload` is the command, for the Python that runs it."""

import os
import signal
import subprocess
import sys

from . import _caller
from ._binary import binary
from ._errors import Error


def main() -> int:
    try:
        command = [binary(), *_caller.option(is_live=False), *sys.argv[1:]]
        if sys.platform == "win32":  # its exec would give the prompt back before the command has ended
            signal.signal(signal.SIGINT, lambda *_: None)
            return subprocess.call(command)
        # Python ignores these, and the command of `whyload run` would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(command[0], command, _caller.environment())
    except (Error, OSError) as error:
        print(f"whyload: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
