"""What the binary must know of this live process, and cannot read from files."""

import json
import os
import sys
from typing import Dict, List, Optional

# The loader and the interpreter read these once, as the process starts. The rest, such as CUDA_VISIBLE_DEVICES, are
# read by libraries that load later.
READ_AT_START = ("LD_", "GLIBC_TUNABLES", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


def _starting_environment() -> Optional[Dict[str, str]]:
    """None where there is no /proc, or where setproctitle has written over it."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0")[:-1]]
    except OSError:
        return None
    return {name: value for name, _, value in entries} if all(sign for _, sign, _ in entries) else None


def environment() -> Dict[str, str]:
    """The variables as they count for this process."""
    first = _starting_environment()
    if first is None:
        return dict(os.environ)
    variables = {name: value for name, value in os.environ.items() if not name.startswith(READ_AT_START)}
    variables.update((name, value) for name, value in first.items() if name.startswith(READ_AT_START))
    return variables


def set_too_late() -> List[str]:
    """The variables that the program has changed in vain."""
    counted = environment()
    names = ("LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH")
    return [name for name in names if os.environ.get(name) != counted.get(name)]


def _loaded_libraries() -> List[str]:
    try:
        with open("/proc/self/maps", "rb") as file:
            rows = [os.fsdecode(line).rstrip("\n").split(None, 5) for line in file]
    except OSError:
        return []
    paths = {row[5] for row in rows if len(row) == 6 and "x" in row[1] and ".so" in os.path.basename(row[5])}
    # No library needs an extension module, and there can be more of them than an argument has room for.
    return sorted(path for path in paths if ".cpython-" not in path and not path.endswith(".abi3.so"))


def option(*, is_live: bool, wants_text: bool = False, no_gpu: bool = False) -> List[str]:
    """The first two words of the binary's command line; src/cli/caller.c reads them."""
    caller = {
        "python": sys.executable or None,
        "path": [entry or os.curdir for entry in sys.path if isinstance(entry, str)],
        "libraries": _loaded_libraries() if is_live else [],
        "text": wants_text,
        "no_gpu": no_gpu,
    }
    return ["--caller", json.dumps(caller)]
