"""Real DLLs, as llvm-readobj reads them."""

import json
import re
import subprocess

import pytest

from support.pe_files import X86, Pe
from support.whyload import WHYLOAD, whyload


def ours(file):
    with file.open("rb") as source:
        command = [WHYLOAD.with_name("parse"), "pe_contents"]
        return json.loads(subprocess.run(command, stdin=source, capture_output=True, check=True).stdout)


def llvms(file):
    """None if it finds the file damaged."""
    command = ["llvm-readobj", "--file-headers", "--coff-imports", "--coff-exports", file]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return None
    text = done.stdout
    imports = [
        [dll, bool(delay), [name or f"#{number}" for name, number in re.findall(r"Symbol: (\S*) \((\d+)\)", rest)]]
        for delay, dll, rest in re.findall(r"^(Delay)?Import {\n  Name: (.*?)\n(.*?)^}", text, re.MULTILINE | re.DOTALL)
    ]
    exports = re.findall(r"^Export {\n.*\n  Name: (.+)\n", text, re.MULTILINE)
    return [".".join(re.findall(r"LinkerVersion: (\d+)", text)), imports, sorted(exports)]


def test_every_file_of_python_is_read_as_llvm_reads_it(still_wine, tmp_path):
    small = tmp_path / "small.dll"
    small.write_bytes(bytes(Pe({"a.dll": ["f", 3]}, delayed={"b.dll": [9, "g"]}, machine=X86)))
    files = [file for file in (still_wine.drive / "Python311").rglob("*") if file.suffix in (".dll", ".pyd", ".exe")]
    assert len(files) > 50
    for file in [small, *files]:
        assert ours(file)[:3] == llvms(file), file


def test_a_file_in_which_an_installer_has_changed_a_path_as_text(still_wine):
    file = still_wine.drive / "Python311/DLLs/_tkinter.pyd"
    shifted, count = re.subn(rb"[A-Z]:[/\\][\w/\\.-]+[/\\]_h_env", b"/" + b"prefix" * 20, file.read_bytes())
    assert count
    still_wine.write(file, shifted)
    whyload("check", "--root", still_wine.drive, still_wine.path(file)).only("file-corrupt")


@pytest.mark.parametrize(("length", "finding"), [(200, "library-missing"), (16000, "file-corrupt")])
def test_a_dll_name_may_be_only_as_long_as_a_path(still_wine, length, finding):
    program = Pe({"x" * length + ".dll": ["f"]}, is_dll=False)
    file = still_wine.write(still_wine.drive / "app.exe", bytes(program))
    whyload("check", "--root", still_wine.drive, still_wine.path(file)).only(finding)


def test_version_resources(still_wine):
    assert ours(still_wine.system32 / "msvcp140.dll")[3].startswith("14.")
    version, product = ours(still_wine.drive / "Python311/python311.dll")[3:]
    assert (version[:5], product) == ("3.11.", "Python")
