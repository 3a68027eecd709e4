"""Windows programs and DLLs, written without a compiler. The x64 ones really run: each function returns a number."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

X86, X64, ARM64 = 0x14C, 0x8664, 0xAA64
WINDOWS_PRODUCT = "Microsoft® Windows® Operating System"
SECTION_RVA, HEADERS = 0x1000, 0x200

Imports = Mapping[str, Sequence[str | int]]  # a number is an ordinal


def wide(text: str) -> bytes:
    return text.encode("utf-16-le")


def padded(data: bytes, unit: int = 4) -> bytes:
    return data + bytes(-len(data) % unit)


def version_resource(version: str, product: str) -> bytes:
    def node(key: str, value: bytes = b"", children: bytes = b"", is_text: bool = True) -> bytes:
        head = struct.pack("<HHH", 0, len(value) // (2 if is_text else 1), is_text)
        whole = padded(head + wide(f"{key}\0")) + padded(value) + children
        return struct.pack("<H", len(whole)) + whole[2:]

    a, b, c, d = map(int, f"{version}.0.0.0".split(".")[:4])
    fixed = struct.pack("<II8H28x", 0xFEEF04BD, 0x10000, *[b, a, d, c] * 2)
    strings = node("040904b0", children=node("ProductName", wide(f"{product}\0")))
    return node("VS_VERSION_INFO", fixed, node("StringFileInfo", children=strings), is_text=False)


def api_schema(hosts: Mapping[str, str]) -> bytes:
    """For the .apiset section. It has no hash table, which only speeds up the real loader."""
    values_at = 28 + 24 * len(hosts)
    texts_at = values_at + 20 * len(hosts)
    entries = values = texts = b""
    for name, host in hosts.items():
        at, size, hashed = texts_at + len(texts), 2 * len(name), 2 * name.rindex("-")
        entries += struct.pack("<6I", 1, at, size, hashed, values_at + len(values), 1)
        values += struct.pack("<5I", 0, 0, 0, at + size, 2 * len(host))
        texts += wide(name + host)
    return struct.pack("<7I", 6, texts_at + len(texts), 0, len(hosts), 28, 0, 31) + entries + values + texts


def manifest_for(*assemblies: str) -> str:
    identity = "<assemblyIdentity type='win32' name='{}' version='1.0.0.0'/>"
    needs = "".join(f"<dependentAssembly>{identity.format(name)}</dependentAssembly>" for name in assemblies)
    return f'<assembly manifestVersion="1.0">{identity.format("own")}<dependency>{needs}</dependency></assembly>'


@dataclass
class Pe:
    """An export is a name, or "name=DLL.other" for a forwarder. Their ordinals count from 1."""

    imports: Imports = field(default_factory=dict)
    exports: Sequence[str] = ("f",)
    delayed: Imports = field(default_factory=dict)
    is_dll: bool = True
    machine: int = X64
    linker: tuple[int, int] = (14, 30)
    version: str = ""
    product: str = "Example"
    manifest: str = ""
    dependent_load_flags: int = 0
    is_hybrid: bool = False  # ARM64EC or ARM64X
    clr_flags: int = 0
    api_sets: Mapping[str, str] = field(default_factory=dict)
    number: int = 0  # what its functions return

    def __bytes__(self) -> bytes:
        return _Writer(self).file()


class _Writer:
    def __init__(self, pe: Pe) -> None:
        self.pe = pe
        self.is_wide = pe.machine != X86
        self.body = bytearray(api_schema(pe.api_sets) if pe.api_sets else b"")
        self.directories = [(0, 0)] * 16

    def next_rva(self) -> int:
        self.body += bytes(-len(self.body) % 8)
        return SECTION_RVA + len(self.body)

    def add(self, data: bytes | str) -> int:
        rva = self.next_rva()
        self.body += f"{data}\0".encode() if isinstance(data, str) else data
        return rva

    def add_directory(self, index: int, data: bytes) -> None:
        self.directories[index] = (self.add(data), len(data))

    def add_function(self, number: int) -> int:
        return self.add(struct.pack("<BIB", 0xB8, number, 0xC3))

    def add_thunks(self, symbols: Sequence[str | int]) -> tuple[int, int]:
        flag, kind = (1 << 63, "Q") if self.is_wide else (1 << 31, "I")
        entries = [flag | each if isinstance(each, int) else self.add(f"\0\0{each}") for each in symbols]
        table = struct.pack(f"<{len(entries) + 1}{kind}", *entries, 0)
        return self.add(table), self.add(table)

    def add_imports(self) -> None:
        now = later = b""
        for dll, symbols in self.pe.imports.items():
            names, addresses = self.add_thunks(symbols)
            now += struct.pack("<5I", names, 0, 0, self.add(dll), addresses)
        for dll, symbols in self.pe.delayed.items():
            names, addresses = self.add_thunks(symbols)
            later += struct.pack("<5I12x", 1, self.add(dll), self.add(bytes(8)), addresses, names)
        if now:
            self.add_directory(1, now + bytes(20))
        if later:
            self.add_directory(13, later + bytes(32))

    def add_exports(self) -> None:
        function = self.add_function(self.pe.number)
        start = self.add(bytes(40))
        parts = [each.partition("=") for each in self.pe.exports]
        addresses = [self.add(forward) if forward else function for _, _, forward in parts]
        order = sorted(range(len(parts)), key=lambda index: parts[index][0])
        count = len(parts)
        tables = (
            self.add(struct.pack(f"<{count}I", *addresses)),
            self.add(struct.pack(f"<{count}I", *(self.add(parts[index][0]) for index in order))),
            self.add(struct.pack(f"<{count}H", *order)),
        )
        struct.pack_into("<12x7I", self.body, start - SECTION_RVA, self.add("own.dll"), 1, count, count, *tables)
        self.directories[0] = (start, self.next_rva() - start)

    def add_resources(self) -> None:
        leaves = [(16, 1, version_resource(self.pe.version, self.pe.product))] if self.pe.version else []
        leaves += [(24, 1 + self.pe.is_dll, self.pe.manifest.encode())] if self.pe.manifest else []
        top = struct.pack("<14xH", len(leaves))
        rest = b""
        for kind, number, data in leaves:
            at = 16 + 8 * len(leaves) + len(rest)
            top += struct.pack("<II", kind, 1 << 31 | at)
            rest += struct.pack("<14xHII14xHII", 1, number, 1 << 31 | at + 24, 1, 0x409, at + 48)
            rest += struct.pack("<II8x", self.add(data), len(data))
        if leaves:
            self.add_directory(2, top + rest)

    def add_settings(self) -> None:
        if self.pe.dependent_load_flags or self.pe.is_hybrid:
            config = bytearray(struct.pack("<I196xQ", 208, self.pe.is_hybrid))
            struct.pack_into("<H", config, 0x4E if self.is_wide else 0x36, self.pe.dependent_load_flags)
            self.add_directory(10, bytes(config))
        if self.pe.clr_flags:
            self.add_directory(14, struct.pack("<I12xI52x", 72, self.pe.clr_flags))

    def file(self) -> bytes:
        pe = self.pe
        entry = 0 if pe.is_dll else self.add_function(0)
        self.add_imports()
        if pe.exports:
            self.add_exports()
        self.add_resources()
        self.add_settings()
        self.add_directory(5, struct.pack("<II4x", SECTION_RVA, 12))  # it may load at any address
        body = padded(bytes(self.body), 512)
        optional = struct.pack("<HBB12xI4x", 0x20B if self.is_wide else 0x10B, *pe.linker, entry)
        optional += struct.pack("<Q", 0x180000000) if self.is_wide else struct.pack("<4xI", 0x10000000)
        size = SECTION_RVA + len(padded(body, 0x1000))
        optional += struct.pack("<II6H4xII4xHH", 0x1000, 512, 6, 0, 0, 0, 6, 0, size, HEADERS, 3, 0x140)
        optional += struct.pack("<4Q4xI" if self.is_wide else "<4I4xI", 1 << 20, 4096, 1 << 20, 4096, 16)
        optional += b"".join(struct.pack("<II", *each) for each in self.directories)
        flags = 0x22 | (0x2000 if pe.is_dll else 0)
        head = struct.pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE", pe.machine, 1, len(optional), flags)
        name = b".apiset" if pe.api_sets else b".all"
        section = struct.pack("<8s4I12xI", name, len(body), SECTION_RVA, len(body), HEADERS, 0xE0000060)
        return padded(head + optional + section, HEADERS) + body
