"""Machines with AMD's and Intel's GPUs. test_amd_runtime.py holds the same rules against the real runtime."""

import errno
import json

import pytest

from support import amd_machine, machines
from support.amd_machine import IGPU_780M, IGPU_RAPHAEL, MI250, MI300, RX_6700, RX_7900, TOPOLOGY, render_node
from support.rocm_cases import gpus_in
from support.whyload import advice, commands, evidence, read_report, run_whyload
from support.world import PROGRAM

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


@pytest.fixture
def hip(world):
    world.library("/lib/libamdhip64.so.6")
    world.program(needs=["libamdhip64.so.6"])
    return world


def gpus(world, *arguments):
    done = world.whyload("check", *arguments)
    assert done.returncode == 0, done.stdout
    return gpus_in(done.stdout)


def of_machine(world, *options):
    return read_report(world.whyload("check", "--json", *options))


def assert_no_word_of_nvidia(report):
    text = json.dumps([report.findings, report.unknowns]).lower()
    assert "nvidia" not in text
    assert "cuda" not in text


def test_names_come_from_libdrm(hip):
    amd_machine.bare_metal(hip, RX_6700, MI250, MI250)
    hip.write("/usr/share/libdrm/amdgpu.ids", "1.0.0\nFFFF,\tC0,\tAnother\nFFFF,\tC1,\tA card\n")
    assert gpus(hip, PROGRAM) == ["A card (gfx1031)", "2 of A card (gfx90a)"]


def test_an_old_kernel_shows_no_target(hip):
    amd_machine.bare_metal(hip, RX_6700)
    hip.write(f"{TOPOLOGY}/nodes/1/properties", "simd_count 80\ndevice_id 29663\ndrm_render_minor 128\n")
    assert gpus(hip, PROGRAM) == ["an AMD GPU (gfx1031)"]


@pytest.mark.parametrize(
    "properties",
    [
        "",
        "\0\xff",
        "simd_count many\n",
        "simd_count 80",
        "simd_count 80\ngfx_target_version 100301\n",
        "simd_count 80\ngfx_target_version -1\ndrm_render_minor 128\n",
        "simd_count 80\ngfx_target_version 99999999999999999999999\ndrm_render_minor 128\n",
        None,
    ],
)
def test_a_malformed_topology_cannot_be_told(hip, properties):
    amd_machine.bare_metal(hip, RX_6700)
    path = hip.write(f"{TOPOLOGY}/nodes/1/properties", properties or "")
    if properties is None:
        hip.outer(path).unlink()
    hip.env = {"HIP_VISIBLE_DEVICES": "3"}
    report = hip.check()
    assert (report.verdict, report.ids()) == ("unknown", [])
    assert path in report.unknowns[0]["what"]


def test_a_blacklisted_driver(hip):
    amd_machine.plug_in(hip, RX_7900)
    hip.write("/etc/modprobe.d/gpu.conf", "# blacklist amdgpu\n")
    assert commands(hip.check().only("driver-missing")) == "modprobe amdgpu"
    hip.write("/etc/modprobe.d/gpu.conf", "blacklist amdgpu\n")
    report = hip.check()
    assert "/etc/modprobe.d/gpu.conf" in evidence(report.only("driver-missing"))
    assert_no_word_of_nvidia(report)
    hip.write("/proc/cmdline", "ro nomodeset\n")
    assert "nomodeset" in evidence(hip.check().only("driver-missing"))


def test_a_card_that_the_kernel_is_too_old_for(hip):
    amd_machine.bare_metal(hip, IGPU_RAPHAEL)
    amd_machine.plug_in(hip, amd_machine.RX_9070, 1)
    assert "gfx1201" in hip.check().only("driver-missing", "warning")["title"]


def test_a_card_that_is_kept_for_a_virtual_machine(hip):
    amd_machine.plug_in(hip, RX_7900, 1, "vfio-pci")
    assert "vfio-pci" in hip.check().only("driver-missing")["title"]
    amd_machine.bare_metal(hip, IGPU_RAPHAEL)
    assert hip.check().ids() == []


@pytest.mark.parametrize(
    ("mark", "flag"),
    [("/.dockerenv", "--device /dev/kfd"), ("/.singularity.d/env", "--rocm"), ("/dev/termination-log", "amd.com/gpu")],
)
def test_each_container_gets_its_own_flag(hip, mark, flag):
    amd_machine.kernel_driver(hip, MI300)
    hip.write(mark, "")
    report = hip.check()
    assert flag in advice(report.only("container-no-gpu"))
    assert_no_word_of_nvidia(report)


