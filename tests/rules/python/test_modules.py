"""Python modules. The oracle is a real interpreter's import."""

import subprocess
import zipfile

import pytest

from support.python_environment import Environment
from support.whyload import commands, evidence, run_whyload, whyload


@pytest.fixture
def venv(tmp_path):
    return Environment(tmp_path / "first")


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("import gone", "broken"),
        ("import os, gone as other", "broken"),
        ("import os; from gone import (\n  a,\n  b)", "broken"),
        ("from \\\n gone import a", "broken"),
        ("from . import inner", "broken"),
        ("from .absent import a", "broken"),
        ("try:\n    import gone\nexcept ImportError as error:\n    print(error)\n    raise", "broken"),
        ("try:\n    import gone\nexcept ImportError:\n    gone = None", "ok"),
        ("try:\n    import gone\nexcept ImportError:\n    if 0:\n        raise", "ok"),
        ("if False:\n    import gone\ndef f():\n    import gone", "ok"),
        ('"""\nimport gone\n"""\n# import gone\ntext = "\\\nimport gone"', "ok"),
        ("value = 1\nfrom . import value\nimport os.path, sys, _thread", "ok"),
        ("import sys\nsys.modules['made'] = sys\nimport made", "ok"),
        ("\ufeffimport os\r\nimport gone\r\n", "broken"),
    ],
)
def test_only_the_imports_that_always_run_count(venv, source, verdict):
    venv.write({"package/__init__.py": source, "package/inner.py": "import gone"})
    assert venv.agree("package").verdict == verdict


def test_dotted_names_and_namespace_packages(venv, tmp_path):
    venv.write({"space/one.py": "", "plain/__init__.py": "", "more.pth": f"{tmp_path}/more\n"})
    venv.write({"space/two/__init__.py": "", "plain/two.py": ""}, tmp_path / "more")
    verdicts = [
        venv.agree(name).verdict for name in ("space.one", "space.two", "space.three", "plain.two", "json.decoder")
    ]
    assert verdicts == ["ok", "ok", "broken", "broken", "ok"]


def test_zip_entries(venv, tmp_path):
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as bundle:
        for name in ("top.py", "packed/__init__.py", "packed/inner.py", "lib/deep.py"):
            bundle.writestr(name, "")
    venv.env["PYTHONPATH"] = f"{tmp_path}/bundle.zip:{tmp_path}/bundle.zip/lib"
    verdicts = [venv.agree(name).verdict for name in ("top", "packed.inner", "deep", "packed.none", "none")]
    assert verdicts == ["ok", "ok", "ok", "broken", "broken"]


FINDER = """
import sys, importlib.util
MAPPING: dict[str, str] = {{'mine': '{folder}'}}
class Finder:
    @staticmethod
    def find_spec(name, *rest):
        return name in MAPPING and importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py') or None
def install():
    sys.meta_path.append(Finder)
"""


def test_an_editable_install_is_read_and_another_hook_is_asked(venv, tmp_path):
    venv.write({"source/__init__.py": ""}, tmp_path)
    finder = FINDER.format(folder=tmp_path / "source")
    venv.write({"__editable___mine_finder.py": finder, "hook.pth": "import __editable___mine_finder as f; f.install()"})
    assert [venv.agree(name).verdict for name in ("mine", "gone")] == ["ok", "broken"]
    venv.write({"vendor_hook.py": finder, "hook.pth": "import vendor_hook; vendor_hook.install()"})
    assert [venv.check("-m", name).verdict for name in ("mine", "gone")] == ["unknown", "unknown"]
    assert [venv.check("-m", name, "--ask-python").verdict for name in ("mine", "gone")] == ["ok", "broken"]


def test_code_that_changes_the_path_is_never_called_missing(venv):
    venv.write(
        {"package/__init__.py": "import sys\nsys.path.append(__path__[0])\nimport inner", "package/inner.py": ""}
    )
    assert (venv.starts("-c", "import package"), venv.check("-m", "package").verdict) == (True, "ok")


def test_a_vendors_wrapper_is_asked_only_on_request(venv, tmp_path):
    venv.write({"vendorConstants.py": f"open('{tmp_path}/imported', 'w')"}, tmp_path / "vendor")
    wrapper = tmp_path / "vendor-python"
    wrapper.write_text(
        f'#!/bin/sh\necho licence >{tmp_path}/ran; echo hello\nPYTHONPATH={tmp_path}/vendor exec {venv.python} "$@"\n'
    )
    wrapper.chmod(0o755)
    venv.python = wrapper
    assert (venv.check("-m", "vendorConstants").verdict, (tmp_path / "ran").exists()) == ("unknown", False)
    assert (venv.check("-m", "vendorConstants", "--ask-python").verdict, (tmp_path / "imported").exists()) == (
        "ok",
        False,
    )


