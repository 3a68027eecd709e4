"""The GPU libraries of frameworks on Windows, in small imitations of their wheels. tests/real has the real ones."""

import pytest

from support.pe_files import Pe
from support.whyload import advice, commands, evidence
from support.windows_python import WindowsPython, extension

GPU = ("--driver", "560.94", "--gpu", "A100")
SITE = r"C:\Python311\Lib\site-packages"
PROVIDER_NEEDS = {"cublas": "cublas64_12.dll", "cuda_runtime": "cudart64_12.dll", "cudnn": "cudnn64_9.dll"}
CUDNN_PARTS = ["cudnn_graph64_9.dll", "cudnn_ops64_9.dll", "cudnn_cnn64_9.dll"]
LOADS_EACH_DLL = """
import ctypes, glob, os
for dll in glob.glob(os.path.join(os.path.dirname(__file__), "*.dll")):
    ctypes.CDLL(dll)
"""


@pytest.fixture
def python(still_wine):
    return WindowsPython(still_wine, still_wine.drive)


def dll(needs=(), mentions=(), **members):
    """Its one section is renamed, since names that are asked for at run time lie in .rdata."""
    file = bytes(Pe({name: ["f"] for name in needs}, ["f", *mentions], **members))
    return file[:328] + b".rdata\0\0" + file[336:]


def first_fix(finding):
    return finding["fixes"][0]["commands"]


def put_on_path(python, finding):
    python.env["PATH"] = first_fix(finding)[-1].partition("PATH=")[2].partition(";%PATH%")[0]


def install_nvidias_wheels(python):
    python.put({f"nvidia/{folder}/bin/{name}": dll() for folder, name in PROVIDER_NEEDS.items()})
    python.put({f"nvidia/cudnn/bin/{name}": dll() for name in CUDNN_PARTS})
    python.put({"nvidia/cudnn/bin/cudnn64_9.dll": dll(mentions=CUDNN_PARTS)})


def install_onnxruntime(python, name="onnxruntime-gpu", provider="onnxruntime_providers_cuda.dll"):
    core = "onnxruntime_pybind11_state"
    files = {
        "onnxruntime/__init__.py": f"from .capi import {core}\ndef preload_dlls(): pass\n",
        f"onnxruntime/capi/{core}.pyd": extension(core),
        "onnxruntime/capi/build_and_package_info.py": f"package_name = '{name}'\ncuda_version = '12.2'\n",
        "onnxruntime/capi/onnxruntime_providers_shared.dll": dll(),
        f"onnxruntime/capi/{provider}": dll(PROVIDER_NEEDS.values()),
    }
    python.install(name, "1.21.0", files)


def install_ctranslate2(python, uses_cudnn):
    files = {
        "ctranslate2/__init__.py": LOADS_EACH_DLL,
        "ctranslate2/ctranslate2.dll": dll(["cudnn64_9.dll"] * uses_cudnn, ["cublas64_12.dll"]),
        "ctranslate2/cudnn64_9.dll": dll(mentions=CUDNN_PARTS, version="9.1.0.70"),
    }
    python.install("ctranslate2", "4.5.0", files)


def install_tensorflow(python, version, build_info):
    files = {
        "tensorflow/__init__.py": "from .python import _pywrap_tensorflow_internal\n",
        "tensorflow/python/_pywrap_tensorflow_internal.pyd": extension("_pywrap_tensorflow_internal"),
        "tensorflow/python/platform/build_info.py": f"build_info = OrderedDict({[*build_info.items()]})\n",
    }
    python.install("tensorflow", version, files)


def test_onnxruntime_gets_the_wheels_and_their_folders_in_one_fix(python):
    install_onnxruntime(python)
    assert python.check("-m", "onnxruntime").verdict == "ok"
    finding = python.check("-m", "onnxruntime", *GPU).only("library-missing")
    assert 'nvidia-cublas-cu12 nvidia-cuda-runtime-cu12 "nvidia-cudnn-cu12==9.*"' in first_fix(finding)[0]
    install_nvidias_wheels(python)
    off_path = python.check("-m", "onnxruntime", *GPU).only("library-off-path")
    assert (first_fix(off_path), "preload_dlls()" in advice(off_path)) == (first_fix(finding)[1:], True)
    put_on_path(python, finding)
    assert python.check("-m", "onnxruntime", *GPU).findings == []


@pytest.mark.parametrize(
    ("code", "verdict"),
    [("onnxruntime.preload_dlls()", "ok"), (rf"os.add_dll_directory(r'{SITE}\nvidia\cudnn\bin')", "broken")],
)
def test_a_script_that_brings_the_wheels_in(python, code, verdict):
    install_onnxruntime(python)
    install_nvidias_wheels(python)
    python.wine.write(python.scratch / "train.py", f"import os, onnxruntime\n{code}\n")
    assert python.check(r"C:\train.py", *GPU).verdict == verdict


