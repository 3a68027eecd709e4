"""A scratch root that holds each file, framework and command that the manual's examples name."""

import gzip
import json

from support import small_frameworks
from support.small_tensorflow import PYTHON, SITE, TOOLKIT, SmallTensorFlow, install_cuda
from support.whyload import STATIC_WHYLOAD
from support.world import DEFAULT_PATH, World

HOME = "/home/me"
LOG = "ImportError: libcudnn.so.8: cannot open shared object file: No such file or directory\n"

# Commands that need a cluster, a daemon or another user only pass on what they are given.
SCRIPTS = {
    "sudo": 'exec "$@"',
    "srun": "until [ $1 = whyload ]; do shift; done; "
    'for task in 0 1; do SLURM_PROCID=$task SLURM_STEP_NUM_TASKS=2 "$@"; done',
    "pdsh": 'shift 2; for node in node01 node02; do "$@" | sed "s/^/$node: /"; done',
    "docker": "cat /own.pid",
    "dot": "cat",
    "make": ":",
    "ncu": ":",
    "whyload": '/real/whyload "$@"; status=$?; echo $status >>/statuses; exit $status',
}


def _add_python(world: World) -> None:
    small_frameworks.install_python(world)
    small_frameworks.install_torch(world)
    small_frameworks.install_jax(world)
    SmallTensorFlow().install(world)
    install_cuda(world, TOOLKIT)
    world.link("/env/bin/python", "python3.11")
    for module in ("cv2", "jpype"):
        world.write(f"{SITE}/{module}/__init__.py", "")
    world.write(f"{SITE}/opencv_python-4.10.dist-info/METADATA", "Name: opencv-python\nVersion: 4.10\n")
    world.write(f"{SITE}/opencv_python-4.10.dist-info/RECORD", "cv2/__init__.py,,\n")
    for environment in ("envs/tf", "miniforge3/envs/train", ".venv"):
        world.link(f"{HOME}/{environment}", "/env")
    kernel = {"argv": [PYTHON, "-m", "ipykernel_launcher"], "display_name": "TensorFlow"}
    world.write(f"{HOME}/.local/share/jupyter/kernels/tf214/kernel.json", json.dumps(kernel))
    world.write(f"{HOME}/train.py", "import tensorflow\n")


def _add_programs(world: World) -> None:
    world.library("/opt/zlib/lib/libz.so.1")
    world.library(f"{HOME}/my_ops.so")
    for path in (f"{HOME}/train", f"{HOME}/serve", "/opt/app/bin/serve", f"{HOME}/rootfs/usr/local/bin/serve"):
        world.program(path, needs=["libz.so.1"])
    for path in ("/usr/bin/git", f"{HOME}/kernel", f"{HOME}/viewer"):
        world.program(path)


def _add_commands(world: World) -> None:
    world.shell("")
    world.link_tool(STATIC_WHYLOAD, "/real/whyload")
    for name, script in SCRIPTS.items():
        world.write(f"/usr/bin/{name}", f"#!/bin/sh\n{script}\n")


def _add_history(world: World) -> None:
    """Logs, snapshots, and repairs to undo."""
    for name in ("train.log", "slurm-4711.out"):
        world.write(f"{HOME}/{name}", LOG)
    world.write(f"{HOME}/slurm-4711.out.gz", gzip.compress(LOG.encode()))
    lines = [f"whyload snapshot -m torch >{name}.json" for name in ("terminal", "pycharm", "last-week", "node17")]
    for number in range(4):
        program = world.program(f"/opt/old{number}/bin/tool", needs=["libz.so.1"], runpath="$ORIGIN")
        lines.append(f"whyload fix --yes {program}")
    done = world.shell("\n".join(lines))
    assert done.returncode == 0, done.stdout + done.stderr


def furnish(world: World) -> None:
    _add_python(world)
    _add_programs(world)
    _add_commands(world)
    world.write("/etc/passwd", f"root:x:0:0::{HOME}:/bin/sh\n")
    for folder in ("/tmp", "/var/lib", "/var/cache"):
        world.mkdir(folder)
    world.cwd = HOME
    world.env = {"HOME": HOME, "CONDA_PREFIX": "/env", "PATH": f"/env/bin:{DEFAULT_PATH}"}
    _add_history(world)
