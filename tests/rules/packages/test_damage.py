"""Packages against their RECORD, and against each other's. The oracle is the real import."""

import json
import os
import shutil
import subprocess

import pytest

from support.wheels import extension, library
from support.whyload import commands, evidence, run_whyload

BLAS = "alpha.libs/libblas-1a2b.so.3"


def alpha(venv):
    files = {
        "alpha/__init__.py": "from alpha._core import *\nimport alpha.parts.one\n",
        "alpha/_core.abi3.so": extension("_core", "blas();", "libblas-1a2b.so.3", "../alpha.libs"),
        "alpha/parts/__init__.py": "",
        "alpha/parts/one.py": "value = 1\n",
        "alpha/table.csv": "1\n",
        "alpha/tests/test_one.py": "pass\n",
        BLAS: library("libblas-1a2b.so.3", "char pad[99999] = {1}; void blas(void) {}"),
    }
    venv.install(venv.publish("alpha", "1.0", files))


@pytest.mark.parametrize("lost", [BLAS, "alpha.libs", "alpha/_core.abi3.so", "alpha/parts", "alpha"])
def test_a_lost_file_is_put_down_to_its_package(venv, lost):
    alpha(venv)
    shutil.copy(venv.site / BLAS, venv.prefix / "lib")  # a copy elsewhere is no cure
    subprocess.run(["rm", "-r", venv.site / lost], check=True)
    finding = venv.agree("alpha").only("package-damaged")
    assert finding["title"].startswith("alpha 1.0 is damaged")
    assert str(venv.site / lost) in evidence(finding)
    assert len(finding["fixes"]) == 1
    venv.cure(finding, "alpha")


@pytest.mark.parametrize(
    ("source", "beside"),
    [("import alpha._core.inner", "alpha/_core/inner.pyi"), ("import alpha._core", "alpha/_core.py")],
)
def test_what_takes_the_place_of_a_lost_extension_is_not_blamed(venv, source, beside):
    files = {"alpha/__init__.py": source, "alpha/_core.abi3.so": extension("_core"), beside: "import cython\n"}
    venv.install(venv.publish("alpha", "1.0", files))
    (venv.site / "alpha/_core.abi3.so").unlink()
    assert venv.agree("alpha").ids() == ["package-damaged"]


def test_a_lost_extension_that_the_package_does_without(venv):
    source = "from . import _core\ntry:\n  import alpha._fast\nexcept ImportError:\n  pass\n"
    files = {f"alpha/{name}.abi3.so": extension(name) for name in ("_core", "_fast")}
    venv.install(venv.publish("alpha", "1.0", files | {"alpha/__init__.py": source}))
    (venv.site / "alpha/_fast.abi3.so").unlink()
    report = venv.agree("alpha")
    assert (report.verdict, report.ids("warning")) == ("ok", ["package-damaged"])


def test_a_library_that_is_cut_short(venv):
    alpha(venv)
    os.truncate(venv.site / BLAS, 9000)
    finding = venv.agree("alpha").only("package-damaged")
    assert "has 9000 of its" in evidence(finding)
    venv.cure(finding, "alpha")


def test_damage_is_blamed_on_the_package_that_has_it(venv):
    alpha(venv)
    venv.install(venv.publish("beta", "2.0", {"beta.py": "import alpha\n"}))
    (venv.site / BLAS).unlink()
    finding = venv.agree("beta").only("package-damaged")
    assert finding["title"].startswith("alpha 1.0")
    venv.cure(finding, "beta")


def test_what_people_do_on_purpose_is_no_damage(venv):
    alpha(venv)
    shutil.rmtree(venv.site / "alpha/tests")
    (venv.site / "alpha/parts/__init__.py").unlink()
    (venv.site / "alpha/parts/one.py").write_text("v = 1\n")
    subprocess.run(["strip", venv.site / BLAS], check=True)
    assert venv.agree("alpha").ids() == []


def test_a_lost_file_that_the_import_does_without_is_a_warning(venv):
    alpha(venv)
    (venv.site / "alpha/table.csv").unlink()
    venv.cure(venv.agree("alpha").only("package-damaged", "warning"), "alpha")


