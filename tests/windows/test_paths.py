"""Windows paths as text."""

import json
import subprocess

import pytest

from support.whyload import WHYLOAD


def parse(parser, text, *arguments):
    command = [WHYLOAD.with_name("parse"), parser, *arguments]
    return json.loads(subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout)


@pytest.mark.parametrize(
    ("path", "folder", "name"),
    [
        (r"C:\a\b.dll", r"C:\a", "b.dll"),
        (r"c:/a\b", "c:/a", "b"),
        (r"C:\a", "C:\\", "a"),
        ("C:\\", "C:\\", ""),
        (r"\\server\share\a", r"\\server\share", "a"),
        (r"\\server\share", r"\\server\share", "share"),
        (r"/linux/a\b", "/linux", r"a\b"),
    ],
)
def test_a_path_has_a_folder_and_a_name(path, folder, name):
    assert parse("path", path) == [folder, name]


@pytest.mark.parametrize(
    ("path", "folded"),
    [
        (r"c:/a/./b\..\\c/", r"C:\a\c"),
        (r"C:\..\..", "C:\\"),
        (r"C:\a\b.dll. .", r"C:\a\b.dll"),
        (r"\\server\share\..\a", r"\\server\share\a"),
        (r"\\?\C:\a\b.", r"C:\a\b."),
        (r"\\?\c:", "C:\\"),
        (r"\\?\UNC\server\share\a", r"\\server\share\a"),
        (r"\\.\C:\a", r"C:\a"),
        ("\\\\", "\\\\"),
    ],
)
def test_dots_and_prefixes_fold_as_text(path, folded):
    assert parse("fold", path) == folded


@pytest.mark.parametrize(
    ("folder", "name", "joined"),
    [
        ("C:/a", "Lib/b", r"C:\a\Lib\b"),
        ("C:\\", "b", r"C:\b"),
        (r"C:\a", r"\b", r"C:\b"),
        (r"C:\a", "D:/b", r"D:\b"),
        (r"C:\a", "c:b", r"C:\a\b"),
        (r"C:\a", "D:b", r"D:\b"),
        (r"C:\a", "//server/share", r"\\server\share"),
        (r"\\server\share\a", "/b", r"\\server\share\b"),
        ("/linux", r"C:\b", r"/linux/C:\b"),
    ],
)
def test_a_name_joins_a_folder_in_the_folder_s_style(folder, name, joined):
    assert parse("join", folder, name) == joined


@pytest.mark.parametrize(
    ("path", "folder", "rest"),
    [
        (r"C:\Ärger\ЖУК\Ωx", "c:/ärger/жук/", "Ωx"),
        (r"C:\A", r"c:\a", ""),
        (r"C:\a", "C:\\", "a"),
        (r"C:\ab", r"C:\a", "outside"),
        (r"C:\straße", r"C:\STRASSE", "outside"),
        ("/A/b", "/a", "outside"),
    ],
)
def test_case_counts_only_on_linux(path, folder, rest):
    assert parse("below", path, folder) == [rest, path if path.startswith("/") else path.lower()]