def test_a_container_with_one_of_two_gpus(hip):
    amd_machine.bare_metal(hip, MI250, MI300)
    hip.write("/.dockerenv", "")
    hip.outer(render_node(0)).unlink()
    assert gpus(hip, PROGRAM) == ["an AMD GPU (gfx942)"]
    hip.outer(render_node(1)).unlink()
    hip.check().only("container-no-gpu")


def denied(world, group="render:x:109:\n"):
    amd_machine.bare_metal(world, MI250)
    world.write("/etc/passwd", "ann:x:1000:1000::/:/bin/sh\n")
    world.write("/etc/group", group)
    world.become(1000)
    amd_machine.restrict(world, "/dev/kfd")
    world.cwd = "/app"  # modes count only from inside
    return world.check().only("gpu-no-permission")


def test_a_user_without_root_is_told_whom_to_ask(hip):
    finding = denied(hip)
    assert "administrator to add ann to render" in advice(finding)
    assert not commands(finding)


def test_in_a_container_the_group_goes_by_its_number(hip):
    hip.write("/.dockerenv", "")
    assert "--group-add 109" in advice(denied(hip, group="ssh:x:109:\n"))


def test_a_job_that_was_given_no_gpu(hip):
    """A device cgroup makes the GPU's properties unreadable."""
    amd_machine.bare_metal(hip, MI250)
    hip.outer(f"{TOPOLOGY}/nodes/1/properties").chmod(0)
    hip.become(1000)
    assert "srun" in advice(hip.check().only("access-denied"))


@pytest.mark.parametrize(
    ("mark", "error", "finding_id", "remedy"),
    [
        ("/host", errno.EPERM, "access-denied", "srun"),
        ("/.dockerenv", errno.EPERM, "container-no-gpu", "--device /dev/kfd"),
        ("/.dockerenv", errno.EACCES, "gpu-no-permission", "SELinux"),
    ],
)
def test_nodes_that_are_open_to_all_and_still_refused(hip, mark, error, finding_id, remedy):
    amd_machine.bare_metal(hip, MI250)
    hip.write(mark, "")
    machines.refuse_nodes(hip, error)
    report = read_report(hip.execute("/refuse", "/bin/whyload", "check", "--json", PROGRAM))
    assert remedy in advice(report.only(finding_id))


def test_wsl_cannot_show_its_gpu(hip):
    amd_machine.wsl(hip)
    assert hip.check().verdict == "unknown"
    assert hip.check(PROGRAM, "--gpu", "gfx1100").verdict == "ok"
    hip.outer("/dev/dxg").unlink()
    report = hip.check()
    report.only("gpu-hidden")
    assert_no_word_of_nvidia(report)


def test_no_gpu_is_no_fault_until_one_is_required(hip):
    hip.cwd = "/app"
    report = hip.check()
    assert "no AMD GPU" in report.only("gpu-absent", "note")["title"]
    assert_no_word_of_nvidia(report)
    report = hip.check(PROGRAM, "--require-gpu")
    report.only("driver-missing")
    assert_no_word_of_nvidia(report)


@pytest.mark.parametrize("vendor", ["amd", "intel"])
def test_an_integrated_gpu_that_nobody_asks_for(world, vendor):
    if vendor == "amd":
        amd_machine.kernel_driver(world, IGPU_780M)
    else:
        amd_machine.pci_device(world, "0000:00:02.0", "8086", "a7a0", "i915")
    world.env = {OVERRIDE: "nonsense"}
    report = of_machine(world)
    assert (report.verdict, report.ids()) == ("ok", [])
    assert "integrated" in evidence(next(each for each in report.findings if each["id"] == "gpu-absent"))


def test_an_intel_gpu_does_not_pass_for_a_required_one_unseen(world):
    amd_machine.pci_device(world, "0000:00:02.0", "8086", "a7a0", "i915")
    assert of_machine(world, "--require-gpu").verdict == "unknown"


def test_a_build_for_another_machine_beside_an_integrated_gpu(world, cuda_program):
    amd_machine.bare_metal(world, IGPU_780M)
    cuda_program("12.4.127", "80")
    assert world.check().verdict == "ok"
    assert world.check(PROGRAM, "--driver", "470.82").ids() == ["driver-too-old"]


