"""--os: the system that the user says the log is from, or that the releases are for."""

import pytest

from support.pastes import explain
from support.whyload import APT, DNF, commands, evidence, run_whyload

NO_GL = "ImportError: libGL.so.1: cannot open shared object file: No such file or directory\n"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled\n"


@pytest.mark.parametrize(("system", "installer"), [("debian-12", APT), ("rhel-9", DNF), ("RHEL 9", DNF)])
def test_a_distribution_chooses_the_installer_whatever_the_text_names(system, installer, tmp_path):
    finding = explain(tmp_path, f"It worked on Ubuntu 20.04.\n{NO_GL}", "--os", system).only("library-missing")
    assert installer.rpartition("&& ")[2] in commands(finding)


def test_a_distribution_tells_which_version_is_there_and_cites_no_line_for_it(tmp_path):
    text = NO_GL.replace("libGL.so.1", "libssl.so.1.1")
    finding = explain(tmp_path, text, "--os", "ubuntu-24.04").only("library-wrong-version")
    assert "libssl.so.3" in finding["title"] + evidence(finding)
    assert [each["line"] for each in finding["evidence"] if each["text"].startswith("line")] == [1]


def test_a_mac_is_not_told_to_install_cuda(tmp_path):
    assert explain(tmp_path, NO_CUDA).ids() == ["cpu-only-build"]
    assert explain(tmp_path, NO_CUDA, "--os", "macos").ids() == explain(tmp_path, f"On macOS:\n{NO_CUDA}").ids()
    assert "cpu-only-build" not in explain(tmp_path, NO_CUDA, "--os", "macos").ids()


def test_wsl_gets_the_advice_of_a_text_that_says_so(tmp_path):
    text = "RuntimeError: Found no NVIDIA driver on your system.\n"
    stated, said, plain = (
        explain(tmp_path, text + more, *options).findings[0]["fixes"]
        for more, options in [("", ["--os", "wsl"]), ("I use WSL2.\n", []), ("", [])]
    )
    assert stated == said != plain


def test_the_message_of_a_loader_outranks_it(tmp_path):
    assert explain(tmp_path, NO_GL, "--os", "windows").raw == explain(tmp_path, NO_GL).raw


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--os", "beos"], "there are linux, windows"), (["--os", "wsl", "--here"], "another machine")],
)
def test_mistakes(options, words):
    done = run_whyload("explain", *options, input=NO_GL)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_match_lists_the_releases_of_the_stated_system(tmp_path):
    def match(system, *words):
        return run_whyload("match", *words, "--os", system, "--root", tmp_path)

    assert "  pip install 'torch==2.5.*'\n" in match("linux", "torch==2.5").stdout
    assert "pip install torch==2.5.* --index-url" in match("windows", "torch==2.5").stdout.replace('"', "")
    assert [match(system, "jax").returncode for system in ("linux", "wsl", "windows", "macos")] == [0, 0, 1, 2]
