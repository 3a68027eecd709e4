"""What a real H100 with driver 580.178.04 did, held against a snapshot and a mock of that machine."""

from pathlib import Path

import pytest

from support import machines, small_cuda
from support.whyload import run_whyload
from support.world import PROGRAM

DRIVER = "580.178.04"
H100 = machines.Card("2330", "NVIDIA H100 80GB HBM3")
UUID = machines.uuid(0)
COMPILER = "libnvidia-ptxjitcompiler.so.1"

# The values of CUDA_VISIBLE_DEVICES with which a kernel ran, and those with which CUDA found no GPU.
RUNS = [
    *("0,1", " 0", "0 ", "0,", "0x", "0abc", "00", "+0", "-0", "0,-1", "0, 1", "0 1", "0;1", "0.0", "0,1,0"),
    *(UUID, UUID[:8], UUID.upper(), f"{UUID},0", f"0,{UUID}"),
]
FAILS = [
    *("", "-1", "1", "1,0", "0,0", ",0", "all", "none", '"0"', "[0]", "cuda:0", "NoDevFiles"),
    *("GPU-", "GPU-ffff", "05e9490d-cd71", f"{UUID},{UUID}", f"MIG-{UUID}"),
]


@pytest.fixture
def h100(world):
    machines.kernel_module(world, DRIVER, H100, is_open=True)
    machines.device_nodes(world, 0)
    world.outer("/proc/driver/nvidia/capabilities/gpu0/mig").mkdir(parents=True)
    small_cuda.versioned(world, "/lib", "libcuda.so.1", DRIVER, source=f'const char compiler[] = "{COMPILER}";')
    world.library(f"/lib/{COMPILER}", soname=COMPILER)
    return world


def test_the_snapshot_of_its_working_frameworks():
    done = run_whyload("check", "--snapshot", Path(__file__).with_name("h100.json"))
    assert done.returncode == 0, done.stdout + done.stderr
    for framework in ("PyTorch 2.11.0", "JAX 0.11.2", "CuPy 14.2.0"):
        assert f"ok: {framework} loads, and so do its CUDA libraries" in done.stdout
    assert f"{DRIVER}, for CUDA 13.0" in done.stdout
    assert f"{H100.model} (compute capability 9.0)" in done.stdout


def test_visible_devices(h100, cuda_program):
    cuda_program("13.0.96", "90")
    found = {}
    for value in RUNS + FAILS:
        h100.env["CUDA_VISIBLE_DEVICES"] = value
        found[value] = h100.check().ids()
    assert found == {value: [] for value in RUNS} | {value: ["gpu-hidden"] for value in FAILS}


@pytest.mark.parametrize(
    ("code", "runs"),
    [("80", False), ("ptx80:9.0", True), ("90", True), ("90a", True), ("ptx90a:9.0", True), ("100 ptx100:9.0", False)],
)
def test_code(h100, cuda_program, code, runs):
    cuda_program("13.0.96", code)
    assert h100.check().verdict == ("ok" if runs else "broken")


@pytest.mark.parametrize(
    ("variable", "failing", "running"),
    [("CUDA_FORCE_PTX_JIT", "90", "90 ptx90:9.0"), ("CUDA_DISABLE_PTX_JIT", "ptx80:9.0", "90")],
)
def test_variables_that_force_or_forbid_ptx(h100, cuda_program, variable, failing, running):
    h100.env[variable] = "1"
    cuda_program("13.0.96", running)
    assert h100.check().verdict == "ok"
    cuda_program("13.0.96", failing)
    finding = h100.check().only("gpu-arch-unsupported")
    assert (finding["severity"], finding["fixes"][0]["commands"]) == ("error", [f"unset {variable}"])
    assert h100.check_after(finding["fixes"][0], PROGRAM).verdict == "ok"


def test_a_driver_without_its_compiler(h100, cuda_program):
    h100.outer(f"/lib/{COMPILER}").unlink()
    cuda_program("13.0.96", "90")
    assert (h100.check().verdict, h100.check().findings) == ("ok", [])
    cuda_program("13.0.96", "ptx80:9.0")
    assert COMPILER in h100.check().only("driver-missing")["libraries"]
    h100.program(source=small_cuda.kernels("ptx80:9.0"))  # as nvcc links it, with a static runtime
    assert COMPILER in h100.check().only("driver-missing")["libraries"]
    small_cuda.versioned(h100, "/lib", "libcublas.so.13", "13.1.0.3")
    h100.program(needs=["libcudart.so.13", "libcublas.so.13"], source=small_cuda.kernels("90"))
    assert h100.check().verdict == "unknown"
