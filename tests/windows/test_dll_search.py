"""The search for a DLL, on a scratch drive. Wine cannot show what is marked, so those follow Microsoft's documents."""

import pytest

from support.pe_files import ARM64, X64, X86, Pe, manifest_for
from support.whyload import run_whyload
from support.windows_drive import SYSTEM32, WOW64, Drive, part_of_windows

APP = r"C:\app\app.exe"
HEAP = "api-ms-win-crt-heap-l1-1-0.dll"


@pytest.fixture
def drive(tmp_path):
    return Drive(tmp_path).install_windows()


def program(drive, *dlls, **members):
    drive.put("app/app.exe", Pe({name: ["f"] for name in dlls}, is_dll=False, **members))


def taken(drive, name):
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("ok", [])
    return report.path(name), report.object(name)["via"]


def test_the_standard_search_goes_in_order_and_ignores_case(drive):
    program(drive, "X.DLL")
    drive.variables["PATH"] = r'C:\absent;"C:\one";C:/two/'
    order = [("app", "program_folder"), (SYSTEM32, "system_folder"), ("Windows/System", "system_folder")]
    order += [("Windows", "system_folder"), ("", "current_folder"), ("one", "path"), ("two", "path")]
    for folder, via in reversed(order):
        path = drive.put(f"{folder}/x.dll".lstrip("/"))
        assert taken(drive, "X.DLL") == (path, via)


def test_a_dll_alone_searches_its_own_folder_and_python_leaves_out_path(drive):
    plugin = drive.put("plug/a.dll", Pe({"b.dll": ["f"], "c": ["f"]}))
    drive.put("plug/b.dll")
    drive.put("tools/c.dll")
    drive.variables["PATH"] = r"C:\tools"
    report = drive.check(plugin)
    assert (report.verdict, [each["via"] for each in report.objects]) == ("ok", ["target", "dll_folder", "path"])
    assert drive.check("--host", drive.put("app/app.exe", Pe(is_dll=False)), plugin).verdict == "ok"
    assert drive.check("--host", drive.put("py/python.exe", Pe(is_dll=False)), plugin).verdict == "broken"


@pytest.mark.by_microsofts_documents
def test_known_dlls_and_what_they_need_beat_private_copies(drive):
    program(drive, "user32.dll", "win32u.dll", "dbghelp.dll")
    known = drive.put(f"{SYSTEM32}/user32.dll", part_of_windows(imports={"win32u.dll": ["f"], "absent.dll": ["f"]}))
    needed = drive.put(f"{SYSTEM32}/win32u.dll", part_of_windows())
    drive.put(f"{SYSTEM32}/dbghelp.dll", part_of_windows())
    private = [drive.put(f"app/{name}.dll") for name in ("user32", "win32u", "dbghelp")]
    assert taken(drive, "user32.dll") == (known, "known_dll")
    assert taken(drive, "win32u.dll") == (needed, "known_dll")
    assert taken(drive, "dbghelp.dll") == (private[2], "program_folder")


def test_a_dll_of_another_maker_in_system32_is_walked(drive):
    program(drive, "theirs.dll")
    drive.put(f"{SYSTEM32}/theirs.dll", Pe({"absent.dll": ["f"]}, version="1.0"))
    assert drive.check(APP).only("library-missing")["libraries"] == ["absent.dll"]


def test_api_sets_are_never_missing(drive):
    program(drive, HEAP, delayed={"ext-ms-win-rare-l1-1-0.dll": ["f"]})
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("ok", [])  # with no schema to read
    drive.put(f"{SYSTEM32}/apisetschema.dll", Pe(api_sets={"api-ms-win-crt-heap-l1-1-7": "ucrtbase.dll"}))
    host = drive.put(f"{SYSTEM32}/ucrtbase.dll", part_of_windows())
    drive.put(f"app/{HEAP}", b"never opened")
    assert taken(drive, HEAP) == (host, "api_set")
    program(drive, "api-ms-win-new-l1-1-0.dll")
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("unknown", [])
    shim = drive.put("app/api-ms-win-new-l1-1-0.dll")
    assert taken(drive, "api-ms-win-new-l1-1-0.dll") == (shim, "program_folder")


@pytest.mark.by_microsofts_documents
def test_the_host_of_an_api_set_must_have_the_names(drive):
    rare = "ext-ms-win-rare-l1-1-0"
    drive.put(f"{SYSTEM32}/apisetschema.dll", Pe(api_sets={HEAP.removesuffix(".dll"): "ucrtbase.dll", rare: "r.dll"}))
    drive.put(f"{SYSTEM32}/ucrtbase.dll", part_of_windows(exports=["f", "forwarded=ntdll.other"]))
    drive.put(f"{SYSTEM32}/r.dll", part_of_windows())
    imports = {HEAP: ["f", "forwarded"], f"{rare}.dll": ["newer"]}
    drive.put("app/app.exe", Pe(imports, delayed={HEAP: ["newer"]}, is_dll=False))
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("ok", [])
    program(drive, "a.dll")
    for needer in (Pe({HEAP: ["newer"]}), Pe(exports=[f"f={HEAP.removesuffix('.dll')}.newer"])):
        drive.put("app/a.dll", needer)
        assert "this Windows's ucrtbase.dll lacks" in drive.check(APP).only("os-too-old")["title"]


