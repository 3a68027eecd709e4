"""The targets of a library's HIP code, as clang's offload bundler and as whyload read them."""

import json
import re
import struct
import subprocess
from pathlib import Path

from support.needs import need_tool
from support.whyload import WHYLOAD

MAGIC = re.compile(rb"__CLANG_OFFLOAD_BUNDLE__|CCOB[\x02\x03]\x00\x01\x00")


def bundler() -> str:
    return str(need_tool("clang-offload-bundler-19", "clang-tools-19"))


def targets_by_clang(library: Path, scratch: Path) -> set[str]:
    """The bundler reads one bundle at a time. This release of it cannot unpack version 3, so zstd does that."""
    file = scratch / "bundle"
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.hip_fatbin", library, file], check=True)
    section = file.read_bytes()
    targets: set[str] = set()
    for match in MAGIC.finditer(section):
        at = match.start()
        if section.startswith(b"CCOB\3", at):
            frame = section[at + 32 : at + struct.unpack_from("<Q", section, at + 8)[0]]
            file.write_bytes(subprocess.run(["zstd", "-dc"], input=frame, capture_output=True, check=True).stdout)
        else:
            following = MAGIC.search(section, at + 1)
            file.write_bytes(section[at : following.start() if following else None])
        command = [bundler(), "--list", "--type=o", f"--input={file}"]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        targets |= set(re.findall(r"amdhsa--(\S+)", listing))
    return targets


def targets_by_whyload(library: Path) -> set[str]:
    with library.open("rb") as file:
        done = subprocess.run([WHYLOAD.with_name("parse"), "bundles"], stdin=file, capture_output=True, check=True)
    targets, is_whole = json.loads(done.stdout)
    assert is_whole
    return set(targets)
