"""Random worlds, each run under its real loader. WHYLOAD_SEEDS=10000 runs more of them."""

import os
import re

import pytest

from support import loaders
from support.random_world import Generator

SEEDS = int(os.environ.get("WHYLOAD_SEEDS", "480"))
NOT_FOUND = re.compile(r"(lib\w+\.so\.1): cannot open shared|Error loading shared library (lib\w+\.so\.1)")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_model_agrees_with_the_loader(make_world, record_property, seed):
    world = make_world(loaders.ALL[seed % len(loaders.ALL)])
    Generator(world, seed).fill()
    report = world.agree()
    record_property("verdict", report.verdict)
    complaint = NOT_FOUND.search(world.run().stderr) if report.verdict == "broken" else None
    if complaint:
        assert (complaint[1] or complaint[2]) in [name for each in report.findings for name in each["libraries"]]
