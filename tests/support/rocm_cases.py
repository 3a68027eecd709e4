"""Settings under which whyload must list the same GPUs as the real runtime, whatever its release."""

import re

from support import amd_machine, rocm
from support.amd_machine import MI250, RX_6700, RX_6800, uuid
from support.whyload import Report, commands, read_report
from support.world import World

ROCR, HIP, CUDA = "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"

LISTS = ["", "1,0", "1,1,0", "0,x,1", " 1", "0x1", "01", "-1", "3", "1,", "0,,1", "all", "GPU-XX", "GPU-ab"]
LISTS += [uuid(1), uuid(1).upper(), uuid(1)[:7], f"0,{uuid(0)},1"]
VISIBILITY = [{}, *({name: value} for name in (ROCR, HIP) for value in LISTS)]
VISIBILITY += [{CUDA: "2"}, {CUDA: ""}, {CUDA: "7"}, {HIP: "", CUDA: "1"}, {HIP: "0", CUDA: "1"}]
VISIBILITY += [{ROCR: "1", HIP: "1"}, {ROCR: "2,0", HIP: "1"}, {ROCR: "9", HIP: "9"}, {"GPU_DEVICE_ORDINAL": "1"}]
OVERRIDES = [
    "10.3.0",
    " 10.3.0",
    "10.3.1",
    "",
    "10.3",
    "gfx1030",
    '"10.3.0"',
    "10.3.0 ",
    "10.3.0.0",
    "10.9.0",
    "9.0.16",
]

THREE_CARDS = (RX_6700, MI250, RX_6800)


def name_of(variables: dict[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in variables.items()) or "nothing"


def plug_in(world: World, *cards: amd_machine.Radeon) -> None:
    """Each is named after its address, so that a report shows which it means."""
    amd_machine.bare_metal(world, *cards)
    for place in map(amd_machine.address, range(len(cards))):
        world.write(f"/sys/bus/pci/devices/{place}/product_name", f"{place}\n")


def gpus_in(printed: str) -> list[str]:
    """The summary's lines about them."""
    blocks = re.findall(r"^  gpu +(.*(?:\n {12}.*)*)", printed, re.MULTILINE)
    return [line.strip() for block in blocks for line in block.splitlines()]


def predicted(printed: str) -> rocm.Listed:
    gpus = [re.fullmatch(r"(\S+) \((gfx\w+)\)(?:, taken for (gfx\w+))?", line) for line in gpus_in(printed)]
    return [(gpu[1], gpu[3] or gpu[2]) for gpu in gpus if gpu]


def agree(world: World, program: str = rocm.HIP_LIST) -> Report:
    """Holds the report against the real runtime. If that lists no GPU, the first fixes must make it list one."""
    real = rocm.listed_by_rocminfo(world) if program == rocm.ROCMINFO else rocm.listed_by_hip(world, program)
    report = read_report(world.whyload_inside("check", "--json", program))
    assert report.verdict == ("ok" if real else "broken"), report.findings
    if real:
        assert predicted(world.whyload_inside("check", program).stdout) == real
    if set(report.ids("error")) == {"gpu-hidden"} and program != rocm.ROCMINFO:
        cures = [commands({"fixes": each["fixes"][:1]}) for each in report.findings if each["severity"] == "error"]
        done = world.shell("\n".join([*cures, program, f"whyload check {program}"]))
        assert done.returncode == 0, (cures, done.stdout, done.stderr)
    return report
