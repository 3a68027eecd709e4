import json

import pytest

from support import machines
from support.machines import A100
from support.small_tensorflow import PYTHON, TOOLKIT, SmallTensorFlow, install_cuda
from support.snapshots import saved
from support.whyload import STATIC_WHYLOAD, WHYLOAD

# The cluster runs the static build, so a run under the sanitizers would only repeat it.
collect_ignore = ["test_slurm.py"] if WHYLOAD != STATIC_WHYLOAD else []


@pytest.fixture
def take(world):
    """Saves a snapshot of the world beside it, and gives its path."""

    def save(name, *arguments):
        path = world.root.parent / name
        path.write_text(saved(world.whyload("snapshot", *arguments)))
        return str(path)

    return save


@pytest.fixture
def gpu_node(world):
    """A healthy machine with TensorFlow and two GPUs. Gives the arguments that check it."""
    SmallTensorFlow(code="80").install(world)
    install_cuda(world, TOOLKIT)
    machines.bare_metal(world, "535.104.05", A100, A100)
    world.env["LD_LIBRARY_PATH"] = TOOLKIT
    return ["-m", "tensorflow", "--python", PYTHON]


@pytest.fixture
def good_and_bad(world):
    """Two snapshots of a program, as JSON: one with LD_LIBRARY_PATH, and one that fails without it."""
    world.library("/opt/x/lib/libx.so.1")
    program = world.program(needs=["libx.so.1"])
    bad = json.loads(saved(world.whyload("snapshot", program)))
    world.env["LD_LIBRARY_PATH"] = "/opt/x/lib"
    return json.loads(saved(world.whyload("snapshot", program))), bad
