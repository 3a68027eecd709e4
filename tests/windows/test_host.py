"""The calls of src/host/win32 that no command shows on its own."""

import ctypes
import json
import os
import random
import shutil

import pytest

from support.wine import PYTHON, WHYLOAD_EXE

CALLS = WHYLOAD_EXE.with_name("host_calls.exe")
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
WORDS = ["", "a b", 'say "hi"', "end\\", "a b\\", 'a\\"b', "%PATH%", "a&echo b", "^(x)!", "日本語 😀", "a|b>c"]


def call(wine, *words):
    return wine.run(CALLS, *words).stdout


def test_the_functions_that_windows_lacks_agree_with_glibc(wine):
    libc, chance = ctypes.CDLL(None), random.Random(1)

    def text(parts):
        return "".join(chance.choices(parts, k=chance.randrange(5)))

    patterns = ["a", "B", ".", "/", "*", "?", "[ab]", "[!a]", "[0-9]", "[]a]", "[[:digit:]]", "\\*", "1"]
    pairs = [(text(patterns), text("aabB./*1]")) for _ in range(700)] + [
        (text("0019.a"), text("0019.a")) for _ in range(700)
    ]
    lines = call(wine, "compare", *(word for pair in pairs for word in pair)).splitlines()
    for (a, b), line in zip(pairs, lines, strict=True):
        order = libc.strverscmp(a.encode(), b.encode())
        matches = [int(libc.fnmatch(a.encode(), b.encode(), flags) == 0) for flags in (0, 2, 4, 8)]
        assert [*map(int, line.split())] == [
            *matches,
            (order > 0) - (order < 0),
            a.find(b),
            a.lower().find(b.lower()),
        ], (a, b)


def test_a_job_gets_its_words_as_they_are(wine):
    assert (
        call(wine, "job", "", "0", PYTHON, "-c", ECHO, *WORDS, "a\nb")
        == f"0 {json.dumps([*WORDS, 'a' + chr(10) + 'b'])}\n"
    )


def test_a_batch_file_gets_its_words_as_text(wine, folder):
    script = wine.write(folder / "a tool.bat", "@echo %1\r\n@echo %2\r\n@exit /b 7\r\n")
    assert call(wine, "job", "", "0", script, "a&echo b", "c d") == '7 "a&echo b"\n"c d"\n'
    for word in ("a\necho b", "%PATH%"):
        assert call(wine, "job", "", "0", script, word) == "127 "


def test_a_job_that_outlasts_its_limit_is_ended(wine):
    assert call(wine, "job", "", "1", PYTHON, "-c", "import time; time.sleep(600)") == "-1 "


def test_a_job_holds_its_lock_until_it_ends(wine, folder):
    lock = folder / "lock"
    assert call(wine, "job", lock, "0", CALLS, "lock", lock) == "0 Resource temporarily unavailable"
    assert call(wine, "lock", lock) == "done"


@pytest.mark.parametrize("way", ["change", "keep"])
def test_a_file_is_put_back_as_it_was(wine, folder, way):
    file = wine.write(folder.joinpath(*["ü" * 50] * 6, "file.pth"), b"one\r\ntwo\x1a\0")
    os.utime(file, ns=(0, 1_600_000_000_123_456_700))
    file.chmod(0o444)
    assert call(wine, way, file) == "done"
    assert [*file.parent.iterdir()] == [file]
    assert (file.read_bytes(), file.stat().st_mtime_ns) == (b"one\r\ntwo\x1a\0", 1_600_000_000_123_456_700)
    assert not file.stat().st_mode & 0o200


def test_a_file_that_was_not_there_is_removed_again(wine, folder):
    assert call(wine, "change", folder / "new/deeper/file") == "done"
    assert [*(folder / "new/deeper").iterdir()] == []


def test_the_registry_has_two_views(own_wine):
    own_wine.register(
        {
            r"HKEY_LOCAL_MACHINE\Software\Trial": {"": "ü" * 600, "Count": 7},
            r"HKEY_LOCAL_MACHINE\Software\Trial\3.11": {},
            r"HKEY_LOCAL_MACHINE\Software\Wow6432Node\Trial": {"Home": r"C:\old"},
        }
    )
    own_wine.run("reg", "add", r"HKCU\Software\Trial", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", r"%SystemDrive%\x")
    assert call(own_wine, "key", "64", r"hklm\SOFTWARE\trial") == f"[3.11]\n={'ü' * 600}\nCount=7\n"
    assert call(own_wine, "key", "32", r"HKLM\Software\Trial") == "Home=C:\\old\n"
    assert call(own_wine, "key", "64", r"HKCU\Software\Trial").lower() == "path=c:\\x\n"
    assert call(own_wine, "key", "64", r"HKLM\Software\None") == ""


@pytest.mark.parametrize(
    ("parents", "shell"),
    [("pwsh py", "PowerShell"), ("PowerShell cmd python", "cmd"), ("cmd bash", "sh"), ("explorer", "unknown")],
)
def test_the_shell_is_the_nearest_among_the_parents(wine, folder, parents, shell):
    """Each parent is a copy of the same program, which starts the next."""
    chain = [word for name in parents.split() for word in (shutil.copy(CALLS, folder / f"{name}.exe"), "job", "", "0")]
    assert wine.run(*chain, CALLS, "shell").stdout.split()[-1] == shell
