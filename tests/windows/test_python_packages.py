"""Faults of installed packages on Windows, and their cures."""

import json
import os
import shutil

import pytest

from support.pe_files import X86, Pe
from support.whyload import commands, evidence
from support.windows_python import WindowsPython, extension

DELVEWHEEL = """
import os
os.add_dll_directory(os.path.abspath(os.path.join(os.path.dirname(__file__), os.pardir, "sample.libs")))
from . import _ext
"""
# As torch's does, this loads each of its DLLs.
TORCH = """
import ctypes, glob, os
folder = os.path.join(os.path.dirname(__file__), "lib")
os.add_dll_directory(folder)
for dll in glob.glob(os.path.join(folder, "*.dll")):
    ctypes.CDLL(dll)
from . import _C
"""
SYMBOL = "??6c10@@YAAEAV?$basic_ostream@DU?$char_traits@D@std@@@std@@AEAV12@AEBUHalf@0@@Z"


def install_sample(venv):
    files = {"sample/__init__.py": DELVEWHEEL, "sample/_ext.cp311-win_amd64.pyd": extension("_ext", "dep.dll")}
    venv.install("sample", "1.0", files | {"sample.libs/DEP.dll": bytes(Pe()), "sample.libs/other.dll": bytes(Pe())})


def install_torch(venv, version, needs=None, cuda=None):
    files = {
        "torch/__init__.py": TORCH,
        "torch/version.py": f"__version__ = {version!r}\ncuda = {cuda!r}\n",
        "torch/_C.cp311-win_amd64.pyd": extension("_C"),
        "torch/lib/c10.dll": bytes(Pe()),
        "torch/lib/fbgemm.dll": bytes(Pe({needs: ["f"]} if needs else {})),
    }
    venv.install("torch", version, files)


def test_real_numpy_healthy_and_broken(venv):
    for folder in venv.wine.site.glob("numpy*"):
        shutil.copytree(folder, venv.site / folder.name, copy_function=os.link)
    assert venv.agree("numpy").verdict == "ok"
    assert venv.check().verdict == "ok"
    library = next(venv.site.glob("numpy.libs/libscipy_openblas*"))
    library.unlink()
    assert library.name in evidence(venv.agree("numpy").only("package-damaged"))
    assert venv.check().ids() == ["package-damaged"]


def test_a_lost_dll_is_installed_again(wine, folder):
    venv = WindowsPython(wine, folder).make_venv(config="home = C:\\Python311\ninclude-system-site-packages = true\n")
    install_sample(venv)
    (venv.site / "sample.libs/DEP.dll").unlink()
    venv.cure(venv.agree("sample").only("package-damaged"), "sample")


def test_a_wrapper_that_has_lost_its_extension(venv):
    wrapper = (
        "import importlib, sys\nexec('sys.path[:0] = __path__')\ndel sys.modules['cv']\nimportlib.import_module('cv')"
    )
    venv.install("cv", "1.0", {"cv/__init__.py": wrapper, "cv/cv.pyd": extension("cv")})
    assert venv.agree("cv").verdict == "ok"
    (venv.site / "cv/cv.pyd").unlink()
    venv.agree("cv").only("package-damaged")


def test_a_dll_that_is_cut_short(venv):
    install_sample(venv)
    venv.put({"sample.libs/DEP.dll": bytes(Pe())[:300]})
    assert "has 300 of its" in evidence(venv.agree("sample").only("package-damaged"))


def test_a_wheel_for_another_python_is_installed_again(venv):
    venv.install("sample", "1.0", {"sample.cp311-win32.pyd": bytes(Pe())})
    assert "--force-reinstall" in commands(venv.agree("sample").only("python-abi-mismatch"))


def test_all_wheels_for_32_bits_are_installed_again(venv):
    for name, tag in [("sample", "win32"), ("other", "win32"), ("fine", "win_amd64")]:
        venv.install(name, "1.0", {f"{name}.pyd": bytes(Pe(machine=X86))})
        venv.put({f"{name}-1.0.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: cp38-abi3-{tag}\n"})
    printed = commands(venv.agree("sample").only("wrong-architecture"))
    assert [f"{name}==1.0" in printed for name in ("sample", "other", "fine")] == [True, True, False]


def test_a_checkout_that_is_not_built(venv):
    project = venv.scratch / "project"
    for name, text in {
        "setup.py": "ext_modules",
        "sample/__init__.py": "import sample._ext",
        "sample/_ext.pyx": "",
    }.items():
        venv.wine.write(project / name, text)
    venv.env = {"PYTHONPATH": venv.wine.path(project)}
    assert f"-e {venv.wine.path(project)}" in commands(venv.agree("sample").only("extension-not-built"))


def test_a_build_for_the_gpu_that_is_overwritten(venv):
    venv.install("sample-gpu", "1.0", {"sample.pyd": extension("sample") + b"more"})
    venv.install("sample", "1.0", {"sample.pyd": extension("sample")})
    assert "is overwritten by sample 1.0" in venv.agree("sample").only("package-conflict", "warning")["title"]


