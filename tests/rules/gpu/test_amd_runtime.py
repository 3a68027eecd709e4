"""whyload against the real rocminfo and HIP of ROCm 5.2, over a stand-in for the kernel driver."""

import re
import subprocess

import pytest

from support import amd_machine, rocm
from support.amd_machine import IGPU_680M, MI250, MI300, RENDER_GROUP, RX_6700, RX_6800, RX_7900, render_node
from support.needs import need_tool
from support.rocm import HIP_LIST, HIP_RAND, ROCMINFO
from support.rocm_cases import CUDA, HIP, OVERRIDE, OVERRIDES, ROCR, THREE_CARDS, VISIBILITY, agree, name_of, plug_in
from support.whyload import advice, commands, evidence, read_report

USER = 1000


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return rocm.debian_rocm(tmp_path_factory.mktemp("rocm"))


@pytest.fixture
def machine(world, runtime):
    runtime.install(world)
    return world


def inside(world, *arguments):
    return read_report(world.whyload_inside(arguments[0], "--json", *arguments[1:]))


def test_hip_lists_what_is_predicted(machine):
    plug_in(machine, *THREE_CARDS)
    for variables in VISIBILITY:
        print(name_of(variables))
        machine.env = variables
        agree(machine)


def test_rocminfo_obeys_only_rocr(machine):
    plug_in(machine, *THREE_CARDS)
    for variables in ({}, {HIP: "9"}, {CUDA: ""}, {ROCR: "2,1", HIP: "0"}, {ROCR: ""}, {OVERRIDE: "10.3"}):
        machine.env = variables
        agree(machine, ROCMINFO)


def test_each_spelling_of_the_override(machine):
    plug_in(machine, RX_6700)
    for value in OVERRIDES:
        print(repr(value))
        machine.env = {OVERRIDE: value}
        report = agree(machine)
        if report.verdict == "broken":
            assert commands(report.only("gpu-hidden")) == f"export {OVERRIDE}=10.3.0"


def test_this_release_ignores_the_override_of_one_gpu(machine):
    plug_in(machine, RX_6700)
    machine.env = {f"{OVERRIDE}_1": "nonsense"}
    assert agree(machine).verdict == "ok"


@pytest.mark.parametrize("card", [RX_7900, MI300], ids=lambda card: card.target)
def test_a_gpu_that_is_newer_than_the_runtime(machine, card):
    plug_in(machine, card)
    assert card.target in agree(machine).only("gpu-arch-unsupported")["title"]
    agree(machine, HIP_RAND).only("gpu-arch-unsupported")


def test_a_runtime_that_knows_only_the_integrated_gpu(machine):
    plug_in(machine, RX_7900, IGPU_680M)
    assert rocm.listed_by_hip(machine) == [(amd_machine.address(1), "gfx1035")]
    assert "gfx1100" in machine.check(HIP_LIST).only("gpu-arch-unsupported")["title"]


def test_an_unknown_gpu_counts_for_rocr_but_not_for_hip(machine):
    plug_in(machine, RX_7900, MI250, RX_6800)
    for variables in ({}, {ROCR: "1"}, {HIP: "1"}, {ROCR: "0"}):
        machine.env = variables
        agree(machine)


def test_an_override_that_cures_an_old_runtime(machine):
    plug_in(machine, amd_machine.IGPU_RAPHAEL)
    assert machine.follow(agree(machine).only("gpu-arch-unsupported"), HIP_LIST) == 1


def test_a_missing_render_node_renumbers_the_others(machine):
    plug_in(machine, *THREE_CARDS)
    machine.outer(render_node(0)).unlink()
    for variables in ({}, {ROCR: "0"}, {HIP: "1"}, {HIP: "2"}):
        machine.env = variables
        agree(machine)