def test_an_extension_is_loaded_and_a_plugin_is_not(venv, tmp_path):
    subprocess.run(
        ["gcc", "-shared", "-x", "c", "-", "-o", tmp_path / "libhelper.so"],
        input="int helper() { return 0; }",
        text=True,
        check=True,
    )
    venv.write({"package/__init__.py": "from . import core"})
    venv.extension("package/core.abi3.so")
    venv.extension("package/plugin.so", "helper();", [f"-L{tmp_path}", "-lhelper"])
    assert venv.agree("package").findings == []
    assert venv.agree("package.plugin").findings[0]["libraries"] == ["libhelper.so"]


def test_built_for_another_python(venv):
    venv.extension("tagged.cpython-36m-x86_64-linux-gnu.so")
    venv.extension("bare.so", "void PyString_FromString(void); PyString_FromString();")
    for name in ("tagged", "bare"):
        assert "built for another Python" in venv.agree(name).only("python-abi-mismatch")["title"]


def test_installed_for_another_interpreter(venv, tmp_path):
    other = Environment(tmp_path / "otherenv")
    other.write({"sheets.py": "", "../../../bin/pip": f"#!{other.python}\n"})
    (other.python.parent / "pip").chmod(0o755)
    venv.env["PATH"] = f"{other.python.parent}:/bin"
    finding = venv.agree("sheets").only("python-module-off-path")
    assert "pip on PATH belongs to another interpreter" in evidence(finding)
    assert ("PYTHONPATH" not in commands(finding), venv.follow(finding)) == (True, True)


def test_two_interpreters_with_half_of_the_modules_each(venv, tmp_path):
    other = Environment(tmp_path / "otherenv")
    venv.write({"vendorConstants.py": ""})
    other.write({"sheets.py": ""})
    both = ["-m", "vendorConstants", "-m", "sheets"]
    finding = venv.check(*both).only("python-module-off-path")
    assert (str(other.site) in commands(finding), venv.follow(finding)) == (True, True)
    other.write({"vendorConstants.py": "import gone"})  # it would come first on the path
    finding = venv.check(*both).only("python-module-off-path")
    assert (f"PYTHONPATH={other.site}" in commands(finding), venv.follow(finding)) == (False, True)


def test_built_but_left_in_its_build_folder(venv, tmp_path):
    venv.write({"build/lib.linux-x86_64/fresh.py": ""}, venv.cwd)
    assert venv.follow(venv.agree("fresh").only("python-module-off-path"))
    venv.write({"share/team/far.py": ""}, tmp_path)
    venv.agree("far").only("python-module-missing")
    assert venv.follow(venv.check("-m", "far", "--search", tmp_path / "share").only("python-module-off-path"))


