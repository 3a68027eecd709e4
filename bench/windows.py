"""whyload.exe beside the import, both under Wine. The start of a program there is a large part of a short run."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Command, Row, duration
from bench.rocm import cpu_seconds
from support.windows_sites import lay_over, site_of
from support.wine import LOADER, PYTHON, WHYLOAD_EXE, private_prefix

TARGET = 10


def wall_and_cpu(command: Command) -> tuple[float, float]:
    start = time.perf_counter()
    cpu = cpu_seconds(command)
    return time.perf_counter() - start, cpu


def torch(_: Path) -> Iterator[Row]:
    with private_prefix() as wine:
        lay_over(wine.site, site_of("torch==2.16.0"))
        wine.start()
        commands = [
            Command([LOADER, *words], env=wine.environment())
            for words in (
                [str(WHYLOAD_EXE), "check", "-m", "torch", "--python", PYTHON],
                [PYTHON, "-c", "import torch"],
                [str(WHYLOAD_EXE), "--version"],
            )
        ]
        rounds = [[*map(wall_and_cpu, commands)] for _ in range(6)][1:]  # the first writes the bytecode
    for index, measure in enumerate(["Wall time", "CPU time, without Wine's server"]):
        ours, peer, start = (statistics.median(each[column][index] for each in rounds) for column in range(3))
        cells = {
            "Under Wine": measure,
            "`check -m torch`": duration(ours),
            "`import torch`": duration(peer),
            "`--version`": duration(start),
            "whyload is": f"{peer / ours:.3g} times as fast",
            "Target": f"{TARGET} times",
        }
        yield Row(cells, peer / ours >= TARGET)
