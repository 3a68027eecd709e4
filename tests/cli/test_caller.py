"""What the Python package tells the binary of its process. tests/install has the package itself."""

import json

import pytest

from support import wheels
from support.python_environment import Environment
from support.python_package import LIBRARY, write_cam, write_cpu_torch
from support.whyload import read_report, run_whyload


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path / "venv")


def called(environment, *words, **caller):
    path = ["/usr/lib/python3.11", "/usr/lib/python3.11/lib-dynload", str(environment.site)]
    caller = {"python": str(environment.python), "path": path} | caller
    return run_whyload("--caller", json.dumps(caller), "--json", *words, cwd=environment.cwd)


def test_a_loaded_library_counts(environment, tmp_path):
    write_cam(environment.site, tmp_path / "vendor")
    (tmp_path / "other.so").write_bytes(wheels.library("libother.so"))
    others = [str(tmp_path / "other.so"), "/absent", "/etc/passwd", "/", "", 7]
    done = called(environment, "-m", "cam", libraries=others, text=True)
    assert done.stderr.startswith(f"error[{read_report(done).ids()[0]}]")
    loaded = called(environment, "-m", "cam", libraries=[*others, str(tmp_path / "vendor" / LIBRARY)])
    assert (read_report(loaded).verdict, loaded.stderr) == ("ok", "")


def test_a_program_that_needs_no_gpu_is_stopped_only_by_its_import(environment):
    write_cpu_torch(environment.site)
    machine = ["-m", "torch", "--driver", "570", "--gpu", "A100"]
    read_report(called(environment, *machine)).only("cpu-only-build")
    report = read_report(called(environment, *machine, no_gpu=True))
    assert (report.verdict, report.ids("warning")) == ("ok", ["cpu-only-build"])
    (environment.site / "torch/lib/libtorch_global_deps.so").write_text("")
    assert read_report(called(environment, *machine, no_gpu=True)).verdict == "broken"


@pytest.mark.parametrize("words", [[], ["{"], ["[]", "/bin/sh"]])
def test_anything_else_is_wrong_usage(words):
    assert run_whyload("--caller", *words).returncode == 2
