"""Small programs, broken in one way each: Wine's loader must agree, and the printed fix must make them start."""

import subprocess

import pytest

from support.pe_files import X86, Pe
from support.whyload import whyload

DLL_NOT_FOUND = 0x35  # the low byte of 0xC0000135


def check(wine, program, path=""):
    """PROMPT makes it write commands for cmd."""
    variables = program.with_name("variables.env")
    variables.write_text(f"PROMPT=x\nPATH='{path}'\n")
    return whyload("check", "--root", wine.drive, "--env-file", variables, wine.path(program))


def run_after(wine, fix, program, path=""):
    script = wine.write(program.with_name("fix.bat"), "\r\n".join([*fix["commands"], wine.path(program), ""]))
    return wine.run("cmd", "/c", script, env={"WINEPATH": path}).returncode


def put(wine, path, pe):
    return wine.write(path, bytes(pe))


@pytest.mark.parametrize("choice", [0, 1], ids=["PATH", "copy"])
def test_a_dll_that_is_off_the_path(wine, folder, choice):
    program = put(wine, folder / "app/app.exe", Pe({"a.dll": ["f"]}, is_dll=False))
    check(wine, program).only("library-missing")
    put(wine, folder / "app/more dlls/a.dll", Pe({"b.dll": [1]}))
    put(wine, folder / "lib/b.dll", Pe())
    assert wine.run(program).returncode == DLL_NOT_FOUND
    assert run_after(wine, check(wine, program).only("library-off-path")["fixes"][choice], program) == 0


@pytest.mark.parametrize(
    ("bad", "finding"), [(b"<html>" * 99, "file-corrupt"), (Pe(machine=X86), "wrong-architecture")]
)
def test_a_bad_file_is_bypassed(wine, folder, bad, finding):
    program = put(wine, folder / "app/app.exe", Pe({"a.dll": ["f"]}, is_dll=False))
    path = wine.path(put(wine, folder / "bad/a.dll", bad).parent)
    put(wine, folder / "lib/a.dll", Pe())
    assert wine.run(program, env={"WINEPATH": path}).returncode != 0
    fixes = check(wine, program, path).only(finding)["fixes"]
    assert run_after(wine, fixes[0], program, path) == 0


def compile_for_windows(output, source, *options):
    command = ["x86_64-w64-mingw32-gcc", "-o", output, "-x", "c", "-", "-x", "none", *options]
    subprocess.run(command, input=source, text=True, check=True)


def test_an_old_copy_beside_a_compiled_program(wine, folder):
    good = folder / "lib/a.dll"
    good.parent.mkdir()
    compile_for_windows(good, "int newer(void) { return 0; }", "-shared")
    program = folder / "app.exe"
    compile_for_windows(program, "int newer(void); int main(void) { return newer(); }", good)
    path = wine.path(good.parent)
    assert (check(wine, program, path).verdict, wine.run(program, env={"WINEPATH": path}).returncode) == ("ok", 0)
    put(wine, folder / "a.dll", Pe())
    assert wine.run(program, env={"WINEPATH": path}).returncode != 0
    assert run_after(wine, check(wine, program, path).only("library-shadowed")["fixes"][0], program, path) == 0


def test_a_delay_load_does_not_stop_the_start(wine, folder):
    program = put(wine, folder / "app.exe", Pe(delayed={"late.dll": ["f"]}, is_dll=False))
    assert (check(wine, program).ids("error", "note"), wine.run(program).returncode) == (["library-missing"], 0)


def test_the_printed_python_line_finds_the_dll(wine, folder):
    extension = wine.path(put(wine, folder / "m.pyd", Pe({"a.dll": ["f"]})))
    tools = wine.path(put(wine, folder / "too ls/a.dll", Pe()).parent)
    load = f"import ctypes; ctypes.CDLL({extension!r})"
    assert "FileNotFoundError" in wine.python("-c", load, env={"WINEPATH": tools}).stderr
    arguments = ("--root", wine.drive, "--search", tools, "--host", r"C:\Python311\python.exe", extension)
    [line] = whyload("check", *arguments).only("library-off-path")["fixes"][0]["commands"]
    assert wine.python("-c", f"{line}\n{load}").returncode == 0


def test_real_python_loads_until_its_runtime_is_gone(still_wine):
    python = r"C:\Python311\python.exe"
    report = whyload("check", "--root", still_wine.drive, python)
    assert (report.verdict, report.findings) == ("ok", [])
    assert any(each["via"] == "api_set" and each["path"].endswith("ucrtbase.dll") for each in report.objects)
    for folder in (still_wine.system32, still_wine.drive / "Python311"):
        for file in folder.glob("vcruntime140.dll"):
            file.unlink()
    assert "Visual C++" in whyload("check", "--root", still_wine.drive, python).only("library-missing")["title"]


def test_names_of_an_api_set_are_sought_in_microsofts_runtime_and_not_in_wines(own_wine):
    wine = own_wine
    names = ["malloc", "newer"]
    program = put(wine, wine.drive / "app/app.exe", Pe({"api-ms-win-crt-heap-l1-1-0.dll": names}, is_dll=False))
    assert check(wine, program).verdict == "ok"
    wine.write(wine.system32 / "ucrtbase.dll", (wine.drive / "Python311/ucrtbase.dll").read_bytes())
    log = wine.run(program, env={"WINEDLLOVERRIDES": "ucrtbase=n", "WINEDEBUG": "warn+module"}).stderr
    assert [f"No implementation for api-ms-win-crt-heap-l1-1-0.dll.{name} " in log for name in names] == [False, True]
    assert "needs 1 entry point" in check(wine, program).only("os-too-old")["title"]
    report = whyload("check", "--root", wine.drive, "--python", r"C:\Python311\python.exe", "-m", "numpy,ssl")
    assert (report.verdict, report.findings) == ("ok", [])


def test_a_python_as_host_brings_its_own_folders(still_wine):
    extension = r"C:\Python311\DLLs\_ssl.pyd"
    report = whyload("check", "--root", still_wine.drive, "--host", r"C:\Python311\python.exe", extension)
    assert (report.verdict, report.object("libssl-3-x64.dll")["via"]) == ("ok", "added_folder")
    alone = whyload("check", "--root", still_wine.drive, extension)
    assert (alone.verdict, alone.findings) == ("unknown", [])


def test_whyload_exe_reads_the_loaders_settings_from_the_registry(own_wine):
    """Wine heeds SafeDllSearchMode. It has no known DLLs, so that half follows Microsoft's documents."""
    wine, manager = own_wine, r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control\Session Manager"
    program = put(wine, wine.drive / "app/app.exe", Pe({"a.dll": ["f"]}, is_dll=False))
    put(wine, wine.system32 / "a.dll", Pe())
    put(wine, wine.drive / "a.dll", Pe({"absent.dll": ["f"]}))
    assert (wine.whyload("check", program).verdict, wine.run(program).returncode) == ("ok", 0)
    wine.register({manager: {"SafeDllSearchMode": 0}})
    assert (wine.whyload("check", program).verdict, wine.run(program).returncode) == ("broken", DLL_NOT_FOUND)
    wine.register({rf"{manager}\KnownDLLs": {"a": "A.dll"}})
    assert wine.whyload("check", program).object("a.dll")["via"] == "known_dll"