@pytest.mark.parametrize(
    ("card", "cure"), [(RX_6800, f"unset {OVERRIDE}"), (RX_6700, f"export {OVERRIDE}=10.3.0")], ids=["unset", "replace"]
)
def test_the_runtime_takes_another_family_on_trust(machine, card, cure):
    plug_in(machine, card)
    machine.env = {OVERRIDE: "9.0.10"}
    assert rocm.listed_by_hip(machine) == [(amd_machine.address(0), "gfx90a")]
    finding = machine.check(HIP_RAND).only("gpu-arch-unsupported")
    assert commands(finding) == cure
    assert machine.follow(finding, HIP_RAND) == 1


def test_an_override_for_the_card_misnames_the_integrated_gpu(machine):
    plug_in(machine, IGPU_680M, MI250)
    machine.env = {OVERRIDE: "9.0.10"}
    finding = machine.check(HIP_LIST).only("gpu-arch-unsupported")
    done = machine.shell(f"{commands(finding)}\n{HIP_LIST}")
    assert done.stdout == f"{amd_machine.address(1)} gfx90a\n"


def with_user(world, members=""):
    world.write("/etc/passwd", f"root:x:0:0::/:/bin/sh\nann:x:{USER}:{USER}::/:/bin/sh\n", 0o644)
    world.write("/etc/group", f"root:x:0:\nsudo:x:27:ann\nrender:x:{RENDER_GROUP}:{members}\nann:x:{USER}:\n", 0o644)
    world.write("/usr/bin/sudo", "")
    world.become(USER)


def after_login(world, command):
    world.user = None
    return world.execute("/bin/busybox", "su", "ann", "-c", command)


@pytest.mark.parametrize("nodes", [["/dev/kfd"], [render_node(1)], ["/dev/kfd", render_node(0), render_node(1)]])
def test_joining_the_group_cures_a_denied_node(machine, nodes):
    plug_in(machine, MI250, MI250)
    with_user(machine)
    amd_machine.restrict(machine, *nodes)
    finding = agree(machine).only("gpu-no-permission")
    assert re.findall(r"/dev/[\w/]+", finding["title"]) == nodes
    assert commands(finding) == "sudo usermod -aG render ann"
    assert after_login(machine, HIP_LIST).returncode == 1
    subprocess.run(
        [need_tool("usermod", "passwd"), "--prefix", machine.root, *commands(finding).split()[2:]], check=True
    )
    assert after_login(machine, f"{HIP_LIST} && whyload check {HIP_LIST}").returncode == 0


def test_a_member_who_has_not_logged_in_again(machine):
    plug_in(machine, MI250)
    with_user(machine, members="ann")
    amd_machine.restrict(machine, "/dev/kfd")
    finding = agree(machine).only("gpu-no-permission")
    assert "log out and in again" in advice(finding)
    assert commands(finding) == "newgrp render"
    assert after_login(machine, HIP_LIST).returncode == 0


def test_a_container_that_was_not_given_the_nodes(machine):
    machine.write("/.dockerenv", "")
    amd_machine.kernel_driver(machine, MI250)
    assert "--device /dev/kfd --device /dev/dri" in advice(agree(machine).only("container-no-gpu"))
    plug_in(machine, MI250)
    assert agree(machine).verdict == "ok"


def test_a_card_without_its_driver(machine):
    amd_machine.plug_in(machine, RX_6800)
    assert commands(agree(machine).only("driver-missing")) == "modprobe amdgpu"


def test_under_wsl_the_usual_runtime_finds_nothing(machine):
    amd_machine.wsl(machine)
    assert "--usecase=wsl" in advice(agree(machine).only("driver-missing"))


