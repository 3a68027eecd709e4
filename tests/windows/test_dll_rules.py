"""One test for each cause, on a scratch drive. test_wine_loader.py carries out the printed fixes."""

import random

import pytest

from support.pe_files import X86, Pe, manifest_for
from support.whyload import advice, commands, evidence, whyload
from support.windows_drive import SYSTEM32, WOW64, Drive, part_of_windows

APP = r"C:\app\app.exe"
MUTEX = ["_Mtx_lock", "_Mtx_init_in_situ"]
WINGET = "winget install --exact --id Microsoft.VCRedist."


@pytest.fixture
def drive(tmp_path):
    return Drive(tmp_path).install_windows()


def program(drive, imports, **members):
    drive.put("app/app.exe", Pe(imports, is_dll=False, **members))


def test_a_missing_dll_is_named_with_who_needs_it_and_where_windows_looked(drive):
    program(drive, {"a.dll": ["f"], "GONE.dll": ["f"]})
    drive.put("app/a.dll", Pe({"gone.dll": ["f"], "lost.dll": ["f"]}))
    finding = drive.check(APP).only("library-missing")
    assert finding["libraries"] == ["GONE.dll", "lost.dll"]
    assert "lost.dll, required by a.dll" in evidence(finding)
    assert r"the program's folder (C:\app), the system's folders" in evidence(finding)


@pytest.mark.parametrize(
    ("folder", "variables"),
    [
        ("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin", {}),
        ("Program Files/NVIDIA/CUDNN/v9.1/bin/12.4", {}),
        ("sdk/13/bin/x64", {"CUDA_PATH_V13_0": r"C:\sdk\13"}),
        ("Users/me/miniconda3/envs/ml/Library/bin", {"USERPROFILE": r"C:\Users\me"}),
        ("app/plugins", {}),
    ],
)
def test_a_dll_is_sought_where_people_put_them(drive, folder, variables):
    program(drive, {"x.dll": ["f"]})
    drive.variables |= variables
    home = drive.put(f"{folder}/x.dll").removesuffix(r"\x.dll")
    assert f"{home};" in commands(drive.check(APP).only("library-off-path"))


def test_the_fix_skips_a_copy_that_would_not_do_and_brings_what_the_good_one_needs(drive):
    program(drive, {"x.dll": ["new"]})
    drive.put("a/bin/x.dll")
    drive.put("b/bin/x.dll", Pe({"y.dll": ["f"]}, ["new"]))
    assert commands(drive.check(APP).only("library-off-path")) == ""
    drive.put("c/bin/y.dll")
    assert r"C:\b\bin;C:\c\bin;" in commands(drive.check(APP).only("library-off-path"))


def test_python_needs_the_folder_added_since_it_ignores_path(drive):
    python = drive.put("py/python.exe", Pe(is_dll=False))
    extension = drive.put("py/site/m.pyd", Pe({"x.dll": ["f"]}))
    drive.put("my tools/x.dll")
    drive.variables["PATH"] = r"C:\my tools"
    finding = drive.check("--host", python, extension).only("library-off-path")
    assert "only on PATH" in finding["title"]
    assert commands(finding) == r'import os; os.add_dll_directory(r"C:\my tools")'


def test_an_extension_for_another_python(drive):
    python = drive.put("py/python.exe", Pe({"python311.dll": ["f"]}, is_dll=False))
    drive.put("py/python311.dll")
    extension = drive.put("site/m.pyd", Pe({"python310.dll": ["f"]}))
    drive.check("--host", python, extension).only("python-abi-mismatch")
    alone = drive.check(extension)
    assert (alone.verdict, alone.findings) == ("unknown", [])


def test_another_version_is_named(drive):
    program(drive, {"cudnn64_9.dll": ["f"]})
    other = drive.put("app/cudnn64_8.dll")
    assert other in evidence(drive.check(APP).only("library-wrong-version"))


@pytest.mark.by_microsofts_documents
def test_missing_names_and_ordinals(drive):
    program(drive, {"x.dll": ["f", "g", 1, 7, "moved", "kept"]})
    drive.put("app/x.dll", Pe(exports=["f", "moved=y.absent", "kept=y.#1"]))
    drive.put("app/y.dll")
    report = drive.check(APP)
    assert report.ids() == ["symbol-missing"] * 2
    assert [each["evidence"][0]["text"] for each in report.findings] == ["needs g and ordinal 7", "needs absent"]


def test_a_dll_alone_cannot_get_names_from_its_host(drive):
    drive.put("plug/y.dll")
    drive.check(drive.put("plug/x.dll", Pe({"y.dll": ["g"]}))).only("symbol-missing")


def test_a_loop_of_forwarders_ends(drive):
    program(drive, {"x.dll": ["f"]})
    drive.put("app/x.dll", Pe(exports=["f=x.f"]))
    drive.check(APP).only("symbol-missing")


