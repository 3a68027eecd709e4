"""Copies of a DLL in two added folders, which Microsoft gives no order. Wine searches the last one first, so adding
them in each order shows what Windows may do."""

import itertools

import pytest

from support.pe_files import X86, Pe
from support.windows_python import WindowsPython

CODE = """
import ctypes, os
here = os.path.dirname(__file__)
for folder in {folders}:
    os.add_dll_directory(os.path.join(here, folder))
ctypes.CDLL(os.path.join(here, "main.dll"))
ctypes.CDLL("x.dll").g
"""
X = Pe(exports=["f", "g"])


def x_needing(dll, name="f"):
    return Pe({dll: [name]}, ["f", "g"])


def put_sample(python, files, folders):
    files = {"main.dll": Pe({"x.dll": ["f"]}), "good/x.dll": X} | files
    python.put({f"sample/{name}": bytes(content) for name, content in files.items()})
    python.put({"sample/__init__.py": CODE.format(folders=list(folders))})


# The files, an order that works, and one that may not.
CASES = {
    "whole": ({"other/x.dll": x_needing("y.dll"), "other/y.dll": Pe()}, "other good", "good other"),
    "lacks-a-dll": ({"other/x.dll": x_needing("absent.dll")}, "other good", "good other"),
    "lacks-one-further-down": (
        {"other/x.dll": x_needing("y.dll"), "other/y.dll": Pe({"absent.dll": ["f"]})},
        "other good",
        "good other",
    ),
    "lacks-a-name-that-is-wanted-later": ({"other/x.dll": Pe()}, "other good", "good other"),
    "is-the-middle-of-three": (
        {"other/x.dll": x_needing("absent.dll"), "last/x.dll": Pe(exports=["f", "g", "h"])},
        "last other good",
        "last good other",
    ),
    "needs-a-dll-that-has-two-copies": (
        {"other/x.dll": x_needing("y.dll"), "one/y.dll": Pe(), "two/y.dll": Pe({"absent.dll": ["f"]})},
        "two one other good",
        "one two good other",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_cannot_tell_if_the_other_copy_fails(venv, case):
    files, works, other = CASES[case]
    venv.env["PYTHONDONTWRITEBYTECODE"] = "1"
    put_sample(venv, files, other.split())
    fails = venv.python("import sample").returncode != 0
    assert fails == (case != "whole")
    put_sample(venv, files, works.split())
    assert venv.python("import sample").returncode == 0
    report = venv.check("-m", "sample")
    assert (report.verdict, report.findings) == ("unknown" if fails else "ok", [])
    assert ["only the first works" in each["what"] for each in report.unknowns] == [True] * fails


@pytest.fixture
def python(still_wine):
    return WindowsPython(still_wine, still_wine.drive)


@pytest.mark.by_microsofts_documents
@pytest.mark.parametrize("bad", [Pe(exports=["g"]), x_needing("main.dll", "absent"), Pe(machine=X86), b"text" * 99])
def test_a_copy_that_does_not_bind_or_is_unsound(python, bad):
    put_sample(python, {"other/x.dll": bad}, ["other", "good"])
    report = python.check("-m", "sample")
    assert (report.verdict, report.findings) == ("unknown", [])
    assert r"sample\good\x.dll or C:\Python311\Lib\site-packages\sample\other\x.dll" in report.unknowns[0]["what"]


@pytest.mark.by_microsofts_documents
def test_a_copy_that_failed_alone_is_tried_again_beside_a_later_folder(python):
    put_sample(python, {"other/x.dll": x_needing("absent.dll")}, ["other"])
    first = "import ctypes, os\nos.add_dll_directory(os.path.join(os.path.dirname(__file__), 'other'))\n"
    first += "try:\n    ctypes.CDLL('x.dll')\nexcept OSError:\n    pass\n"
    python.put({"sample/__init__.py": first + CODE.format(folders=["good"])})
    assert "only the first works" in python.check("-m", "sample").unknowns[0]["what"]


@pytest.mark.by_microsofts_documents
def test_two_whole_releases_of_a_library_are_not_mixed(python):
    files = {}
    for folder in ("good", "other"):
        files |= {f"{folder}/x.dll": x_needing("y.dll", folder), f"{folder}/y.dll": Pe(exports=[folder])}
    for folders in itertools.permutations(["good", "other"]):
        put_sample(python, files, folders)
        assert python.check("-m", "sample").verdict == "ok"


def test_a_fault_says_that_the_other_copy_would_work(python):
    put_sample(python, {"other/x.dll": x_needing("absent.dll")}, ["good", "other"])
    report = python.check("-m", "sample")
    assert (report.ids(), "only the second works" in report.unknowns[0]["what"]) == (["library-missing"], True)


@pytest.mark.parametrize(("differ", "verdict"), [(False, "ok"), (True, "unknown")])
def test_only_so_many_different_copies_are_tried(python, differ, verdict):
    files = {f"{number}/x.dll": Pe(exports=["f", "g"], number=number * differ) for number in range(20)}
    put_sample(python, files, map(str, range(20)))
    assert python.check("-m", "sample").verdict == verdict
