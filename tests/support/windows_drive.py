"""A scratch folder as drive C: of a small Windows, for --root."""

from pathlib import Path

from support.pe_files import WINDOWS_PRODUCT, X86, Pe
from support.whyload import Report, run_whyload, whyload

SYSTEM32, WOW64 = "Windows/System32", "Windows/SysWOW64"


def windows_path(path: str) -> str:
    return "C:\\" + path.replace("/", "\\")


def part_of_windows(**members: object) -> Pe:
    return Pe(version="10.0", product=WINDOWS_PRODUCT, **members)  # type: ignore[arg-type]


class Drive:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.variables: dict[str, str] = {}

    def put(self, path: str, content: Pe | bytes | None = None) -> str:
        """Returns the path as Windows spells it."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_bytes(bytes(Pe() if content is None else content))
        return windows_path(path)

    def install_windows(self) -> "Drive":
        self.put(f"{SYSTEM32}/kernel32.dll", part_of_windows())
        self.put(f"{WOW64}/kernel32.dll", part_of_windows(machine=X86))
        return self

    def options(self) -> list[str | Path]:
        file = self.root / "variables.env"
        file.write_text("".join(f"{name}='{value}'\n" for name, value in self.variables.items()))
        return ["--root", self.root, "--env-file", file]

    def check(self, *arguments: str) -> Report:
        return whyload("check", *self.options(), *arguments)

    def text(self, command: str, *arguments: str) -> str:
        return run_whyload(command, *self.options(), *arguments).stdout