def test_an_old_copy_earlier_on_path(drive):
    program(drive, {"x.dll": ["new"]})
    drive.put("old/x.dll")
    drive.put("new/x.dll", Pe(exports=["new"]))
    drive.variables["PATH"] = r"C:\old;C:\new"
    assert r"C:\new;" in drive.check(APP).only("library-shadowed")["fixes"][0]["commands"][0]


@pytest.mark.by_microsofts_documents
def test_a_name_that_windows_lacks(drive):
    program(drive, {"kernel32.dll": ["GetTempPath2W"]})
    drive.check(APP).only("os-too-old")


@pytest.mark.by_microsofts_documents
def test_32_against_64_bits(drive):
    program(drive, {"x.dll": ["f"]})
    dll = drive.put("app/x.dll", Pe(machine=X86))
    assert "built for 32-bit x86, not for 64-bit x86-64" in drive.check(APP).only("wrong-architecture")["title"]
    drive.check("--host", drive.put("app/host.exe", Pe(is_dll=False)), dll).only("wrong-architecture")
    assert drive.check(dll).verdict == "ok"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"<html>", "is a text file"),
        (b"\x7fELF".ljust(100, b"\0"), "is a Linux program"),
        (bytes(Pe())[:40], "has no PE header"),
        (bytes(Pe())[:200], "is cut off"),
        (bytes(Pe())[:-1], "is cut off: it has 1023 of at least 1024 bytes"),
        (bytes(Pe()).replace(b"\x0b\x02", b"\0\0", 1), "has damaged headers"),
        (bytes(Pe({"y.dll": ["f"]})).replace(b"y.dll", bytes(5)), "has a damaged import table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_a_finding(drive, content, words):
    program(drive, {"x.dll": ["f"]})
    for target in (APP, drive.put("app/x.dll", content), drive.put("app/other.exe", content)):
        assert words in drive.check(target).only("file-corrupt")["title"]


def test_any_damage_ends_in_a_report(drive):
    whole = Pe({"y.dll": ["f", 1]}, ["f", "g=y.f"], {"z.dll": ["f"]}, version="1.2", manifest=manifest_for("A.B"))
    drive.put("app/y.dll")
    chance = random.Random(1)
    program(drive, {f"x{index}.dll": ["f", "g"] for index in range(20)})
    found = set()
    for _ in range(20):
        for index in range(20):
            content = bytearray(bytes(whole))
            for _ in range(12):
                content[chance.randrange(len(content))] = chance.choice([0, 1, 0x10, 0x80, 0xFF])
            drive.put(f"app/x{index}.dll", bytes(content))
        found.update(drive.check(APP).ids())
    assert {"file-corrupt", "symbol-missing"} <= found


@pytest.mark.parametrize(
    ("dll", "members", "cure"),
    [
        ("VCRUNTIME140_1.dll", {}, f"{WINGET}2015+.x64"),
        ("msvcp140.dll", {"machine": X86}, "vc_redist.x86.exe"),
        ("MSVCR120.dll", {}, f"{WINGET}2013.x64"),
        ("MSVCP140D.dll", {}, "use a release build of app.exe"),
        ("ucrtbased.dll", {}, "use a release build of app.exe"),
        ("libomp140.x86_64.dll", {}, "use a build of app.exe that does not need it"),
    ],
)
def test_the_visual_cpp_runtime_is_absent(drive, dll, members, cure):
    program(drive, {dll: ["f"]}, **members)
    drive.put(f"{SYSTEM32}/msvcp140.dll")
    drive.put(f"{WOW64}/vcruntime140_1.dll", Pe(machine=X86))
    finding = drive.check(APP).only("library-missing")
    assert cure in commands(finding) + advice(finding)


def test_an_old_msvcp140_fails_only_code_that_has_the_sign(drive):
    drive.put(f"{SYSTEM32}/msvcp140.dll", Pe(exports=MUTEX, version="14.26.28720.3"))
    for names, linker in ((MUTEX, (14, 42)), (MUTEX[:1], (14, 39)), (MUTEX[1:], (14, 42))):
        program(drive, {"MSVCP140.dll": names}, linker=linker)
        assert drive.check(APP).verdict == "ok"
    program(drive, {"MSVCP140.dll": MUTEX[:1]}, linker=(14, 40))
    finding = drive.check(APP).only("library-wrong-version")
    assert "msvcp140.dll 14.26.28720.3 is too old for app.exe" in finding["title"]
    assert commands(finding).startswith(f"{WINGET}2015+.x64")


def test_an_old_msvcp140_beside_the_program_is_renamed_only_if_a_new_one_is_behind_it(drive):
    program(drive, {"msvcp140.dll": MUTEX[:1]}, linker=(14, 42))
    drive.put("app/msvcp140.dll", Pe(exports=MUTEX, version="14.26"))
    assert "Rename-Item" not in commands(drive.check(APP).only("library-wrong-version"))
    drive.put(f"{SYSTEM32}/msvcp140.dll", Pe(exports=MUTEX, version="14.44"))
    assert commands(drive.check(APP).only("library-shadowed")).startswith("Rename-Item")


@pytest.mark.parametrize(
    ("second", "export", "setting", "aborts"),
    [
        ("libomp140.x86_64.dll", "__kmpc_fork_call", "", True),
        ("libomp.dll", "__kmpc_fork_call", "false", True),
        ("libomp.dll", "__kmpc_fork_call", "True", False),
        ("libomp.dll", "__kmpc_fork_call=libiomp5md.__kmpc_fork_call", "", False),
        ("vcomp140.dll", "_vcomp_fork", "", False),
    ],
)
def test_two_openmp_runtimes(drive, second, export, setting, aborts):
    program(drive, {"libiomp5md.dll": [1], "a.dll": ["f"]})
    drive.put("app/libiomp5md.dll", Pe(exports=["__kmpc_fork_call"]))
    drive.put("app/a.dll", Pe({second: [1]}))
    drive.put(f"app/{second}", Pe(exports=[export]))
    drive.variables["KMP_DUPLICATE_LIB_OK"] = setting
    assert drive.check(APP).ids() == ["runtime-duplicate"] * aborts


def test_a_delay_load_stops_nothing(drive):
    program(drive, {}, delayed={"late.dll": ["f"], "nvcuda.dll": ["f"], "user32.dll": ["newer"]})
    drive.put(f"{SYSTEM32}/user32.dll", part_of_windows())
    report = drive.check(APP)
    assert (report.verdict, report.ids("note")) == ("ok", ["library-missing", "os-too-old"])
    assert "late.dll, delay-loaded by app.exe" in evidence(report.findings[0])


def test_a_snapshot_gives_the_same_findings(drive, tmp_path):
    program(drive, {"x.dll": ["f"], "y.dll": [9], "msvcp140.dll": MUTEX[:1]}, linker=(14, 42), delayed={"z": ["f"]})
    drive.put("tools/bin/x.dll")
    drive.put("app/y.dll")
    drive.put("app/msvcp140.dll", Pe(exports=MUTEX, version="14.26"))
    (tmp_path / "saved.json").write_text(drive.text("snapshot", APP))
    live = drive.check(APP)
    assert live.ids() == ["library-off-path", "symbol-missing", "library-wrong-version"]
    assert whyload("check", "--snapshot", tmp_path / "saved.json").findings == live.findings


@pytest.mark.parametrize("product", ["Internet Explorer", "Windows® Search", "Betriebssystem Microsoft® Windows®"])
def test_parts_of_windows_are_known_by_any_of_their_products(drive, product):
    program(drive, {"part.dll": ["f", "newer"]})
    drive.put(f"{SYSTEM32}/part.dll", Pe({"ext-ms-win-none-l1-1-0.dll": ["f"]}, version="11.0", product=product))
    report = drive.check(APP)
    assert (report.ids(), report.raw["unknowns"]) == (["os-too-old"], [])


def test_what_a_driver_delays_is_its_own_affair(drive):
    program(drive, {"OpenCL.dll": ["f"]})
    drive.put(f"{SYSTEM32}/OpenCL.dll", Pe(delayed={"late.dll": ["f"]}))
    report = drive.check(APP)
    assert (report.verdict, report.findings) == ("ok", [])


@pytest.mark.parametrize("bad", [Pe(machine=X86), Pe(), b"damaged"], ids=["32-bit", "old", "damaged"])
@pytest.mark.parametrize("folder", [SYSTEM32, WOW64, "Windows", "other program"])
def test_no_fix_renames_a_file_of_windows_or_of_another_program(drive, folder, bad):
    program(drive, {"x.dll": ["new"]})
    drive.put(f"{folder}/x.dll", bad)
    drive.put("good/x.dll", Pe(exports=["new"]))
    drive.variables["PATH"] = r"C:\Windows\SysWOW64;C:\other program;C:\good"
    assert "Rename-Item" not in (text := drive.text("check", APP))
    assert "x.dll" in text


def test_no_fix_copies_a_file_into_windows(drive):
    tool = drive.put(f"{SYSTEM32}/tool.exe", Pe({"x.dll": ["f"]}, is_dll=False))
    drive.put("tools/bin/x.dll")
    assert "Copy-Item" not in str(drive.check(tool).only("library-off-path")["fixes"])


def test_a_damaged_part_of_windows_is_left_to_windows_to_mend(drive):
    program(drive, {"user32.dll": ["f"]})
    drive.put(f"{SYSTEM32}/user32.dll", b"")
    assert "sfc /scannow" in advice(drive.check(APP).only("file-corrupt"))
