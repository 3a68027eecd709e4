"""Unpacks Debian 12's ROCm 5.2 into the cache. Installed, it would change what whyload says of this machine."""

from setup.fetch_loaders import unpack_debian
from setup.fetching import keep
from support.loaders import CACHE

ROCM = CACHE / "rocm"
PACKAGES = ["rocminfo", "libamdhip64-5", "libhsa-runtime64-1", "libhsakmt1", "libamd-comgr2", "librocrand1"]
THEIR_NEEDS = ["libllvm15", "libdrm2", "libdrm-amdgpu1", "libnuma1", "libelf1", "libedit2", "libz3-4", "libxml2"]


if __name__ == "__main__":
    keep("ROCm", ROCM, lambda scratch: unpack_debian(scratch, "bookworm", "amd64", PACKAGES + THEIR_NEEDS))
