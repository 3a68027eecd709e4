"""The frameworks' builds for ROCm and XPU, and builds on a machine of another vendor."""

import shutil

import pytest

from support import amd_machine, machines, small_frameworks, small_rocm
from support.amd_machine import IGPU_780M, MI250, RX_5700, RX_6700, RX_6800, RX_7900, RX_9070
from support.small_rocm import HIP, TORCH_LIB, install_rocm, install_torch
from support.small_tensorflow import SITE
from support.whyload import commands, evidence, parse_report, read_report, run_whyload

NEED_ROCM = {
    "jax": small_rocm.install_jax,
    "cupy": small_rocm.install_cupy,
    "onnxruntime": small_rocm.install_onnxruntime,
    "tensorflow": small_rocm.install_tensorflow,
}
ROCM_INDEX = "https://download.pytorch.org/whl/rocm7.2"


@pytest.fixture(autouse=True)
def python(world):
    small_rocm.install_python(world)


def advice(finding):
    return "\n".join(fix["summary"] for fix in finding["fixes"])


def is_clean(report):
    return (report.verdict, report.findings, report.unknowns) == ("ok", [], [])


@pytest.mark.parametrize("module", NEED_ROCM)
def test_a_build_that_needs_the_systems_rocm(world, module):
    amd_machine.bare_metal(world, RX_7900)
    NEED_ROCM[module](world)
    missing = world.check("-m", module).only("library-missing")
    assert "install ROCm 7" in advice(missing)
    assert "CUDA" not in str(missing)

    install_rocm(world, "/opt/rocm-7.1.0/lib")
    elsewhere = world.check("-m", module).only("library-off-path")
    assert world.check_after(elsewhere["fixes"][0], "-m", module).verdict == "ok"

    install_rocm(world)
    assert is_clean(world.check("-m", module))
    assert "and so do its ROCm libraries" in world.whyload("-m", module).stdout


def test_another_major_release_of_rocm_gets_the_build_for_it(world):
    amd_machine.bare_metal(world, RX_7900)
    small_rocm.install_jax(world)
    install_rocm(world, hip="libamdhip64.so.6")
    world.outer("/opt/rocm/lib/librocblas.so.5").rename(world.outer("/opt/rocm/lib/librocblas.so.5.0"))
    finding = world.check("-m", "jax").only("library-wrong-version")
    assert finding["title"].endswith("ROCm libraries are needed, and the ROCm that is installed is another release")
    assert "(ROCm 6)" in evidence(finding)
    assert "uninstall -y jax jax-rocm7-pjrt jax-rocm7-plugin" in commands(finding)
    assert "jax-rocm60-plugin==0.5.0" in commands(finding)


def test_torch_with_rocm_inside(world):
    install_torch(world)
    assert world.check("-m", "torch").ids("error", "warning", "note") == ["gpu-absent"]
    amd_machine.bare_metal(world, RX_6800)
    assert is_clean(world.check("-m", "torch"))
    assert "code for gfx1030 in the optional libhipblaslt.so" in world.whyload("-m", "torch").stdout
    assert world.whyload().returncode == 0
    world.outer(f"{TORCH_LIB}/librocblas.so").unlink()
    assert "whl/rocm7.1" in commands(world.check("-m", "torch").only("library-missing"))


def test_a_gpu_that_is_not_known_earns_no_ok(world):
    install_torch(world)
    assert world.check("-m", "torch", "--require-gpu").verdict == "unknown"
    amd_machine.bare_metal(world, amd_machine.Radeon("gfx000", "7777"))
    assert world.check("-m", "torch").verdict == "unknown"


def test_torch_without_code_gets_a_newer_release(world):
    install_torch(world)
    small_rocm.record(world, "torchvision", "0.25.0+rocm7.1")
    amd_machine.bare_metal(world, RX_9070)
    finding = world.check("-m", "torch").only("gpu-arch-unsupported")
    assert ROCM_INDEX in commands(finding)
    assert "torchvision 'torch==2.13.*'" in commands(finding)
    assert "HSA_OVERRIDE" not in str(finding)


def test_torch_that_is_split_into_packages(world):
    amd_machine.bare_metal(world, RX_7900)
    small_rocm.install_split_torch(world, "gfx1201")
    finding = world.check("-m", "torch").only("gpu-arch-unsupported")
    assert '"torch[device-gfx1100]"' in advice(finding)
    assert finding["libraries"] == ["librocblas.so.5", "libtorch_hip.so"]
    small_rocm.install_split_torch(world, "gfx1100")
    assert is_clean(world.check("-m", "torch"))
    shutil.rmtree(world.outer(f"{SITE}/_rocm_sdk_libraries"))
    finding = world.check("-m", "torch").only("library-missing")
    assert '"rocm[libraries]==7.13.0"' in advice(finding)
    assert not commands(finding)


