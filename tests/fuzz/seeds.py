"""Makes the inputs from which the fuzzers start: python -m fuzz.seeds FOLDER."""

import functools
import io
import json
import random
import re
import shutil
import struct
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from quick.stored import snapshot_cases
from support import furnished, loaders, machines, pe_files, python_samples, small_cuda, small_rocm
from support.linker import Linker
from support.small_tensorflow import PYTHON
from support.system_calls import first_readers
from support.whyload import CHECKOUT
from support.world import PROGRAM, World

LARGEST_INPUT = 32768
LARGEST_SNAPSHOT = 16384
DOTENV = '\ufeff# ours\r\nA=/a # b\r\nexport LD_LIBRARY_PATH="${A}:$A\\""\ndeclare -x CUDA_HOME = \'/c\n\'\n'
ENV_FILES = [
    b"BASH_FUNC_f%%=() {  :\n}\nA=two\nlines\n_=/usr/bin/env\nPATH=${A:-/a}\n",
    b"export -T PATH path=( /a $'\\M-C\\303\\x21' )\nif [ -d /a ]; then A=it's; fi\n",
    b"A=1\0PATH=/a\0",
]
SMALL = ["-z", "noseparate-code", "-z", "max-page-size=16", "-z", "norelro", "--build-id", "-s"]
LOADER_STRINGS = [
    "ld.so (Debian GLIBC 2.36-9) stable release version 2.36.\n",
    "/lib/x86_64-linux-gnu/\0/usr/lib/x86_64-linux-gnu/\0/lib/\0/usr/lib/",
    *("/etc/ld.so.cache", "/etc/ld.so.preload", "x86-64-v3:x86-64-v2"),
    "musl libc (x86_64)",
]


def elf_files(world: World) -> Iterator[bytes]:
    for loader in (world.loader, next(each for each in loaders.GLIBC if each.machine == "i386")):
        for style in ("gnu", "sysv"):
            library = world.library(
                "/a/libx.so",
                loader,
                needs=["liby.so"],
                runpath="$ORIGIN",
                versions={"V1": ["f", "data"]},
                imports=["g@V2@liby.so", "data_h"],
                notes=[{"soname": ["libz.so"], "priority": "required"}],
                flags=[*SMALL, f"--hash-style={style}"],
            )
            yield world.outer(library).read_bytes()
        yield world.outer(world.program(built_for=loader, flags=SMALL)).read_bytes()
    yield "\0".join(["", *LOADER_STRINGS, ""]).encode()


def caches(world: World) -> Iterator[bytes]:
    world.library("/a/libx.so.1")
    for layout, folder in (("old", "/a"), ("compat", "/a/tls"), ("new", "/a/glibc-hwcaps/x86-64-v2")):
        world.library(f"{folder}/libx.so.10")
        world.ldconfig("-c", layout, folders=["/a"])
        yield world.outer("/etc/ld.so.cache").read_bytes()


def fat_binaries(world: World) -> Iterator[bytes]:
    for containers in (["70"], ["70 80 90a ptx90:8.5", "100f"]):
        library = world.library("/a/libk.so", source=small_cuda.kernels(*containers), flags=SMALL)
        yield world.outer(library).read_bytes()


def offload_bundles(world: World) -> Iterator[bytes]:
    plain = small_rocm.bundle("gfx90a:sramecc+:xnack- gfx11-generic amdgcnspirv")
    for content in (plain + bytes(9) + plain, small_rocm.compressed(plain, 2) + small_rocm.compressed(plain, 3)):
        yield world.outer(world.library("/a/libk.so", source=small_rocm.code(content), flags=SMALL)).read_bytes()
    yield world.outer(world.library("/a/libk.so", source=small_rocm.split("blas"), flags=SMALL)).read_bytes()


