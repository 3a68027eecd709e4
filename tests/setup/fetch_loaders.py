"""Unpacks each real loader into the cache, from Debian's packages and conda-forge's sysroots. Installs nothing."""

import os
import shutil
from functools import partial
from pathlib import Path

from setup.fetching import fetch_or_skip, run, unpack_packages
from support.loaders import ALL, Loader

DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "i386": "i386", "aarch64": "arm64"}


def debian_mirror() -> str:
    """The one that this machine's apt uses."""
    uris = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").split()
    return next((uri for uri in uris if uri.endswith("/debian/")), "https://deb.debian.org/debian/")


def unpack_debian(scratch: Path, suite: str, architecture: str, packages: list[str], area: str = "main") -> None:
    (scratch / "lists/partial").mkdir(parents=True)
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (scratch / "sources.list").write_text(f"deb [signed-by={keyring}] {debian_mirror()} {suite} {area}\n")
    settings = {
        "Dir::State::lists": scratch / "lists",
        "Dir::State::status": os.devnull,
        "Dir::Cache": scratch,
        "Dir::Etc::sourcelist": scratch / "sources.list",
        "Dir::Etc::sourceparts": os.devnull,
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
    }
    options = [f"-o{key}={value}" for key, value in settings.items()]
    run("apt-get", "-qq", *options, "update")
    unpack_packages(scratch, packages, options)


def unpack_conda(scratch: Path, *packages: str, with_needs: bool = False) -> None:
    alone = [] if with_needs else ["--no-deps"]
    env = os.environ | {"MAMBA_ROOT_PREFIX": str(scratch / "mamba"), "HOME": str(scratch)}
    run("micromamba", "create", "-qy", "-p", scratch / "files", "-c", "conda-forge", *alone, *packages, env=env)


def unpack(loader: Loader, scratch: Path) -> None:
    if loader.suite:
        packages = ["musl"] if loader.is_musl else ["libc6", "libc-bin"]
        unpack_debian(scratch, loader.suite, DEBIAN_ARCHITECTURES[loader.machine], packages)
    else:
        unpack_conda(scratch, f"sysroot_linux-64={loader.version}")


def keep_files(loader: Loader, unpacked: Path) -> None:
    if loader.is_musl:
        names = {"ld.so": "libc.so"}
    else:
        names = {"ld.so": Path(loader.interpreter).name} | {
            name: name for name in ("libc.so.6", "libdl.so.2", "ldconfig")
        }
    staging = loader.folder.with_name(f"{loader.name}.partial")
    staging.mkdir(parents=True, exist_ok=True)
    for kept, name in names.items():
        # An absolute link would lead to this machine's own file.
        files = (path.resolve() for path in unpacked.rglob(name))
        shutil.copy(next(path for path in files if path.is_file() and path.is_relative_to(unpacked)), staging / kept)
    staging.rename(loader.folder)


def fetch(loader: Loader, scratch: Path) -> None:
    unpack(loader, scratch)
    keep_files(loader, scratch / "files")


if __name__ == "__main__":
    for each in ALL:
        if not each.folder.exists():
            fetch_or_skip(each.name, each.folder, partial(fetch, each))
