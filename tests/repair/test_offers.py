"""When `check` offers a repair, and what `fix` says of what it leaves."""

import json

import pytest

from support import small_tensorflow
from support.repairs import HOME, STATE, links
from support.small_tensorflow import PYTHON, SITE, SmallTensorFlow
from support.world import PROGRAM


def offer(shop, *target):
    report = shop.json("check", *(target or [PROGRAM]), status=1)
    return next(finding for finding in report["findings"] if finding["severity"] == "error")["repair"]


@pytest.mark.parametrize(
    "lines",
    [
        "LD_LIBRARY_PATH=/opt/foo/lib\n",
        "export LD_LIRARY_PATH=/opt/foo/lib\n",
        "export LD_LIBRARY_PATH=/opt/foo/lib\nexport LD_LIBRARY_PATH=/app\n",
    ],
    ids=["no export", "misspelt", "overwritten"],
)
def test_a_slip_in_a_start_up_file_gets_no_launcher(world, shop, off_path, lines):
    world.env["SHELL"] = "/bin/bash"
    assert "launcher" in offer(shop)["summary"]
    world.write(f"{HOME}/.bashrc", lines)
    assert offer(shop) is None


def test_a_misspelt_variable_gets_no_launcher(world, shop, off_path):
    world.env["LD_LIRARY_PATH"] = "/opt/foo/lib"
    assert offer(shop) is None


def test_a_module_comes_before_a_launcher(world, shop, off_path):
    world.write("/modules/foo/1", "#%Module\nprepend-path LD_LIBRARY_PATH /opt/foo/lib\n")
    world.env["MODULEPATH"] = "/modules"
    [finding] = shop.json("check", PROGRAM, status=1)["findings"]
    assert (finding["repair"], finding["fixes"][0]["commands"]) == (None, ["module load foo/1"])


def offer_of_run(shop, *words):
    shop.whyload("run", "--json", "--output", f"{STATE}/report", *words, status=127)
    [finding] = json.loads(shop.world.outer(f"{STATE}/report").read_text())["findings"]
    return finding["repair"]


def test_run_makes_the_same_offer_and_it_works(world, shop, off_path):
    world.mkdir("/elsewhere")
    options = ["--search", "/elsewhere"]
    offered = offer_of_run(shop, "--watch-all", *options, PROGRAM, "--token", "secret")
    assert offered == offer(shop, *options, PROGRAM)
    shop.whyload(*offered["commands"][0].split()[1:], "--yes")
    assert world.run(f"{PROGRAM}-launcher").ok


def test_run_offers_nothing_for_an_environment_that_it_did_not_check(shop, off_path):
    assert offer_of_run(shop, "--", "env", "-i", PROGRAM) is None


def test_a_launcher_that_is_there_is_named(world, shop, off_path):
    shop.fix()
    assert offer(shop)["summary"].startswith("repair 1 covers this")
    assert offer(shop)["commands"] == [f"{PROGRAM}-launcher"]
    assert offer(shop, world.program("/app/bin/other", needs=["libfoo.so.1"]))["summary"].startswith("let whyload")
    world.outer("/opt/foo").rename(world.outer("/opt/moved"))
    assert offer(shop)["summary"].startswith("let whyload")
    world.outer("/opt/moved").rename(world.outer("/opt/foo"))
    world.outer(f"{PROGRAM}-launcher").unlink()
    assert offer(shop)["summary"].startswith("let whyload")


@pytest.mark.parametrize(
    ("options", "command"), [([], "conda activate /env"), (["--kernel", "lab"], "jupyter console --kernel lab")]
)
def test_so_is_an_activate_script_or_a_kernel(world, shop, tensorflow, options, command):
    target = tensorflow(conda=True, runpath="/nowhere", version="2.12.0")
    world.write(f"{HOME}/.local/share/jupyter/kernels/lab/kernel.json", json.dumps({"argv": [PYTHON]}))
    shop.fix(*target, *options)
    assert offer(shop, *target)["commands"] == [command]


def test_faults_that_wait_for_a_gpu_come_first(world, shop):
    SmallTensorFlow().install(world)
    small_tensorflow.install_cuda(world, small_tensorflow.TOOLKIT)
    target = ["-m", "tensorflow", "--python", PYTHON]
    text = " ".join(shop.whyload("fix", *target).stdout.split())
    assert text.startswith("not repaired: 1 fault matters only with a GPU")
    assert "no fault" not in text
    for options in (["--require-gpu"], ["--driver", "550.54", "--gpu", "A100"]):
        assert links(shop.json("fix", "--dry-run", *target, *options, status=1))


def test_the_environments_own_optional_libraries_are_linked_too(world, shop, tensorflow):
    getters = [*small_tensorflow.GETTERS.values(), "Cupti", "Nccl"]
    target = tensorflow(toolkit=f"{SITE}/nvidia/all/lib", version="2.16.1", getters=getters)
    optional = {
        world.library(f"{SITE}/nvidia/{name}") for name in ("cupti/lib/libcupti.so.11.8", "nccl/lib/libnccl.so.2")
    }
    assert optional <= set(links(shop.fix(*target)).values())