def windows_files() -> Iterator[bytes]:
    header = b"MZ".ljust(60, b"\0") + struct.pack("<I4sH", 64, b"PE", 0x8664)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name in ("__main__.py", "package/__init__.py"):
            writer.writestr(zipfile.ZipInfo(name), "pass")
    yield from (header, archive.getvalue(), header + archive.getvalue())
    manifest = pe_files.manifest_for("Microsoft.VC90.CRT")
    yield manifest.encode()
    yield bytes(pe_files.Pe(api_sets={"api-ms-win-crt-heap-l1-1-0": "ucrtbase.dll"}, machine=pe_files.X86, clr_flags=1))
    for machine in (pe_files.X86, pe_files.X64):
        dll = pe_files.Pe({"a.dll": ["f", 2]}, ["f", "g=b.#1"], {"c.dll": ["g", 1]}, machine=machine, is_hybrid=True)
        dll.version, dll.manifest = "14.44", manifest
        yield bytes(dll)


def json_texts() -> Iterator[bytes]:
    value: dict[str, object] = {"a": [1, -2.5e30, True, False, None, {}], 'é\n"': "\U0001f600\udcff\x1b"}
    yield json.dumps(value).encode()
    yield '[[["é"]], 0]'.encode()


def package_files() -> Iterator[bytes]:
    marker = "(python_version >= '3.9' or 'x' not in extra) and os.name != \"nt\""
    requirements = [f"a_b[c] (>=1.2rc1,!=1.3.*,~=1.2); {marker}", "d @ file:///e ; extra == 'f'", "g===1,<2,>1.dev0"]
    yield "\r\n".join(
        ["Name: 1.0b2", "Version: 1!2.0a1.post2.dev3+cu.1", *map("Requires-Dist: {}".format, requirements)]
    ).encode()
    yield b'a/b.py,sha256=c,12\r\n"d,""e.so",,\n'
    row = {"_path": "lib/a.py", "size_in_bytes": 9, "sha256": "a", "sha256_in_prefix": "b"}
    yield json.dumps({"extracted_package_dir": "/pkgs/a-1-0", "paths_data": {"paths": [row]}}).encode()


def python_sources() -> Iterator[bytes]:
    return (source.encode() for source in (*python_samples.SYNTAX, *python_samples.PACKAGES.values()))


class Cases:
    """For the targets that run whole commands: see commands.c. Each has a root of its own."""

    def __init__(self, folder: Path, machine: Path) -> None:
        self.folder = folder
        self.machine = machine

    def add(self, target: str, readers: dict[str, list[str]], samples: Sequence[bytes] = ()) -> Iterator[bytes]:
        """Yields the seeds: each file as it is, and the samples in the place of the first."""
        root = f"roots/{target}"
        for copy in (root, f"sound/{root}"):
            shutil.copytree(self.machine, self.folder / copy, symlinks=True)
        contents = {path: (self.machine / path[1:]).read_bytes() for path in readers}
        paths = [path for path in readers if len(contents[path]) < LARGEST_INPUT]
        assert 0 < len(paths) <= 256
        lines = [" ".join([root + path, *readers[path]]).replace("ROOT", root) + "\n" for path in paths]
        (self.folder / "cases").mkdir(exist_ok=True)
        (self.folder / "cases" / target).write_text("".join(lines))
        yield from (bytes([number]) + contents[path] for number, path in enumerate(paths))
        yield from (b"\0" + sample[:LARGEST_INPUT] for sample in samples)

    def readers(self, commands: Sequence[list[str]], *options: str) -> dict[str, list[str]]:
        found = first_readers(self.machine, commands)
        return {path: [*command, "--root", "ROOT", *options] for path, command in found.items()}


def shell_files(cases: Cases, world: World) -> Iterator[bytes]:
    dotenv = world.write("/.env", DOTENV)
    readers = {dotenv: ["env", "--root", "ROOT", "--env-file", f"ROOT{dotenv}"]}
    world.write("/drive/Windows/System32/a.dll", "")
    listed = world.write("/set.txt", "=C:=C:\\\r\nPath=\"c:/A;b\";\\\\?\\C:\\..\\windows.;\\\\s\\t\r\nPROMPT='$P'\r\n")
    readers[listed] = ["check", "b.dll", "--root", "ROOT/drive", "--env-file", f"ROOT{listed}"]
    return cases.add(
        "shell", readers | cases.readers(furnished.LAUNCHER_COMMANDS), [DOTENV.encode("utf-16"), *ENV_FILES]
    )