def test_a_lost_extension_whose_source_stands_in(venv):
    files = {"quick/__init__.py": "", "quick/__init__.abi3.so": extension("quick")}
    venv.install(venv.publish("quick", "1.0", files))
    (venv.site / "quick/__init__.abi3.so").unlink()
    assert venv.agree("quick").ids("warning") == ["package-damaged"]


def test_a_package_that_looks_for_its_lost_library_itself(venv):
    code = "import os\nif not os.path.exists(os.path.dirname(__file__) + '/libtree.so'):\n    raise OSError\n"
    venv.install(venv.publish("tree", "1.0", {"tree/__init__.py": code, "tree/libtree.so": library("libtree.so")}))
    (venv.site / "tree/libtree.so").unlink()
    venv.cure(venv.agree("tree").only("package-damaged"), "tree")


def test_an_emptied_module_is_not_ok(venv):
    alpha(venv)
    (venv.site / "alpha/__init__.py").write_text("")
    assert not venv.runs("import alpha; alpha.parts")
    venv.cure(venv.check("-m", "alpha").only("package-damaged"), "alpha")


def test_the_record_of_an_earlier_release_is_passed_over(venv):
    alpha(venv)
    stale = venv.site / "alpha-0.9.dist-info"
    stale.mkdir()
    (stale / "RECORD").write_text("alpha/_old.abi3.so,sha256=x,5\n")
    assert venv.agree("alpha").ids() == []


@pytest.mark.parametrize("name", ["RECORD", "METADATA"])
def test_damaged_metadata_leaves_only_that_package_open(venv, name):
    alpha(venv)
    venv.install(venv.publish("beta", "2.0", {"beta.abi3.so": extension("beta")}))
    (venv.site / "alpha-1.0.dist-info" / name).write_bytes(b"\0" * 99)
    assert venv.agree("beta").ids() == []
    for report in (venv.check("-m", "alpha"), venv.check()):
        assert (report.verdict, report.ids()) == ("unknown", [])
        assert [name in each["what"] for each in report.unknowns] == [True]


def test_conda_has_the_last_word_on_its_packages(venv):
    alpha(venv)
    (venv.site / "alpha-1.0.dist-info/INSTALLER").write_text("conda")
    (venv.site / "alpha/table.csv").unlink()  # the recipe left it out
    files = [str(path.relative_to(venv.prefix)) for path in venv.site.glob("alpha*/**/*")]
    (venv.prefix / "conda-meta").mkdir()
    (venv.prefix / "conda-meta/py-alpha-1.0-h1_0.json").write_text(json.dumps({"files": files}))
    assert venv.agree("alpha").ids() == []
    (venv.site / BLAS).unlink()
    assert "py-alpha=1.0=h1_0" in commands(venv.agree("alpha").only("package-damaged"))


@pytest.mark.parametrize(
    ("size", "installed_hash", "ids"), [(5, "same", []), (40, "other", []), (40, "same", ["package-damaged"])]
)
def test_a_source_that_conda_or_its_recipe_made_shorter(venv, size, installed_hash, ids):
    """As the __config__.py of conda-forge's NumPy 1.16, which has no last newline."""
    venv.install(venv.publish("alpha", "1.0", {"alpha/__init__.py": "x = 1 # the path of the build"}))
    (venv.site / "alpha-1.0.dist-info/INSTALLER").write_text("conda")
    (venv.site / "alpha/__init__.py").write_text("x = 1")
    hashes = {"sha256": "same", "sha256_in_prefix": installed_hash, "size_in_bytes": size}
    rows = [{"_path": str(path.relative_to(venv.prefix))} | hashes for path in venv.site.glob("alpha*/*")]
    (venv.prefix / "conda-meta").mkdir()
    (venv.prefix / "conda-meta/alpha-1.0-h1_0.json").write_text(json.dumps({"paths_data": {"paths": rows}}))
    assert venv.check("-m", "alpha").ids() == ids