def test_the_console_of_a_server_is_no_gpu(hip):
    amd_machine.pci_device(hip, "0000:01:03.0", "1002", "515e", "radeon")
    hip.check().only("gpu-absent", "note")


def test_a_card_with_nothing_installed_for_it(world):
    amd_machine.bare_metal(world, RX_7900)
    for options in ([], ["--require-gpu"]):
        report = of_machine(world, *options)
        assert (report.verdict, report.ids(), gpus(world, *options)) == ("ok", [], ["an AMD GPU (gfx1100)"])
    world.outer("/dev/kfd").unlink()
    of_machine(world).only("gpu-hidden", "warning")
    of_machine(world, "--require-gpu").only("gpu-hidden")
    assert world.check(world.program()).findings == []
    world.check(PROGRAM, "--require-gpu").only("gpu-hidden")


def test_each_build_is_judged_by_its_own_vendor(hip, cuda_program):
    hip.program("/app/bin/hip", needs=["libamdhip64.so.6"])
    cuda_program()
    machines.bare_metal(hip, "550.54.15", machines.RTX_3090)
    amd_machine.bare_metal(hip, RX_7900)
    assert gpus(hip, PROGRAM, "/app/bin/hip") == [
        "NVIDIA GeForce RTX 3090 (compute capability 8.6)",
        "an AMD GPU (gfx1100)",
    ]
    hip.env = {"HIP_VISIBLE_DEVICES": "1"}
    assert hip.check(PROGRAM, "/app/bin/hip").only("gpu-hidden")["targets"] == ["/app/bin/hip"]


def test_a_program_for_both_vendors_does_not_need_the_integrated_gpu(hip):
    machines.bare_metal(hip, "550.54.15", machines.RTX_3090)
    amd_machine.kernel_driver(hip, IGPU_RAPHAEL)
    hip.program(needs=["libamdhip64.so.6", "libcuda.so.1"])
    assert hip.check().ids() == []


def test_one_pass_finds_the_driver_and_the_override(hip):
    amd_machine.plug_in(hip, RX_7900)
    hip.env = {OVERRIDE: "10.3.0"}
    assert hip.check().ids() == ["driver-missing", "gpu-arch-unsupported"]


@pytest.mark.parametrize(
    ("gpu", "value", "suits"),
    [
        ("gfx1031", "10.3.0", True),
        ("gfx1103", "11.0.2", True),
        ("gfx1151", "11.0.0", True),
        ("gfx90c", "9.0.0", True),
        ("gfx1100", "11.0.0", True),
        ("gfx1010", "10.3.0", False),
        ("gfx1100", "10.3.0", False),
        ("gfx1201", "11.0.0", False),
        ("gfx906", "9.0.10", False),
    ],
)
def test_a_machine_and_a_log_agree_on_the_override(hip, gpu, value, suits):
    hip.env = {OVERRIDE: value}
    assert hip.check(PROGRAM, "--gpu", gpu).ids() == ([] if suits else ["gpu-arch-unsupported"])
    log = f"{OVERRIDE}={value} python run.py\nRuntimeError: HIP error: invalid device function\n"
    finding = read_report(run_whyload("explain", "--json", "--gpu", gpu, "-", input=log)).only("gpu-arch-unsupported")
    assert gpu in finding["title"]
    assert (OVERRIDE in commands({"fixes": finding["fixes"][:1]})) != suits


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("gfx1100", "gfx1100"),
        ("gfx90a:xnack-", "gfx90a"),
        ("gfx1250", "gfx1250"),
        ("RX 7900 XTX", "gfx1100"),
        ("rx6700xt", "gfx1031"),
        ("AMD Radeon RX 7800 XT", "gfx1101"),
        ("Radeon PRO W7800", "gfx1100"),
        ("Radeon RX 6800M", "gfx1031"),
        ("Radeon 780M", "gfx1103"),
        ("Radeon VII", "gfx906"),
        ("MI300X", "gfx942"),
        ("Instinct MI250X", "gfx90a"),
        ("MI25", "gfx900"),
    ],
)
def test_a_gpu_by_its_name(hip, name, target):
    assert gpus(hip, PROGRAM, "--gpu", name)[0].endswith(f"({target}), assumed present")


@pytest.mark.parametrize("name", ["gfx", "gfx1039", "gfx11000", "Radeon", "MI3000", "RX 123"])
def test_a_name_that_is_no_gpu(name):
    done = run_whyload("check", "/bin/true", "--gpu", name)
    assert done.returncode == 2
    assert "gfx1100" in done.stderr
