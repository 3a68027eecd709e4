"""Real wheels for Windows, unpacked once into the cache and then linked into a prefix."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from support.loaders import CACHE
from support.wine import pip_install

Fetch = Callable[..., None]


def cached(kind: str, requirements: str, fetch: Fetch) -> Path:
    folder = CACHE / "real/windows" / re.sub(r"[^\w.]+", "-", f"{kind} {requirements}")
    if not folder.exists():
        part = folder.with_name(f"{folder.name}.part")
        shutil.rmtree(part, ignore_errors=True)
        fetch(part, *requirements.split())
        part.rename(folder)
    return folder


def pip_alone(verb: str, option: Sequence[str]) -> Fetch:
    def fetch(folder: Path, *requirements: str) -> None:
        command = [
            str(CACHE / "venv/bin/pip"),
            verb,
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
            "--python-version=3.11",
        ]
        platform = [] if requirements[0].startswith("--platform") else ["--platform=win_amd64"]
        subprocess.run([*command, *platform, *option, folder, *requirements], check=True, capture_output=True)

    return fetch


def lay_over(place: Path, folder: Path) -> None:
    def link(source: str, target: str) -> None:
        Path(target).unlink(missing_ok=True)
        os.link(source, target)

    shutil.copytree(folder, place, copy_function=link, dirs_exist_ok=True)


def site_of(requirements: str) -> Path:
    return cached("site", requirements, pip_install)


def site_without_requirements(requirements: str) -> Path:
    return cached("alone", requirements, pip_alone("install", ["--no-compile", "--target"]))
