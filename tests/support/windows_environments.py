"""Small Python environments under Wine, whose real pip knows only a folder of wheels."""

import functools
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from support.pe_files import Pe
from support.repairs import Tree, tree_of, without_objects
from support.wheels import EXTENSION, Files, write_wheel
from support.whyload import Json, parse_report
from support.wine import ORIGINAL, WHYLOAD_EXE, Done, Wine

BASE = "Python311"
BLAS = "alpha/blas.dll"


@functools.cache
def extension() -> bytes:
    """The module _core, which calls f of blas.dll."""
    source = "int f(void);" + EXTENSION.replace("NAME", "_core").replace("BODY", "f();").replace("long", "long long")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "blas.def").write_text("LIBRARY blas.dll\nEXPORTS\nf\n")
        subprocess.run(["x86_64-w64-mingw32-dlltool", "-d", "blas.def", "-l", "blas.a"], cwd=scratch, check=True)
        command = ["x86_64-w64-mingw32-gcc", "-shared", "-s", "-o", "out.dll", "-x", "c", "-", "-x", "none", "blas.a"]
        python = ORIGINAL / "drive_c" / BASE / "python311.dll"
        subprocess.run([*command, python], input=source, text=True, cwd=scratch, check=True)
        return Path(scratch, "out.dll").read_bytes()


def alpha() -> dict[str, str | bytes]:
    return {
        "alpha/__init__.py": "import alpha._core, alpha.parts\n",
        "alpha/_core.pyd": extension(),
        "alpha/parts/__init__.py": "",
        BLAS: bytes(Pe()),
    }


class Environment:
    """`layout` is venv, embedded or conda. To stay small, each uses the standard library of the prefix's Python."""

    def __init__(self, wine: Wine, folder: Path, layout: str = "venv") -> None:
        self.wine, self.folder = wine, folder
        base = wine.drive / BASE
        self.prefix = folder / "My énv"
        self.site = self.prefix / "Lib/site-packages"
        self.python = self.prefix / ("Scripts/python.exe" if layout == "venv" else "python.exe")
        self.program = WHYLOAD_EXE
        self.index, self.tools = folder / "index", folder / "tools"
        for each in (self.site, self.python.parent, self.index, self.tools):
            each.mkdir(parents=True, exist_ok=True)
        self.env = {"PYTHONDONTWRITEBYTECODE": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        self.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wine.path(self.index), "PIP_NO_CACHE_DIR": "1"}
        self.store = next(wine.drive.glob("users/*/AppData/Local")) / "whyload"  # Wine sets LOCALAPPDATA itself
        shutil.rmtree(self.store, ignore_errors=True)
        (self.tools / "pip").symlink_to(wine.site / "pip")
        (self.site / "tools.pth").write_text(f"{wine.path(self.tools)}\n")
        if layout == "venv":
            self.python.write_bytes((base / "Lib/venv/scripts/nt/python.exe").read_bytes())
            (self.prefix / "pyvenv.cfg").write_text(f"home = C:\\{BASE}\ninclude-system-site-packages = false\n")
            return
        dlls = self.prefix / ("Library/bin" if layout == "conda" else "")
        dlls.mkdir(parents=True, exist_ok=True)
        for file in (base / "python.exe", *base.glob("python3*.dll"), base / "zlib.dll"):
            os.link(file, self.prefix / file.name)
        for file in base.glob("Library/bin/*.dll"):
            if not file.name.startswith(("api-", "tcl", "tk", "icu", "ucrt", "zlib.")):
                os.link(file, dlls / file.name)
        if layout == "conda":
            wine.write(self.prefix / "conda-meta/history", "")
        zipfile.ZipFile(self.prefix / "python311.zip", "w").close()
        (self.prefix / "python311._pth").write_text(f"C:\\{BASE}\\Lib\nC:\\{BASE}\\DLLs\n.\nimport site\n")

    def publish(self, files: Files, name: str = "alpha", requires: Sequence[str] = ()) -> Path:
        return write_wheel(self.index, name, "1.0", files, requires)

    def install(self, files: Files, name: str = "alpha") -> None:
        """As pip would, in a hundredth of its time."""
        with zipfile.ZipFile(self.publish(files, name)) as wheel:
            wheel.extractall(self.site)
        (self.site / f"{name}-1.0.dist-info/INSTALLER").write_text("pip\n")

    def break_alpha(self, cure: Files | None = None) -> None:
        """It loses a DLL. The same release, installed again, has the files of `cure`."""
        self.install(alpha())
        (self.site / BLAS).unlink()
        if cure:
            self.publish(cure)

    def run(self, code: str) -> Done:
        return self.wine.run(self.python, "-c", code, env=self.env)

    def imports(self, modules: str = "alpha") -> bool:
        return self.run(f"import {modules}").returncode == 0

    def call(self, *arguments: str | Path, status: int = 0) -> Done:
        done = self.wine.run(self.program, *arguments, env=self.env)
        assert done.returncode == status, done.stderr + without_objects(done.stdout)
        return done

    def fix(self, *arguments: str | Path, module: str = "alpha", status: int = 0) -> Json:
        words = ("fix", "--yes", "--json", "--python", self.python, "-m", module, *arguments)
        return parse_report(self.call(*words, status=status).stdout)

    def undo(self, *arguments: str, status: int = 0) -> Json:
        return parse_report(self.call("undo", "--yes", "--json", *arguments, status=status).stdout)

    def tree(self) -> Tree:
        """Windows has times in units of 100 ns, and of a mode only whether the file is read-only."""
        return {
            name: (int(str(each[0])) & 0o170200, *(int(str(time)) // 100 for time in each[3:-2]), *each[3:][-2:])
            for name, each in tree_of(self.prefix).items()
        }

    def changed_since(self, before: Tree) -> list[str]:
        now = self.tree()
        return sorted(name for name in before | now if before.get(name) != now.get(name))

    def journals(self) -> list[str]:
        return sorted(path.suffix for path in self.store.glob("0*"))
