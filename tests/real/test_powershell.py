"""Printed commands, run by conda-forge's PowerShell for Linux."""

import json
import os
import subprocess
import sys

import pytest

from support.loaders import CACHE
from support.windows_shells import NAMES, QUOTED, WORDS, lines_for

RECORD = [sys.executable, "-c", "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"]


@pytest.fixture
def powershell(tmp_path):
    prefix = CACHE / "powershell"
    if not (prefix / "bin/pwsh").exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "powershell"], check=True)
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(tmp_path), "LANG": "C.UTF-8"}
    env |= {
        "DOTNET_ROOT": str(prefix / "lib/dotnet"),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }

    def run(lines):
        script = tmp_path / "script.ps1"
        script.write_text("\n".join(['$ErrorActionPreference = "Stop"', *lines, ""]))
        done = subprocess.run(
            ["pwsh", "-NoProfile", "-File", script], env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("[[")]

    return run


def record(*words):
    return lines_for("powershell", "run", "", *RECORD, *words)


@pytest.mark.parametrize("passing", ["Standard", "Legacy"])
def test_a_program_gets_its_arguments_as_they_are(powershell, passing):
    """Legacy is how PowerShell 5 passes them."""
    lines = [line for word in WORDS for line in record(word)]
    seen = powershell([f'$PSNativeCommandArgumentPassing = "{passing}"', *lines])
    assert [arguments for arguments, _ in seen] == [[word] for word in WORDS]


@pytest.mark.parametrize("passing", ["Standard", "Legacy"])
def test_quotes_reach_a_program(powershell, passing):
    assert powershell([f'$PSNativeCommandArgumentPassing = "{passing}"', *record(*QUOTED)])[0][0] == QUOTED


def test_a_program_may_have_any_name(powershell, tmp_path):
    lines = []
    for name in NAMES:
        (tmp_path / name).symlink_to(os.path.realpath(sys.executable))
        lines += lines_for("powershell", "run", "", str(tmp_path / name), *RECORD[1:], "x")
    assert [arguments for arguments, _ in powershell(lines)] == [["x"]] * len(NAMES)


def test_variables_get_their_values_as_they_are(powershell):
    values = [rf"C:\{name}\bin" for name in NAMES]
    lines = lines_for("powershell", "set", "GONE", "1") + lines_for("powershell", "set", "GONE")
    for number, value in enumerate(values):
        lines += lines_for("powershell", "set", f"V{number}", value) + lines_for("powershell", "prepend", "LIST", value)
    variables = powershell(lines + record())[0][1]
    assert [variables[f"V{number}"] for number in range(len(values))] == values
    assert variables["LIST"] == ";".join(reversed(values))
    assert "GONE" not in variables


def test_files_are_copied_and_set_aside(powershell, tmp_path):
    (tmp_path / "a.dll").write_text("content")
    lines = []
    for name in NAMES:
        copy = str(tmp_path / name / "a.dll")
        lines += lines_for("powershell", "folder", str(tmp_path / name))
        lines += lines_for("powershell", "copy", copy, str(tmp_path / "a.dll")) + lines_for("powershell", "aside", copy)
    powershell(lines)
    assert {file.parent.name: file.read_text() for file in tmp_path.glob("*/unused-a.dll")} == dict.fromkeys(
        NAMES, "content"
    )
