"""What a framework needs at its first use of a GPU, and what it does without, as seen on an H100."""

import pytest

from support import machines, small_cuda
from support.small_frameworks import install_cupy, install_jax, install_python, install_torch, wheel
from support.small_tensorflow import SITE
from support.whyload import commands

PATHFINDER = f"{SITE}/cuda/pathfinder"


@pytest.fixture(autouse=True)
def machine(world):
    install_python(world)
    machines.bare_metal(world, "580.65.06", machines.A100)
    world.env["PATH"] = "/env/bin:/bin"


def install_nvrtc_without_runpath(world):
    folder, soname = wheel("libnvrtc.so.12").rsplit("/", 1)
    world.outer(f"{folder}/{soname}").unlink()
    small_cuda.versioned(world, folder, soname, "12.8.93")
    world.library(f"{folder}/libnvrtc-builtins.so.12.8")


@pytest.mark.parametrize(("version", "ids"), [("0.8.0", []), ("0.8.1", ["driver-missing"])])
def test_newer_jax_sees_no_gpu_without_nvml(world, version, ids):
    install_jax(world, version, version)
    assert world.check("-m", "jax").findings == []
    world.outer("/lib/libnvidia-ml.so.1").unlink()
    assert world.check("-m", "jax").ids() == ids


def test_cupy_gets_the_builtins_of_nvrtc_13_0_from_pathfinder(world):
    install_cupy(world)
    world.write(f"{SITE}/cupy/.data/_wheel.json", '{"cuda": "13.x"}')
    folder = f"{SITE}/nvidia/cu13/lib"
    small_cuda.versioned(world, folder, "libnvrtc.so.13", "13.0.88")
    for name in ("nvrtc-builtins.so.13.0", "cublas.so.13", "cublasLt.so.13", "cufft.so.12", "cusolver.so.12"):
        world.library(f"{folder}/lib{name}")
    assert world.check("-m", "cupy").findings == []
    world.outer(f"{folder}/libnvrtc-builtins.so.13.0").unlink()
    assert "when a kernel is compiled" in world.check("-m", "cupy").only("library-missing")["title"]


def test_only_a_later_pathfinder_preloads_other_builtins(world):
    install_cupy(world)
    install_nvrtc_without_runpath(world)
    assert world.check("-m", "cupy").ids() == ["library-off-path"]
    world.write(f"{PATHFINDER}/_dynamic_libs/load_dl_linux.py", "def _preload_nvrtc_builtins(): pass")
    assert world.check("-m", "cupy").findings == []


@pytest.mark.parametrize(("module", "feature"), [("jax", "cuDNN's kernels"), ("torch", "jiterator")])
def test_the_builtins_are_one_feature_of_other_frameworks(world, module, feature):
    install_jax(world)
    install_torch(world)
    install_nvrtc_without_runpath(world)
    nvrtc = wheel("libnvrtc.so.12").rsplit("/", 1)[0]
    world.library(f"{SITE}/torch/lib/libtorch_global_deps.so", needs=["libnvrtc.so.12"], runpath=nvrtc)
    report = world.check("-m", module)
    assert report.verdict == "ok"
    assert feature in report.only("library-off-path", "warning")["title"]


def test_cupy_without_headers(world):
    install_cupy(world, "14.2.0")
    assert "'nvidia-cuda-runtime-cu12==12.*'" in commands(world.check("-m", "cupy").only("compiler-missing"))
    world.write(f"{SITE}/nvidia_cuda_runtime_cu12-12.8.90.dist-info/METADATA", "")
    world.write("/usr/local/cuda/include/cuda_runtime.h", "")
    finding = world.check("-m", "cupy").only("compiler-missing")
    assert "nvidia-cuda-runtime-cu12==12.8.90" in commands(finding)
    assert world.check_after(finding["fixes"][1], "-m", "cupy").findings == []


@pytest.mark.parametrize(
    ("root", "variables"),
    [
        (f"{SITE}/nvidia/cuda_runtime", {}),
        ("/conda/targets/x86_64-linux", {"CONDA_PREFIX": "/conda"}),
        ("/sw/cuda", {"CUDA_HOME": "/sw/cuda"}),
        ("/sw/cuda", {"LD_LIBRARY_PATH": "/sw/cuda/targets/x86_64-linux/lib"}),
    ],
)
def test_where_cupy_finds_headers(world, root, variables):
    install_cupy(world, "14.2.0")
    world.write(f"{PATHFINDER}/_headers/find_nvidia_headers.py", "def find_via_ctk_root_canary(): pass")
    world.library("/sw/cuda/targets/x86_64-linux/lib/libcudart.so.12")
    world.env.update(variables)
    assert world.check("-m", "cupy").ids() == ["compiler-missing"]
    world.write(f"{root}/include/cuda_runtime.h", "")
    assert world.check("-m", "cupy").ids() == []


def test_torch_with_an_older_cudnn_fails_only_where_it_checks(world):
    install_torch(world)
    small_cuda.cudnn(world, f"{SITE}/nvidia/cudnn/lib", "9.5.1", only="cnn")
    assert " can fail on the GPU" in world.check("-m", "torch").only("cuda-mixed-versions")["title"]
    small_cuda.cudnn(world, f"{SITE}/nvidia/cudnn/lib", "9.5.1")
    assert "when an RNN is used" in world.check("-m", "torch").only("cudnn-mismatch")["title"]
