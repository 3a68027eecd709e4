"""The files by which a machine with AMD's GPUs shows itself, in a scratch root."""

import os
from dataclasses import dataclass

from support.world import World

TOPOLOGY = "/sys/devices/virtual/kfd/kfd/topology"
RENDER_GROUP = 109
UNKNOWN_DEVICE = 0xFFFF  # the real runtime takes the target from a device id that it knows


@dataclass(frozen=True)
class Radeon:
    target: str
    pci_id: str

    @property
    def version(self) -> int:
        return int(self.target[3:-2]) * 10000 + int(self.target[-2]) * 100 + int(self.target[-1], 16)


MI100 = Radeon("gfx908", "738c")
MI250 = Radeon("gfx90a", "740c")
MI300 = Radeon("gfx942", "74a1")
RX_5700 = Radeon("gfx1010", "731f")
RX_6800 = Radeon("gfx1030", "73bf")
RX_6700 = Radeon("gfx1031", "73df")
RX_7900 = Radeon("gfx1100", "744c")
RX_7600 = Radeon("gfx1102", "7480")
RX_9070 = Radeon("gfx1201", "7550")
IGPU_680M = Radeon("gfx1035", "1681")
IGPU_RAPHAEL = Radeon("gfx1036", "164e")
IGPU_780M = Radeon("gfx1103", "15bf")


def address(index: int) -> str:
    return f"0000:{index + 0x11:02x}:00.0"


def uuid(index: int) -> str:
    return f"GPU-ab{index}0c1d2e3f40516"


def render_node(index: int) -> str:
    return f"/dev/dri/renderD{128 + index}"


def pci_device(world: World, place: str, vendor: str, device: str, bound_to: str | None = None) -> None:
    for name, value in (("vendor", vendor), ("class", "030000"), ("device", device), ("revision", "c1")):
        world.write(f"/sys/bus/pci/devices/{place}/{name}", f"0x{value}\n")
    if bound_to:
        world.link(f"/sys/bus/pci/devices/{place}/driver", f"../../../bus/pci/drivers/{bound_to}")


def plug_in(world: World, card: Radeon, index: int = 0, bound_to: str | None = None) -> None:
    pci_device(world, address(index), "1002", card.pci_id, bound_to)


def _properties(world: World, folder: str, **values: int) -> None:
    world.write(f"{TOPOLOGY}/{folder}/properties", "".join(f"{key} {value}\n" for key, value in values.items()))


def _node(world: World, number: int, peers: range, **values: int) -> None:
    folder = f"nodes/{number}"
    world.write(f"{TOPOLOGY}/{folder}/gpu_id", f"{1000 * number}\n")
    _properties(world, folder, mem_banks_count=1, io_links_count=len(peers), **values)
    _properties(world, f"{folder}/mem_banks/0", heap_type=2 if number else 0, size_in_bytes=8 << 30, width=256)
    for link, peer in enumerate(peers):
        _properties(world, f"{folder}/io_links/{link}", type=2, node_from=number, node_to=peer, weight=20, flags=1)


def _gpu_node(world: World, card: Radeon, index: int) -> None:
    shape = {"simd_count": 80, "simd_per_cu": 2, "array_count": 4, "simd_arrays_per_engine": 2, "cu_per_simd_array": 10}
    waves = {"wave_front_size": 32, "max_waves_per_simd": 16, "max_slots_scratch_cu": 32, "lds_size_in_kb": 64}
    engines = {"num_sdma_engines": 2, "num_cp_queues": 8, "max_engine_clk_fcompute": 2000, "num_xcc": 1}
    firmware = {"fw_version": 118, "sdma_fw_version": 80, "capability": 0x2807A280}
    identity = {
        "gfx_target_version": card.version,
        "vendor_id": 0x1002,
        "device_id": UNKNOWN_DEVICE,
        "location_id": (index + 0x11) << 8,
        "drm_render_minor": 128 + index,
        "unique_id": int(uuid(index)[4:], 16),
    }
    first = 1 << 31
    _node(
        world,
        index + 1,
        range(1),
        caches_count=1,
        simd_id_base=first,
        **shape,
        **waves,
        **engines,
        **firmware,
        **identity,
    )
    _properties(world, f"nodes/{index + 1}/caches/0", processor_id_low=first, level=1, size=16, type=9)


def kernel_driver(world: World, *cards: Radeon) -> None:
    """What /sys shows, which a container sees too."""
    world.write("/sys/module/amdgpu/initstate", "live\n")
    world.link("/sys/class/kfd/kfd", "../../devices/virtual/kfd/kfd")
    world.write(f"{TOPOLOGY}/generation_id", "1\n")
    world.write(f"{TOPOLOGY}/system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0\n")
    _node(world, 0, range(1, len(cards) + 1), cpu_cores_count=os.cpu_count() or 1, simd_count=0, caches_count=0)
    for index, card in enumerate(cards):
        plug_in(world, card, index, "amdgpu")
        _gpu_node(world, card, index)


def bare_metal(world: World, *cards: Radeon) -> None:
    kernel_driver(world, *cards)
    for path in ("/dev/kfd", *map(render_node, range(len(cards)))):
        world.write(path, "", 0o666)


def restrict(world: World, *nodes: str) -> None:
    """To the group render, as udev does. This needs root."""
    for path in nodes:
        os.chown(world.outer(path), 0, RENDER_GROUP)
        world.outer(path).chmod(0o660)


def wsl(world: World) -> None:
    world.write("/dev/dxg", "", 0o666)
    world.library("/usr/lib/wsl/lib/libdxcore.so")
    world.mkdir("/usr/lib/wsl/drivers/u0407010.inf_amd64_3f4a1c2b5d6e7f80")
