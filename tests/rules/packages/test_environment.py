"""Plain `whyload` over a whole environment, the names that people type, and `diff`."""

import json
import shutil

import pytest

from support.wheels import Venv, extension
from support.whyload import evidence, run_whyload, whyload


def native(venv, name, module, needs="", version="1.0", init=None):
    files = {
        f"{module}/__init__.py": f"import {module}._core\n" if init is None else init,
        f"{module}/_core.abi3.so": extension("_core", "", needs),
    }
    return venv.publish(name, version, files)


def test_a_healthy_environment_takes_one_line(venv):
    pure = venv.publish("pure", "1.0", {"pure.py": "import absent\n"})
    venv.install(native(venv, "one", "one"), native(venv, "pillow", "PIL"), pure)
    done = venv.whyload()
    assert done.returncode == 0
    assert [line for line in done.stdout.splitlines() if line.startswith("ok")] == [
        "ok: 2 packages with native code import"
    ]


def test_faults_are_grouped_by_cause(venv):
    needs = {"a": "libgone.so.1", "b": "libgone.so.1", "c": "libother.so.1", "d": ""}
    venv.install(*(native(venv, name, name, needed) for name, needed in needs.items()))
    report = venv.check()
    assert [name for name in needs if not venv.runs(f"import {name}")] == ["a", "b", "c"]
    errors = [each for each in report.findings if each["severity"] == "error"]
    assert [each["targets"] for each in errors] == [["a", "b"], ["c"]]
    assert errors[0]["title"].startswith("a 1.0 and b 1.0 will not import: libgone.so.1")


def test_one_damaged_package_is_one_finding(venv):
    venv.install(native(venv, "base", "base"), native(venv, "user", "user", init="import base\n"))
    (venv.site / "base/_core.abi3.so").unlink()
    finding = venv.check().only("package-damaged")
    assert finding["targets"] == ["base", "user"]
    assert "user 1.0" in evidence(finding)


def test_native_code_that_the_top_module_does_not_reach(venv):
    venv.install(native(venv, "gui", "gui", "libgone.so.1", init=""))
    assert venv.agree("gui").verdict == "ok"
    assert not venv.runs("import gui._core")
    assert venv.check().only("library-missing")["targets"] == ["gui._core"]


@pytest.mark.parametrize(("needs", "verdict"), [("", "ok"), ("libgone.so.1", "broken")])
def test_a_distribution_that_is_named_is_checked_with_its_native_code(venv, needs, verdict):
    venv.install(native(venv, "pillow", "PIL", needs, init=""))
    assert venv.runs("import PIL._core") == (verdict == "ok")
    assert venv.check("-m", "pillow").verdict == verdict
    assert venv.agree("PIL").verdict == "ok"


def test_a_module_in_a_namespace_package_is_not_taken_for_its_distribution(venv):
    init = "try:\n    from . import _core\nexcept ImportError:\n    pass\n"
    venv.install(native(venv, "zope.interface", "zope/interface", "libgone.so.1", init=init))
    assert venv.agree("zope.interface").verdict == "ok"
    assert venv.check("-m", "zope-interface").only("library-missing")["targets"] == ["zope.interface._core"]


def test_a_distribution_whose_name_lies_below_another_package_of_a_namespace(venv):
    venv.install(venv.publish("ruamel.yaml", "1.0", {"ruamel/yaml/__init__.py": ""}))
    venv.install(venv.publish("ruamel.yaml.clib", "1.0", {"_ruamel_yaml.abi3.so": extension("_ruamel_yaml")}))
    assert venv.check("-m", "ruamel.yaml.clib").verdict == "ok"
    assert venv.agree("ruamel.yaml.absent").verdict == "broken"


def test_a_pure_package_that_loads_a_library(venv):
    venv.install(venv.publish("python-zork", "1.0", {"zork.py": "import ctypes\nctypes.CDLL('libgone.so.1')\n"}))
    assert not venv.runs("import zork")
    assert venv.check().only("library-missing")["title"].startswith("python-zork 1.0 (zork) will not import")


def test_the_distutils_of_setuptools_comes_before_the_path(venv):
    hook = "import sys; sys.modules['distutils'] = __import__('setuptools._distutils')._distutils\n"
    files = {"setuptools/__init__.py": "", "setuptools/_distutils/__init__.py": "", "setuptools/_distutils/own.py": ""}
    venv.install(venv.publish("setuptools", "80", files | {"distutils-precedence.pth": hook}))
    (venv.cwd / "distutils").mkdir()
    (venv.cwd / "distutils/__init__.py").touch()
    assert venv.agree("distutils.own").verdict == "ok"


@pytest.mark.parametrize(("has_copy", "verdict"), [(True, "ok"), (False, "broken")])
def test_distutils_comes_from_the_first_setuptools_on_the_path(venv, has_copy, verdict):
    hook = "import sys; sys.modules['distutils'] = __import__('setuptools._distutils')._distutils\n"
    files = {"setuptools/__init__.py": "", "setuptools/_distutils/__init__.py": "", "setuptools/_distutils/own.py": ""}
    venv.install(venv.publish("setuptools", "80", files | {"distutils-precedence.pth": hook}))
    second = venv.cwd / "second/setuptools"
    second.mkdir(parents=True)
    (second / "__init__.py").touch()
    if has_copy:
        (second / "_distutils").mkdir()
        (second / "_distutils/__init__.py").touch()
        (second / "_distutils/other.py").touch()
    venv.env["PYTHONPATH"] = str(second.parent)
    assert venv.agree("distutils.other").verdict == verdict
    assert venv.agree("distutils.own").verdict == "broken"


