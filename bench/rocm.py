"""A build for ROCm, beside its twin for CUDA. JAX's has compressed bundles, which are the slowest to read."""

import resource
import statistics
import subprocess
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
    """The stand-ins lie on the plugin's own search path, as NVIDIA's wheels do for its twin."""
    prefix = scratch / "environment"
    subprocess.run(["cp", "-al", prefix_of(real_rocm.JAX), prefix], check=True)
    standin_rocm.make(prefix, next(prefix.glob("lib/*/site-packages")) / "rocm/lib")
    words = ["check", "-m", "jax", "--python", str(prefix / "bin/python"), "--gpu", "MI250"]
    for_rocm = whyload(*words, env={"HOME": str(scratch)})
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
