"""Snapshots of real frameworks."""

import shlex

from setup.real_builds import BUILDS
from support.sandbox import for_builds
from support.snapshots import assert_replays, compare, saved
from support.whyload import WHYLOAD


@for_builds(*(build for build in BUILDS if "2.14" in build.name))
def test_the_same_report_and_the_lost_library(new_sandbox, tmp_path):
    sandbox = new_sandbox()
    sandbox.repair()
    arguments = ["-m", "tensorflow", "--python", sandbox.python, "--driver", "580.95.05", "--gpu", "A100"]

    def run(*words):
        return sandbox.shell(shlex.join([str(WHYLOAD), *words]))

    for name in ("healthy", "broken"):
        assert_replays(run, arguments, run("check", "--json", *arguments))
        (tmp_path / name).write_text(saved(run("snapshot", *arguments)))
        sandbox.hide("libcufft")
    assert (tmp_path / "healthy").stat().st_size < 250_000
    usual, odd = compare(str(tmp_path / "healthy"), str(tmp_path / "broken"))["groups"]
    assert (usual["verdict"], odd["verdict"]) == ("ok", "broken")
    assert (odd["differences"][0]["names"], odd["differences"][0]["explains"]) == (["libcufft.so.10"], True)
