"""whyload against real TensorFlow builds. Only the driver is a stand-in."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from setup.real_builds import BUILDS
from support.loaders import CACHE
from support.needs import need_root, need_tool
from support.sandbox import CUDA_LIBRARY, Sandbox
from support.whyload import commands, evidence

NOT_FOUND = {"library-missing", "library-off-path", "library-wrong-version", "link-missing", "link-broken"}
STEMS = ["libcudart", "libcublas", "libcublasLt", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcudnn"]
EXTRA_STEMS = ["libnvJitLink", "libnccl", "libcupti"]


@pytest.fixture(params=BUILDS, ids=lambda build: build.name)
def build(request):
    need_root()
    if request.param.conda:
        need_tool("micromamba", "micromamba, or see conda-forge.org")
    request.param.install()
    return request.param


@pytest.fixture
def new_sandbox(build):
    folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=CACHE / "real"))  # hard links need the cache's file system

    def make():
        shutil.rmtree(folder / "sandbox", ignore_errors=True)
        return Sandbox(build, folder / "sandbox")

    yield make
    shutil.rmtree(folder)


def agree(sandbox):
    """TensorFlow lists no GPU exactly when a library is reported as not found, and nothing else is reported."""
    report, real = sandbox.check(), sandbox.run_tensorflow()
    assert set(report.ids()) <= NOT_FOUND, report.findings
    assert bool(report.ids()) == (real.gpus != 1), (report.findings, real.log)
    return report


def follow(sandbox, fix):
    lines = [command for command in fix["commands"] if command.startswith("export ")]
    done = sandbox.shell("\n".join(fix["commands"]))
    assert done.returncode == 0, done.stdout + done.stderr
    sandbox.setting = "\n".join([sandbox.setting, *lines])


def repair(sandbox):
    """Takes the first fix of each finding, as often as the report says to run whyload again."""
    for _ in range(3):
        for finding in sandbox.check().findings:
            if finding["severity"] == "error":
                follow(sandbox, finding["fixes"][0])
    assert agree(sandbox).verdict == "ok"


@pytest.fixture
def healthy(new_sandbox):
    """With a variable where one is needed, so that there are no extra links for a test to hide."""
    sandbox = new_sandbox()
    for finding in sandbox.check().findings:
        if finding["severity"] == "error":
            follow(sandbox, next(fix for fix in finding["fixes"] if fix["commands"][-1].startswith("export ")))
    return sandbox


def test_as_installed(build, new_sandbox):
    sandbox = new_sandbox()
    report = agree(sandbox)
    assert report.ids() == (["library-off-path"] if build.name == "pip-2.12" else [])
    repair(sandbox)


def test_the_names_the_caller_and_the_files_are_those_of_a_real_import(healthy):
    log = healthy.run_tensorflow("LD_DEBUG=files").log
    opened = re.findall(r"file=(lib\S+) \[0\];  dynamically loaded by (\S*/\w*tensorflow[\w.]*) ", log)
    callers = {name: os.path.basename(caller) for name, caller in reversed(opened) if CUDA_LIBRARY.fullmatch(name)}
    started = {os.path.realpath(path) for path in re.findall(r"calling init: (\S+)", log)}
    report = healthy.check()
    ours = [each for each in report.objects if CUDA_LIBRARY.fullmatch(each["name"]) and "cudnn_" not in each["name"]]
    assert len(callers) >= 5
    assert {each["name"]: os.path.basename(each["needed_by"]) for each in ours if each["dlopen"]} == callers
    started = {path for path in started if CUDA_LIBRARY.fullmatch(os.path.basename(path))}
    assert {each["real_path"] for each in ours} <= started <= {each["real_path"] for each in report.objects}


def test_each_library_hidden_in_turn(healthy, record_property):
    outcomes = {}
    for stem in STEMS + EXTRA_STEMS:
        if hidden := healthy.hide(stem):
            report = agree(healthy)
            outcomes[stem] = report.verdict
            named = [name for each in report.findings if each["severity"] == "error" for name in each["libraries"]]
            assert all(name.startswith(f"{stem}.so") for name in named)
            healthy.restore(hidden)
    record_property("outcomes", outcomes)
    assert [*outcomes.values()].count("broken") >= 7


def test_all_moved_to_a_toolkit_folder_and_each_fix_brings_the_gpu_back(new_sandbox):
    sandbox = new_sandbox()
    sandbox.move_to_toolkit()
    finding = agree(sandbox).only("library-off-path")
    assert len(finding["libraries"]) >= 7
    assert sandbox.toolkit in evidence(finding)
    assert [fix["needs_root"] for fix in finding["fixes"]] == [False, False, True]
    for fix in finding["fixes"]:
        sandbox = new_sandbox()
        sandbox.move_to_toolkit()
        follow(sandbox, fix)
        assert agree(sandbox).verdict == "ok", fix


def test_a_lost_library_comes_back_by_the_printed_install_command(healthy):
    healthy.hide("libcudart")
    assert " install " in commands(healthy.check().only("library-missing"))
    repair(healthy)


@pytest.mark.parametrize(
    "build", [build for build in BUILDS if build.name == "pip-2.12"], indirect=True, ids=["pip-2.12"]
)
def test_the_official_recipe_for_2_12_without_its_toolkit(new_sandbox):
    sandbox = new_sandbox()
    wheels = " ".join(f"nvidia-{name}-cu11" for name in ("cuda-runtime", "cufft", "curand", "cusolver", "cusparse"))
    assert sandbox.shell(f"{sandbox.python} -m pip uninstall -qy {wheels}").returncode == 0
    assert sorted(agree(sandbox).ids()) == ["library-missing", "library-off-path"]
    repair(sandbox)


def test_a_missing_driver_does_not_hide_the_rest(new_sandbox):
    sandbox = new_sandbox()
    sandbox.move_to_toolkit()
    (sandbox.scratch / "driver/libcuda.so.1").unlink()
    assert sandbox.run_tensorflow().gpus == 0
    assert sorted(sandbox.check("--require-gpu").ids()) == ["driver-missing", "library-off-path"]


def test_the_management_library_is_needed_exactly_where_tensorflow_needs_it(healthy):
    (healthy.scratch / "driver/libnvidia-ml.so.1").unlink()
    assert healthy.check("--require-gpu").ids() == ([] if healthy.run_tensorflow().gpus else ["driver-missing"])


@pytest.mark.parametrize("build", BUILDS[2::2], indirect=True, ids=lambda build: build.name)
def test_a_missing_part_of_cudnn_is_found_although_the_gpu_is_listed(build, healthy):
    major, part, call = (8, "libcudnn_ops_train", "OpsTrain") if build.conda else (9, "libcudnn_cnn", "Cnn")
    opening = f"import ctypes; cudnn = ctypes.CDLL('libcudnn.so.{major}'); cudnn.cudnnGetVersion()"
    use_it = f"{opening}; print('status:', cudnn.cudnn{call}VersionCheck())"
    assert "status: 0" in healthy.run_tensorflow(then=use_it).log
    healthy.hide(part)
    real = healthy.run_tensorflow("PYTHONUNBUFFERED=1", then=use_it)
    assert (real.gpus, "status: 0" in real.log) == (1, False)
    finding = healthy.check().only("library-missing")
    assert finding["libraries"] == [f"{part}.so.{major}"]
    assert "will fail on the GPU" in finding["title"]
