"""The evaluator as Windows CPython. The real import under Wine is the oracle."""

import pytest

from support.pe_files import X64, X86, Pe
from support.whyload import evidence
from support.windows_drive import Drive
from support.windows_python import extension

HEAD = """
import ctypes, ctypes.util, os, sys
here = os.path.dirname(__file__)
libs, main = os.path.join(here, "libs"), os.path.join(here, "main.dll")
"""
EXTEND_PATH = "os.environ['Path'] = libs + os.pathsep + os.environ['PATH']\n"
KERNEL = """
kernel = ctypes.WinDLL("kernel32.dll", use_last_error=True)
kernel.LoadLibraryW.restype = kernel.LoadLibraryExW.restype = ctypes.c_void_p
def insist(handle):
    if handle is None:
        raise ctypes.WinError(ctypes.get_last_error())
"""
RETRY = f"""
if kernel.LoadLibraryExW(main, None, 0x1100) is None:
    assert ctypes.get_last_error() == 126
    {EXTEND_PATH}    insist(kernel.LoadLibraryW(main))
"""
# main.dll and _ext.pyd need dep.dll, which is in libs.
LOADS = {
    "added": "os.add_dll_directory(libs)\nfrom . import _ext",
    "within-with": "with os.add_dll_directory(libs):\n    from . import _ext",
    "pathlib": "from pathlib import Path\nos.add_dll_directory(Path(__file__).parent / 'LIBS')\nctypes.CDLL(main)",
    "preloaded": "ctypes.windll.LoadLibrary(libs + '/dep.dll')\nfrom . import _ext",
    "winmode-0": f"{EXTEND_PATH}ctypes.CDLL(main, winmode=0)",
    "find-library": f"{EXTEND_PATH}ctypes.CDLL(ctypes.util.find_library('dep')).f",
    "set-directory": "ctypes.windll.kernel32.SetDllDirectoryW(libs)\nfrom . import _ext",
    "add-by-kernel32": "ctypes.windll.kernel32.AddDllDirectory(libs)\nfrom . import _ext",
    "retry": KERNEL + RETRY + "from . import _ext",
    "caught": "try:\n    ctypes.CDLL('dep')\nexcept FileNotFoundError:\n    pass",
    "winerror": "try:\n    ctypes.CDLL(here + '/x86.dll')\nexcept OSError as e:\n    assert e.winerror == 193\n"
    "    ctypes.CDLL(libs + '/dep.dll')",
    "own-modules": "import winreg, msvcrt, _winapi\ntry:\n    import fcntl\nexcept ImportError:\n    pass",
}
LACKS_DEP = {
    "not-added": "from . import _ext",
    "path-is-ignored": f"{EXTEND_PATH}from . import _ext",
    "after-with": "with os.add_dll_directory(libs):\n    pass\nfrom . import _ext",
    "closed": "os.add_dll_directory(libs).close()\nctypes.WinDLL(main)",
    "added-too-late": "from . import _ext\nos.add_dll_directory(libs)",
    "ctypes-ignores-path": f"{EXTEND_PATH}ctypes.CDLL(main)",
    "legacy-ignores-added": "os.add_dll_directory(libs)\nctypes.CDLL(main, winmode=0)",
    "kernel32": f"{KERNEL}insist(kernel.LoadLibraryExW(main, None, 0x1100))",
    "find-library-fails": "ctypes.CDLL(ctypes.util.find_library('dep'))",
    "only-on-linux": "if sys.platform != 'win32':\n    os.add_dll_directory(libs)\nfrom . import _ext",
}


def put_package(venv, code):
    files = {"__init__.py": HEAD + code, "_ext.cp311-win_amd64.pyd": extension("_ext", "dep.dll")}
    files |= {"main.dll": bytes(Pe({"dep.dll": ["f"]})), "libs/dep.dll": bytes(Pe()), "x86.dll": bytes(Pe(machine=X86))}
    venv.put({f"sample/{name}": content for name, content in files.items()})


