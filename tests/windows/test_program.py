"""whyload.exe as a program: its file, its streams, its options, `run`, and its packages."""

import json
import os
import pty
import re
import select
import subprocess
import sys
import tty
import zipfile

import pytest

from support.pe_files import Pe
from support.whyload import CHECKOUT, run_whyload
from support.wine import LOADER, PYTHON, WHYLOAD_EXE

LOG = r"""File "C:\Users\Zoë 日本\Lib\site-packages\x.py", line 1
ImportError: DLL load failed while importing _x: 找不到指定的模块。
"""


def test_it_needs_only_dlls_that_windows_never_searches_for():
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", WHYLOAD_EXE], text=True)
    known = {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "setupapi.dll"}
    assert {*re.findall(r"dll name: (.*)", headers.lower())} == known
    assert re.search(r"SizeOfStackReserve\s+0+800000\n", headers)


def test_it_has_a_version_and_a_manifest(wine):
    version = wine.run_whyload("--version").stdout.split()[1]
    assert f"ProductVersion\0{version}\0".encode("utf-16-le") in WHYLOAD_EXE.read_bytes()
    assert b'level="asInvoker"' in WHYLOAD_EXE.read_bytes()


def test_help_has_the_same_bytes_as_on_linux(wine):
    done = wine.run(WHYLOAD_EXE, "help", "findings", encoding=None, errors=None, input=b"")
    assert done.stdout.decode() == run_whyload("help", "findings").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_explain_reads_a_log_as_linux_does(wine, folder, encoding):
    log = wine.write(
        folder.joinpath(*["長" * 60] * 5, "a log.txt"), ("\x1a\n" + LOG).replace("\n", "\r\n").encode(encoding)
    )
    with log.open() as file:
        on_linux = run_whyload("explain", stdin=file)
    with log.open() as file:
        assert wine.run_whyload("explain", stdin=file).stdout == on_linux.stdout
    assert "找不到" in on_linux.stdout
    assert wine.whyload("explain", log).ids() == ["library-missing"]


def read_until(terminal, text):
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], 60)[0]:
            os.close(terminal)
            pytest.fail(repr(seen))
        seen += os.read(terminal, 4096)
    return seen


def test_a_console_takes_a_pasted_log_and_shows_colour(wine):
    ours, theirs = pty.openpty()
    tty.setraw(theirs)  # Wine does so only when the program first reads
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([LOADER, WHYLOAD_EXE, "explain"], env=wine.environment(), **streams) as process:
        os.close(theirs)
        read_until(ours, b"Ctrl-Z")
        os.write(ours, LOG.replace("\n", "\r").encode() + b"\x1a\r")
        seen = read_until(ours, b"library-missing")
        assert process.wait(timeout=300) == 1
    os.close(ours)
    assert re.search(rb"\[[0-9;]*31m", seen)


