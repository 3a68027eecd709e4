"""The PEP 517 backend: a wheel of what `make install` installs, and of the Python package.

It needs no other package, and runs on Python 3.6.
`whyload_build.py STAGE MACHINE OUT` packs a static build that is installed in STAGE, for any Linux on that machine.
With the machine win_amd64, STAGE holds whyload.exe and its notice, and a zip is made too.
"""

import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCES = ("CHANGELOG.md", "LICENSE", "Makefile", "README.md", "data", "docs", "packaging", "pyproject.toml", "src")
PACKAGE = "python/whyload"
# A static binary needs no C library, so these are simply the oldest tags that cover both machines.
STATIC_PLATFORMS = ("manylinux2014", "manylinux_2_17", "musllinux_1_1")
WINDOWS = "win_amd64"
WINDOWS_TRIALS = ("tests/windows/trials.py", "tests/support/pe_files.py")


def _read(name: str) -> str:
    return (CHECKOUT / name).read_text(encoding="utf-8")


VERSION = re.findall(r'#define WHYLOAD_VERSION "(.*)"', _read("src/cli/main.c"))[0]
NAME = f"whyload-{VERSION}"


def _metadata(system: str = "POSIX :: Linux") -> bytes:
    fields = {
        "Metadata-Version": "2.1",
        "Name": "whyload",
        "Version": VERSION,
        "Summary": _read("packaging/description.txt").splitlines()[0],
        "License": "MIT",
        "Requires-Python": ">=3.6",
        "Classifier": f"Operating System :: {system}",
        "Description-Content-Type": "text/markdown",
    }
    return ("".join(f"{key}: {value}\n" for key, value in fields.items()) + "\n" + _read("README.md")).encode()


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def _wheel_contents(stage: Path, platforms: "list[str]") -> "dict[str, bytes]":
    program = "whyload.exe" if WINDOWS in platforms else "whyload"
    files = {f"{NAME}.data/scripts/{program}": (stage / "bin" / program).read_bytes()}
    for path in sorted((stage / "share").rglob("*")):
        if path.is_file():
            files[f"{NAME}.data/data/{path.relative_to(stage)}"] = path.read_bytes()
    for path in sorted([*(CHECKOUT / PACKAGE).glob("*.py"), CHECKOUT / PACKAGE / "py.typed"]):
        files[f"whyload/{path.name}"] = path.read_bytes()
    info = f"{NAME}.dist-info"
    tags = "".join(f"Tag: py3-none-{each}\n" for each in platforms)
    files[f"{info}/LICENSE"] = _read("LICENSE").encode()
    files[f"{info}/METADATA"] = _metadata("Microsoft :: Windows") if WINDOWS in platforms else _metadata()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: whyload\nRoot-Is-Purelib: false\n{tags}".encode()
    files[f"{info}/RECORD"] = ("".join(_record_line(*each) for each in files.items()) + f"{info}/RECORD,,\n").encode()
    return files


def _write_zip(path: Path, files: "dict[str, bytes]") -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/scripts/" in name or name.endswith(".exe") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _pack(stage: Path, platforms: "list[str]", folder: str) -> str:
    wheel = f"{NAME}-py3-none-{'.'.join(platforms)}.whl"
    _write_zip(Path(folder, wheel), _wheel_contents(stage, platforms))
    return wheel


def _pack_for_windows(stage: Path, folder: str) -> None:
    _pack(stage, [WINDOWS], folder)
    pages = [CHECKOUT / "README.md", *sorted(path for path in (CHECKOUT / "docs").rglob("*") if path.is_file())]
    files = {"whyload.exe": stage / "bin/whyload.exe", "copyright.txt": stage / "share/doc/whyload/copyright"}
    files.update({path.relative_to(CHECKOUT).as_posix(): path for path in pages})
    files.update({f"trials/{Path(name).name}": CHECKOUT / name for name in WINDOWS_TRIALS})
    _write_zip(Path(folder, f"{NAME}-x86_64-windows.zip"), {name: path.read_bytes() for name, path in files.items()})


def _require_tools() -> None:
    if sys.platform != "linux":
        raise SystemExit("whyload is built only on Linux. On 64-bit Windows, install its win_amd64 wheel.")
    compilers = os.environ.get("CC", "").split()[:1] or ["cc", "musl-gcc"]
    missing = [names[0] for names in (["make"], compilers) if not any(map(shutil.which, names))]
    if missing:
        raise SystemExit(
            f"Building whyload needs make and a C compiler, and PATH has no {' and no '.join(missing)}. Install them "
            "(`apt-get install build-essential`, or `conda install -c conda-forge make c-compiler`), or use a wheel."
        )


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    _require_tools()
    # The caller may itself be a make, whose settings are not meant for this one.
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "SANITIZE")}
    env.setdefault("CFLAGS", "-O2")
    jobs = min(len(os.sched_getaffinity(0)), 8)  # login nodes are shared
    with tempfile.TemporaryDirectory() as build:
        command = ["make", f"-j{jobs}", "install", f"BUILD={build}", f"DESTDIR={build}/stage", "PREFIX="]
        if subprocess.call(command, cwd=CHECKOUT, env=env):
            raise SystemExit("make could not build whyload; its messages are above.")
        return _pack(Path(build, "stage"), [f"linux_{platform.machine()}"], wheel_directory)


def _without_caches(entry: tarfile.TarInfo) -> "tarfile.TarInfo | None":
    return None if entry.name.endswith("__pycache__") else entry


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for name in (*SOURCES, PACKAGE):
            archive.add(CHECKOUT / name, f"{NAME}/{name}", filter=_without_caches)
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(_metadata())
        archive.addfile(entry, io.BytesIO(_metadata()))
    return f"{NAME}.tar.gz"


if __name__ == "__main__":
    if sys.argv[2] == WINDOWS:
        _pack_for_windows(Path(sys.argv[1]), sys.argv[3])
    else:
        _pack(Path(sys.argv[1]), [f"{each}_{sys.argv[2]}" for each in STATIC_PLATFORMS], sys.argv[3])
