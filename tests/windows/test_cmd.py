"""Printed commands, typed at the prompt of Wine's cmd. tests/real/test_powershell.py does the same for PowerShell."""

import json

from support.windows_shells import NAMES, QUOTED, WORDS, lines_for
from support.wine import PYTHON

RECORD = """import json, os, sys
with open(os.path.join(os.path.dirname(__file__), "seen"), "a") as seen:
    print(json.dumps([sys.argv[1:], dict(os.environ)]), file=seen)
"""


def plain(words):
    """Wine's prompt reads its input in its own code page."""
    return [word for word in words if word.isascii()]


def type_in(wine, folder, lines):
    (folder / "record.py").write_text(RECORD)
    (folder / "typed").write_text("".join(f"{line}\r\n" for line in [*lines, "exit"]))
    with (folder / "typed").open() as typed:  # from a pipe, Wine's cmd takes only the first line
        done = wine.run("cmd", stdin=typed, cwd=folder)
    seen = folder / "seen"
    assert seen.exists(), done.stdout + done.stderr
    return [json.loads(line) for line in seen.read_text().splitlines()]


def record(wine, folder, *words):
    return [
        f"{line} <NUL" for line in lines_for("cmd", "run", "", PYTHON, "-S", wine.path(folder / "record.py"), *words)
    ]


def test_a_program_gets_its_arguments_as_they_are(wine, folder):
    words = plain(WORDS + QUOTED)
    assert type_in(wine, folder, record(wine, folder, *words))[0][0] == words


def test_variables_get_their_values_as_they_are(wine, folder):
    """Wine expands a line a second time, and what it has just expanded too. So only a lone "%" is tried."""
    values = [rf"C:\{name}\bin" for name in plain(NAMES) if "%" not in name]
    lines = lines_for("cmd", "set", "GONE", "1") + lines_for("cmd", "set", "GONE")
    for number, value in enumerate(values):
        lines += lines_for("cmd", "set", f"V{number}", value) + lines_for("cmd", "prepend", "PYTHONPATH", value)
    lines += lines_for("cmd", "set", "PATH", r"C:\R&D") + lines_for("cmd", "prepend", "PATH", r"C:\x", r"C:\a b")
    lines += lines_for("cmd", "set", "SHARE", "50% & (more)")
    variables = type_in(wine, folder, lines + record(wine, folder))[0][1]
    assert [variables[f"V{number}"] for number in range(len(values))] == values
    assert variables["PYTHONPATH"] == ";".join(reversed(values))
    assert variables["PATH"] == r"C:\x;C:\a b;C:\R&D"
    assert variables["SHARE"] == "50% & (more)"
    assert "GONE" not in variables


def test_files_are_copied_and_set_aside(wine, folder):
    """Wine's own commands end a name at its first closing quote, which rules out "%"."""
    names = [name for name in plain(NAMES) if "%" not in name]
    (folder / "a.dll").write_text("content")
    lines = []
    for name in names:
        copy = wine.path(folder / name / "a.dll")
        lines += lines_for("cmd", "folder", wine.path(folder / name))
        lines += lines_for("cmd", "copy", copy, wine.path(folder / "a.dll")) + lines_for("cmd", "aside", copy)
    type_in(wine, folder, lines + record(wine, folder))
    made = {file.parent.name: file.read_text() for file in folder.glob("*/unused-a.dll")}
    assert made == dict.fromkeys(names, "content")
