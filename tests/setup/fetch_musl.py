"""Unpacks Debian's musl for the other machine into the cache, for the cross compiler of `make dist`."""

import platform
import re
import shutil
from functools import partial
from pathlib import Path

from setup.fetch_loaders import DEBIAN_ARCHITECTURES, unpack_debian
from setup.fetching import fetch_or_skip
from support.loaders import CACHE

MUSL = CACHE / "musl"


def fetch(machine: str, scratch: Path) -> None:
    unpack_debian(scratch, "bookworm", DEBIAN_ARCHITECTURES[machine], ["musl-dev"])
    files, folder = scratch / "files", MUSL / machine
    specs = (files / f"usr/lib/{machine}-linux-musl/musl-gcc.specs").read_text()
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(files / "usr", folder, symlinks=True)
    (folder / "musl-gcc.specs").write_text(re.sub("/usr/(?=lib|include)", lambda _: f"{folder}/", specs))


if __name__ == "__main__":
    for other in {"x86_64", "aarch64"} - {platform.machine()}:
        if not (MUSL / other / "musl-gcc.specs").exists():
            fetch_or_skip(f"musl for {other}, which `make dist` needs", MUSL / other, partial(fetch, other))
