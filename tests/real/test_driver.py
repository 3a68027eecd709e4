"""NVIDIA's own CUDA runtimes, drivers, stub and cuDNN. Only the kernel module's files are mocked."""

import shutil
import subprocess

import pytest

from setup.real_builds import BUILDS
from setup.real_parts import COMPAT_575, CUDART_11, CUDART_13, CUDNN_8_4, DRIVER_470, DRIVER_535, STUB
from support.needs import need_tool
from support.sandbox import for_builds, root_mounts
from support.whyload import WHYLOAD, evidence, read_report

COUNT_DEVICES = """
int cudaGetDeviceCount(int *);
int main(void) { int count; return cudaGetDeviceCount(&count); }
"""
NOT_ENOUGH, IS_A_STUB = 35, 34
DRIVERS = {"none": None, "stub": STUB, "470": DRIVER_470, "535": DRIVER_535}


def run_with_module(scratch, version, library_path, *command):
    """With no system toolkit or driver, and with the files of a kernel module of this version."""
    (scratch / "driver/nvidia").mkdir(parents=True, exist_ok=True)
    (scratch / "driver/nvidia/version").write_text(f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Mon\n")
    mounts = [*root_mounts(), "--ro-bind", "/dev/null", "/etc/ld.so.cache"]
    mounts += ["--tmpfs", "/usr/local", "--ro-bind", scratch / "driver", "/proc/driver"]
    for name in ("nvidiactl", "nvidia0", "nvidia-uvm"):
        mounts += ["--dev-bind", "/dev/null", f"/dev/{name}"]
    env = {"LD_LIBRARY_PATH": ":".join(map(str, library_path))}
    return subprocess.run(
        [need_tool("bwrap", "bubblewrap"), *mounts, *command], env=env, capture_output=True, text=True, check=False
    )


def build_counter(scratch, runtime):
    library = runtime.file("libcudart.so.*")
    command = ["gcc", "-x", "c", "-", "-x", "none", library, f"-Wl,-rpath,{library.parent}", "-o", scratch / "count"]
    subprocess.run(command, input=COUNT_DEVICES, text=True, check=True)
    return scratch / "count"


@pytest.mark.parametrize("runtime", [CUDART_11, CUDART_13], ids=["11.8", "13.0"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_the_verdict_is_that_of_cuda_get_device_count(tmp_path, record_property, runtime, driver):
    version = "535.261.03"
    if DRIVERS[driver]:
        library = DRIVERS[driver].file("libcuda.so*").resolve()
        version = library.name.removeprefix("libcuda.so.") if driver != "stub" else version
        shutil.copy(library, tmp_path)
        (tmp_path / "libcuda.so.1").symlink_to(library.name)
    program = build_counter(tmp_path, runtime)
    code = run_with_module(tmp_path, version, [tmp_path], program).returncode
    report = read_report(run_with_module(tmp_path, version, [tmp_path], WHYLOAD, "check", "--json", program))
    record_property("code", code)
    meaning = {
        NOT_ENOUGH: ["driver-too-old" if DRIVERS[driver] else "driver-missing"],
        IS_A_STUB: ["driver-stub-loaded"],
    }
    assert report.ids()[:1] == meaning.get(code, [])
    assert (code not in meaning) == (runtime is CUDART_11 and driver in ("470", "535"))


def test_a_driver_under_a_bare_name_tells_the_level_that_it_reports(tmp_path):
    shutil.copy(DRIVER_470.file("libcuda.so.1"), tmp_path)
    ask = "import ctypes as c; v = c.c_int(); c.CDLL('libcuda.so.1').cuDriverGetVersion(c.byref(v)); print(v.value)"
    level = int(run_with_module(tmp_path, "?", [tmp_path], "/usr/bin/python3", "-c", ask).stdout)
    done = run_with_module(tmp_path, "?", [tmp_path], WHYLOAD, "check", "--json", build_counter(tmp_path, CUDART_13))
    assert f"is for CUDA {level // 1000}.{level % 1000 // 10}" in evidence(read_report(done).only("driver-too-old"))


@pytest.mark.parametrize(("module", "ids"), [("535.261.03", []), ("545.23.08", ["driver-kernel-mismatch"])])
def test_a_real_compat_library_names_the_modules_that_it_runs_over(tmp_path, module, ids):
    folder = COMPAT_575.file("libcuda.so.1").parent
    command = [WHYLOAD, "check", "--json", "--gpu", "A100", build_counter(tmp_path, CUDART_11)]
    report = read_report(run_with_module(tmp_path, module, [folder], *command))
    assert (report.ids(), report.unknowns) == (ids, [])


CONVOLVE = """
import ctypes, tensorflow
ctypes.CDLL("libcublas.so.11")
cudnn = ctypes.CDLL("libcudnn.so.8")
print("cuDNN", cudnn.cudnnGetVersion(), "status", cudnn.cudnnCnnInferVersionCheck())
"""


def under_wsl(new_sandbox):
    """With three copies of a real driver, listed by ldconfig, and with TensorFlow's libraries on the path."""
    sandbox = new_sandbox()
    sandbox.devices = ["dxg"]
    folder = sandbox.scratch / "local/wsl"
    folder.mkdir()
    for name in ("libcuda.so", "libcuda.so.1", "libcuda.so.1.1"):
        shutil.copy(DRIVER_535.file("libcuda.so.1"), folder / name)
    shutil.rmtree(sandbox.scratch / "driver")
    sandbox.setting = "unset LD_LIBRARY_PATH"
    sandbox.shell("echo /usr/local/wsl > /etc/ld.so.conf.d/ld.wsl.conf; ldconfig -X")
    sandbox.follow(sandbox.check().findings[0]["fixes"][1])
    return sandbox


@for_builds(BUILDS[3])
def test_cudnn_8_6_aborts_for_want_of_libcuda_so_and_each_fix_ends_that(new_sandbox):
    sandbox = under_wsl(new_sandbox)
    assert "Error: libcuda.so: cannot open" in sandbox.run_python(CONVOLVE).stdout
    report = sandbox.check()
    assert report.ids() == ["wsl-libcuda-link", "libdevice-missing", "ptxas-missing"]
    assert report.findings[0]["fixes"]
    for fix in report.findings[0]["fixes"]:
        sandbox = under_wsl(new_sandbox)
        sandbox.follow(fix)
        assert "cuDNN 8600 status 0" in sandbox.run_python(CONVOLVE).stdout, fix
        assert "wsl-libcuda-link" not in sandbox.check().ids()


@for_builds(BUILDS[3])
def test_cudnn_8_4_aborts_too_and_is_too_old_for_this_build(new_sandbox):
    sandbox = under_wsl(new_sandbox)
    sandbox.setting += f"\nLD_LIBRARY_PATH={CUDNN_8_4.folder()}/lib:$LD_LIBRARY_PATH"
    assert "Error: libcuda.so: cannot open" in sandbox.run_python(CONVOLVE).stdout
    report = sandbox.check()
    assert set(report.ids()[:2]) == {"cudnn-mismatch", "wsl-libcuda-link"}
    assert "(version 8.4.1)" in "".join(map(evidence, report.findings))