@pytest.mark.parametrize(
    "variables", [{OVERRIDE: "10.3"}, {OVERRIDE: ""}, {ROCR: "0", HIP: "1"}, {ROCR: "4"}, {CUDA: "3"}], ids=name_of
)
def test_fix_writes_a_launcher_and_undo_takes_it_back(machine, variables):
    plug_in(machine, RX_6700 if variables.get(OVERRIDE) else MI250)
    machine.env = variables | {"HOME": "/home"}
    machine.mkdir("/home")
    assert machine.execute(HIP_RAND).returncode != 0
    done = machine.whyload_inside("fix", "--yes", HIP_RAND)
    assert done.returncode == 0, done.stdout + done.stderr
    assert rocm.listed_by_hip(machine, f"{HIP_RAND}-launcher")
    assert machine.whyload_inside("undo", "--yes").returncode == 0
    assert not machine.outer(f"{HIP_RAND}-launcher").exists()


def test_fix_leaves_the_gpus_of_a_job_alone(machine):
    plug_in(machine, MI250)
    machine.env = {ROCR: "", "SLURM_JOB_ID": "7", "HOME": "/home"}
    machine.mkdir("/home")
    done = machine.whyload_inside("fix", "--yes", HIP_LIST)
    assert done.returncode == 1
    assert "scheduler's job" in done.stdout
    assert not machine.outer(f"{HIP_LIST}-launcher").exists()


def test_run_names_the_cause_of_a_real_failure(machine):
    plug_in(machine, MI250)
    machine.env = {HIP: "1", "AMD_LOG_LEVEL": "3"}
    done = machine.whyload_inside("run", "--", HIP_LIST)
    assert "hipErrorNoDevice" in done.stderr
    assert re.findall(r"^error.*?\[([\w-]+)\]", done.stdout + done.stderr, re.MULTILINE | re.DOTALL) == ["gpu-hidden"]
    assert "nvidia" not in (done.stdout + done.stderr).lower()
    machine.env = {}
    assert machine.whyload_inside("run", "--", HIP_LIST).returncode == 0


def test_env_keeps_the_override(machine):
    plug_in(machine, RX_6700)
    machine.env = {OVERRIDE: "10.3.0", "JAVA_HOME": "/x"}
    printed = machine.whyload_inside("env", HIP_RAND).stdout
    assert "JAVA_HOME" not in printed
    machine.env = {}
    assert machine.shell(f"set -a\n{printed}\n{HIP_RAND}").returncode == 0


def test_diff_finds_the_variable(machine):
    plug_in(machine, MI250)
    for name, variables in (("good", {}), ("bad", {OVERRIDE: "9.0"})):
        machine.env = variables
        machine.write(f"/{name}.json", machine.whyload_inside("snapshot", HIP_LIST).stdout)
    printed = machine.whyload_inside("diff", "/good.json", "/bad.json").stdout
    assert OVERRIDE in printed.split("\n\n")[0]


def test_the_line_that_sets_a_bad_override_is_named(machine):
    plug_in(machine, MI250)
    machine.write("/home/.bashrc", f"export {OVERRIDE}=9.0\n")
    machine.env = {OVERRIDE: "9.0", "HOME": "/home", "SHELL": "/bin/bash"}
    assert ".bashrc" in evidence(inside(machine, "check", HIP_LIST).only("gpu-hidden"))


def test_an_override_that_cron_does_not_get(machine):
    plug_in(machine, RX_6700)
    machine.env = {OVERRIDE: "10.3.0"}
    assert rocm.listed_by_hip(machine, HIP_RAND)
    finding = inside(machine, "check", "--as", "cron", HIP_RAND).only("env-dropped")
    assert OVERRIDE in finding["title"]


def test_fix_sets_the_override_and_hides_the_integrated_gpu(machine):
    plug_in(machine, IGPU_680M, RX_6700)
    machine.env = {"HOME": "/home"}
    machine.mkdir("/home")
    assert machine.execute(HIP_RAND).returncode != 0
    done = machine.whyload_inside("fix", "--yes", HIP_RAND)
    assert done.returncode == 0, done.stdout + done.stderr
    assert rocm.listed_by_hip(machine, f"{HIP_RAND}-launcher") == [(amd_machine.address(1), "gfx1030")]