@pytest.mark.parametrize("code", LOADS.values(), ids=LOADS)
def test_a_package_that_finds_its_dll(venv, code):
    put_package(venv, code)
    report = venv.agree("sample")
    assert (report.verdict, report.ids()) == ("ok", [])


@pytest.mark.parametrize("code", LACKS_DEP.values(), ids=LACKS_DEP)
def test_a_package_that_does_not(venv, code):
    put_package(venv, code)
    report = venv.agree("sample")
    assert report.verdict == "broken"
    assert ["dep.dll" in each["title"] for each in report.findings if each["severity"] == "error"] == [True]


def test_a_failure_within_with_is_judged_by_the_folders_of_that_time(venv):
    put_package(venv, LOADS["within-with"])
    venv.put({"sample/libs/dep.dll": bytes(Pe({"deeper.dll": ["f"]}))})
    assert "deeper.dll" in venv.agree("sample").only("library-missing")["title"]


def test_a_folder_that_is_not_known_leaves_a_doubt(venv):
    put_package(venv, "import json\nos.add_dll_directory(json.loads(json.dumps(libs)))\nfrom . import _ext")
    report = venv.check("-m", "sample")
    assert report.verdict == "unknown"
    assert "adds a folder that is not known" in report.unknowns[0]["what"]


def test_adding_a_folder_that_is_gone_raises(venv):
    put_package(venv, "os.add_dll_directory(here + r'\\gone')")
    assert "FileNotFoundError" in venv.agree("sample").only("library-init-failed")["title"]


def test_imports_in_one_process_see_each_others_folders(venv):
    put_package(venv, "from . import _ext")
    venv.put({"helper.py": "import os\nos.add_dll_directory(os.path.dirname(__file__) + '/sample/libs')"})
    assert [venv.agree(modules).verdict for modules in ("helper,sample", "sample,helper")] == ["ok", "broken"]


def test_a_pth_file_adds_a_folder(venv):
    put_package(venv, "from . import _ext")
    venv.put({"dlls.pth": f"import os; os.add_dll_directory({venv.wine.path(venv.site / 'sample/libs')!r})\n"})
    assert venv.agree("sample").verdict == "ok"


EXPRESSIONS = r"""
sys.platform, os.name, os.sep, os.pathsep, os.path.sep, platform.system(), platform.machine()
platform.architecture(), sys.getwindowsversion().major, struct.calcsize("P"), sysconfig.get_platform()
sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix, sys.executable, __file__
sysconfig.get_config_var("EXT_SUFFIX"), importlib.machinery.EXTENSION_SUFFIXES, site.getsitepackages()
sysconfig.get_path("platlib"), sysconfig.get_path("scripts"), sysconfig.get_config_var("userbase")
hasattr(os, "add_dll_directory"), hasattr(os, "fork"), hasattr(sys, "getdlopenflags"), hasattr(ctypes, "windll")
os.environ["mixedcase"], "MIXEDCASE" in os.environ, os.getenv("absent"), ctypes.RTLD_GLOBAL
os.path.join("a", "b/c"), os.path.join("C:", "a"), os.path.join("C:\\a", "\\b"), os.path.join("C:\\a", "D:\\b")
os.path.join("a\\", "b"), os.path.join("a", ""), os.path.join("\\\\host\\share", "b"), ntpath.join("a", "b")
os.path.split("a\\b/c"), os.path.split("C:\\a"), os.path.split("C:\\"), os.path.split("C:a"), os.path.split("a")
os.path.splitext("a.b\\c"), os.path.splitext("a\\b.dll"), os.path.splitdrive("C:\\a"), os.path.basename("a\\b")
os.path.abspath("a/../b"), os.path.normpath("C:/a/./b/.."), os.path.normcase("C:/Aa"), os.path.isabs("C:a")
os.path.isfile(__file__.upper()), os.path.exists(""), os.path.realpath("C:/PYTHON311/lib")
str(Path("a/b") / "c"), str(Path("C:/a") / "/b"), str(Path("C:/a/b").parent), Path("a\\b.c.d").suffixes
Path("a\\b").as_posix(), Path("a\\b.dll").stem, [str(p) for p in Path("C:/a/b").parents], Path("C:\\a").is_absolute()
glob.glob("C:\\Python311\\PYTHON3??.DLL"), fnmatch.fnmatch("A.DLL", "*.dll")
""".strip().splitlines()
MODULES = "import ctypes, fnmatch, glob, importlib.machinery, ntpath, os, platform, site, struct, sys, sysconfig\n"


