"""Files in states that Wine lacks, which odd_files.c stands in for."""

import pytest

from support.pe_files import Pe
from support.whyload import read_report
from support.wine import WHYLOAD_EXE

pytestmark = pytest.mark.by_microsofts_documents

PROGRAM = bytes(Pe({"x.dll": ["f"]}, is_dll=False))
DOWNLOADED = 99


def run(wine, *words):
    return wine.run(WHYLOAD_EXE.with_name("odd_files.exe"), *words, "--json")


def test_a_scan_downloads_nothing_from_the_cloud(wine, folder):
    wine.write(folder / "here.dll", bytes(Pe()))
    away = wine.write(folder / "cloud.exe", PROGRAM)
    report = read_report(run(wine, "scan", folder))
    assert (report.verdict, report.raw["scan"]["unreadable"]) == ("ok", [wine.path(away)])
    assert "only in the cloud" in report.findings[0]["title"]
    assert run(wine, "check", away).returncode == DOWNLOADED


def test_a_folder_that_may_not_be_looked_at_may_be_passed(wine, folder):
    home = folder / "barred/me"
    wine.write(home / "x.dll", bytes(Pe()))
    assert read_report(run(wine, "check", wine.write(home / "app.exe", PROGRAM))).verdict == "ok"
    assert read_report(run(wine, "scan", home)).verdict == "ok"


def test_a_scan_does_not_take_a_barred_folder_for_another_volume(wine, folder):
    wine.write(folder / "here.dll", bytes(Pe()))
    (folder / "listed-barred").mkdir()
    assert read_report(run(wine, "scan", folder)).raw["scan"]["unreadable"] == [wine.path(folder / "listed-barred")]
