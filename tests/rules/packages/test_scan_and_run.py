"""`scan` and `run` know what `check` does about packages. The oracle is the real import."""

import pytest

from support.wheels import extension, library
from support.whyload import evidence, parse_report, read_report

SEEKS = (
    "import ctypes.util\nif not ctypes.util.find_library('zork'):\n    raise {}('Unable to find zork shared library')\n"
)


def scan(venv, *arguments):
    return read_report(venv.whyload("scan", "--json", *(arguments or [venv.prefix])))


def toolkit(venv):
    """Its import preloads a library of its own, and leaves the plugins and one module alone."""
    preload = "import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/lib/libbase.so')\nimport kit._core\n"
    files = {
        "kit/__init__.py": preload,
        "kit/_core.abi3.so": extension("_core", "", "libbase.so"),
        "kit/lib/libbase.so": library("libbase.so"),
        "kit/plugins/libsql.so": library("libsql.so", needs="libdatabase.so.1"),
        "kit/pool.abi3.so": extension("pool", "", "libthreads.so.12"),
        "kit/extra.abi3.so": extension("extra", "", "libextra.so", "lib"),
        "kit/lib/libextra.so": library("libextra.so"),
    }
    venv.install(venv.publish("kit", "1.0", files))


def test_plugins_that_the_import_leaves_alone_are_one_warning(venv):
    toolkit(venv)
    assert venv.runs("import kit")
    for report in (scan(venv), scan(venv, venv.site / "kit")):
        finding = report.only("library-missing", "warning")
        assert (report.verdict, report.raw["scan"]["packages"]) == ("ok", 1)
        assert finding["title"].startswith("kit 1.0 has 2 files")
        assert finding["targets"] == [f"{venv.site}/kit/plugins/libsql.so", f"{venv.site}/kit/pool.abi3.so"]
        assert finding["libraries"] == ["libdatabase.so.1", "libthreads.so.12"]
    assert scan(venv, venv.prefix, "--ignore", "plugins", "--ignore", "libthreads.so*").ids() == []


def test_an_optional_module_in_a_frameworks_second_folder_is_a_warning(venv):
    abi = "cpython-311-x86_64-linux-gnu.so"
    files = {
        "cupy/__init__.py": "",
        "cupy/.data/_wheel.json": '{"cuda": "12.x", "packaging": "pip"}',
        f"cupy/_core/core.{abi}": extension("core"),
        "cupy_backends/__init__.py": "",
        f"cupy_backends/cuda/api/runtime.{abi}": extension("runtime"),
        f"cupy_backends/cuda/libs/cutensor.{abi}": extension("cutensor", "", "libtensors.so.2"),
    }
    venv.install(venv.publish("cupy-cuda12x", "13.0.0", files))
    report = scan(venv)
    found = [each for each in report.findings if "libtensors.so.2" in each["libraries"]]
    assert [(each["severity"], each["title"].split(" that ")[0]) for each in found] == [
        ("warning", "cupy-cuda12x 13.0.0 has 1 file")
    ]


def test_a_wheel_that_holds_only_another_packages_libraries(venv):
    toolkit(venv)
    venv.install(venv.publish("kit-libs", "1.0", {"kit/more/libgl.so": library("libgl.so", needs="libgone.so.1")}))
    report = scan(venv)
    assert report.verdict == "ok"
    assert [each["title"].split(" has ")[0] for each in report.findings] == ["kit 1.0", "kit-libs 1.0"]


@pytest.mark.parametrize(("lost", "module"), [("libbase.so", "kit"), ("libextra.so", "kit.extra")])
def test_a_lost_library_is_put_down_to_its_package(venv, lost, module):
    toolkit(venv)
    (venv.site / "kit/lib" / lost).unlink()
    assert not venv.runs(f"import {module}")
    assert scan(venv).only("package-damaged")["targets"] == [str(venv.site / "kit")]


def test_packages_with_one_cause_are_one_finding(venv):
    for name in "ab":
        venv.install(venv.publish(name, "1.0", {f"{name}.py": SEEKS.format("ImportError")}))
    finding = scan(venv).only("library-missing")
    assert finding["title"].startswith("a 1.0 and b 1.0 will not import: libzork.so")
    assert finding["targets"] == [str(venv.site / "a.py"), str(venv.site / "b.py")]
    assert scan(venv, venv.prefix, "--ignore", "libzork.so*").verdict == "ok"


def test_a_scan_of_nothing_is_not_fine(venv):
    (venv.cwd / "notes.txt").touch()
    report = scan(venv, venv.cwd)
    assert report.verdict == "unknown"
    assert "no program or library was checked" in report.unknowns[0]["what"]


def run(venv, code):
    saved = venv.cwd / "report.json"
    done = venv.whyload("run", "--json", "--output", saved, "--", venv.python, "-c", code)
    assert done.returncode == 1
    return parse_report(saved.read_text())


@pytest.mark.parametrize(("file", "error"), [("zork/__init__.py", "ImportError"), ("zork/low.py", "OSError")])
def test_run_names_the_library_that_find_library_did_not_find(venv, file, error):
    venv.install(venv.publish("zork", "1.0", {"zork/__init__.py": "import zork.low\n", file: SEEKS.format(error)}))
    (finding,) = run(venv, "import zork")["findings"]
    assert (finding["id"], finding["severity"], finding["libraries"]) == ("library-missing", "error", ["libzork.so"])
    assert file in evidence(finding)


@pytest.mark.parametrize(("last", "verdict"), [("1 / 0", "unknown"), ("import zork", "broken")])
def test_run_blames_only_the_import_that_ended_the_program(venv, last, verdict):
    venv.install(venv.publish("zork", "1.0", {"zork.py": SEEKS.format("OSError")}))
    code = f"import traceback\ntry: import zork\nexcept OSError: traceback.print_exc()\n{last}"
    assert run(venv, code)["verdict"] == verdict


def test_the_linkers_answer_to_find_library_is_no_error(venv):
    report = run(venv, "import ctypes.util\nctypes.util.find_library('zork')\n1 / 0")
    assert (report["verdict"], report["findings"]) == ("ok", [])