def test_a_script(venv):
    venv.write(
        {"tools/train.py": "import os\nimport beside\n\nimport gone\n", "tools/beside.py": "", "gone.txt": ""}, venv.cwd
    )
    finding = venv.check("tools/train.py").only("python-module-missing")
    assert (finding["evidence"][0]["file"], finding["evidence"][0]["line"]) == ("tools/train.py", 4)
    assert not venv.starts("tools/train.py")
    venv.write({"gone.py": ""})
    assert (venv.check("tools/train.py").verdict, venv.starts("tools/train.py")) == ("ok", True)
    venv.write({"tools/train.py": f"#!{venv.python}\nimport gone"}, venv.cwd)
    assert whyload("check", "tools/train.py", cwd=venv.cwd).verdict == "ok"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "a-b"],
        ["-m", "a."],
        ["-m", "os." * 40000 + "os"],
        ["check", "none.py"],
        ["-m", "os", "--ask-python", "--root", "/"],
    ],
)
def test_wrong_usage(arguments):
    done = run_whyload(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_vendors_embedded_python_2(world):
    world.library("/opt/vendor/lib/libpython2.7.so.1.0")
    world.program("/opt/vendor/bin/solver", needs=["libpython2.7.so.1.0"], runpath="$ORIGIN/../lib")
    world.write("/usr/lib/python2.7/os.py", "")
    target = ["-m", "vendor", "--python", "/opt/vendor/bin/solver"]
    assert world.check(*target).verdict == "unknown"
    library = "/opt/vendor/lib/python2.7"
    world.write(f"{library}/os.py", "")
    world.write(f"{library}/site-packages/vendor/__init__.py", "import constants")
    world.library(f"{library}/site-packages/vendor/constantsmodule.so", needs=["libsolver.so"])
    assert world.check(*target).only("library-missing")["libraries"] == ["libsolver.so"]
    world.write(f"{library}/constants.py", "")
    world.write(f"{library}/__future__.py", "")
    world.write(
        f"{library}/site-packages/vendor/__init__.py", "from __future__ import absolute_import\nimport constants"
    )
    assert world.check(*target).verdict == "ok"


def test_the_folder_that_setuptools_adds_to_the_path(venv):
    folder = "os.path.join(os.path.dirname(__path__[0]), 'setuptools', '_vendor')"
    source = f"import sys, os\nsys.path.append({folder})\nimport inner"
    venv.write(
        {"setuptools/__init__.py": source, "setuptools/_vendor/inner.py": "", "user.py": "import setuptools, gone"}
    )
    assert [venv.agree(name).verdict for name in ("setuptools", "user")] == ["ok", "broken"]


@pytest.mark.parametrize("options", [[], ["--ask-python"]])
def test_a_script_in_a_subfolder_needs_the_current_one_on_the_path(venv, options):
    venv.write({"tools/run.py": "import top", "top.py": ""}, venv.cwd)
    assert not venv.starts("tools/run.py")
    assert f"PYTHONPATH={venv.cwd}" in commands(venv.check("tools/run.py", *options).only("python-module-off-path"))
    venv.env["PYTHONPATH"] = "."
    assert (venv.starts("tools/run.py"), venv.check("tools/run.py", *options).verdict) == (True, "ok")


@pytest.mark.parametrize(
    "source",
    [
        "import sys\nsys.path.insert(0, 'vendor')\nimport space.two",
        "from sys import path\npath.append('vendor/space')\nimport two",
        "import sys\nfor name in ['made']:\n    sys.modules[name] = sys\nimport made",
        "from package import speed",
    ],
)
def test_a_script_that_runs_is_never_called_broken(venv, source):
    venv.write(
        {"space/one.py": "", "package/__init__.py": "speed = 1", "package/speed.cpython-36m-x86_64-linux-gnu.so": ""}
    )
    venv.write({"run.py": source, "vendor/space/two.py": ""}, venv.cwd)
    assert (venv.starts("run.py"), venv.check("run.py").ids()) == (True, [])


def test_a_wrapper_in_a_scripts_first_line(venv):
    venv.write(
        {"wrapper": f'#!/bin/sh\nexec {venv.python} "$@"', "run.py": f"#!{venv.cwd}/wrapper\nimport gone"}, venv.cwd
    )
    (venv.cwd / "wrapper").chmod(0o755)
    assert whyload("check", "run.py", cwd=venv.cwd).verdict == "unknown"


def test_a_standard_module_is_not_sought_on_pypi(venv):
    assert "pip install" not in venv.agree("winreg").findings[0]["fixes"][0]["summary"]


VENDOR_IMPORTER = """
import importlib.util, sys
class Importer:
    def find_spec(self, name, *rest):
        return importlib.util.spec_from_loader(name, self) if name.startswith(__name__ + '.') else None
    def load_module(self, name):
        real = name.replace('.extern.', '._vendor.')
        __import__(real)
        sys.modules[name] = sys.modules[real]
        return sys.modules[name]
    def create_module(self, spec):
        return self.load_module(spec.name)
    def exec_module(self, module):
        pass
sys.meta_path.append(Importer())
"""


def test_an_importer_of_vendored_packages_is_followed(venv):
    venv.write(dict.fromkeys(["tools/__init__.py", "tools/_vendor/__init__.py", "tools/_vendor/kit/__init__.py"], ""))
    venv.write({"tools/_vendor/kit/first.py": "from . import second", "tools/_vendor/kit/second.py": ""})
    venv.write({"tools/_vendor/sick.py": "import gone", "tools/extern/__init__.py": VENDOR_IMPORTER})
    uses = {
        "whole": "import tools.extern.kit.first\nfrom tools.extern import kit\nkit.first",
        "lost": "import tools.extern.lost",
        "part": "import tools.extern.kit.lost",
        "sick": "import tools.extern.sick",
    }
    venv.write({f"{name}.py": code for name, code in uses.items()})
    assert [venv.agree(name).verdict for name in uses] == ["ok", "broken", "broken", "broken"]