def test_a_lost_library_of_a_conda_package(venv):
    venv.install(venv.publish("alpha", "1.0", {"alpha.abi3.so": extension("alpha", "", "libzork.so.1", "../..")}))
    (venv.prefix / "conda-meta").mkdir()
    venv.agree("alpha").only("library-missing")
    (venv.prefix / "conda-meta/libzork-1.2-h1_0.json").write_text(json.dumps({"files": ["lib/libzork.so.1"]}))
    finding = venv.agree("alpha").only("package-damaged")
    assert finding["title"].startswith("libzork 1.2 is damaged")
    assert "libzork=1.2=h1_0" in commands(finding)


@pytest.mark.parametrize("kept_bytes", [None, 900])
def test_a_conda_link_into_a_damaged_package(venv, kept_bytes):
    """The layout and the records are those of conda-forge's libblas and libopenblas."""
    venv.install(venv.publish("alpha", "1.0", {"alpha.abi3.so": extension("alpha", "", "libzork.so.1", "../..")}))
    whole = library("libzork.so.1")
    (venv.prefix / "conda-meta").mkdir()
    for package, path in {"libzork-1.2-h1_0": "lib/libzork.so.1", "fastzork-3.4-h2_0": "lib/libfast.so"}.items():
        record = {"files": [path], "paths_data": {"paths": [{"_path": path, "size_in_bytes": len(whole)}]}}
        (venv.prefix / f"conda-meta/{package}.json").write_text(json.dumps(record))
    (venv.prefix / "lib/libzork.so.1").symlink_to("libfast.so")
    if kept_bytes:
        (venv.prefix / "lib/libfast.so").write_bytes(whole[:kept_bytes])
    finding = venv.agree("alpha").only("package-damaged")
    assert finding["title"].startswith("fastzork 3.4 is damaged")
    assert commands(finding).startswith("conda install")


@pytest.mark.parametrize(
    ("folder", "is_linked", "is_removed"),
    [("libzork-1.2-h1_0", True, True), ("libzork-1.2-h1_0", False, False), ("home", True, False)],
)
def test_only_a_cached_copy_that_is_cut_short_too_is_removed(venv, tmp_path, folder, is_linked, is_removed):
    venv.install(venv.publish("alpha", "1.0", {"alpha.abi3.so": extension("alpha", "", "libzork.so.1", "../..")}))
    whole, path, cached = library("libzork.so.1"), "lib/libzork.so.1", tmp_path / "pkgs" / folder
    record = {"paths_data": {"paths": [{"_path": path, "size_in_bytes": len(whole)}]}}
    (venv.prefix / "conda-meta").mkdir()
    (venv.prefix / "conda-meta/libzork-1.2-h1_0.json").write_text(
        json.dumps(record | {"extracted_package_dir": str(cached)})
    )
    (cached / "lib").mkdir(parents=True)
    (cached / path).write_bytes(whole)
    if is_linked:
        (venv.prefix / path).hardlink_to(cached / path)
    (venv.prefix / path).write_bytes(whole[:900])
    advice = commands(venv.agree("alpha").only("package-damaged"))
    assert advice.startswith(f"rm -rf -- {cached} && conda install" if is_removed else "conda install")
    plan = run_whyload("fix", "--install", "--dry-run", "-m", "alpha", "--python", venv.prefix)
    assert ("removes nothing there" in plan.stdout + plan.stderr) == is_removed


def nccl(venv, name, version, source):
    files = {"nvidia/__init__.py": "", "nvidia/nccl/lib/libnccl.so.2": library("libnccl.so.2", source)}
    return venv.publish(name, version, files)


def test_a_library_overwritten_by_one_that_lacks_a_symbol(venv):
    trainer = {"trainer.abi3.so": extension("trainer", "ncclSplit();", "libnccl.so.2", "nvidia/nccl/lib")}
    venv.install(
        venv.publish("trainer", "1.0", trainer), nccl(venv, "nvidia-nccl-cu12", "2.27", "void ncclSplit(void) {}")
    )
    venv.install(nccl(venv, "nvidia-nccl-cu11", "2.21", ""))
    finding = venv.agree("trainer").only("package-conflict")
    assert finding["title"] == "nvidia-nccl-cu12 2.27 is overwritten by nvidia-nccl-cu11 2.21"
    venv.cure(finding, "trainer")


