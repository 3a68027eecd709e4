"""whyload against conda-forge's HIP, which is newer than Debian's and too large for the other tests."""

import pytest

from setup.fetch_rocm import ROCM
from setup.real_parts import Part
from support import amd_machine, rocm
from support.amd_machine import MI300, RX_6700, RX_7900, RX_9070
from support.rocm_cases import OVERRIDE, OVERRIDES, THREE_CARDS, VISIBILITY, agree, name_of, plug_in

WITHOUT_IMAGES = {"HSA_DISABLE_IMAGE": "1"}  # the stand-in has no tiling tables


@pytest.fixture(scope="module", params=["6.0.2", "6.3.3"])
def runtime(request, tmp_path_factory):
    libraries = Part("conda-whole", f"hip-runtime-amd={request.param}").folder() / "lib"
    return rocm.build(tmp_path_factory.mktemp("rocm"), libraries, ROCM / "usr/bin/rocminfo")


@pytest.fixture
def machine(world, runtime):
    runtime.install(world)
    world.env = WITHOUT_IMAGES
    return world


def agree_under(machine, settings):
    for variables in settings:
        print(name_of(variables))
        machine.env = WITHOUT_IMAGES | variables
        agree(machine)


def test_visible_devices(machine):
    plug_in(machine, *THREE_CARDS)
    agree_under(machine, VISIBILITY)


def test_overrides(machine):
    plug_in(machine, RX_6700)
    agree_under(machine, [{name: value} for name in (OVERRIDE, f"{OVERRIDE}_1") for value in OVERRIDES])


def test_the_override_of_one_gpu_counts_only_those_in_reach(machine):
    plug_in(machine, RX_7900, RX_6700, RX_7900)
    agree_under(machine, [{f"{OVERRIDE}_2": "10.3.0"}, {f"{OVERRIDE}_0": "nonsense"}])
    machine.outer(amd_machine.render_node(0)).unlink()
    agree_under(machine, [{f"{OVERRIDE}_1": "10.3.0"}])


@pytest.mark.parametrize(
    "card", [RX_7900, RX_9070, MI300, amd_machine.Radeon("gfx950", "75a0")], ids=lambda card: card.target
)
def test_which_gpus_it_knows(machine, card):
    plug_in(machine, card)
    agree(machine)
    agree(machine, rocm.ROCMINFO)


def test_one_denied_render_node_costs_every_gpu(machine):
    plug_in(machine, *THREE_CARDS)
    machine.become(1000)
    amd_machine.restrict(machine, amd_machine.render_node(1))
    agree(machine).only("gpu-no-permission")
