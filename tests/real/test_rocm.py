"""whyload against the real wheels for ROCm. The GPU is assumed, and ROCm's libraries are stand-ins."""

import subprocess

import pytest

from setup.real_builds import TORCH
from setup.real_rocm import BUILDS, CUPY, JAX, JAX_6, ONNXRUNTIME, TENSORFLOW
from support import standin_rocm
from support.bundles import targets_by_clang, targets_by_whyload
from support.sandbox import for_builds
from support.whyload import commands, read_report, run_whyload

# Each loads all that the GPU needs, and binds it.
OPEN = "import ctypes, glob, os, {0}; [ctypes.CDLL(path, os.RTLD_GLOBAL) for name in {1} for path in {2}]"
BESIDE = "glob.glob({0}.__path__[0] + name) or [name]"
STARTS = {
    "jax": OPEN.format("jax", ["/../jax_plugins/*/*.so"], BESIDE.format("jax")),
    "cupy": "import cupy; from cupy_backends.cuda.libs import cublas, curand, cusolver, cusparse",
    "onnxruntime": OPEN.format(
        "onnxruntime", ["/capi/*_shared.so", "/capi/*_[rm][oi]*.so"], BESIDE.format("onnxruntime")
    ),
    "tensorflow": "import tensorflow",
}


def check(build, gpu, env=None):
    python = build.prefix / "bin/python"
    return read_report(run_whyload("-m", build.module, "--python", python, "--gpu", gpu, "--json", env=env))


def starts(build, env):
    command = [build.prefix / "bin/python", "-c", STARTS[build.module]]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@for_builds(*BUILDS)
def test_with_rocm_and_without(build, tmp_path):
    assert starts(build, {}).returncode != 0
    report = check(build, "MI250")
    assert (report.verdict, "install ROCm" in str(report.findings)) == ("broken", True)
    assert check(build, "A100").ids() == ["wrong-gpu-vendor"]

    standin_rocm.make(build.prefix, tmp_path)
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    done = starts(build, env)
    assert done.returncode == 0, done.stderr
    report = check(build, "MI250", env)
    assert (report.verdict, report.ids(), report.unknowns) == ("ok", [], [])


@pytest.mark.parametrize(
    ("build", "gpu", "severity", "command"),
    [
        (JAX_6, "gfx1031", "error", "export HSA_OVERRIDE_GFX_VERSION=10.3.0"),
        (ONNXRUNTIME, "gfx1032", "error", "export HSA_OVERRIDE_GFX_VERSION=10.3.0"),
        (ONNXRUNTIME, "gfx1102", "error", ""),
        (CUPY, "gfx1102", "warning", ""),
        (TENSORFLOW, "gfx1100", "error", ""),
    ],
    indirect=["build"],
)
def test_a_gpu_that_it_has_no_code_for(build, tmp_path, gpu, severity, command):
    standin_rocm.make(build.prefix, tmp_path)
    finding = check(build, gpu, {"LD_LIBRARY_PATH": str(tmp_path)}).only("gpu-arch-unsupported", severity)
    assert commands(finding).split("\n")[0] == command


@for_builds(JAX, JAX_6, CUPY, ONNXRUNTIME)
def test_the_targets_agree_with_clang(build, tmp_path):
    found = {path: targets_by_whyload(path) for path in standin_rocm.hip_users(build.prefix)}
    assert any(found.values())
    assert found == {path: targets_by_clang(path, tmp_path) for path in found}


@for_builds(TORCH)
def test_pypis_torch_beside_a_radeon(build):
    assert "download.pytorch.org/whl/rocm" in commands(check(build, "RX 7900 XTX").only("wrong-gpu-vendor"))
