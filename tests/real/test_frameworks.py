"""whyload against pip's PyTorch, JAX, CuPy and ONNX Runtime. Only the driver is a stand-in."""

import os
import re
import shlex
import subprocess

import pytest

from setup.real_builds import BUILDS, CUPY, JAX, ONNXRUNTIME, TORCH, TORCH_2_5
from setup.real_parts import CUDNN_9_1, CUOBJDUMP, NVJITLINK_12_1, PTXAS_11_7, STUB
from support.sandbox import for_builds
from support.whyload import WHYLOAD, evidence

# Each goes as far towards a first step as it can with no GPU, and fails if a library is lost on the way.
STARTS = {
    "torch": """
import ctypes, torch
torch.backends.cudnn.version()
assert ctypes.CDLL("libcudnn.so.9").cudnnCnnVersionCheck() == 0
""",
    "jax": """
import jax_plugins.xla_cuda12 as plugin
plugin._load_nvidia_libraries()
plugin._import_extensions()
plugin._check_cuda_versions(raise_on_first_error=True)
""",
    "cupy": """
import cupy
from cupy_backends.cuda.libs import cublas, nvrtc
nvrtc.compileProgram(nvrtc.createProgram("__global__ void k() {}", "k.cu", [], []), [])
""",
    "onnxruntime": """
import ctypes, os, onnxruntime as ort, onnxruntime.datasets as sets
ort.preload_dlls()
ort.InferenceSession(sets.get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
assert "libonnxruntime_providers_cuda.so" in open("/proc/self/maps").read()
""",
}
SHOW_FILES = "\nprint(open('/proc/self/maps').read())"
STEMS = ["libcudart", "libcublas", "libcublasLt", "libcufft", "libcurand", "libcusparse", "libcupti", "libnvrtc"]
STEMS += ["libnvJitLink", "libcudnn"]
ALL = [TORCH, TORCH_2_5, JAX, CUPY, ONNXRUNTIME]


@pytest.fixture
def sandbox(new_sandbox):
    return new_sandbox()


def start(sandbox, then=""):
    no_driver = "env -u LD_LIBRARY_PATH" if sandbox.module == "cupy" else ""  # NVRTC crashes on the stand-in
    return sandbox.run_python(STARTS[sandbox.module] + then, no_driver)


def agree(sandbox):
    report, real = sandbox.check(), start(sandbox)
    assert (report.verdict == "ok") == (real.returncode == 0), (report.findings, real.stdout)
    return report


def put_first(sandbox, file):
    sandbox.setting = f"export LD_LIBRARY_PATH={file.parent}:$LD_LIBRARY_PATH"


@for_builds(*ALL, BUILDS[-1])
def test_as_installed_it_raises_nothing(sandbox):
    report = sandbox.check("--driver", "580.95.05", "--gpu", "A100")
    assert (report.ids(), report.unknowns) == ([], [])


@for_builds(*ALL)
def test_the_files_of_the_wheels_that_really_load_are_predicted(sandbox):
    real = start(sandbox, SHOW_FILES)
    loaded = set(re.findall(r" (/\S+/nvidia/\S+\.so\S*)$", real.stdout, re.MULTILINE))
    assert (real.returncode, len(loaded) > 2) == (0, True), real.stdout
    assert loaded <= {each["real_path"] for each in sandbox.check().objects}


@for_builds(*ALL)
def test_each_library_hidden_in_turn(sandbox, record_property):
    outcomes = {}
    for stem in STEMS:
        if hidden := sandbox.hide(stem):
            report = agree(sandbox)
            outcomes[stem] = report.verdict
            named = [name for each in report.findings if each["severity"] == "error" for name in each["libraries"]]
            assert all(os.path.basename(name).startswith(f"{stem}.so") for name in named)
            sandbox.restore(hidden)
    record_property("outcomes", outcomes)
    assert [*outcomes.values()].count("broken") >= 3


@for_builds(*ALL)
def test_a_lost_library_comes_back_by_the_printed_command(sandbox):
    sandbox.hide("libnvrtc" if sandbox.module == "cupy" else "libcudart")
    assert agree(sandbox).verdict == "broken"
    sandbox.repair()
    assert agree(sandbox).verdict == "ok"


@for_builds(*ALL)
def test_the_driver_and_the_gpu(sandbox):
    assert sandbox.check("--driver", "470.256.02").ids() == ["driver-too-old"]
    assert sandbox.check("--driver", "470.256.02", "--gpu", "K80").ids().count("gpu-arch-unsupported") == 1
    (sandbox.scratch / "driver/libcuda.so.1").unlink()
    (sandbox.scratch / "driver/libcuda.so.1").symlink_to(STUB.file("libcuda.so"))
    assert sandbox.check().ids() == ["driver-stub-loaded"]


@for_builds(TORCH_2_5, TORCH, JAX)
def test_an_old_nvjitlink_on_the_path(build, sandbox):
    put_first(sandbox, NVJITLINK_12_1.file("libnvJitLink.so.12"))
    report = agree(sandbox)
    assert report.ids() == ([] if build is TORCH else ["cuda-mixed-versions"])
    sandbox.repair()
    assert agree(sandbox).ids() == []


