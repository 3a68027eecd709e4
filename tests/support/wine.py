"""Wine prefixes that hold real Windows CPython, and running programs in them. See tests/windows/conftest.py."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.loaders import CACHE
from support.whyload import CHECKOUT, Report, hold_any_report, read_report

HOME = CACHE / "wine"
ORIGINAL = HOME / "prefix"
LOADER, SERVER = Path("/usr/lib/wine/wine64"), Path("/usr/lib/wine/wineserver64")
WHYLOAD_EXE = Path(os.environ.get("WHYLOAD_EXE", CHECKOUT / "build/windows/whyload.exe"))
PYTHON = r"C:\Python311\python.exe"
# The debugger would keep a crashed program alive. The rest only slow the start of a prefix.
LEFT_OUT = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe"

Done = subprocess.CompletedProcess[str]


def pip_install(site: Path, *requirements: str) -> None:
    """Windows wheels, by uv: pip would judge their markers by this machine."""
    command = [str(CACHE / "venv/bin/uv"), "pip", "install", "--quiet", "--native-tls", "--link-mode=copy"]
    command += ["--only-binary=:all:", "--python-platform=x86_64-pc-windows-msvc", "--python-version=3.11"]
    env = os.environ | {"UV_CACHE_DIR": str(HOME / "uv")}
    subprocess.run([*command, "--target", site, *requirements], env=env, capture_output=True, text=True, check=True)


class Wine:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.drive = prefix / "drive_c"
        self.system32 = self.drive / "windows/system32"
        self.site = self.drive / "Python311/Lib/site-packages"

    def path(self, path: Path) -> str:
        """As Windows programs spell it. What is outside the prefix is on drive Z:."""
        inside = path.is_relative_to(self.drive)
        drive, top = ("C", self.drive) if inside else ("Z", Path("/"))
        return f"{drive}:\\" + "\\".join(path.relative_to(top).parts)

    def write(self, path: Path, content: bytes | str) -> Path:
        """The only safe way to change a file that came with the prefix: it is a hard link to the original."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def environment(self, env: dict[str, str] | None = None) -> dict[str, str]:
        """Windows programs see these variables too. WINEPATH goes in front of their PATH."""
        usual = {"WINEPREFIX": str(self.prefix), "HOME": str(self.prefix), "WINEDEBUG": "-all", "LANG": "C.UTF-8"}
        # Intel's OpenMP would make a NUMA call that Wine 8 lacks.
        full = usual | {"PATH": "/usr/bin:/bin", "KMP_AFFINITY": "disabled"} | (env or {})
        return full | {"WINEDLLOVERRIDES": f"{LEFT_OUT}=;{full.get('WINEDLLOVERRIDES', '')}"}

    def start(self) -> None:
        """Wine's services come first, or they would inherit a test's pipes and hold them open."""
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([SERVER, "--persistent=600"], env=self.environment(), check=True, **quiet)
        subprocess.run([LOADER, "cmd", "/c", "exit"], env=self.environment(), timeout=600, check=True, **quiet)

    def stop(self) -> None:
        for option in ("--kill", "--wait"):
            subprocess.run([SERVER, option], env=self.environment(), check=False)

    def run(self, *command: str | Path, env: dict[str, str] | None = None, **options: Any) -> Done:
        """A Path becomes its Windows spelling. The status is the low byte of the program's."""
        words = [self.path(word) if isinstance(word, Path) else word for word in command]
        usual: dict[str, Any] = {"cwd": self.drive, "timeout": 300} | ({} if "stdin" in options else {"input": ""})
        settings: dict[str, Any] = usual | {"capture_output": True, "encoding": "utf-8", "errors": "replace"} | options
        return subprocess.run([LOADER, *words], env=self.environment(env), check=False, **settings)

    def python(self, *arguments: str | Path, env: dict[str, str] | None = None, **options: Any) -> Done:
        return self.run(PYTHON, "-X", "utf8", *arguments, env=env, **options)

    def run_whyload(self, *arguments: str | Path, env: dict[str, str] | None = None, **options: Any) -> Done:
        done = self.run(WHYLOAD_EXE, *arguments, env=env, **options)
        hold_any_report(done.stdout)
        return done

    def whyload(self, command: str, *arguments: str | Path, **options: Any) -> Report:
        return read_report(self.run_whyload(command, "--json", *arguments, **options))

    def register(self, keys: dict[str, dict[str, str | int] | None]) -> None:
        """Sets values under keys that start with HKEY_. The name "" is the default value. None deletes a key."""

        def spelt(value: str | int) -> str:
            if isinstance(value, int):
                return f"dword:{value:08x}"
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'

        lines = ["Windows Registry Editor Version 5.00"]
        for key, values in keys.items():
            lines += ["", f"[{'-' if values is None else ''}{key}]"]
            lines += [f"{spelt(name) if name else '@'}={spelt(value)}" for name, value in (values or {}).items()]
        file = self.write(self.prefix / "import.reg", "\r\n".join([*lines, ""]).encode("utf-16"))
        done = self.run("reg", "import", file)
        assert done.returncode == 0, done.stdout + done.stderr


@contextlib.contextmanager
def private_prefix() -> Iterator[Wine]:
    """A copy in hard links, not yet started. It lies in the cache, since a link cannot leave its mount."""
    with tempfile.TemporaryDirectory(dir=HOME, prefix="copy-") as name:
        wine = Wine(Path(name, "prefix"))
        subprocess.run(["cp", "-al", ORIGINAL, wine.prefix], check=True)
        for file in wine.prefix.glob("*.reg"):  # Wine writes into these
            file.unlink()
            shutil.copy(ORIGINAL / file.name, file)
        try:
            yield wine
        finally:
            wine.stop()
