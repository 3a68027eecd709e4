"""A venv with whyload's wheel, and a package `cam` whose extension module needs a library that is off the path."""

import os
import subprocess
import sys
from pathlib import Path

from support import wheels
from support.pages import succeed

UV = [str(Path(sys.executable).with_name("uv")), "--no-config", "--no-cache", "--offline", "--quiet"]
LIBRARY = "libcam.so.1"


def write_cam(site: Path, libraries: Path) -> None:
    (site / "cam").mkdir(parents=True)
    (site / "cam/__init__.py").write_text("from . import _core\n")
    (site / "cam/_core.so").write_bytes(wheels.extension("_core", needs=LIBRARY))
    succeed(
        Path(sys.executable).with_name("patchelf"), "--remove-rpath", site / "cam/_core.so"
    )  # so no link can cure it
    libraries.mkdir(parents=True)
    (libraries / LIBRARY).write_bytes(wheels.library(LIBRARY))


def write_cpu_torch(site: Path) -> None:
    (site / "torch").mkdir()
    (site / "torch/__init__.py").write_text("")
    (site / "torch/version.py").write_text("__version__ = '2.8.0+cpu'\ncuda = None\nhip = None\n")
    (site / "torch/_C.so").write_bytes(wheels.extension("_C"))
    (site / "torch/lib").mkdir()
    (site / "torch/lib/libtorch_global_deps.so").write_bytes(wheels.library("libtorch_global_deps.so"))


class Project:
    """Its Python is not on PATH."""

    def __init__(self, venv: Path) -> None:
        self.home = venv.parent
        self.python = venv / "bin/python"
        self.binary = venv / "bin/whyload"
        self.site = next(venv.glob("lib/*/site-packages"))
        self.libraries = self.home / "vendor/lib"
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "LANG": "C.UTF-8"}
        write_cam(self.site, self.libraries)

    @classmethod
    def with_wheel(cls, folder: Path, wheel: Path) -> "Project":
        succeed(*UV, "venv", "--python", os.path.realpath(sys.executable), folder / "venv")
        succeed(*UV, "pip", "install", "--python", folder / "venv", wheel)
        return cls(folder / "venv")

    def run(self, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        env = self.env | variables
        return subprocess.run(command, cwd=self.home, env=env, capture_output=True, text=True, timeout=300, check=False)

    def output(self, code: str, **variables: str) -> str:
        done = self.run(self.python, "-c", f"import ctypes, os, sys, whyload\n{code}", **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def replace_binary(self, script: str) -> None:
        """With a script of the same size, so that the package takes it for its own."""
        size = self.binary.stat().st_size
        self.binary.unlink()
        self.binary.write_text(f"#!/bin/sh\n{script}\nexit\n".ljust(size, "#"))
        self.binary.chmod(0o755)
