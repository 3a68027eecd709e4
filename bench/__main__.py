"""Measures whyload beside its peers, for docs/contributing/figures.md. Exits 1 if a target is missed."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import environments, frameworks, logs, rocm, scaling, system, windows
from bench.measure import Row
from support.loaders import CACHE

ROWS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "tree": system.tree,
    "scan": system.scan,
    "tensorflow": frameworks.tensorflow,
    "torch": frameworks.torch,
    "rocm": rocm.twins,
    "windows": windows.torch,
    "module": environments.one_module,
    "modules": environments.many_modules,
    "environment": environments.whole,
    "explain": logs.explain,
    "run": frameworks.run,
    "diff": frameworks.diff,
    "scaling": scaling.scaling,
    "reads": frameworks.reads,
}


def install_peers() -> None:
    lines = Path(__file__).with_name("packages.txt").read_text().splitlines()
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status}"]
    missing = [
        name
        for name in lines
        if name[0] != "#" and subprocess.run([*query, name], capture_output=True, check=False).stdout != b"installed"
    ]
    if missing and os.getuid() != 0:
        sys.exit(f"The benchmarks need: sudo apt-get install {' '.join(missing)}")
    if missing:
        subprocess.run(["apt-get", "update", "-qq"], stdout=sys.stderr, check=False)
        install = ["apt-get", "install", "-qq", "-y", "--no-install-recommends", *missing]
        subprocess.run(install, stdout=sys.stderr, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=True)


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    system_name = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{model}, {len(os.sched_getaffinity(0))} cores, {system_name}, Linux {platform.release()}"


def print_tables(rows: list[Row]) -> None:
    for columns in dict.fromkeys(tuple(row.cells) for row in rows):
        print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
        for row in rows:
            if tuple(row.cells) == columns:
                print(f"| {' | '.join(row.cells.values())}{'' if row.holds else ' **missed**'} |")


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in ROWS]:
        sys.exit(f"There is no row {unknown[0]}. The rows are: {' '.join(ROWS)}")
    install_peers()
    CACHE.mkdir(parents=True, exist_ok=True)
    print(f"{hardware()}; load average at the start {os.getloadavg()[0]:.1f}")
    rows: list[Row] = []
    for name in names or ROWS:
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=CACHE, prefix="bench-") as scratch:  # hard links need one file system
            rows += ROWS[name](Path(scratch))
    print_tables(rows)
    return 0 if all(row.holds for row in rows) else 1


sys.exit(main(sys.argv[1:]))
