"""A build for ROCm, beside its twin for CUDA. JAX's has compressed bundles, which are the slowest to read."""

import resource
import statistics
from collections.abc import Iterator
from pathlib import Path

from bench.frameworks import check, prefix_of
from bench.measure import Command, Row, duration, whyload
from setup import real_builds, real_rocm
from support import standin_rocm


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command.run()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def twins(scratch: Path) -> Iterator[Row]:
    prefix = prefix_of(real_rocm.JAX)
    standin_rocm.make(prefix, scratch)
    env = {"HOME": str(scratch), "LD_LIBRARY_PATH": str(scratch)}
    for_rocm = whyload("check", "-m", "jax", "--python", prefix / "bin/python", "--gpu", "MI250", env=env)
    for_cuda = check(prefix_of(real_builds.JAX), "jax", scratch)
    rounds = [(cpu_seconds(for_rocm), cpu_seconds(for_cuda)) for _ in range(31)]
    ours, twin = map(statistics.median, zip(*rounds, strict=True))
    cells = {
        "CPU time": "`check -m jax`",
        "For ROCm": duration(ours),
        "For CUDA": duration(twin),
        "Target": "no longer",
    }
    yield Row(cells, ours <= twin)