@pytest.mark.parametrize(
    ("rocm", "index"),
    [("7.14.0", "repo.amd.com/rocm/whl-multi-arch/"), ("10.1.0", "stable.repo.amd.com/rocm/whl-next/")],
)
def test_the_parts_of_a_split_torch_come_from_the_index_of_its_release(world, rocm, index):
    amd_machine.bare_metal(world, RX_7900)
    small_rocm.install_split_torch(world, rocm=rocm)
    finding = world.check("-m", "torch").only("gpu-arch-unsupported")
    assert f"'torch[device-gfx1100]==2.11.0+rocm{rocm}' --index-url https://{index}" in commands(finding)
    small_rocm.install_split_torch(world, "gfx1100", rocm=rocm)
    assert f"built for ROCm {rocm[:-2]}\n" in world.whyload("-m", "torch").stdout
    shutil.rmtree(world.outer(f"{SITE}/_rocm_sdk_libraries"))
    finding = world.check("-m", "torch").only("library-missing")
    assert f"'rocm[libraries]=={rocm}' --index-url https://{index}" in commands(finding)


def test_torch_compares_the_two_lists_of_gpus(world):
    amd_machine.bare_metal(world, RX_7900, RX_7900)
    install_torch(world)
    world.env |= {"ROCR_VISIBLE_DEVICES": "1", "HIP_VISIBLE_DEVICES": "0,1"}
    assert is_clean(world.check("-m", "torch"))
    message = "HIP_VISIBLE_DEVICES contains more devices than ROCR_VISIBLE_DEVICES"
    world.write(f"{SITE}/torch/cuda/__init__.py", f"def count():\n    raise RuntimeError({message!r})\n")
    assert commands(world.check("-m", "torch").only("gpu-hidden")) == "unset HIP_VISIBLE_DEVICES"
    for value in ("0", ""):
        world.env |= {"ROCR_VISIBLE_DEVICES": "1,0", "HIP_VISIBLE_DEVICES": f"1,{value}"}
        assert is_clean(world.check("-m", "torch"))


def test_an_extension_for_cuda_beside_a_radeon_gets_no_cuda(world):
    amd_machine.bare_metal(world, RX_7900)
    install_torch(world)
    world.write(f"{SITE}/fast/__init__.py", "import torch, fast.kernels\n")
    world.library(f"{SITE}/fast/kernels.so", needs=["libcudart.so.12"])
    words = advice(world.check("-m", "fast").only("library-missing"))
    assert ("build for ROCm" in words, "CUDA" in words) == (True, False)


def test_a_dropped_gpu_is_promised_no_build(world):
    amd_machine.bare_metal(world, RX_5700)
    assert "have dropped it" in world.whyload().stdout


def test_the_tensorflow_that_lacks_a_comma(world):
    install_rocm(world)
    small_rocm.install_tensorflow(world, "2.14.0.600")
    assert "ignores" in world.check("-m", "tensorflow", "--gpu", "gfx1100").only("gpu-arch-unsupported")["title"]
    assert is_clean(world.check("-m", "tensorflow", "--gpu", "MI250"))


def test_jax_platforms(world):
    amd_machine.bare_metal(world, MI250)
    install_rocm(world)
    small_rocm.install_jax(world)
    world.env["JAX_PLATFORMS"] = "rocm"
    assert is_clean(world.check("-m", "jax"))
    world.env["JAX_PLATFORMS"] = "cuda"
    assert commands(world.check("-m", "jax").only("gpu-hidden")) == "unset JAX_PLATFORMS"


@pytest.mark.parametrize(
    ("module", "wanted"),
    [
        ("torch", ROCM_INDEX),
        ("jax", "jax-rocm60-plugin"),
        ("cupy", "cupy-rocm-7-0"),
        ("onnxruntime", "onnxruntime-migraphx"),
    ],
)
def test_a_cuda_build_beside_a_radeon(world, module, wanted):
    small_frameworks.install_python(world)
    getattr(small_frameworks, f"install_{module}")(world)
    amd_machine.bare_metal(world, RX_7900)
    assert wanted in commands(world.check("-m", module).only("wrong-gpu-vendor"))
    assert read_report(world.whyload("--json")).ids() == ["wrong-gpu-vendor"]
    assert "ok:" not in world.whyload("-m", module).stdout
    shutil.rmtree(world.outer(f"{SITE}/nvidia"))
    report = world.check("-m", module)
    assert report.ids() == ["wrong-gpu-vendor"]
    assert "nvidia-" not in commands(report.findings[0])


def test_a_cpu_build_beside_a_radeon(world):
    small_frameworks.install_torch(world, cuda=None)
    amd_machine.bare_metal(world, RX_6700)
    finding = world.check("-m", "torch").only("cpu-only-build")
    assert ROCM_INDEX in commands(finding)
    assert "HSA_OVERRIDE_GFX_VERSION=10.3.0" in advice(finding)
    amd_machine.bare_metal(world, RX_5700)
    finding = world.check("-m", "torch").only("cpu-only-build")
    assert ("dropped gfx1010" in advice(finding), commands(finding)) == (True, "")


