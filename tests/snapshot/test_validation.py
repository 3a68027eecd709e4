"""Facts that contradict each other are refused by key. Each case is a real snapshot with one such edit."""

import json
import re

import pytest

from support.snapshots import SAMPLES, compact, replay
from support.whyload import run_whyload

TARGET = ".targets[0].facts"
LOAD = f"{TARGET}.load"
REQUEST = f"{LOAD}.requests[2]"
ATTEMPT = f"{REQUEST}.attempts[0]"
PACKAGE = {"name": "torch", "version": "2.5.1"}
CACHE_MISS = {"via": "cache", "outcome": "absent", "detail": "does not exist"}
FOREIGN = {"via": "target", "path": "/a", "outcome": "other_machine", "detail": "is for i386", "fatal": True}
STALE = {"label": "a", "host": "b", "time": "c", "links": [{"staleness": "winning", "path": "/a", "target": "/b"}]}


def edited(sample, edits):
    """Keys are as jq has them. A value of None takes the member out."""
    snapshot = json.loads((SAMPLES / f"{sample}.json").read_text())
    for key, value in edits.items():
        *steps, last = (int(step) if step.isdigit() else step for step in re.findall(r"\w+", key))
        parent = snapshot
        for step in steps:
            parent = parent[step] if isinstance(step, int) else parent.setdefault(step, {})
        assert value is not None or last in parent, key
        parent[last] = value
    return compact(snapshot)


def with_change(**members):
    return {"distributions": [{"package": PACKAGE, "changes": [{"path": "/a.so", **members}]}]}


def assert_refused(snapshot, key):
    for command in (["check", "--snapshot", "-"], ["diff", SAMPLES / "program.json", "-"]):
        done = run_whyload(*command, input=snapshot)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert f" is damaged: {key} " in done.stderr


@pytest.mark.parametrize(
    ("sample", "key"),
    [
        ("program", ".facts.arguments"),
        ("program", ".targets[0].builds"),
        ("program", f"{LOAD}.target"),
        ("program", f"{LOAD}.libc"),
        ("program", f"{LOAD}.machine"),
        ("program", f"{LOAD}.objects[2].via"),
        ("program", f"{LOAD}.requests[0].name"),
        ("interpreter", f"{LOAD}.program"),
        ("interpreter", f"{LOAD}.requests[1].attempts"),
        ("interpreter", f"{LOAD}.requests[1].attempts[0].path"),
        ("denied", f"{ATTEMPT}.detail"),
        ("denied", f"{ATTEMPT}.barrier"),
        ("symbols", f"{LOAD}.libc"),
        ("symbols", f"{LOAD}.unbound[0].version"),
        ("symbols", f"{LOAD}.unbound[0].provider"),
        ("symbols", f"{LOAD}.unbound[1].symbol"),
        ("module", f"{TARGET}.python"),
        ("module", f"{TARGET}.python.version"),
        ("jvm", f"{TARGET}.python.version"),
        ("jax-assumed", f"{TARGET}.python.prefix"),
        ("jax-assumed", f"{TARGET}.framework"),
        ("jax-assumed", f"{TARGET}.xla.flags"),
        ("jax-assumed", f"{TARGET}.xla.ptxas.path"),
        ("profiler", ".facts.gpu.module.source"),
        ("machine", ".facts.gpu.module.kernel_release"),
    ],
)
def test_a_member_that_others_depend_on_is_taken_out(sample, key):
    assert_refused(edited(sample, {key: None}), key)


