"""The driver's library, and machines without a GPU."""

import pytest

from support.small_tensorflow import PACKAGE, PYTHON, TOOLKIT, SmallTensorFlow, install_cuda
from support.whyload import commands, evidence, read_report

TARGET = ["-m", "tensorflow", "--python", PYTHON]


@pytest.fixture
def no_gpu(world):
    SmallTensorFlow().install(world)
    install_cuda(world, TOOLKIT)
    world.has_proc = False  # checked from inside, and blind to any GPU of the machine that runs the tests
    return world


def test_with_no_gpu_its_faults_fold_into_one_note(no_gpu):
    report = no_gpu.check(*TARGET)
    assert (report.verdict, report.ids("error", "warning", "note")) == ("ok", ["gpu-absent"])
    assert "1 fault waits" in report.findings[0]["title"]
    assert "library-off-path" in read_report(no_gpu.shell(commands(report.findings[0]))).ids()


def test_what_stops_the_import_does_not_fold(no_gpu):
    no_gpu.write(f"{PACKAGE}/libtensorflow_framework.so.2", "")
    no_gpu.check(*TARGET).only("file-corrupt")


@pytest.mark.parametrize("flag", [["--require-gpu"], ["--gpu", "sm_80"]])
def test_a_missing_driver_does_not_hide_the_rest(no_gpu, flag):
    assert no_gpu.check(*TARGET, *flag).ids() == ["library-off-path", "driver-missing"]


def test_an_assumed_driver_needs_no_file(no_gpu):
    assert no_gpu.check(*TARGET, "--driver", "535.104.05").ids() == ["library-off-path"]
    no_gpu.env["LD_LIBRARY_PATH"] = TOOLKIT
    assert no_gpu.check(*TARGET, "--driver", "535.104.05").ids() == []


@pytest.mark.parametrize(
    ("vendor", "kind", "is_gpu"),
    [("0x10de", "0x030200", True), ("0x10de", "0x040300", False), ("0x8086", "0x030000", False)],
)
def test_a_gpu_on_the_bus_is_a_sign(no_gpu, vendor, kind, is_gpu):
    no_gpu.write("/sys/bus/pci/devices/0000:01:00.0/vendor", f"{vendor}\n")
    no_gpu.write("/sys/bus/pci/devices/0000:01:00.0/class", f"{kind}\n")
    assert ("driver-missing" in no_gpu.check(*TARGET).ids()) == is_gpu


def test_the_stub_and_the_compat_library_are_never_offered(no_gpu):
    no_gpu.library(f"{TOOLKIT}/stubs/libcuda.so", soname="libcuda.so.1")
    no_gpu.link(f"{TOOLKIT}/stubs/libcuda.so.1", "libcuda.so")
    no_gpu.library("/usr/local/cuda-11.8/compat/libcuda.so.1")
    finding = no_gpu.check(*TARGET, "--require-gpu").findings[1]
    assert (finding["id"], commands(finding)) == ("driver-missing", "")
    assert "is a stub" in evidence(finding)


def test_a_real_driver_off_the_path_is_offered(no_gpu):
    no_gpu.library("/usr/local/nvidia/lib64/libcuda.so.1")
    no_gpu.write("/dev/nvidiactl", "")
    assert no_gpu.follow(no_gpu.check(*TARGET, "--require-gpu").only("library-off-path"), run=PYTHON) == 3


def test_a_program_that_links_the_driver_cannot_start_without_it(world):
    program = world.program(needs=["libcuda.so.1"], imports=["cuInit"])
    world.has_proc = False
    world.fails("driver-missing")
    assert world.check(program, "--driver", "550").findings == []


def test_an_images_driver_is_unknown(world):
    program = world.program(needs=["libcuda.so.1"])
    assert world.check().verdict == "unknown"
    assert world.check(program, "--driver", "550").verdict == "ok"


def test_the_cuda_runtime_brings_a_driver_along(world):
    program = world.program(needs=["libcudart.so.12"])
    world.library("/lib/libcudart.so.12")
    world.has_proc = False
    assert world.check().ids("error", "note") == ["gpu-absent"]
    world.check(program, "--require-gpu").only("driver-missing")


def test_a_gpu_is_required_of_a_target_that_is_not_known_to_use_one(no_gpu):
    program = no_gpu.program()
    assert no_gpu.check(program).findings == []
    no_gpu.check(program, "--require-gpu").only("driver-missing")
    assert no_gpu.check(program, "--require-gpu", "--driver", "550").verdict == "ok"


def test_with_no_target_the_machine_and_its_framework_are_checked(no_gpu):
    no_gpu.write("/dev/nvidiactl", "")
    assert read_report(no_gpu.whyload("--json")).ids() == ["driver-missing"]
    no_gpu.env["PATH"] = "/env/bin"
    no_gpu.link("/env/bin/python3", "python3.11")
    assert read_report(no_gpu.whyload("--json")).ids() == ["library-off-path", "driver-missing"]
