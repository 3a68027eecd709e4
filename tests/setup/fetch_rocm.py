"""Unpacks Debian 12's ROCm 5.2 into the cache. Installed, it would change what whyload says of this machine."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from setup.fetch_loaders import unpack_debian
from support.loaders import CACHE

ROCM = CACHE / "rocm"
PACKAGES = ["rocminfo", "libamdhip64-5", "libhsa-runtime64-1", "libhsakmt1", "libamd-comgr2", "librocrand1"]
THEIR_NEEDS = ["libllvm15", "libdrm2", "libdrm-amdgpu1", "libnuma1", "libelf1", "libedit2", "libz3-4", "libxml2"]


def main() -> None:
    if ROCM.exists():
        return
    print("fetching ROCm", flush=True)
    try:
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            unpack_debian(Path(name), "bookworm", "amd64", PACKAGES + THEIR_NEEDS)
            shutil.move(Path(name, "files"), ROCM)
    except FileNotFoundError as error:
        print(f"  its tests will be skipped: {error.filename} is not installed")
    except subprocess.CalledProcessError as error:
        print(f"  its tests will be skipped: {error.stderr.strip()}")


if __name__ == "__main__":
    main()