def test_a_rocm_build_beside_nvidias_gpu(world):
    machines.bare_metal(world, "570.26", machines.A100)
    install_torch(world)
    assert "CUDA 12" in advice(world.check("-m", "torch").only("wrong-gpu-vendor"))
    small_rocm.install_cupy(world)
    finding = world.check("-m", "cupy").only("wrong-gpu-vendor")
    assert "cupy-cuda12x" in commands(finding)
    world.program(needs=[HIP])
    assert "will not start" in world.fails("wrong-gpu-vendor")["title"]


def test_nvidias_card_comes_before_an_integrated_gpu_without_code(world):
    machines.bare_metal(world, "570.26", machines.A100)
    amd_machine.bare_metal(world, amd_machine.IGPU_RAPHAEL)
    install_torch(world)
    assert "CUDA 12" in world.check("-m", "torch").only("gpu-arch-unsupported")["fixes"][0]["summary"]


def test_each_build_is_judged_by_its_own_vendor(world):
    small_frameworks.install_python(world)
    small_frameworks.install_jax(world)
    install_torch(world)
    machines.bare_metal(world, "570.26", machines.A100)
    amd_machine.bare_metal(world, RX_7900)
    assert is_clean(world.check("-m", "torch", "-m", "jax"))


@pytest.mark.parametrize("cuda", ["12.8", None])
def test_a_laptop_with_an_integrated_gpu_is_not_broken(world, cuda):
    small_frameworks.install_python(world)
    small_frameworks.install_torch(world, cuda=cuda)
    amd_machine.pci_device(world, "0000:00:02.0", "8086", "46a6", "i915")
    assert world.check("-m", "torch").verdict == "ok"
    amd_machine.bare_metal(world, IGPU_780M)
    assert world.check("-m", "torch").verdict == "ok"
    assert ROCM_INDEX in commands(world.check("-m", "torch", "--require-gpu").findings[0])


def test_intels_gpus(world):
    small_rocm.install_xpu_torch(world)
    assert world.check("-m", "torch").ids("error", "warning", "note") == ["gpu-absent"]
    amd_machine.pci_device(world, "0000:03:00.0", "8086", "56a0", "i915")
    assert world.check("-m", "torch").only("library-missing")["libraries"] == ["libze_intel_gpu.so.1"]
    world.library("/lib/libze_intel_gpu.so.1")
    report = world.check("-m", "torch")
    assert (report.verdict, report.findings) == ("unknown", [])
    shutil.rmtree(world.outer(SITE))
    small_frameworks.install_python(world)
    small_frameworks.install_torch(world)
    assert "whl/xpu" in commands(world.check("-m", "torch").only("wrong-gpu-vendor"))
    done = world.whyload("match", "torch")
    assert (done.returncode, "whl/xpu" in done.stdout, "CUDA" in done.stdout) == (3, True, False)


def test_match_gives_no_cuda_answer(world):
    amd_machine.bare_metal(world, RX_6700)
    report = parse_report(world.whyload("match", "torch", "--json").stdout)
    assert {(each["cuda"], each["gfx_override"]) for each in report["releases"]} == {(None, "10.3.0")}
    assert report["releases"][0]["command"].endswith(ROCM_INDEX)
    assert world.whyload("match", "torchvision").stdout.count("whl/rocm7") == len(report["releases"])
    for words, status in (
        ("torch==2.11.0+rocm7.2", 0),
        ("torch==2.8.0+cu128", 1),
        ("torch==2.4", 3),
        ("torch --gpu gfx1010", 1),
        ("tensorflow-rocm --gpu MI250", 0),
        ("tensorflow --gpu gfx1100", 1),
    ):
        done = world.whyload("match", *words.split())
        assert (done.returncode, "cuDNN" in done.stdout) == (status, False), done.stdout + done.stderr


def test_scan_and_diff(world):
    install_torch(world)
    amd_machine.bare_metal(world, RX_6800)
    assert read_report(world.whyload("scan", "--json", "/env")).ids() == []
    before = world.write("/before.json", world.whyload("snapshot", "-m", "torch").stdout)
    amd_machine.bare_metal(world, RX_6700)
    assert read_report(world.whyload("scan", "--json", "/env")).ids() == ["gpu-arch-unsupported"]
    world.write(f"{SITE}/torch/version.py", "__version__ = '2.10.0'\nhip = '7.2.1'\n")
    after = world.write("/after.json", world.whyload("snapshot", "-m", "torch").stdout)
    text = run_whyload("diff", world.outer(before), world.outer(after)).stdout
    assert "for ROCm 7.1" in text
    assert "for ROCm 7.2" in text