def test_the_standard_library_gives_what_python_does(venv):
    """A value that is unknown or wrong leads to a module that is absent."""
    venv.env = {"MixedCase": "value", "PYTHONUSERBASE": "C:\\base"}
    head = MODULES + "from pathlib import Path\n"
    venv.put({"sample.py": head + "".join(f"print(({line}))\n" for line in EXPRESSIONS)})
    answers = venv.python("import sample").stdout.splitlines()
    tests = [
        f"if ({line})[{place}] != {answer}[{place}]: import line_{number}_item_{place}\n"
        for number, (line, answer) in enumerate(zip(EXPRESSIONS, answers, strict=True))
        for place in range(len(eval(answer)))
    ]
    venv.put({"sample.py": head + "".join(tests)})
    report = venv.agree("sample")
    assert (report.verdict, report.unknowns) == ("ok", [])


@pytest.mark.parametrize(
    ("file", "module", "env", "verdict"),
    [
        ("Sample/__init__.py", "sample", {}, "broken"),
        ("Sample.py", "sample", {"PYTHONCASEOK": "1"}, "ok"),
        ("sample.PY", "sample", {}, "ok"),
        ("sample.pyw", "sample", {}, "ok"),
    ],
)
def test_letter_case_and_suffixes(venv, file, module, env, verdict):
    venv.put({file: "", "sample-1.0.dist-info/METADATA": ""} if verdict == "ok" else {file: "", "sample.txt": ""})
    venv.env = env
    assert venv.agree(module).verdict == verdict


@pytest.mark.parametrize(
    ("file", "needs", "words"),
    [
        ("sample.cp311-win32.pyd", "python311.dll", "3.11 for win32, not 3.11 for win_amd64"),
        ("sample.cp310-win_amd64.pyd", "python310.dll", "3.10, not 3.11"),
        ("sample.pyd", "python39.dll", "3.9, not 3.11"),
        ("sample.cpython-311-x86_64-linux-gnu.so", "python311.dll", "Linux"),
    ],
)
def test_an_extension_for_another_python(venv, file, needs, words):
    venv.put({file: bytes(Pe({needs: ["Py_Initialize"]}, ["PyInit_sample"]))})
    assert words in venv.agree("sample").only("python-abi-mismatch")["title"]


@pytest.mark.by_microsofts_documents
@pytest.mark.parametrize(
    ("machine", "use", "verdict"),
    [
        (X86, "WinDLL('meter').read", "ok"),
        (X86, "windll.meter.read", "ok"),
        (X86, "WinDLL('meter').write", "broken"),
        (X86, "CDLL('meter').read", "broken"),
        (X86, "cdll.meter.read", "broken"),
        (X64, "WinDLL('meter').read", "broken"),
    ],
)
def test_a_32_bit_ctypes_finds_a_function_by_its_stdcall_name(tmp_path, machine, use, verdict):
    """Wine runs no 32-bit Python here."""
    drive = Drive(tmp_path).install_windows()
    python = drive.put("py/python.exe", Pe({"python311.dll": ["f"]}, is_dll=False, machine=machine))
    drive.put("py/python311.dll", Pe(machine=machine))
    drive.put("py/meter.dll", Pe(exports=["_read@8"], machine=machine))
    drive.put("py/Lib/os.py", b"")
    drive.put("py/Lib/ctypes/__init__.py", b"")
    drive.put("py/Lib/site-packages/sample.py", f"import ctypes\nctypes.{use}\n".encode())
    assert drive.check("--python", python, "-m", "sample").verdict == verdict


def test_a_module_that_only_unix_has(venv):
    venv.put({"sample.py": "import fcntl"})
    assert "sample.py, line 1" in evidence(venv.agree("sample").only("platform-unsupported"))
