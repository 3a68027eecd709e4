"""Makes a Wine prefix in the cache, with conda-forge's Windows CPython, NumPy, and the VC++ runtime in System32."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setup.fetching import fetch_or_skip, run
from support.wine import ORIGINAL, Wine, pip_install

CONDA_PACKAGES = ["python=3.11", "pip", "vc14_runtime=14.44.35208"]
WHEELS = ["numpy==2.4.6"]
RUNTIME_PATTERNS = ["msvcp140*", "vcruntime140*", "concrt140", "vcomp140", "vcamp140", "vccorlib140"]
RECIPE = repr([2, CONDA_PACKAGES, WHEELS])


def restore_binaries(folder: Path) -> None:
    """On Linux, micromamba writes the prefix into a Windows binary as if it were text, which shifts its bytes."""
    for record in folder.glob("conda-meta/*.json"):
        package = Path(json.loads(record.read_text())["extracted_package_dir"])
        for whole in package.rglob("*"):
            placed = folder / whole.relative_to(package)
            if whole.suffix in (".dll", ".exe", ".pyd") and placed.exists():
                placed.unlink()
                shutil.copy(whole, placed)


def fetch_python(scratch: Path) -> Path:
    folder = scratch / "Python311"
    env = os.environ | {"MAMBA_ROOT_PREFIX": str(scratch / "mamba"), "HOME": str(scratch)}
    run("micromamba", "create", "-qy", "--platform=win-64", "-p", folder, "-cconda-forge", *CONDA_PACKAGES, env=env)
    restore_binaries(folder)
    # On Linux, micromamba puts pure packages where Linux has them.
    site = folder / "Lib/site-packages"
    for misplaced in folder.glob("lib/python3*/site-packages"):
        shutil.copytree(misplaced, site, dirs_exist_ok=True)
    shutil.rmtree(folder / "lib", ignore_errors=True)
    for unused in folder.rglob("*.pdb"):
        unused.unlink()
    pip_install(site, *WHEELS)
    return folder


def install_runtime(wine: Wine, python: Path) -> None:
    """As Microsoft's redistributable does. Its ucrtbase.dll stays with Python: Wine's lacks a function of NumPy's."""
    for stub in [*python.rglob("api-ms-win-*.dll"), python / "Library/bin/ucrtbase.dll"]:
        stub.unlink(missing_ok=True)
    order: dict[str, str | int] = {"*ucrtbase": "native,builtin"}
    for file in [file for pattern in RUNTIME_PATTERNS for file in python.glob(f"{pattern}.dll")]:
        wine.write(wine.system32 / file.name, file.read_bytes())
        (python / "Library/bin" / file.name).unlink(missing_ok=True)
        if file.stem not in ("vcruntime140", "vcruntime140_1"):  # python.org ships these two
            file.unlink()
        order[f"*{file.stem}"] = "native"
    wine.register({r"HKEY_CURRENT_USER\Software\Wine\DllOverrides": order})


def make(scratch: Path) -> None:
    wine = Wine(scratch / "prefix")
    wine.prefix.mkdir()
    try:
        with ThreadPoolExecutor() as pool:
            python = pool.submit(fetch_python, scratch)
            wine.start()
        wine.run("winecfg", "-v", "win10").check_returncode()
        install_runtime(wine, python.result().rename(wine.drive / "Python311"))
        # This also compiles the modules that most tests import.
        wine.python(
            "-c", "import ctypes, json, numpy, subprocess, venv, pip._internal.commands.install"
        ).check_returncode()
    finally:
        wine.stop()
    (wine.prefix / ".update-timestamp").write_text("disable\n")  # or a newer Wine would replace Microsoft's DLLs
    (wine.prefix / "recipe").write_text(RECIPE)
    shutil.rmtree(ORIGINAL, ignore_errors=True)
    wine.prefix.rename(ORIGINAL)


if __name__ == "__main__" and not ((ORIGINAL / "recipe").exists() and (ORIGINAL / "recipe").read_text() == RECIPE):
    fetch_or_skip("Windows Python for Wine", ORIGINAL, make)
