"""For the tests of the Python package: Jupyter, in a folder of its own, and the oldest Python that the wheel allows."""

import hashlib
import sys
from pathlib import Path

from setup.fetch_loaders import unpack_conda
from setup.fetching import keep, run
from support.loaders import CACHE

PINS = ["ipykernel==7.4.0", "ipython==9.19.1", "jupyter_client==8.10.0"]
JUPYTER = CACHE / "parts" / f"jupyter-{hashlib.sha256(repr([PINS, sys.version]).encode()).hexdigest()[:12]}"
OLDEST = CACHE / "parts/python-3.6"


def fetch_jupyter(scratch: Path) -> None:
    run(sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", "--target", scratch / "files", *PINS)


if __name__ == "__main__":
    keep("Jupyter", JUPYTER, fetch_jupyter)
    # The interpreter finds its prefix by itself, so the environment can be moved.
    keep("Python 3.6", OLDEST, lambda scratch: unpack_conda(scratch, "python=3.6", "pip", with_needs=True))