def test_an_extension_for_numpy_1(venv):
    body = 'PyCapsule_GetPointer(0, "numpy.core._multiarray_umath");'
    venv.install("numpy", "2.1.0", {"numpy/__init__.py": ""})
    venv.install("pandas", "2.0.3", {"pandas.pyd": extension("pandas", body=body)}, ["numpy"])
    assert "pandas>=2.2.2" in commands(venv.check("-m", "pandas").only("package-mismatch"))


def test_a_compiled_part_in_another_distribution_that_the_import_survives(venv):
    source = "try:\n    import _frames_runtime\nexcept ImportError:\n    pass\n"
    venv.install("frames", "1.0", {"frames.py": source}, ["frames-runtime"])
    venv.install("frames-runtime", "1.0", {"_frames_runtime.pyd": extension("_frames_runtime", "absent.dll")})
    assert "absent.dll" in venv.agree("frames").only("library-missing", "warning")["title"]
    (venv.site / "_frames_runtime.pyd").unlink()
    assert venv.agree("frames").ids("warning") == ["package-damaged"]


@pytest.mark.parametrize(("build", "index"), [("", "torch==2.4.1"), ("+cu121", "download.pytorch.org/whl/cu121")])
def test_torch_that_lacks_openmp(venv, build, index):
    install_torch(venv, f"2.4.0{build}", "libomp140.x86_64.dll")
    finding = venv.agree("torch").only("library-missing")
    assert "libomp140.x86_64.dll, required by fbgemm.dll" in evidence(finding)
    assert venv.wine.path(venv.site / "torch/lib") in evidence(finding)
    assert f"torch==2.4.1{build}" in finding["fixes"][0]["commands"][-1]
    assert index in finding["fixes"][0]["commands"][-1]


@pytest.mark.by_microsofts_documents
def test_torchvision_cannot_do_without_its_operators(venv):
    install_torch(venv, "2.9.0")
    files = {"__init__.py": "import torch\nfrom . import _meta_registrations", "_meta_registrations.py": ""}
    files["_C.pyd"] = bytes(Pe({"c10.dll": [SYMBOL]}))
    venv.install("torchvision", "0.19.0", {f"torchvision/{name}": content for name, content in files.items()})
    venv.check("-m", "torchvision").only("package-mismatch")


def test_a_torch_for_the_cpu_beside_a_gpu(venv):
    install_torch(venv, "2.9.0")
    venv.install("torchaudio", "2.9.0", {"torchaudio.py": ""})
    printed = commands(venv.check("-m", "torch", "--driver", "580", "--gpu", "A100").only("cpu-only-build"))
    assert ("download.pytorch.org" in printed, "torchaudio" in printed, "torchvision" in printed) == (True, True, False)


@pytest.mark.by_microsofts_documents
@pytest.mark.parametrize(
    ("addon", "torch", "cuda", "cure"),
    [
        ("torchvision", "2.9.0", None, "torchvision==0.24.0"),
        ("torchvision", "2.9.0+cu128", "12.8", "whl/cu128"),
        ("vllm", "2.9.0", None, None),  # it has wheels only for Linux
    ],
)
def test_an_addon_for_another_torch(venv, addon, torch, cuda, cure):
    install_torch(venv, torch, cuda=cuda)
    files = {"__init__.py": "import torch\nfrom . import _C", "_C.pyd": bytes(Pe({"c10.dll": [SYMBOL]}))}
    venv.install(addon, "0.1.0", {f"{addon}/{name}": content for name, content in files.items()}, ["torch"])
    printed = commands(venv.check("-m", addon).only("package-mismatch"))
    assert cure in printed if cure else not printed


def test_a_cut_copy_in_condas_cache_is_removed_first(venv):
    wine, prefix, cached = venv.wine, venv.site.parent.parent, venv.scratch / "my pkgs/sample-1.0-h1_0"
    venv.install("sample", "1.0", {"sample.pyd": extension("sample")})
    venv.put({"sample-1.0.dist-info/INSTALLER": "conda"})
    files = [str(path.relative_to(prefix)) for path in venv.site.rglob("*")]
    record = {"files": files, "extracted_package_dir": wine.path(cached)}
    wine.write(prefix / "conda-meta/sample-1.0-h1_0.json", json.dumps(record))
    for folder in (prefix, cached):
        wine.write(folder / "Lib/site-packages/sample.pyd", extension("sample")[:900])
    removal, install = venv.agree("sample").only("package-damaged")["fixes"][0]["commands"]
    assert install.startswith("conda install")
    assert venv.run("cmd", "/c", wine.write(venv.scratch / "cure.bat", removal + "\r\n")).returncode == 0
    assert list(cached.parent.iterdir()) == []