@for_builds(TORCH)
def test_an_old_cudnn_on_the_path(sandbox):
    put_first(sandbox, CUDNN_9_1.file("libcudnn.so.9"))
    assert "(version 9.1.0)" in evidence(agree(sandbox).only("cuda-mixed-versions"))
    sandbox.repair()
    assert agree(sandbox).ids() == []


@for_builds(TORCH)
def test_a_wheel_of_cudnn_that_overwrote_another(sandbox):
    assert sandbox.shell(f"{sandbox.python} -m pip install -q --no-deps {CUDNN_9_1.package}").returncode == 0
    assert "cudnn-mismatch" in agree(sandbox).ids()
    sandbox.repair()
    assert agree(sandbox).ids() == []


@for_builds(TORCH_2_5)
def test_a_link_from_another_major_version(sandbox):
    (link,) = sandbox.hide("libcufft")
    link.symlink_to(next(TORCH.prefix.rglob("libcufft.so.12")))
    assert "really libcufft.so.12" in agree(sandbox).only("library-wrong-version")["title"]
    sandbox.repair()
    assert agree(sandbox).ids() == []


@for_builds(ONNXRUNTIME)
def test_the_cpu_package_installed_over_the_gpu_one(sandbox):
    assert sandbox.shell(f"{sandbox.python} -m pip install -q --no-deps onnxruntime").returncode == 0
    agree(sandbox).only("package-conflict")
    sandbox.repair()
    assert agree(sandbox).ids() == []


COMPILE_FOR_AN_A100 = """
import jax
from jax.experimental import topologies
device = "threads_per_block_limit: 1024 threads_per_warp: 32 threads_per_core_limit: 2048 core_count: 108 "
device += "block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 cuda_compute_capability { major: 8 }"
config = 'gpu_device_info { %s } platform_name: "CUDA"' % device
gpu = topologies.get_topology_desc("t", "cuda", target_config=config, topology="1x1x1").devices[0]
numbers = jax.ShapeDtypeStruct((8,), "float32", sharding=jax.sharding.SingleDeviceSharding(gpu))
jax.jit(jax.numpy.sin).lower(numbers).compile()
"""


@for_builds(JAX)
@pytest.mark.parametrize("fault", ["libdevice", "ptxas", "old ptxas"])
def test_xla_compiles_exactly_when_nothing_is_reported(sandbox, fault):
    def compiles():
        return sandbox.run_python(COMPILE_FOR_AN_A100, "JAX_PLATFORMS=cpu").returncode == 0

    assert compiles()
    wheel = next(sandbox.clone.glob("lib/python3*/site-packages/nvidia/cuda_nvcc"))
    part = "nvvm" if fault == "libdevice" else "bin"
    (sandbox.scratch / "local/cuda-12.9").mkdir()
    (wheel / part).rename(sandbox.scratch / "local/cuda-12.9" / part)
    if fault == "old ptxas":
        sandbox.setting = f"export PATH={PTXAS_11_7.file('ptxas').parent}:$PATH"
    assert not compiles()
    sandbox.follow(sandbox.check().only(f"{fault.split()[-1]}-missing")["fixes"][0])
    assert (compiles(), sandbox.check().ids()) == (True, [])


ASK_VERSIONS = """
import ctypes, sys
libraries = [ctypes.CDLL(path) for path in sys.argv[1:]]
cuda = ctypes.c_int()
libraries[0].cudaRuntimeGetVersion(ctypes.byref(cuda))
parts = lambda number: f"{number // 10000}.{number % 10000 // 100}.{number % 100}"
print(f"CUDA {cuda.value // 1000}.{cuda.value % 1000 // 10}", end=", ")
print("cuBLAS", parts(libraries[1].cublasLtGetVersion()), end=", ")
print("cuDNN", parts(libraries[2].cudnnGetVersion()), end="")
"""


@for_builds(TORCH, TORCH_2_5, JAX, ONNXRUNTIME)
def test_the_versions_are_those_that_the_libraries_report(sandbox):
    files = [sandbox.files(re.compile(rf"{stem}\.so\.\d+"))[0] for stem in ("libcudart", "libcublasLt", "libcudnn")]
    real = sandbox.shell(shlex.join([sandbox.python, "-c", ASK_VERSIONS, *map(str, files)])).stdout
    assert real.startswith("CUDA 1")
    assert real in sandbox.shell(f"{WHYLOAD} -m {sandbox.module} --python {sandbox.python} --driver 580").stdout


@for_builds(TORCH, JAX, CUPY, ONNXRUNTIME, BUILDS[-1])
def test_the_architectures_are_those_that_cuobjdump_lists(sandbox, record_property):
    report = sandbox.check("--gpu", "sm_20")
    lines = [line for each in report.findings for line in each["evidence"] if line["text"].startswith("has ")]
    record_property("libraries", [os.path.basename(line["file"]) for line in lines])
    assert len(lines) >= 3
    for line in lines:
        command = [CUOBJDUMP.file("cuobjdump"), "--list-elf", "--list-ptx", line["file"]]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        for suffix, words in zip(("cubin", "ptx"), line["text"].split(": ")[1].split(", and "), strict=True):
            named = {"".join(each) for each in re.findall(r"(\d+)\.(\d)(a?)", words)}  # it does not mark families
            assert named == set(re.findall(rf"sm_(\d+a?)\.{suffix}", listing)), line
