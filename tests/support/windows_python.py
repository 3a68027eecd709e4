"""Real Windows Python under Wine, and whyload's Linux build looking at the same drive."""

import functools
import subprocess
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from support.wheels import EXTENSION, Files, write_wheel
from support.whyload import Json, Report, read_report, run_whyload, whyload
from support.wine import ORIGINAL, PYTHON, Done, Wine

BASE = ORIGINAL / "drive_c/Python311"


@functools.cache
def extension(name: str, needs: str = "", body: str = "") -> bytes:
    """It imports `f` from the DLL that it needs."""
    source = EXTENSION.replace("long", "long long").replace("NAME", name).replace("BODY", f"{body} USE")
    with tempfile.TemporaryDirectory() as scratch:
        gcc = ["x86_64-w64-mingw32-gcc", "-w", "-shared", "-nostdlib", "-Wl,-e,0", "-x", "c", "-", "-x", "none"]
        run = functools.partial(subprocess.run, text=True, cwd=scratch, check=True)
        if needs:
            run([*gcc, "-o", needs], input="int f(void) { return 0; }")
        source = source.replace("USE", "f();" if needs else "")
        run([*gcc, BASE / "python311.dll", *needs.split(), "-o", "out.pyd"], input=source)
        return Path(scratch, "out.pyd").read_bytes()


class WindowsPython:
    """`env` holds the variables that Python and whyload both get. Its PATH goes in front of the usual one."""

    def __init__(self, wine: Wine, scratch: Path, program: str = PYTHON, site: Path | None = None) -> None:
        self.wine, self.scratch, self.program = wine, scratch, program
        self.site = site or wine.site
        self.env: dict[str, str] = {}

    def make_venv(self, name: str = "venv", config: str = "") -> "WindowsPython":
        """What `python -m venv --without-pip` makes, in less time."""
        prefix = self.scratch / name
        launcher = self.wine.write(
            prefix / "Scripts/python.exe", (BASE / "Lib/venv/scripts/nt/python.exe").read_bytes()
        )
        self.wine.write(prefix / "pyvenv.cfg", config or "home = C:\\Python311\ninclude-system-site-packages = false\n")
        (prefix / "Lib/site-packages").mkdir(parents=True)
        return WindowsPython(self.wine, self.scratch, self.wine.path(launcher), prefix / "Lib/site-packages")

    def put(self, files: Files) -> None:
        for name, content in files.items():
            self.wine.write(self.site / name, content)

    def install(self, name: str, version: str, files: Files, requires: Sequence[str] = ()) -> None:
        """The wheel stays in the scratch folder, where pip finds it."""
        with zipfile.ZipFile(write_wheel(self.scratch, name, version, files, requires)) as wheel:
            self.put({each: wheel.read(each) for each in wheel.namelist()})
        self.put({f"{name.replace('-', '_')}-{version}.dist-info/INSTALLER": "pip\n"})

    def run(self, *command: str | Path, env: dict[str, str] | None = None) -> Done:
        """pip takes many minutes to replace PyTorch under Wine."""
        own = {"WINEPATH" if name == "PATH" else name: value for name, value in self.env.items()}
        return self.wine.run(*command, env=own | (env or {}), timeout=3600)

    def python(self, code: str) -> Done:
        return self.run(self.program, "-X", "utf8", "-c", code)

    def options(self) -> list[str | Path]:
        """PROMPT makes the shell cmd, which Wine has."""
        path = ";".join(filter(None, [self.env.get("PATH"), r"C:\windows\system32;C:\windows"]))
        variables = self.env | {"PATH": path, "PROMPT": "$P$G"}
        file = self.scratch / "variables.env"
        file.write_text("".join(f"{name}='{value}'\n" for name, value in variables.items()))
        return ["--root", self.wine.drive, "--env-file", file, *(["--python", self.program] if self.program else [])]

    def check(self, *arguments: str) -> Report:
        """The report, which a snapshot must give too."""
        report = whyload("check", *self.options(), *arguments)
        saved = self.scratch / "saved.json"
        saved.write_text(run_whyload("snapshot", *self.options(), *arguments).stdout)
        replayed = read_report(run_whyload("check", "--json", "--snapshot", saved))
        assert (replayed.verdict, replayed.ids()) == (report.verdict, report.ids())
        return report

    def agree(self, module: str) -> Report:
        report = self.check("-m", module)
        done = self.python(f"import {module}")
        assert report.verdict == ("broken" if done.returncode else "ok"), (
            done.stderr,
            report.findings,
            report.unknowns,
        )
        return report

    def cure(self, finding: Json, module: str, wheels: Path | None = None) -> None:
        """Pastes the first fix, after which nothing may be left to report."""
        commands = finding["fixes"][0]["commands"]
        assert commands
        script = self.wine.write(self.scratch / "cure.bat", "\r\n".join([*commands, ""]))
        pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.wine.path(wheels or self.scratch), "PIP_NO_COMPILE": "0"}
        done = self.run("cmd", "/c", script, env=pip)
        assert done.returncode == 0, done.stdout + done.stderr
        report = self.agree(module)
        assert (report.verdict, report.ids()) == ("ok", [])
