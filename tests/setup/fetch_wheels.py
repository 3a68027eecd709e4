"""A few small real packages for the system's Python, one for each way to native code."""

import hashlib
import os
import sys
from pathlib import Path

from setup.fetching import keep, run
from support.loaders import CACHE

PYTHON = "/usr/bin/python3"
PINS = [
    "cffi==2.1.1",
    "numpy==2.4.6",
    "pycparser==3.12",
    "python-magic==0.4.27",
    "pyyaml==6.0.5",
    "pyzbar==0.1.9",
    "soundfile==0.14.0",
    "typing-extensions==4.16.0",
]
FOLDER = CACHE / "parts" / f"wheels-{hashlib.sha256(repr([PINS, os.path.realpath(PYTHON)]).encode()).hexdigest()[:12]}"


def fetch(scratch: Path) -> None:
    pip = [sys.executable, "-m", "pip", "--python", PYTHON, "install", "-q", "--no-deps", "--only-binary=:all:"]
    run(*pip, "--target", scratch / "files", *PINS)


if __name__ == "__main__" and Path(PYTHON).exists():
    keep("a few real wheels", FOLDER, fetch)