def onnxruntime(venv, name, providers):
    files = {
        "onnxruntime/__init__.py": "__version__ = '1.22.0'\n",
        "onnxruntime/capi/build_and_package_info.py": f"package_name = '{name}'\n",
        "onnxruntime/capi/onnxruntime_pybind11_state.abi3.so": extension("onnxruntime_pybind11_state") + name.encode(),
    }
    return venv.publish(name, "1.22.0", files | {f"onnxruntime/capi/{each}": library(each) for each in providers})


def test_a_framework_that_its_build_for_the_cpu_overwrote_is_one_finding(venv):
    venv.install(onnxruntime(venv, "onnxruntime-gpu", ["libonnxruntime_providers_cuda.so"]))
    venv.install(onnxruntime(venv, "onnxruntime", []))
    finding = venv.check("-m", "onnxruntime", "--driver", "580.95.05", "--gpu", "A100").only("package-conflict")
    assert finding["title"] == "onnxruntime-gpu 1.22.0 is overwritten by onnxruntime 1.22.0"
    assert "cpu-only-build" in venv.check("-m", "onnxruntime", "--gpu", "MI300X").ids()


def opencv(venv, name, needs=""):
    files = {"cv2/__init__.py": "import cv2.native\n", "cv2/native.abi3.so": extension("native", f'"{name}";', needs)}
    files["cv2/native.abi3.so"] += name.encode()
    venv.install(venv.publish(name, "4.10", files))


def test_two_builds_of_one_module_are_fine_until_one_is_removed(venv):
    opencv(venv, "opencv-python-headless")
    opencv(venv, "opencv-python")
    assert venv.agree("cv2").ids() == venv.check().ids() == []
    venv.pip("uninstall", "-y", "opencv-python")
    finding = venv.agree("cv2").only("package-damaged")
    assert finding["title"].startswith("opencv-python-headless 4.10")
    venv.cure(finding, "cv2")


def test_a_desktop_build_over_a_headless_one(venv):
    opencv(venv, "opencv-python-headless")
    opencv(venv, "opencv-python", "libdesktop.so.1")
    venv.cure(venv.agree("cv2").only("package-conflict"), "cv2")


def test_a_build_for_the_gpu_that_has_lost(venv):
    opencv(venv, "vision-gpu")
    opencv(venv, "vision")
    venv.cure(venv.agree("cv2").only("package-conflict", "warning"), "cv2")
    opencv(venv, "vision")
    venv.pip("install", "--force-reinstall", "vision-gpu")
    assert venv.agree("cv2").ids() == []


def frames(venv, requirement="frames-runtime==1.0"):
    """As polars does, it imports without its compiled code, which is in another distribution."""
    source = "import ctypes\nctypes.CDLL('libc.so.6')\n"
    source += "try:\n    import _frames_runtime.core\nexcept ImportError:\n    pass\n"
    files = {"_frames_runtime/__init__.py": "", "_frames_runtime/core.abi3.so": extension("core")}
    venv.install(venv.publish("frames", "1.0", {"frames/__init__.py": source}, [requirement]))
    return venv.publish("frames-runtime", "1.0", files)


@pytest.mark.parametrize("damage", [os.unlink, lambda file: os.truncate(file, 40)], ids=["lost", "cut"])
def test_the_import_survives_damage_to_a_compiled_part_that_it_requires(venv, damage):
    venv.install(frames(venv))
    assert venv.agree("frames").ids() == []
    damage(venv.site / "_frames_runtime/core.abi3.so")
    finding = venv.agree("frames").only("package-damaged", "warning")
    assert finding["title"].startswith("frames-runtime 1.0 is damaged")
    venv.cure(finding, "frames")


def test_a_compiled_part_that_is_required_and_not_installed(venv):
    frames(venv)
    report = venv.check("-m", "frames")
    assert report.verdict == "unknown"
    assert "without frames-runtime" in report.unknowns[0]["what"]


def test_a_compiled_part_that_is_an_extra_may_be_absent_or_damaged(venv):
    part = frames(venv, "frames-runtime; extra == 'fast'")
    assert venv.agree("frames").ids() == []
    venv.install(part)
    (venv.site / "_frames_runtime/core.abi3.so").unlink()
    assert venv.agree("frames").ids("warning") == []
