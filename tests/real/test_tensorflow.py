"""whyload against real TensorFlow builds. Only the driver is a stand-in."""

import os
import re
import shutil

import pytest

from setup.real_builds import BUILDS, FINDS_NO_GPU
from support.sandbox import CUDA_LIBRARY, for_builds
from support.whyload import commands, evidence

XLA = {"libdevice-missing", "ptxas-missing"}
NOT_FOUND = {"library-missing", "library-off-path", "library-wrong-version", "link-missing", "link-broken"}
STEMS = ["libcudart", "libcublas", "libcublasLt", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcudnn"]
EXTRA_STEMS = ["libnvJitLink", "libnccl", "libcupti"]


def agree(sandbox):
    """TensorFlow lists no GPU exactly when a library is reported as not found, and only XLA lacks anything else."""
    report, real = sandbox.check(), sandbox.run_tensorflow()
    assert set(report.ids()) <= NOT_FOUND | XLA | {"package-damaged"}, report.findings
    lacks_library = bool(NOT_FOUND & set(report.ids())) or "package-damaged" in report.ids("error")
    assert lacks_library == (real.gpus != 1), (report.findings, real.log)
    return report


def repair(sandbox):
    sandbox.repair()
    assert agree(sandbox).verdict == "ok"


@pytest.fixture
def healthy(new_sandbox):
    """With a variable where one is needed, so that there are no extra links for a test to hide."""
    sandbox = new_sandbox()
    for finding in sandbox.check().findings:
        if finding["id"] in NOT_FOUND:
            sandbox.follow(next(fix for fix in finding["fixes"] if fix["commands"][-1].startswith("export ")))
    sandbox.repair()
    return sandbox


@for_builds(*BUILDS, FINDS_NO_GPU)
def test_as_installed(build, new_sandbox):
    sandbox = new_sandbox()
    report = agree(sandbox)
    expected = {"pip-2.12": {"library-off-path", *XLA}, "conda-2.14": XLA, "pip-2.16.1": {"library-off-path"}}
    assert set(report.ids()) == expected.get(build.name, set())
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
    finding = agree(sandbox).findings[0]
    assert finding["id"] == "library-off-path"
    assert len(finding["libraries"]) >= 7
    assert sandbox.toolkit in evidence(finding)
    assert [fix["needs_root"] for fix in finding["fixes"]] == [False, False, True]
    for fix in finding["fixes"]:
        sandbox = new_sandbox()
        sandbox.move_to_toolkit()
        sandbox.follow(fix)
        assert set(agree(sandbox).ids()) <= XLA, fix


def test_a_lost_library_comes_back_by_the_printed_install_command(healthy):
    healthy.hide("libcudart")
    assert " install " in commands(healthy.check().only("package-damaged"))
    repair(healthy)


@for_builds(BUILDS[3])
def test_the_official_recipe_for_2_12_without_its_toolkit(new_sandbox):
    sandbox = new_sandbox()
    wheels = " ".join(f"nvidia-{name}-cu11" for name in ("cuda-runtime", "cufft", "curand", "cusolver", "cusparse"))
    assert sandbox.shell(f"{sandbox.python} -m pip uninstall -qy {wheels}").returncode == 0
    assert set(agree(sandbox).ids()) - XLA == {"library-missing", "library-off-path"}
    repair(sandbox)


def test_a_missing_driver_does_not_hide_the_rest(new_sandbox):
    sandbox = new_sandbox()
    sandbox.move_to_toolkit()
    for name in ("libcuda.so", "libcuda.so.1"):
        (sandbox.scratch / "driver" / name).unlink()
    assert sandbox.run_tensorflow().gpus == 0
    assert set(sandbox.check("--require-gpu").ids()) - XLA == {"driver-missing", "library-off-path"}


def test_the_management_library_is_needed_exactly_where_tensorflow_needs_it(healthy):
    (healthy.scratch / "driver/libnvidia-ml.so.1").unlink()
    assert healthy.check("--require-gpu").ids() == ([] if healthy.run_tensorflow().gpus else ["driver-missing"])


@for_builds(*BUILDS[2::2])
def test_a_missing_part_of_cudnn_is_found_although_the_gpu_is_listed(build, healthy):
    major, part, call = (8, "libcudnn_ops_train", "OpsTrain") if build.conda else (9, "libcudnn_cnn", "Cnn")
    opening = f"import ctypes; cudnn = ctypes.CDLL('libcudnn.so.{major}'); cudnn.cudnnGetVersion()"
    use_it = f"{opening}; print('status:', cudnn.cudnn{call}VersionCheck())"
    assert "status: 0" in healthy.run_tensorflow(then=use_it).log
    healthy.hide(part)
    real = healthy.run_tensorflow("PYTHONUNBUFFERED=1", then=use_it)
    assert (real.gpus, "status: 0" in real.log) == (1, False)
    assert healthy.check().only("package-damaged")["libraries"] == [f"{part}.so.{major}"]


XLA_ROOTS = """
import ctypes, os, tensorflow
library = ctypes.CDLL(os.path.dirname(tensorflow.__file__) + "/libtensorflow_cc.so.2")
strings = (ctypes.c_size_t * 3)()
library._ZN3tsl18CandidateCudaRootsB5cxx11Ev(strings)
for at in range(strings[0], strings[1], 32):
    print("root:", ctypes.string_at(ctypes.c_size_t.from_address(at).value).decode(), flush=True)
os._exit(0)
"""


@for_builds(*BUILDS[2:], FINDS_NO_GPU)
def test_xla_searches_the_folders_that_whyload_names(new_sandbox):
    sandbox = new_sandbox()
    sandbox.setting = "export CUDA_HOME=/my/cuda"
    for folder in sandbox.clone.glob("lib/python3*/site-packages/nvidia/cuda_nvcc"):
        shutil.rmtree(folder, ignore_errors=True)
    real = re.findall(r"^root: (.+)", sandbox.run_python(XLA_ROOTS).stdout, re.MULTILINE)
    finding = next(each for each in sandbox.check().findings if each["id"] == "libdevice-missing")
    named = finding["evidence"][0]["text"].split(" below ")[1].split(", ")
    assert named[1:-1] == [os.path.realpath(root) if ".." in root else root for root in real if ".runfiles" not in root]
