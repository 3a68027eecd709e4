"""Fills a world with a random graph of libraries, search paths and traps."""

import os
import random
from typing import Any

from support import loaders
from support.world import World

NAMES = [f"lib{letter}.so.1" for letter in "pqrst"]
HWCAPS = ["glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "tls", "x86_64", "i686"]


class Generator:
    def __init__(self, world: World, seed: int) -> None:
        self.world = world
        self.random = random.Random(seed)
        self.folders = ["/a", "/b", "/deep/c", "/app/lib", world.loader.default_folder]
        self.trouble = self.random.choice([0, 0.05, 0.1, 0.25])  # many worlds should get far enough to load
        self.versioned = {name for name in NAMES if self.chance(0.4)}
        self.has_legacy_subfolder = False
        self.opener = self.random.choice([None, None, "program", *NAMES[:2]])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def path_list(self, separators: str = ":") -> str:
        usual = [
            *self.folders[:4],
            "/a/",
            "/link",
            "/link/../c",
            "/none",
            "$ORIGIN",
            "${ORIGIN}/../lib",
            "$ORIGIN/../b",
            "a",
        ]
        odd = ["", "file", "/file", "/a/$LIB", "/b/$PLATFORM", "$ORIGINAL", "/loop", "loop"]
        entries = [
            self.random.choice(odd if self.chance(self.trouble) else usual) for _ in range(self.random.randint(1, 5))
        ]
        return self.random.choice(separators).join(entries) or "/none"

    def links_to(self, names: list[str], most: int) -> dict[str, Any]:
        needs = self.random.sample(names, self.random.randint(0, min(most, len(names))))
        imports = []
        for name in needs[:2]:
            symbol = self.random.choice(["f_", "data_"]) + name[3]
            if self.chance(0.5):
                imports.append(f"{symbol}@V2@{name}" if name in self.versioned else symbol)
        spec: dict[str, Any] = {"needs": needs, "imports": imports, "flags": []}
        for tag, probability in (("rpath", 0.45), ("runpath", 0.35)):
            if self.chance(probability):
                spec[tag] = self.path_list()
        if self.chance(0.3):
            spec["flags"] += ["-z", "now"]
        return spec

    def definitions(self, name: str) -> dict[str, Any]:
        symbols = [f"f_{name[3]}", f"data_{name[3]}"]
        if self.chance(self.trouble):
            choices: list[dict[str, Any]] = [
                {},
                {"defines": symbols},
                {"versions": {"V1": symbols}},
                {"versions": {"V1": symbols, "V2": ["g"]}},
            ]
            return self.random.choice(choices)
        return {"versions": {"V2": symbols}} if name in self.versioned else {"defines": symbols}

    def good_copy(self, path: str, name: str) -> None:
        spec = self.links_to([other for other in NAMES if other != name], 2) | self.definitions(name)
        if self.chance(self.trouble):
            spec["flags"] += ["-z", "nodefaultlib"]
        if name == self.opener:
            spec["opens"] = [NAMES[-1]]
            self.opener = None
        soname = self.random.choice([None, "libalias.so", *NAMES]) if self.chance(self.trouble) else name
        self.world.library(path, soname=soname, **spec)

    def trap(self, path: str) -> None:
        kind = self.random.choice(["dangling", "loop", "text", "class", "alias"])
        if kind == "text":
            self.world.write(path, "not a library\n" * 9)
        elif kind == "class":
            self.world.library(path, built_for=loaders.GLIBC[3 if self.world.loader.machine == "i386" else 4])
        else:
            targets = {"dangling": "gone", "loop": os.path.basename(path), "alias": f"/b/{self.random.choice(NAMES)}"}
            self.world.link(path, targets[kind])

    def copies(self, name: str) -> None:
        for folder in self.random.sample(self.folders, self.random.randint(2, 5)):
            path = f"{folder}/{self.random.choice(HWCAPS)}/{name}" if self.chance(0.15) else f"{folder}/{name}"
            self.has_legacy_subfolder |= os.path.dirname(path) != folder and "hwcaps" not in path
            if self.chance(self.trouble):
                self.trap(path)
            elif self.chance(0.15):
                self.good_copy(f"/store{path}", name)
                self.world.link(path, f"/store{path}")
            else:
                self.good_copy(path, name)

    def system_list(self) -> None:
        listed = self.random.sample(self.folders[:4], self.random.randint(1, 4))
        if self.world.loader.is_musl:
            self.world.write(f"/etc/ld-musl-{self.world.loader.machine}.path", "\n".join(listed))
            return
        # Some releases of ldconfig crash when they write a legacy subfolder in the older formats.
        formats = ["new"] if self.has_legacy_subfolder else ["new", "compat", "old"]
        self.world.ldconfig("-X", "-c", self.random.choice(formats), folders=listed)
        if self.chance(0.3):
            self.world.outer(f"{listed[0]}/{self.random.choice(NAMES)}").unlink(missing_ok=True)

    def fill(self) -> None:
        world = self.world
        world.mkdir("/deep/c")
        world.link("/link", "deep/c")
        world.link("/loop", "loop")
        world.write("/file", "text")
        for name in NAMES:
            self.copies(name)
        spec = self.links_to(NAMES, 3)
        spec["flags"] += ["-pie"] if self.chance(0.5) else []
        world.program(**spec, opens=self.random.sample(NAMES, 2) if self.opener == "program" else [])
        if self.chance(0.7):
            self.system_list()
        if self.chance(0.5):
            world.env["LD_LIBRARY_PATH"] = self.path_list("::;")
        if self.chance(0.15):
            world.env["LD_PRELOAD"] = self.random.choice(["", "/a/"]) + self.random.choice(NAMES)
        if self.chance(0.1):
            world.env["LD_BIND_NOW"] = "1"
