"""The real HSA and HIP runtimes in a scratch root, over the stand-in for the kernel driver."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from setup.fetch_rocm import ROCM
from support.world import World

HERE = Path(__file__).parent
HIP_LIST = "/app/bin/hip-list"
HIP_RAND = "/app/bin/hip-rand"  # the same with rocRAND, which has code for only some GPUs
ROCMINFO = "/app/bin/rocminfo"
CPU_CACHE = {"level": 1, "type": "Data", "size": "32K", "shared_cpu_list": 0, "shared_cpu_map": 1}  # HSA wants one

Listed = list[tuple[str, str]]  # PCI address and target


@dataclass(frozen=True)
class Rocm:
    files: dict[str, Path]  # by their path in the root

    def install(self, world: World) -> None:
        """Its loader must be this machine's glibc. The files are hard links: never edit one."""
        for path, source in self.files.items():
            world.link_tool(source, path)
        world.write("/etc/ld.so.preload", "/lib/standin_amdgpu.so\n")
        world.write("/dev/null", "", 0o666)
        for folder in ("cpu", "node/node0"):
            for name, value in CPU_CACHE.items():
                world.write(f"/sys/devices/system/{folder}/cpu0/cache/index0/{name}", f"{value}\n")
        world.shell("")
        world.link("/bin/grep", "busybox")
        world.write("/bin/lsmod", "#!/bin/sh\n[ -d /sys/module/amdgpu ] && echo amdgpu\n")


def build(scratch: Path, libraries: Path, rocminfo: Path) -> Rocm:
    def gcc(name: str, source: str, *options: str | Path) -> Path:
        subprocess.run(["gcc", "-D_GNU_SOURCE", "-o", scratch / name, HERE / source, *options], check=True)
        return scratch / name

    hip: list[str | Path] = [min(libraries.glob("libamdhip64.so.*")), "-Wl,--allow-shlib-undefined,--no-as-needed"]
    programs = {ROCMINFO: rocminfo, HIP_LIST: gcc("hip-list", "hip_list.c", *hip)}
    if (libraries / "librocrand.so.1").exists():
        programs[HIP_RAND] = gcc("hip-rand", "hip_list.c", *hip, libraries / "librocrand.so.1")
    files = {"/lib/standin_amdgpu.so": gcc("standin.so", "standin_amdgpu.c", "-shared", "-fPIC")}
    # HIP opens comgr itself.
    comgr = min(libraries.glob("libamd_comgr.so.*"))
    files[f"/lib/{comgr.name}"] = comgr
    env = {"LD_LIBRARY_PATH": str(libraries), "PATH": "/usr/bin:/bin"}
    needs = subprocess.run(["ldd", comgr, *programs.values()], env=env, capture_output=True, text=True, check=True)
    for name, path in re.findall(r"(\S+) => (/\S+)", needs.stdout):
        files[f"/lib/{name}"] = Path(path)
    return Rocm(files | programs)


def debian_rocm(scratch: Path) -> Rocm:
    if not ROCM.exists():
        pytest.skip("needs Debian's ROCm: make tools")
    return build(scratch, ROCM / "usr/lib/x86_64-linux-gnu", ROCM / "usr/bin/rocminfo")


def listed_by_hip(world: World, program: str = HIP_LIST) -> Listed:
    return re.findall(r"^(\S+) (gfx\w+)$", world.execute(program).stdout, re.MULTILINE)


def listed_by_rocminfo(world: World) -> Listed:
    world.copy("/bin/dash", "/bin/sh")  # it runs lsmod, and busybox would take its own
    agents = re.findall(r"^  Name: +(gfx\w+).*?BDFID: +(\d+)", world.execute(ROCMINFO).stdout, re.MULTILINE | re.DOTALL)
    return [(f"0000:{int(place) >> 8:02x}:00.0", target) for target, place in agents]