CONTRADICTIONS = {
    f"{LOAD}.objects[0].request": ("program", {f"{LOAD}.requests[0].requester": 0}),
    f"{LOAD}.objects[2].request": ("program", {f"{REQUEST}.object": None}),
    f"{LOAD}.objects[2].path": ("program", {f"{REQUEST}.attempts": None}),
    f"{LOAD}.objects[2].via is preload,": ("program", {f"{LOAD}.objects[2].via": "preload"}),
    f"{LOAD}.objects[2].via is env,": ("program", {f"{LOAD}.objects[2].via": "env"}),
    f"{LOAD}.objects[2].via names": ("program", {f"{LOAD}.objects[2].path": "/a", f"{REQUEST}.attempts": None}),
    f"{REQUEST}.purpose": ("program", {f"{REQUEST}.asked": "preload"}),
    f"{ATTEMPT}.folder": ("program", {f"{ATTEMPT}.via": "rpath"}),
    f"{ATTEMPT}.outcome is loaded,": ("denied", {f"{ATTEMPT}.outcome": None}),
    f"{ATTEMPT}.outcome is secure_mode,": ("denied", {f"{ATTEMPT}.outcome": "secure_mode"}),
    f"{REQUEST}.attempts[1].path": ("denied", {f"{REQUEST}.name": "/a/libx.so.1"}),
    f"{LOAD}.requests[1].attempts[0].path": ("interpreter", {f"{LOAD}.requests[1].attempts": [CACHE_MISS]}),
    f"{LOAD}.requests[1].attempts[0].outcome": (
        "interpreter",
        {f"{LOAD}.requests[1].attempts": [FOREIGN], f"{LOAD}.machine": None},
    ),
    f"{LOAD}.requests[1].attempts": (
        "interpreter",
        {f"{LOAD}.requests[1].attempts": None, f"{LOAD}.requests[1].asked": "needed"},
    ),
    ".targets[0].replies[0].trial.load.target": ("interpreter", {".targets[0].replies[0].trial.load": {}}),
    f"{TARGET}.framework.why_no_gpu": (
        "jax-assumed",
        {f"{TARGET}.framework.gpu_build": None, f"{TARGET}.framework.why_no_gpu": None},
    ),
    ".facts.environment.launch.values[0]": ("symbols", {".facts.environment.launch.values[0]": "LD_LIBRARY_PATH"}),
    ".facts.stale_repairs.all[0].links[0].rival": ("program", {".facts.stale_repairs.all": [STALE]}),
    f"{TARGET}.python is missing,": ("program", {f"{TARGET}.packages.used": [PACKAGE]}),
    f"{TARGET}.python": ("program", {f"{TARGET}.imports.raised.class": "ImportError"}),
    f"{TARGET}.packages.distributions[0].changes[0].winner is missing,": (
        "module",
        {f"{TARGET}.packages": with_change(change="overwritten")},
    ),
    f"{TARGET}.packages.distributions[0].changes[0].winner is given,": (
        "module",
        {f"{TARGET}.packages": with_change(winner=PACKAGE)},
    ),
    f"{TARGET}.cpu_shortfall.level": ("program", {f"{TARGET}.cpu_shortfall": {"path": "/a", "own_level": 3}}),
}


@pytest.mark.parametrize("key", CONTRADICTIONS)
def test_facts_that_contradict_each_other(key):
    assert_refused(edited(*CONTRADICTIONS[key]), key)


def with_misfit(kind, **members):
    misfit = {"kind": kind, "file": "/a.so", "wanted": "12.1", "found": "unknown"}
    return {"distributions": [{"package": {"name": "addon", "version": "1"}, "misfits": [misfit], **members}]}


@pytest.mark.parametrize(
    ("packages", "words"),
    [
        (with_misfit("jax_plugin"), "addon==unknown"),
        (with_misfit("torch_cuda", conda=PACKAGE) | {"torch": PACKAGE | {"version": "unknown"}}, "pytorch=unknown"),
    ],
)
def test_a_package_may_have_a_version_with_no_number(packages, words):
    assert words in replay(edited("module", {f"{TARGET}.packages": packages})).stdout


def test_a_package_of_condas_outside_a_conda_environment():
    packages = {"distributions": [{"package": PACKAGE | {"conda_build": "h1_0"}, "lost_count": 1}]}
    assert "conda install" in replay(edited("module", {f"{TARGET}.packages": packages})).stdout


def test_a_doubt_about_the_interpreter_stays_where_nothing_failed():
    doubt = {"what": "where it finds its modules", "command": ["python"], "decides": True}
    edits = {f"{TARGET}.python": {"program": "/opt/solver"}, f"{TARGET}.unknowns": [doubt], f"{LOAD}.libc": None}
    done = run_whyload("check", "--snapshot", "-", input=edited("program", edits))
    assert (done.returncode, "where it finds its modules" in done.stdout) == (3, True)
