"""Compares whyload with the loader of the Windows that this runs on: python trials.py [WHYLOAD.EXE]

Each trial writes a few tiny DLLs into a temporary folder, asks whyload whether a program or a script will load them,
and then runs it. Nothing else is changed. It needs a 64-bit Python 3.9 or later, and exits with 1 if any disagree."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE), str(HERE.parent / "support")]
from pe_files import X86, Pe  # noqa: E402

NO_DIALOGS = 0x8003
GOOD, NARROW, TEXT = Pe(), Pe(machine=X86), b"not a DLL\n" * 99
BROKEN, USER = Pe({"absent.dll": ["f"]}), Pe({"a.dll": ["f"]})
LOAD, ADD = "ctypes.CDLL(os.path.join(top, 'm', 'm.dll'){})", "os.add_dll_directory(os.path.join(top, '{}'))\n"


def program(files, dll="a.dll", name="f"):
    return {"app/app.exe": Pe({dll: [name]}, is_dll=False), **files}


def script(files, before="", options=""):
    code = f"import ctypes, os\ntop = os.path.dirname(os.path.abspath(__file__))\n{before}{LOAD.format(options)}\n"
    return {"trial.py": code.encode(), "m/m.dll": USER, **files}


# The folder "path" is on PATH, and "current" is the current folder.
TRIALS = {
    "a DLL beside the program": program({"app/a.dll": GOOD}),
    "a DLL that is absent": program({}),
    "a DLL on PATH": program({"path/a.dll": GOOD}),
    "the program's folder before the current one": program({"app/a.dll": GOOD, "current/a.dll": BROKEN}),
    "the current folder before PATH": program({"current/a.dll": BROKEN, "path/a.dll": GOOD}),
    "a 32-bit DLL": program({"app/a.dll": NARROW}),
    "a 32-bit DLL before a good one": program({"app/a.dll": NARROW, "path/a.dll": GOOD}),
    "a text file before a good DLL": program({"app/a.dll": TEXT, "path/a.dll": GOOD}),
    "a missing name": program({"app/a.dll": GOOD}, name="absent"),
    "a missing ordinal": program({"app/a.dll": GOOD}, name=9),
    "a forwarder": program({"app/a.dll": Pe(exports=["f=b.f"]), "path/b.dll": GOOD}),
    "a forwarder to nothing": program({"app/a.dll": Pe(exports=["f=b.f"])}),
    "an absent DLL that is delay-loaded": {"app/app.exe": Pe(delayed={"a.dll": ["f"]}, is_dll=False)},
    "an API set": program({}, "api-ms-win-crt-heap-l1-1-0.dll", "malloc"),
    "a known DLL before the program's": program({"app/ole32.dll": BROKEN}, "ole32.dll", "CoInitialize"),
    "DependentLoadFlags": program(
        {"app/m.dll": Pe(USER.imports, dependent_load_flags=0x800), "app/a.dll": GOOD}, "m.dll"
    ),
    "Python takes the DLL's own folder": script({"m/a.dll": GOOD}),
    "Python ignores PATH": script({"path/a.dll": GOOD}),
    "winmode=0 takes PATH": script({"path/a.dll": GOOD}, options=", winmode=0"),
    "an added folder": script({"one/a.dll": GOOD}, ADD.format("one")),
    "two added folders": script({"one/a.dll": BROKEN, "two/a.dll": GOOD}, ADD.format("one") + ADD.format("two")),
    "a loaded DLL wins": script(
        {"one/a.dll": GOOD, "m/a.dll": BROKEN}, "ctypes.CDLL(os.path.join(top, 'one', 'a.dll'))\n"
    ),
}


def run_trial(whyload, top, files):
    """Returns whyload's verdict, and the exit status of the real thing."""
    (top / "current").mkdir(parents=True)
    for name, content in files.items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_bytes(bytes(content))
    env = {**os.environ, "PATH": f"{top / 'path'};{os.environ['PATH']}"}
    python = [sys.executable] if "trial.py" in files else []
    target = str(top / ("trial.py" if python else "app/app.exe"))
    check, real = (
        subprocess.run(command, env=env, cwd=top / "current", input=b"", capture_output=True, check=False)
        for command in (
            [whyload, "check", "--json", *(f"--python={each}" for each in python), target],
            [*python, target],
        )
    )
    return json.loads(check.stdout)["verdict"] if check.stdout else "silent", real.returncode


def main():
    whyload = Path(sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "whyload.exe").resolve()
    if sys.platform != "win32" or sys.maxsize < 2**32 or not whyload.is_file():
        sys.exit(__doc__)
    ctypes.windll.kernel32.SetErrorMode(NO_DIALOGS)
    print(f"{sys.getwindowsversion()}\n{sys.version}")
    disagreements = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, files) in enumerate(TRIALS.items()):
            verdict, status = run_trial(str(whyload), Path(scratch, str(number)), files)
            mark = (
                "open" if verdict == "unknown" else "same" if verdict == ("broken" if status else "ok") else "DIFFERS"
            )
            disagreements += mark == "DIFFERS"
            print(f"{mark:8}{name}: whyload says {verdict}, and the status is {status & 0xFFFFFFFF:#x}")
    print(f"whyload and Windows disagree in {disagreements} of {len(TRIALS)} trials")
    return min(disagreements, 1)


if __name__ == "__main__":
    sys.exit(main())
