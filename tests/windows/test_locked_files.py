"""Files that another program holds open, and shares with no one."""

import pytest

from support.pe_files import Pe
from support.whyload import read_report
from support.wine import WHYLOAD_EXE

HOLD = """import _winapi, subprocess, sys
_winapi.CreateFile(sys.argv[1], _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
sys.exit(subprocess.call(sys.argv[2:]))"""


def report_while_held(wine, file, *words):
    return read_report(wine.python("-S", "-c", HOLD, file, WHYLOAD_EXE, *words, "--json"))


@pytest.mark.parametrize(("held", "target"), [("x.dll", "app.exe"), ("x.dll", "x.dll"), ("app.exe", "app.exe")])
def test_a_locked_file_is_not_called_corrupt(wine, folder, held, target):
    wine.write(folder / "x.dll", bytes(Pe()))
    wine.write(folder / "app.exe", bytes(Pe({"x.dll": ["f"]}, is_dll=False)))
    report = report_while_held(wine, folder / held, "check", folder / target)
    assert report.verdict == "unknown"
    assert f"{held} loads: it is locked by another program" in str(report.raw)


def test_nor_is_a_locked_extension_module(wine):
    file = wine.drive / "Python311/DLLs/_sqlite3.pyd"
    report = report_while_held(wine, file, "check", "-m", "sqlite3", "--python", wine.drive / "Python311/python.exe")
    assert report.verdict == "unknown"