@pytest.mark.by_microsofts_documents
def test_a_32_bit_program_gets_syswow64(drive):
    program(drive, "x.dll", "kernel32.dll", machine=X86)
    drive.put(f"{SYSTEM32}/x.dll")
    drive.check(APP).only("wrong-architecture")
    own = drive.put(f"{WOW64}/x.dll", Pe(machine=X86))
    assert taken(drive, "x.dll") == (own, "system_folder")


@pytest.mark.by_microsofts_documents
@pytest.mark.parametrize(
    ("windows", "process", "dll", "loads"),
    [
        (X64, X64, Pe(machine=X86, clr_flags=1), True),
        (X64, X64, Pe(machine=X86, clr_flags=3), False),
        (X64, X64, Pe(machine=ARM64), False),
        (X64, X64, Pe(is_hybrid=True), False),
        (X64, ARM64, Pe(machine=ARM64), False),
        (ARM64, X64, Pe(is_hybrid=True), True),
        (ARM64, X64, Pe(machine=ARM64, is_hybrid=True), True),
        (ARM64, ARM64, Pe(machine=ARM64, is_hybrid=True), True),
        (ARM64, ARM64, Pe(is_hybrid=True), False),
        (ARM64, ARM64, Pe(), False),
    ],
)
def test_machine_types(drive, windows, process, dll, loads):
    drive.put(f"{SYSTEM32}/kernel32.dll", part_of_windows(machine=windows))
    program(drive, "x.dll", machine=process)
    drive.put("app/x.dll", dll)
    assert drive.check(APP).ids() == ([] if loads else ["wrong-architecture"])


@pytest.mark.by_microsofts_documents
def test_dependent_load_flags_replace_the_search_of_one_module(drive):
    program(drive, "a.dll")
    drive.put("app/a.dll", Pe({"b.dll": ["f"]}, dependent_load_flags=0x800))
    drive.put("app/b.dll")
    drive.check(APP).only("library-off-path")
    own = drive.put(f"{SYSTEM32}/b.dll")
    assert taken(drive, "b.dll") == (own, "system_folder")


@pytest.mark.by_microsofts_documents
def test_local_redirects_unless_there_is_a_manifest(drive):
    program(drive, "x.dll")
    beside, local = drive.put("app/x.dll"), drive.put("app/app.exe.local/x.dll")
    assert taken(drive, "x.dll") == (local, "local")
    program(drive, "x.dll", manifest=manifest_for())
    assert taken(drive, "x.dll") == (beside, "program_folder")


@pytest.mark.by_microsofts_documents
def test_side_by_side_assemblies_raise_no_false_alarm(drive):
    manifest = manifest_for("Microsoft.Windows.Common-Controls", "Microsoft.VC90.CRT")
    imports = {"comctl32.dll": [345], "MSVCR90.dll": ["f"]}
    drive.put("app/app.exe", Pe(imports, is_dll=False, manifest=manifest))
    drive.put(f"{SYSTEM32}/comctl32.dll", part_of_windows())
    assert drive.check(drive.put("plug/a.dll", Pe({"comctl32.dll": [345]}))).verdict == "ok"
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("unknown", [])
    assert "Microsoft.VC90.CRT" in str(report.unknowns)
    shared = drive.put("Windows/WinSxS/amd64_microsoft.vc90.crt_1fc8b3b9a1e18e3b_9.0.30729.9635_none_08e2/msvcr90.dll")
    assert taken(drive, "MSVCR90.dll") == (shared, "manifest")
    drive.put("app/app.exe", Pe(imports | {"other.dll": ["f"]}, is_dll=False, manifest=manifest))
    assert drive.check(APP).only("library-missing")["libraries"] == ["other.dll"]


def test_it_cannot_tell_whether_windows_skips_a_32_bit_copy(drive):
    program(drive, "x.dll")
    drive.put("app/x.dll", Pe(machine=X86))
    drive.put("Windows/x.dll")
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("unknown", [])
    assert "whether Windows stops at" in str(report.unknowns)


def test_tree_and_why_show_the_search(drive):
    program(drive, "a.dll", delayed={"late.dll": ["f"]})
    drive.put("app/a.dll", Pe({"b.dll": ["f"]}))
    drive.put("app/late.dll")
    assert drive.text("tree", APP).splitlines()[:4] == [
        APP,
        r"├── a.dll => C:\app\a.dll [program_folder]",
        "│   └── b.dll not found",
        r"└── late.dll => C:\app\late.dll [delay load, program_folder]",
    ]
    assert "  the program's folder\n    C:\\app\\b.dll does not exist\n" in drive.text("tree", APP, "--why", "B.dll")


def test_a_file_of_another_kind_is_a_usage_error(drive):
    done = run_whyload("check", *drive.options(), drive.put("app/go.bat", b"echo"))
    assert (done.returncode, "is not a Windows program or DLL" in done.stderr) == (2, True)
