"""Files that were saved on Windows, against the programs that really read them."""

import subprocess

import pytest

from support.whyload import evidence, read_report, run_whyload
from support.world import PROGRAM

MARK = "\ufeff"


@pytest.fixture
def off_path(world):
    world.program(needs=["libx.so.1"])
    world.library("/nook/libx.so.1")
    return world


@pytest.mark.parametrize(
    ("main", "part", "blamed"),
    [
        ("/nook\r\n", "", None),
        (f"{MARK}# ours\n/nook\n", "", None),
        ("include other/*.conf \r\n", "/nook\n", None),
        ("include other/*.conf\n", "/nook\r\n", None),
        (f"{MARK}/nook\n", "", ("line 1 of /etc/ld.so.conf", "byte-order mark")),
        (f"{MARK}include other/*.conf\n", "/nook\n", ("line 1 of /etc/ld.so.conf", "byte-order mark")),
        ("# ours\r\ninclude other/*.conf\r\n", "/nook\n", ("line 2 of /etc/ld.so.conf", "CRLF")),
        ("include other/*.conf\n", f"{MARK}/nook\r\n", ("line 1 of /etc/other/a.conf", "byte-order mark")),
        ("include other/*.conf\n", "/nook\r\n".encode("utf-16"), ("line 1 of /etc/other/a.conf", "UTF-16")),
    ],
)
def test_ld_so_conf(off_path, main, part, blamed):
    off_path.write("/etc/ld.so.conf", main)
    off_path.write("/etc/other/a.conf", part)
    finding = off_path.check().only("library-off-path" if blamed else "cache-stale")
    assert all(words in evidence(finding) for words in blamed or ())
    off_path.ldconfig()
    assert off_path.run().ok == (not blamed)


SET = "export LD_LIBRARY_PATH=/nook"


def windows(text):
    return f"{text}\n".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("content", "flaw"),
    [
        (f"{MARK}# ours\n{SET}\n", None),
        (windows(f"{SET}:$LD_LIBRARY_PATH"), None),
        (windows(f"{SET} # ours\nif true; then\n  unset LD_LIBRARY_PATH # never\nfi"), None),
        (f"{MARK}{SET}\n", "byte-order mark"),
        (windows(SET), "CRLF"),
        (windows(f"if true; then\n  {SET}:/b\nfi"), "CRLF"),
        (windows(f"if true; then :; fi\n{SET}:/b"), "CRLF"),
        (windows(f"case a in\n  b) ;;\nesac\n{SET}:/b"), "CRLF"),
        (windows(f"f() {{\n  :\n}}\n{SET}:/b"), "CRLF"),
        (windows(f"for a in b; do\n  :\ndone\n{SET}:/b"), "CRLF"),
        (windows(f"{SET}:/b").encode("utf-16"), "UTF-16"),
        *((SET.replace("=", spaced).encode(), "space beside") for spaced in (" = ", " =", "= ")),
        (b"LD_LIBRARY_PATH= /nook\nexport LD_LIBRARY_PATH\n", "space beside"),
    ],
)
def test_bashrc(off_path, content, flaw):
    file = off_path.outer(off_path.write("/home/a/.bashrc", content))
    script = '. "$0"; printf %s "$LD_LIBRARY_PATH"'
    real = subprocess.run(["/bin/bash", "--norc", "-c", script, file], env={}, capture_output=True, check=True)
    assert (b"/nook" in real.stdout.split(b":")) == (not flaw)
    off_path.env = {"HOME": "/home/a", "SHELL": "/bin/bash"}
    report = read_report(off_path.whyload("check", "--json", "--as", "ssh", PROGRAM))
    if flaw:
        cause = evidence(report.only("env-dropped"))
        assert f"a shell trips on the {flaw}" in cause
        assert "/home/a/.bashrc" in cause
    else:
        assert report.verdict == "ok"


def test_the_last_line_of_a_dotenv_file_holds_and_the_default_path_stays(world):
    done = run_whyload("env", "--root", world.root, "--env-file", "/dev/stdin", input="CUDA_HOME=/a\nCUDA_HOME=/b\n")
    assert sorted(line.split("/usr")[0] for line in done.stdout.splitlines()) == ["CUDA_HOME=/b", "PATH="]
