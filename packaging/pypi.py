"""Reads parts of a named package's wheels on PyPI, by range requests."""

import io
import json
import re
import ssl
import urllib.request
import zipfile
from dataclasses import dataclass, field
from email.message import Message
from email.parser import HeaderParser
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from packaging.version import Version

INDEX = "https://pypi.org/simple/"
TLS = ssl.create_default_context()
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64", "extra": ""}


def fetch(url: str, headers: dict[str, str]) -> bytes:
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=180, context=TLS) as response:
        if "Range" in headers and response.status != 206:
            raise OSError(f"{url}: the server does not answer range requests")
        return bytes(response.read())


class RemoteFile(io.RawIOBase):
    def __init__(self, url: str, size: int) -> None:
        self.url, self.size, self.position = url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        end = min(self.position + len(buffer), self.size)
        data = fetch(self.url, {"Range": f"bytes={self.position}-{end - 1}"}) if end > self.position else b""
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class Wheel(zipfile.ZipFile):
    def __init__(self, url: str, size: int) -> None:
        super().__init__(io.BufferedReader(RemoteFile(url, size), 1 << 16))

    def text(self, pattern: str) -> str:
        """Of the files whose whole path matches."""
        return "".join(self.read(n).decode(errors="replace") for n in self.namelist() if re.fullmatch(pattern, n))

    def metadata(self) -> Message:
        return HeaderParser().parsestr(self.text(r"[^/]+\.dist-info/METADATA"))

    def requirements(self) -> dict[str, Requirement]:
        """Those that hold on Linux for x86-64."""
        each = map(Requirement, self.metadata().get_all("Requires-Dist", []))
        return {r.name.lower(): r for r in each if not r.marker or r.marker.evaluate(LINUX)}


@dataclass
class Release:
    name: str
    version: Version
    files: list[dict[str, Any]]  # its wheels for Linux on x86-64
    windows_files: list[dict[str, Any]] = field(default_factory=list)

    @property
    def date(self) -> str:
        return str(min(file["upload-time"] for file in self.files))[:10]

    def wheel(self) -> Wheel:
        file = max(self.files, key=lambda file: ("linux" in file["filename"], "cp311" in file["filename"]))
        return Wheel(file["url"], file["size"])

    def pythons(self, on_windows: bool = False) -> str:
        """Such as "3.9-3.13". A wheel for the stable ABI, or without native code, has no end: "3.9-"."""
        minors, is_open = set(), False
        for file in self.windows_files if on_windows else self.files:
            for tag in parse_wheel_filename(file["filename"])[3]:
                least = re.search(r">=\s*3\.(\d+)", file.get("requires-python") or "")
                found = re.fullmatch(r"(?:cp|py)3(\d*)", tag.interpreter)
                if found:
                    minors.add(max(int(found[1] or 0), int(least[1]) if least else 0))
                    is_open |= tag.abi in ("abi3", "none")
        return f"3.{min(minors)}-" + ("" if is_open else f"3.{max(minors)}") if minors else "-"


def releases(name: str, since: str) -> list[Release]:
    """The final releases from that day on that have a wheel for Linux on x86-64, oldest first."""
    page = json.loads(fetch(f"{INDEX}{name}/", {"Accept": "application/vnd.pypi.simple.v1+json"}))
    found: dict[Version, Release] = {}
    for file in page["files"]:
        suits = re.search(r"-(manylinux[^-]*_x86_64|win_amd64|any)\.whl$", file["filename"])
        if suits and not file["yanked"] and file["upload-time"] >= since:
            version = parse_wheel_filename(file["filename"])[1]
            release = found.setdefault(version, Release(name, version, []))
            if suits[1] != "win_amd64":
                release.files.append(file)
            if "linux" not in suits[1]:
                release.windows_files.append(file)
    return [found[version] for version in sorted(found) if found[version].files and not version.is_prerelease]
