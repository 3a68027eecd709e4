"""For the tests of the Python package: Jupyter, in a folder of its own, and the oldest Python that the wheel allows."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from setup.fetch_loaders import run
from support.loaders import CACHE

PINS = ["ipykernel==7.4.0", "ipython==9.19.1", "jupyter_client==8.10.0"]
JUPYTER = CACHE / "parts" / f"jupyter-{hashlib.sha256(repr([PINS, sys.version]).encode()).hexdigest()[:12]}"
OLDEST = CACHE / "parts/python-3.6"


def fetch_jupyter(folder: Path) -> None:
    run(sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", "--target", folder, *PINS)


def fetch_oldest(folder: Path) -> None:
    """The interpreter finds its prefix by itself, so the environment can be moved."""
    env = os.environ | {"MAMBA_ROOT_PREFIX": str(folder.with_name("mamba")), "HOME": str(folder.parent)}
    run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "python=3.6", "pip", env=env)


def keep(folder: Path, fetch: Callable[[Path], None]) -> None:
    if folder.exists():
        return
    print(f"fetching {folder.name}", flush=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            fetch(Path(scratch, "files"))
            Path(scratch, "files").rename(folder)
    except FileNotFoundError as error:
        print(f"  its tests will be skipped: {error.filename} is not installed")
    except subprocess.CalledProcessError as error:
        print(f"  its tests will be skipped: {error.stderr.strip()}")


if __name__ == "__main__":
    keep(JUPYTER, fetch_jupyter)
    keep(OLDEST, fetch_oldest)
