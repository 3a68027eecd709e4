"""CUDA's DLLs and the JVM on Windows: real wheels, whyload.exe under Wine, and the first fix pasted into cmd."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from support.pe_files import X86, Pe
from support.whyload import advice, commands, evidence, read_report
from support.windows_sites import cached, lay_over, site_of, site_without_requirements
from support.wine import PYTHON, WHYLOAD_EXE, private_prefix

GPU = "--driver 560.94 --gpu sm_86"
NVIDIA = (
    "nvidia-cudnn-cu12==9.1.0.70 nvidia-cublas-cu12==12.4.5.8 nvidia-cufft-cu12==11.2.1.3 "
    "nvidia-cuda-runtime-cu12==12.4.127"
)
ONNXRUNTIME, CTRANSLATE2 = "onnxruntime-gpu==1.21.0 onnx==1.17.0", "ctranslate2==4.5.0 setuptools<80"
ADD_FOLDERS = r"""
import glob, os
for folder in glob.glob(r"C:\Python311\Lib\site-packages\nvidia\*\bin"):
    os.add_dll_directory(folder)
"""
SESSION = """
import onnxruntime
from onnx import helper
x, y = (helper.make_tensor_value_info(name, 1, [1]) for name in "xy")
graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "relu", [x], [y])
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
onnxruntime.InferenceSession(model.SerializeToString(), providers=["CUDAExecutionProvider"])
"""
# With no GPU, ctranslate2 never gets as far as these two calls of its own.
CONVOLUTION = """
import ctranslate2, ctypes
ctypes.CDLL("cudnn64_9.dll").cudnnCreate(ctypes.byref(ctypes.c_void_p()))
ctypes.CDLL("cublas64_12.dll", winmode=0)
print("all found")
"""
START_JVM = (
    "import jpype; jpype.startJVM(); print('Java', jpype.JClass('java.lang.System').getProperty('java.version'))"
)
NOT_FOUND, NO_DRIVER = "failed with error 126", f"failed with error {0xE06D7363}"


class Machine:
    def __init__(self, wine):
        self.wine = wine
        self.typed = ["@echo off"]

    def install(self, requirements):
        lay_over(self.wine.site, site_of(requirements))

    def shell(self, line):
        """In a cmd into which the earlier fixes have been pasted."""
        script = self.wine.write(self.wine.drive / "shell.bat", "\r\n".join([*self.typed, line, ""]))
        return self.wine.run("cmd", "/c", script)

    def check(self, arguments):
        return read_report(self.shell(f"{self.wine.path(WHYLOAD_EXE)} check --json --python {PYTHON} {arguments}"))

    def run(self, code):
        self.wine.write(self.wine.drive / "code.py", code)
        done = self.shell(rf"{PYTHON} C:\code.py")
        return (done.stdout + done.stderr).replace("\0", "")

    def paste(self, finding):
        """NVIDIA's wheels take pip minutes under Wine. They are put in place, and it must then have nothing to do."""
        for line in finding["fixes"][0]["commands"]:
            if " pip install " in line:
                self.install(NVIDIA)
                done = self.shell(f"{line} --no-index")
                assert done.stdout.count("Requirement already satisfied") >= len(shlex.split(line)[4:]), done.stderr
                assert "ERROR" not in done.stderr
            else:
                self.typed.append(line)


@pytest.fixture
def machine():
    with private_prefix() as wine:
        for folder in [*wine.site.glob("numpy*"), *wine.site.glob("setuptools*")]:
            shutil.rmtree(folder)
        wine.start()
        yield Machine(wine)


@pytest.mark.parametrize("has_wheels", [False, True], ids=["no-cuda", "added-but-not-on-path"])
def test_onnxruntime(machine, has_wheels):
    machine.install(ONNXRUNTIME)
    if has_wheels:
        machine.install(NVIDIA)
    assert NOT_FOUND in machine.run(ADD_FOLDERS + SESSION)
    assert machine.check("-m onnxruntime").verdict == "ok"
    finding = machine.check(rf"C:\code.py {GPU}").only("library-off-path" if has_wheels else "library-missing")
    assert "cudnn64_9.dll" in evidence(finding)
    machine.paste(finding)
    assert machine.check(f"-m onnxruntime {GPU}").findings == []
    assert NO_DRIVER in machine.run(SESSION)
    assert machine.check("-m onnxruntime --require-gpu").ids() == ["driver-missing"]


def test_onnxruntime_that_preloads(machine):
    machine.install(ONNXRUNTIME)
    machine.install(NVIDIA)
    assert "preload_dlls()" in advice(machine.check(f"-m onnxruntime {GPU}").only("library-off-path"))
    assert NO_DRIVER in machine.run("import onnxruntime; onnxruntime.preload_dlls()" + SESSION)
    assert machine.check(rf"C:\code.py {GPU}").findings == []


def test_onnxruntime_after_an_old_msvcp140(machine):
    machine.install(ONNXRUNTIME)
    shutil.rmtree(machine.wine.drive / "Python311/conda-meta")  # or the first fix would be conda's
    old = (site_of("PyQt5-Qt5==5.15.2") / "PyQt5/Qt5/bin/msvcp140.dll").read_bytes()
    machine.wine.write(machine.wine.drive / "Python311/msvcp140.dll", old)
    assert "DLL load failed" in machine.run("import onnxruntime")
    machine.paste(machine.check("-m onnxruntime").only("library-shadowed"))
    assert machine.run("import onnxruntime; print('imported')").split() == ["imported"]
    machine.typed = machine.typed[:1]
    assert machine.check("-m onnxruntime").verdict == "ok"


