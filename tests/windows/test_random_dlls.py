"""Seeded random DLLs, folders and calls: the model must load the same files as Wine's loader, and fail where it does.
WHYLOAD_DLL_GRAPHS sets how many graphs are tried."""

import os
import random
import subprocess
from collections import Counter
from pathlib import Path

from support.pe_files import X86, Pe
from support.whyload import WHYLOAD
from support.windows_drive import Drive, windows_path
from support.wine import PYTHON

GRAPHS = int(os.environ.get("WHYLOAD_DLL_GRAPHS", "120"))
IN_ONE_PROCESS = 30
FOLDERS = ["one", "two", "three", "four"]
FLAGS = [0, 0, 0, 0x8, 0x8, 0x1000, 0x1100, 0x1100, 0x1100, 0x500, 0x600, 0x900, 0x108]


class Graph:
    def __init__(self, drive, seed, default_flags):
        self.random = random.Random(seed)
        self.top = f"graphs/{seed}"
        self.names = [f"g{seed}{letter}" for letter in "abcdef"]
        self.has_bad_files = self.random.random() < 0.25
        self.has_cycles = self.random.random() < 0.25
        self.files = []
        self.calls = [("start", 0, self.folder()), ("default", default_flags, ""), self.new_path()]
        for folder in FOLDERS:
            (drive.root / self.top / folder).mkdir(parents=True)
        for index in range(len(self.names)):
            self.add_copies(drive, index)
        for _ in range(4):
            self.add_calls()

    def folder(self):
        return windows_path(f"{self.top}/{self.random.choice(FOLDERS)}")

    def new_path(self):
        return "path", 0, ";".join(self.folder() for _ in range(self.random.randrange(5)))

    def spelling(self, name):
        return self.random.choice([f"{name}.dll", f"{name}.dll", f"{name}.DLL".upper(), name])

    def dll(self, index):
        chance = self.random.random
        if self.has_bad_files and chance() < 0.2:
            return self.random.choice([Pe(machine=X86), b"text\n" * 100, bytes(Pe())[:300]])
        later = self.names[index + 1 :]
        others = self.names[:index] + later if self.has_cycles else later
        symbols = ["f", "g", 1, 2] * 8 + ["absent", 9]
        imports = {self.spelling(name): self.random.sample(symbols, 2) for name in others if chance() < 0.35}
        forward = f"={self.random.choice(later)}.{self.random.choice(['f', 'g', '#1'])}" if later else ""
        return Pe(imports, ["f", "g" + (forward if chance() < 0.2 else "")])

    def add_copies(self, drive, index):
        places = [f"{self.top}/{folder}" for folder in FOLDERS if self.random.random() < 0.55]
        places += [folder for folder in ("Python311", "windows/system32", "windows") if self.random.random() < 0.22]
        self.files += [drive.put(f"{place}/{self.names[index]}.dll", self.dll(index)) for place in places]

    def add_calls(self):
        for call in self.random.choices(["add", "add", "add", "remove", "set", "path"], k=2):
            added = Counter(text for made, _, text in self.calls if made == "add")
            added -= Counter(text for made, _, text in self.calls if made == "remove")
            if call == "path":
                self.calls.append(self.new_path())
            elif call == "remove" and added:
                self.calls.append((call, 0, self.random.choice(sorted(added))))
            elif call == "set":
                self.calls.append((call, self.random.randrange(2), self.folder()))
            else:
                self.calls.append(("add", 0, self.folder()))
        by_path = self.random.random() < 0.7
        name = self.random.choice(self.files) if by_path else self.spelling(self.random.choice(self.names))
        self.calls.append(("load", self.random.choice(FLAGS if by_path else [0, 0, 0x1000, 0x400, 0x1100]), name))


def model(root, calls):
    lines = "".join("{}\t{}\t{}\n".format(*call) for call in calls)
    command = [WHYLOAD.with_name("loader_calls"), root, PYTHON]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return lines, [line.split("\t") for line in done.stdout.splitlines()]


def compare(graph, results):
    """Wine loads a DLL whose imports are missing, and only warns. After that, the two processes differ."""
    for call, ((error, *paths), (real_error, *real_paths), log) in zip(
        (call for call in graph.calls if call[0] == "load"), results, strict=True
    ):
        where = f"{call} in {graph.calls}\n{log}"
        if real_error == "0" and "No implementation for" in log:
            assert error != "0", where
            yield "unbound"
            return
        # For a bad dependency Wine gives 126, where Windows has 193.
        assert error == real_error or (graph.has_bad_files and "0" not in (error, real_error)), where
        yield real_error
        if error != "0" and (real_paths or graph.has_cycles):  # Wine does not undo cycles and forwarders cleanly
            return
        assert sorted(map(str.lower, paths)) == sorted(map(str.lower, real_paths)), where


def test_the_model_loads_what_wine_loads(own_wine):
    drive = Drive(own_wine.drive)
    seen = Counter()
    for first in range(0, GRAPHS, IN_ONE_PROCESS):
        default_flags = 0x1000 if first // IN_ONE_PROCESS % 4 == 3 else 0  # a process cannot take them back
        graphs = [Graph(drive, seed, default_flags) for seed in range(first, first + IN_ONE_PROCESS)]
        lines, modelled = model(drive.root, [call for graph in graphs for call in graph.calls])
        script = Path(__file__).with_name("loader_calls.py")
        done = own_wine.python(script, input=lines, env={"WINEDEBUG": "warn+module"})
        real = [line.split("\t") for line in done.stdout.splitlines()]
        results = list(zip(modelled, real, done.stderr.split("END OF CALL")[:-1], strict=True))
        for index, graph in enumerate(graphs):
            seen.update(compare(graph, results[4 * index : 4 * index + 4]))
    print(dict(seen))
    assert {*seen} >= {"0", "87", "126", "193", "unbound"}
    assert seen["0"] > GRAPHS