def unloaded_module(machine: World) -> dict[str, list[str]]:
    """A root inside the machine's, for the files that are read only when the kernel module is not loaded."""
    world = World(machine.outer("/unloaded"), machine.loader, machine.linker_for)
    machines.plug_in(world, machines.GTX_1080)
    small_cuda.driver(world, "570.26")
    files = {
        "/etc/modprobe.d/nvidia.conf": "# generated by nvidia-prime\nalias nvidia-drm off\ninstall nvidia true x\n",
        "/proc/cmdline": "ro module_blacklist=nouveau,nvidiafb\n",
        "/proc/sys/kernel/osrelease": "6.8.0-60\n",
        "/lib/modules/6.8.0-60/modules.dep": "kernel/nvidia-570/nvidia-uvm.ko: kernel/nvidia-570/nvidia.ko\n",
        "/lib/modules/6.8.0-59/modules.dep": "kernel/a.ko:\nkernel/nvidia-570srv-open/nvidia.ko:\n",
    }
    command = ["check", "--root", "ROOT/unloaded", "--format", "FORMAT"]
    return {f"/unloaded{world.write(path, text)}": command for path, text in files.items()}


def metadata(cases: Cases, machine: World) -> Iterator[bytes]:
    return cases.add(
        "metadata", cases.readers(furnished.CHECK_COMMANDS, "--format", "FORMAT") | unloaded_module(machine)
    )


def imports(cases: Cases, world: World) -> Iterator[bytes]:
    """The standard modules are empty files, since the evaluator has its own models of them."""
    library = str(Path(PYTHON).parents[1] / "lib" / Path(PYTHON).name)
    for name in python_samples.MODELLED:
        world.write(f"{library}/{name}.py", "")
    for name, text in python_samples.NEIGHBOURS.items():
        world.write(f"{library}/site-packages/{name}", text)
    source = world.write(f"{library}/site-packages/package/__init__.py", "")
    command = ["check", "-m", "package", "--python", PYTHON, "--root", "ROOT", "--format", "FORMAT"]
    return cases.add("imports", {source: command}, list(python_sources()))


def messages() -> Iterator[bytes]:
    """A few at a time, made from the patterns that find them."""
    fillings = {"lib": "/a/libcudart.so.11.0", "file": "/a/b", "by": "/a/libc.so.6", "dirs": "/a:/b", "word": "torch"}
    fillings |= {"v": "11.8", "w": "470.82", "n": "80", "model": "Tesla K80"}
    for path in sorted(CHECKOUT.glob("data/messages*.txt")):
        text = re.sub(r"(?m)^(#|==|\?\?).*\n|\.{2,}|[~^]", " ", path.read_text())
        text = re.sub(r"\{([^{|}]*)[^{}]*\}", r"\1", text)
        lines = re.sub(r"<(\w+)>", lambda match: fillings.get(match[1], ""), text).splitlines()
        yield from ("\n".join(lines[at : at + 12]).encode() for at in range(0, len(lines), 12))


def logs(cases: Cases, world: World) -> Iterator[bytes]:
    text = "\x1b[31m1: a: error while loading shared libraries: libx.so.1: cannot open shared object file\r\n"
    alone, joined = world.write("/alone.log", text), world.write("/joined.log", text)
    readers = {
        alone: ["explain", f"ROOT{alone}", "--format", "FORMAT"],
        joined: ["explain", f"ROOT{joined}", "--format", "FORMAT", "--root", "ROOT"],
    }
    return cases.add("logs", readers, [text.encode("utf-16"), json.dumps([text]).encode(), *messages()])