@pytest.mark.parametrize("has_wheels", [False, True], ids=["no-cudnn", "added-but-not-on-path"])
def test_ctranslate2(machine, has_wheels):
    machine.install(CTRANSLATE2)
    if has_wheels:
        machine.install(NVIDIA)
    assert "Could not locate cudnn_graph64_9.dll" in machine.run(ADD_FOLDERS + CONVOLUTION)
    assert machine.check("-m ctranslate2").verdict == "ok"
    finding = machine.check(f"-m ctranslate2 {GPU}").only("library-off-path" if has_wheels else "library-missing")
    assert finding["libraries"][:2] == ["cublas64_12.dll", "cudnn_graph64_9.dll"]
    machine.paste(finding)
    assert machine.check(f"-m ctranslate2 {GPU}").findings == []
    assert "all found" in machine.run(CONVOLUTION)


@pytest.mark.parametrize("module", ["tensorflow", "jax"])
def test_no_gpu_on_windows(machine, module):
    machine.install({"tensorflow": "tensorflow==2.18.0 tensorflow-intel==2.18.0", "jax": "jax==0.10.2"}[module])
    assert machine.check(f"-m {module}").verdict == "ok"
    assert machine.check(f"-m {module} {GPU}").ids() == ["platform-unsupported"]


def test_cupy_is_not_called_broken(machine):
    machine.install("cupy-cuda12x==14.3.0")
    assert machine.run("import cupy; print('imported')").split()[-1] == "imported"
    assert machine.check("-m cupy").ids() == []
    assert "nvrtc64_120_0.dll" in machine.check(f"-m cupy {GPU}").only("library-missing")["libraries"]


def test_a_torch_for_the_cpu_beside_a_gpu(machine):
    machine.install("torch==2.16.0")
    assert "download.pytorch.org/whl/cu" in commands(machine.check(f"-m torch {GPU}").only("cpu-only-build"))


def test_two_openmp_runtimes(machine):
    """Conda's NumPy brings a second copy of Intel's runtime. Here it is torch's own, in another folder."""
    runtime = (site_of("torch==2.16.0") / "torch/lib/libiomp5md.dll").read_bytes()
    for name in ("one", "two"):
        machine.wine.write(machine.wine.drive / name / f"{name}omp.dll", runtime)
        machine.wine.write(
            machine.wine.drive / name / "user.dll", bytes(Pe({f"{name}omp.dll": ["omp_get_max_threads"]}))
        )
    code = "import ctypes\n" + "".join(
        f"ctypes.CDLL(r'C:\\{name}\\user.dll'); print(ctypes.CDLL('{name}omp.dll').omp_get_max_threads())\n"
        for name in ("one", "two")
    )
    assert "OMP: Error #15" in machine.run(code)
    (finding,) = machine.check(r"C:\code.py").findings
    assert finding["id"] == "runtime-duplicate"
    machine.typed += next(fix["commands"] for fix in finding["fixes"] if fix["commands"])
    assert ("OMP: Error" in machine.run(code), machine.check(r"C:\code.py").findings) == (False, [])


def test_a_pyqt5_for_32_bits_through_ctypes(machine):
    narrow = site_without_requirements("--platform=win32 PyQt5==5.15.11 PyQt5-Qt5==5.15.2")
    lay_over(machine.wine.site, narrow)
    code = r'import ctypes; ctypes.CDLL(r"C:\Python311\Lib\site-packages\PyQt5\Qt5\bin\Qt5Core.dll")'
    assert "WinError 193" in machine.run(code)
    assert "Qt5Core.dll" in machine.check(r"C:\code.py").only("wrong-architecture")["title"]


def fetch_java(folder, package):
    command = ["micromamba", "create", "-qy", "--platform=win-64", "--no-deps", "-p", folder, "-cconda-forge", package]
    subprocess.run(command, env=os.environ | {"HOME": str(folder.parent)}, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("home", "message", "finding"),
    [
        ("", "No JVM shared library file", "jvm-not-found"),
        (r"C:\Program Files (x86)\Java\jdk1.8.0_241", "JVM mismatch", "wrong-architecture"),
    ],
)
def test_jpype(machine, home, message, finding):
    drive = machine.wine.drive
    machine.install("JPype1==1.5.2")
    machine.wine.write(drive / "Program Files (x86)/Java/jdk1.8.0_241/jre/bin/client/jvm.dll", bytes(Pe(machine=X86)))
    machine.typed.append(f'set "JAVA_HOME={home}"')
    assert message in machine.run(START_JVM)
    assert "winget install" in commands(machine.check("-m jpype").only(finding))
    lay_over(drive / "Program Files/Java/jdk-17", cached("conda", "openjdk=17", fetch_java) / "Library/lib/jvm")
    machine.paste(machine.check("-m jpype").only(finding))
    assert machine.check("-m jpype").findings == []
    assert re.search(r"Java 17\.", machine.run(START_JVM))


def test_jpype_with_the_path_of_a_jvm_for_32_bits(machine):
    machine.install("JPype1==1.5.2")
    machine.wine.write(machine.wine.drive / "java/jvm.dll", bytes(Pe(machine=X86)))
    assert "JVM DLL not found" in machine.run(r"import jpype; jpype.startJVM(r'C:\java\jvm.dll')")
    report = read_report(machine.wine.run_whyload("check", "--json", "--host", PYTHON, r"C:\java\jvm.dll"))
    assert report.ids() == ["wrong-architecture"]