def test_the_active_environments_python_is_gone(venv):
    for link in venv.python.parent.glob("python*"):
        link.unlink()
        link.symlink_to("/opt/removed/bin/python3")
    assert venv.run("/bin/sh", "-c", "command -v python3").stdout == "/usr/bin/python3\n"
    finding = next(each for each in venv.check().findings if each["id"] == "link-broken")
    assert finding["targets"] == [str(venv.python)]
    assert "/opt/removed" in evidence(finding)


def test_the_systems_python_was_upgraded_under_the_environment(venv):
    venv.install(native(venv, "one", "one"))
    venv.site.parent.rename(venv.site.parent.with_name("python3.6"))
    assert not venv.runs("import one")
    assert "python3.6" in evidence(venv.check().only("python-abi-mismatch"))


def test_a_package_may_be_named_as_pip_lists_it(venv):
    spaced = {"acme/tool/__init__.py": "", "acme/tool/more.py": "", "_helper.py": "", "tests/__init__.py": ""}
    venv.install(native(venv, "opencv-python", "cv2", "libgone.so.1"), venv.publish("acme-tool", "1.0", spaced))
    for name in ("opencv-python", "OpenCV_Python", "CV2", "cv2"):
        finding = venv.check("-m", name).only("library-missing")
        assert finding["title"].startswith("opencv-python 1.0 (cv2) will not import")
    assert venv.whyload("-m", "Acme-Tool").stdout.startswith("ok: acme.tool 1.0 imports")
    assert venv.check("-m", "PyTorch").only("python-module-missing")["targets"] == ["torch"]
    assert venv.whyload("-m", "no-such-package").returncode == 2


def test_a_script_needs_no_command_and_a_module_gets_a_hint(venv):
    venv.install(native(venv, "opencv-python", "cv2", "libgone.so.1"))
    (venv.cwd / "app.py").write_text("import cv2\n")
    done = venv.whyload("app.py")
    assert (done.returncode, "libgone.so.1" in done.stdout) == (1, True)
    for words in (["cv2"], ["check", "cv2"]):
        done = venv.whyload(*words)
        assert (done.returncode, "whyload -m cv2" in done.stderr) == (2, True)


@pytest.mark.parametrize("target", [[], ["-m", "cv2"]])
def test_diff_names_the_packages_that_differ(tmp_path, target):
    venv = Venv(tmp_path)
    venv.install(native(venv, "opencv-python", "cv2", version="4.8"), native(venv, "same", "same"))
    venv.whyload("snapshot", *target, "--output", tmp_path / "first.json")
    venv.install(native(venv, "opencv-python", "cv2", version="4.10"))
    venv.whyload("snapshot", *target, "--output", tmp_path / "second.json")
    text = venv.whyload("diff", "--json", tmp_path / "first.json", tmp_path / "second.json").stdout
    differences = [each for group in json.loads(text)["groups"] for each in group["differences"]]
    assert [(each["topic"], each["names"], each["usual"], each["here"]) for each in differences] == [
        ("package", ["opencv-python"], "4.8", "4.10")
    ]


def test_an_images_own_environment_is_found(world, venv):
    venv.install(native(venv, "opencv-python", "cv2"))
    (venv.site / "cv2/_core.abi3.so").unlink()
    world.program("/usr/bin/python3.11")
    world.write("/usr/lib/python3.11/os.py", "")
    world.write("/app/.venv/pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n")
    shutil.copytree(venv.site, world.outer("/app/.venv/lib/python3.11/site-packages"), symlinks=True)
    world.outer("/app/.venv/bin").mkdir()
    world.outer("/app/.venv/bin/python").symlink_to("/usr/bin/python3.11")
    for target in ([], ["-m", "cv2"], ["-m", "opencv-python"]):
        assert "/app/.venv" in evidence(whyload("check", "--root", world.root, *target).only("package-damaged"))
    assert "/app/.venv" in evidence(whyload("scan", "--root", world.root).only("package-damaged"))
    chosen = run_whyload("-m", "cv2", "--root", world.root, "--python", "/usr/bin/python3.11")
    assert "package-damaged" not in chosen.stdout


def test_the_package_that_tensorflow_1_15_forwards_to_is_a_part_of_it(venv):
    plugins = "from .python import _pywrap_tensorflow_internal as native\n"
    plugins += "if hasattr(native, 'plugins'):\n    native.load_library(native.plugins())\n"
    files = {
        "tensorflow/__init__.py": "from tensorflow_core import *\n",
        "tensorflow_core/__init__.py": plugins,
        "tensorflow_core/python/__init__.py": "",
        "tensorflow_core/python/platform/build_info.py": "is_cuda_build = False\n",
        "tensorflow_core/python/_pywrap_tensorflow_internal.so": extension("_pywrap_tensorflow_internal"),
    }
    venv.install(venv.publish("tensorflow", "1.15.5", files))
    assert venv.agree("tensorflow").verdict == "ok"