def records(cases: Cases, world: World) -> Iterator[bytes]:
    """What whyload wrote itself: snapshots, alone or in a launcher's stream, and the journal of a repair."""
    small, large = (
        world.whyload("snapshot", *target).stdout for target in ([PROGRAM], ["-m", "jax", "--python", PYTHON])
    )
    first, second = world.write("/first.json", small), world.write("/second.json", small)
    journal = world.copy(CHECKOUT / "tests/repair/journal-1.json", "/var/lib/whyload/000001-host.json")
    readers = {
        first: ["diff", f"ROOT{first}", f"ROOT{second}", "--format", "FORMAT"],
        journal: ["check", "/usr/bin/stap", "--root", "ROOT", "--format", "FORMAT"],
    }
    return cases.add("records", readers, [large.encode(), f"0: {small}1: {small}".encode()])


def snapshot_edits(folder: Path) -> Iterator[bytes]:
    """For snapshots.c. The first two bytes of an input choose a snapshot, and the rest edit it."""
    snapshots = [case.stdin for case in snapshot_cases() if len(case.stdin) < LARGEST_SNAPSHOT]
    assert len(snapshots) > 255
    (folder / "cases").mkdir(exist_ok=True)
    (folder / "cases/snapshots").write_text("".join(f"{text}\n" for text in snapshots))
    return (struct.pack("<H", number) + random.Random(number).randbytes(6) for number in range(len(snapshots)))


OUTPUT = [
    b"Traceback (most recent call last):\n\1ImportError: libqxcb.so: gone\n\1E   OSError: qxcb\nE   more\n\2",
    b'Could not load the Qt platform plugin "xcb"\n\1a: undefined symbol: b\n\3',
]
SECRETS = [
    b"docker login -p a1 -u b:c\n--token\nabc HF_TOKEN='a b' password: x1y2z3 Authorization: Bearer abc",
    b"https://a:b/c@host/t/a1?sig=b&c=d user:word@host hf_aB3aB3aB3aB3aB3aB3 -----BEGIN PRIVATE KEY-----a-----END",
    rb'{"argv": ["--api-key", "a", "-c", "PWD=b"], "text": "{\"secret\": \"c\"}"}',
]


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        linker_for = functools.cache(Linker)
        world = World(Path(scratch, "root"), loaders.USUAL, linker_for)
        machine = furnished.furnish(World(Path(scratch, "machine"), loaders.USUAL, linker_for))
        cases = Cases(folder, machine.root)
        seeds = {
            "elf": elf_files(world),
            "ld_cache": caches(world),
            "bundles": offload_bundles(world),
            "fatbin": fat_binaries(world),
            "pe": windows_files(),
            "kfd": [
                b"simd_count 80\ngfx_target_version 100301\ndevice_id 29663\ndrm_render_minor 128\nunique_id 7\n",
                b"2,GPU-ab1,0x1\n1,0\n-\n10.3.0",
                b"RX 7900 XTX\ngfx90a:xnack-\nMI 300X\n9.0.10",
            ],
            "json": json_texts(),
            "requirement": [b"torch==2.1.0+cu118", b"jax[cuda12] (>=0.4rc1,!=0.5.*,~=0.4.2); os_name == 'posix'"],
            "hostlist": [b"login,node[01-03,07],gpu[9-10]"],
            "secrets": SECRETS,
            "output": OUTPUT,
            "installs": [
                (CHECKOUT / "tests/repair/journal-2/kept/changed").read_bytes(),
                b"Inst a (1 x [all]) []\nInst b [1] (2 x [amd64])\nRemv c [1]\n d depends on a.\na:all=config-files\n",
                b" Package Arch\nInstalling:\n a\n   noarch 1 x 1 k\n   replacing b 1\nUpgrading:\n c noarch 2 x\n",
                b'<to-install><solvable name="a" edition="1" arch="noarch"/></to-install> is needed by (installed) b',
            ],
            "packaging": package_files(),
            "python": python_sources(),
            "snapshots": snapshot_edits(folder),
            "shell": shell_files(cases, machine),
            "metadata": metadata(cases, machine),
            "imports": imports(cases, machine),
            "logs": logs(cases, machine),
            "records": records(cases, machine),
        }
        for target, contents in seeds.items():
            (folder / "seeds" / target).mkdir(parents=True)
            for number, content in enumerate(contents):
                (folder / "seeds" / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