@pytest.mark.parametrize(
    "words",
    ["check --as sudo", "check --pid 4", "run --watch-all cmd", "fix --system", "fix --unit a", "env --format systemd"],
)
def test_an_option_with_no_meaning_gets_one_line(wine, words):
    done = wine.run_whyload(*words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(rf"whyload: {words.split()[1]} .*has no meaning on Windows: .*\n", done.stderr)


@pytest.mark.parametrize("command", ["help", "check", "fix", "run", "env", "undo"])
def test_the_help_offers_nothing_that_is_refused(wine, command):
    refused = re.compile(r"^  (\S.*)?(sudo|systemd)|^  (whyload .*)?--(as|pid|watch-all|system|unit|kernel) ")
    lines = wine.run_whyload("help", command).stdout.splitlines()
    entries = re.split(r"\n(?!   )", run_whyload("help", command).stdout.rstrip("\n"))
    kept = [entry for entry in entries if not refused.search(entry)]
    assert len(kept) < len(entries)
    assert lines == "\n".join(kept).splitlines()


def test_a_path_may_have_any_case_and_slash_and_length(wine, folder):
    dll = bytes(Pe())
    file = wine.write(folder.joinpath(*["Äb " * 20 + "c"] * 5, "Plugin.dll"), dll)
    report = wine.whyload("check", wine.path(file).upper().replace("\\", "/"))
    assert report.verdict == "ok"
    assert json.dumps(wine.path(file), ensure_ascii=False) in json.dumps(report.raw, ensure_ascii=False)


def test_a_share_is_read(own_wine):
    dll = bytes(Pe())
    own_wine.write(own_wine.prefix / "dosdevices/unc/server/share/lib/a.dll", dll)
    assert own_wine.whyload("check", r"\\server\share\LIB\a.dll").verdict == "ok"


def test_the_report_never_replaces_an_input_or_a_program(wine, folder):
    log = wine.write(folder / "log.txt", LOG)
    os.link(log, folder / "other name.txt")
    program = wine.write(folder / "tool.exe", b"MZ program")
    for output in (folder / "OTHER NAME.TXT", program):
        assert "would overwrite" in wine.run_whyload("explain", log, "--output", output).stderr
    assert "would overwrite" in wine.run_whyload("run", "--output", log, "cmd", "/c", "exit").stderr
    assert (log.read_text(), program.read_text()) == (LOG, "MZ program")
    wine.write(folder / "report.txt", "old " * 9999)
    wine.run_whyload("explain", log, "--output", folder / "report.txt")
    assert (folder / "report.txt").read_text() == wine.run_whyload("explain", log).stdout


def test_run_leaves_a_command_its_words_streams_and_status(wine):
    code = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read() * 300000 + sys.argv[1].encode()); sys.exit(7)"
    done = wine.run_whyload("run", "--", PYTHON, "-c", code, 'ü "a" b\\', input="0123456789")
    assert (done.returncode, done.stdout) == (7, "0123456789" * 300000 + 'ü "a" b\\')
    assert "does not trace" in " ".join(done.stderr.split())


def test_run_names_the_status_and_the_missing_dll(wine, folder):
    wine.write(folder / "lost.dll", bytes(Pe()))
    wine.write(folder / "app.exe", bytes(Pe(is_dll=False, imports={"kernel32.dll": ["Sleep"], "lost.dll": ["f"]})))
    assert wine.run_whyload("run", r".\app", cwd=folder).returncode == 0
    (folder / "lost.dll").unlink()
    script = wine.write(
        folder / "outer.bat", f"@{wine.path(WHYLOAD_EXE)} run --json --output r.json app\r\n@echo %errorlevel%\r\n"
    )
    done = wine.run("cmd", "/c", script, cwd=folder)
    assert int(done.stdout) == 0xC0000135 - 2**32
    assert "0xC0000135, STATUS_DLL_NOT_FOUND" in done.stderr
    [finding] = json.loads((folder / "r.json").read_text())["findings"]
    assert (finding["id"], finding["libraries"]) == ("library-missing", ["lost.dll"])


def test_run_joins_the_output_to_a_check(wine):
    done = wine.run_whyload("run", "--json", "--output", "-", PYTHON, "-c", "import not_here")
    assert done.returncode == 1
    assert [finding["id"] for finding in json.loads(done.stdout)["findings"]] == ["python-module-missing"]
    assert not any(unknown["command"] for unknown in json.loads(done.stdout)["unknowns"])


def test_run_gives_127_for_a_command_that_is_not_there(wine):
    assert wine.run_whyload("run", "not-here").returncode == 127


def test_windows_pip_installs_and_removes_the_wheel(own_wine, tmp_path):
    own_wine.write(tmp_path / "bin/whyload.exe", WHYLOAD_EXE.read_bytes())
    own_wine.write(tmp_path / "share/doc/whyload/copyright", "notice")
    subprocess.run(
        [sys.executable, "-B", CHECKOUT / "packaging/whyload_build.py", tmp_path, "win_amd64", tmp_path], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*-windows.zip"))) as archive:
        assert archive.read("whyload.exe") == WHYLOAD_EXE.read_bytes()
    pip = ["-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
    done = own_wine.python(*pip, "install", "--no-index", next(tmp_path.glob("*-win_amd64.whl")))
    assert done.returncode == 0, done.stderr
    assert own_wine.run(r"C:\Python311\Scripts\whyload.exe", "--version").stdout.startswith("whyload ")
    assert own_wine.python("-m", "whyload", "--version").stdout.startswith("whyload ")
    assert own_wine.python(*pip, "uninstall", "--yes", "whyload").returncode == 0
    assert [path for path in (own_wine.drive / "Python311").rglob("*whyload*") if path.is_file()] == []
