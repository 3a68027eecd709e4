"""The files by which each kind of GPU machine shows itself, in a scratch root."""

import shutil
import subprocess
from dataclasses import dataclass

from support import small_cuda
from support.whyload import STATIC_WHYLOAD
from support.world import World

WSL_LIB = "/usr/lib/wsl/lib"

# A device cgroup makes access(2) fail with EPERM. A test may not make one, so seccomp gives that answer.
CGROUP = """
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_access, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ, R_OK | W_OK, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | REFUSAL),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof code / sizeof *code, code};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) ||
           execv(words[1], words + 1);
}
"""


@dataclass(frozen=True)
class Card:
    pci_id: str
    model: str


K80 = Card("102d", "Tesla K80")
P100 = Card("15f8", "Tesla P100-PCIE-16GB")
GTX_1080 = Card("1b80", "NVIDIA GeForce GTX 1080")
A100 = Card("20b0", "NVIDIA A100-SXM4-40GB")
RTX_3090 = Card("2204", "NVIDIA GeForce RTX 3090")
RTX_5090 = Card("2b85", "NVIDIA GeForce RTX 5090")


def uuid(index: int) -> str:
    return f"GPU-{index}0a1b2c3-0000-0000-0000-000000000000"


def plug_in(world: World, card: Card, index: int = 0, bound_to: str | None = None) -> str:
    address = f"0000:{index + 1:02x}:00.0"
    for name, value in (("vendor", "10de"), ("class", "030000"), ("device", card.pci_id)):
        world.write(f"/sys/bus/pci/devices/{address}/{name}", f"0x{value}\n")
    if bound_to:
        world.link(f"/sys/bus/pci/devices/{address}/driver", f"../../../bus/pci/drivers/{bound_to}")
    return address


def kernel_module(world: World, version: str, *cards: Card, is_open: bool = False) -> None:
    kind = "Open Kernel Module for x86_64" if is_open else "x86_64 Kernel Module"
    banner = f"NVRM version: NVIDIA UNIX {kind}  {version}  Tue May 14 2024\nGCC version:  gcc version 12.2.0\n"
    world.write("/proc/driver/nvidia/version", banner)
    for index, card in enumerate(cards):
        address = plug_in(world, card, index, "nvidia")
        facts = f"Model: \t\t {card.model}\nGPU UUID: \t {uuid(index)}\nBus Location: \t {address}\n"
        world.write(f"/proc/driver/nvidia/gpus/{address}/information", f"{facts}Device Minor: \t {index}\n")


def device_nodes(world: World, *numbers: int) -> None:
    for name in ("ctl", "-uvm", *numbers):
        world.write(f"/dev/nvidia{name}", "", 0o666)


def bare_metal(world: World, version: str, *cards: Card, is_open: bool = False) -> None:
    kernel_module(world, version, *cards, is_open=is_open)
    device_nodes(world, *range(len(cards)))
    small_cuda.driver(world, version)


def container(world: World, version: str, *cards: Card, passed_in: bool = True) -> None:
    """It sees the host's /proc/driver and /sys either way."""
    world.write("/.dockerenv", "")
    if passed_in:
        bare_metal(world, version, *cards)
    else:
        kernel_module(world, version, *cards)


def refuse_nodes(world: World, errno: int | str) -> None:
    """Then `/refuse /bin/whyload …` finds every device node refused with this error."""
    build = ["gcc", "-static", f"-DREFUSAL={errno}", "-xc", "-", "-o", str(world.outer("/refuse"))]
    subprocess.run(build, input=CGROUP, text=True, check=True)
    world.link_tool(STATIC_WHYLOAD, "/bin/whyload")


def mask_driver(world: World, *granted: int) -> None:
    """libnvidia-container leaves only the granted GPUs in /dev and /proc/driver. /sys keeps them all."""
    for index, folder in enumerate(sorted(world.outer("/proc/driver/nvidia/gpus").iterdir())):
        if index not in granted:
            shutil.rmtree(folder)
            world.outer(f"/dev/nvidia{index}").unlink()


def wsl(world: World) -> None:
    """Three copies of one file, listed by the real ldconfig."""
    world.write("/dev/dxg", "", 0o666)
    for name in ("libcuda.so", "libcuda.so.1", "libcuda.so.1.1"):
        world.library(f"{WSL_LIB}/{name}", soname="libcuda.so.1")
    world.write("/etc/ld.so.conf.d/ld.wsl.conf", f"{WSL_LIB}\n")
    world.write("/etc/ld.so.conf.d/libc.conf", "/usr/local/lib\n")
    world.ldconfig()


def nvidia_smi(world: World, script: str, folder: str = WSL_LIB) -> None:
    """Stands in for the hardware's answer. It is asked only from inside the root."""
    world.shell("")
    world.write(f"{folder}/nvidia-smi", f"#!/bin/sh\n{script}\n")
    world.has_proc = False


def jetson(world: World, chip: str, cuda: str) -> None:
    world.mkdir("/dev/nvgpu")
    world.write("/dev/nvmap", "", 0o666)
    world.write("/proc/device-tree/compatible", f"nvidia,p3737-0000\0nvidia,{chip}\0")
    banner = f'const char banner[] = "Cuda compilation tools, release {cuda}, V{cuda}.140";'
    small_cuda.versioned(world, "/lib", "libcuda.so.1", "1.1", source=banner)