def test_onnxruntime_for_the_cpu_or_for_directml(python):
    install_onnxruntime(python, "onnxruntime", "other.dll")
    assert "onnxruntime-gpu" in commands(python.check("-m", "onnxruntime", *GPU).only("cpu-only-build"))
    python.put({"onnxruntime/capi/DirectML.dll": dll()})
    report = python.check("-m", "onnxruntime", *GPU)
    assert (report.findings, "DirectML" in report.unknowns[0]["what"]) == ([], True)


def test_ctranslate2_needs_the_parts_of_its_own_cudnn(python):
    install_ctranslate2(python, uses_cudnn=True)
    assert python.check("-m", "ctranslate2").verdict == "ok"
    finding = python.check("-m", "ctranslate2", *GPU).only("library-missing")
    assert "cudnn_graph64_9.dll" in evidence(finding)
    assert 'nvidia-cublas-cu12 "nvidia-cudnn-cu12==9.1.*"' in first_fix(finding)[0]
    install_nvidias_wheels(python)
    put_on_path(python, finding)
    assert python.check("-m", "ctranslate2", *GPU).findings == []


def test_ctranslate2_takes_cublas_from_cuda_path_and_may_not_use_its_cudnn(python):
    install_ctranslate2(python, uses_cudnn=False)
    python.wine.write(python.scratch / "toolkit/bin/cublas64_11.dll", dll())
    python.env["CUDA_PATH"] = r"C:\toolkit"
    assert python.check("-m", "ctranslate2", *GPU).ids() == ["library-wrong-version"]
    python.wine.write(python.scratch / "toolkit/bin/cublas64_12.dll", dll())
    assert python.check("-m", "ctranslate2", *GPU).findings == []


def test_tensorflow_after_2_10_is_a_fault_only_where_a_gpu_is_wanted(python):
    install_tensorflow(python, "2.18.0", {"is_cuda_build": False})
    assert python.check("-m", "tensorflow").verdict == "ok"
    for wish in (GPU, ["--require-gpu"]):
        finding = python.check("-m", "tensorflow", *wish).only("platform-unsupported")
        assert all(way in advice(finding) for way in ("WSL2", "tensorflow==2.10.*", "Python 3.10"))


def test_tensorflow_2_10_names_the_dlls_that_exist(python):
    stated = {"cuda_version": "64_112", "cudart_dll_name": "cudart64_112.dll", "cudnn_version": "64_8"}
    install_tensorflow(python, "2.10.1", stated | {"is_cuda_build": True})
    finding = python.check("-m", "tensorflow", *GPU).only("library-missing")
    ends = {"cudart": 110, "cublas": 11, "cublasLt": 11, "cufft": 10, "curand": 10, "cusolver": 11, "cusparse": 11}
    names = [f"{library}64_{end}.dll" for library, end in (ends | {"cudnn": 8}).items()]
    assert finding["libraries"] == names
    for name in names:
        python.wine.write(python.scratch / "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v11.2/bin" / name, dll())
    put_on_path(python, python.check("-m", "tensorflow", *GPU).only("library-off-path"))
    assert python.check("-m", "tensorflow", *GPU).findings == []


def test_jax_has_no_gpu_there(python):
    python.install("jax", "0.6.0", {"jax/__init__.py": "", "jax/_src/__init__.py": ""})
    assert python.check("-m", "jax").verdict == "ok"
    assert python.check("-m", "jax", *GPU).ids() == ["platform-unsupported"]


def test_a_framework_adds_its_own_folders(python):
    code = "import os\nos.add_dll_directory(os.path.dirname(__file__) + '.libs')\nfrom ._core import core\n"
    runtime = "msvcp140-19e7201c.dll"
    files = {"cupy/__init__.py": code, "cupy/_core/core.pyd": extension("core", runtime), "cupy.libs/a.dll": dll()}
    python.install("cupy-cuda12x", "13.4.0", files)
    assert "Visual C++" not in python.check("-m", "cupy").only("library-missing")["title"]
    python.put({f"cupy.libs/{runtime}": dll()})
    report = python.check("-m", "cupy")
    assert (report.verdict, report.ids("error", "warning")) == ("ok", [])


def test_cupy_takes_the_toolkit_of_cuda_path(python):
    python.install("cupy-cuda12x", "13.4.0", {"cupy/__init__.py": "", "cupy/_core/__init__.py": ""})
    report = python.check("-m", "cupy", *GPU)
    assert report.findings[0]["libraries"][0] == "nvrtc64_120_0.dll"
    assert "CUDA_PATH" in advice(report.findings[0])
    for finding in report.findings:
        for name in finding["libraries"]:
            python.wine.write(python.scratch / "toolkit/bin" / name, dll())
    python.env["CUDA_PATH"] = r"C:\toolkit"
    assert python.check("-m", "cupy", *GPU).findings == []
