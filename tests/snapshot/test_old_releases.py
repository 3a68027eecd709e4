"""What release 0fb8c53 wrote opens, whole. That release made the samples in scratch roots; they are never rewritten."""

import copy
import json
import re

import pytest

from support.snapshots import SAMPLES, compact, compare, replay
from support.whyload import CHECKOUT, read_report

SNAPSHOTS = {path.stem: json.loads(path.read_text()) for path in sorted(SAMPLES.glob("*.json"))}
INDEXED = [(("load",), "objects"), (("load",), "requests")]


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_the_rules_conclude_what_that_release_did(name):
    path = SAMPLES / f"{name}.json"
    report = read_report(replay(path.read_text(), "--json"))
    then = [(each["id"], each["severity"], each.get("libraries", [])) for each in SNAPSHOTS[name].get("findings", [])]
    assert [(each["id"], each["severity"], each["libraries"]) for each in report.findings] == then
    assert (report.verdict, "lacks some answers" in str(report.unknowns)) == (SNAPSHOTS[name]["verdict"], False)
    assert compare(str(path), str(path), status=0)["same"]


def test_the_pieces_that_the_tasks_of_a_job_printed():
    report = compare(str(SAMPLES / "cluster.txt"))
    assert [group["ranges"] for group in report["groups"]] == ["node1 rank [0,2]", "node1 rank 1"]
    assert report["groups"][1]["differences"][0]["names"] == ["LD_LIBRARY_PATH"]


def keys_in(value, path=()):
    """But for those that are checked apart, such as the lists that the indexes of a load point into."""
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if key in ("about", "schema", "folders") and not path:
            continue
        if isinstance(key, str) and key != "then" and (path[-1:], key) not in INDEXED:
            yield (*path, key)
        if isinstance(member, dict | list):
            yield from keys_in(member, (*path, key))


def test_no_member_is_passed_over():
    """The reader ignores a key that it does not know. So it knows each at which it refuses a fraction."""
    kinds = {}
    for snapshot in sorted(SNAPSHOTS.values(), key=lambda snapshot: len(str(snapshot))):
        for path in keys_in(snapshot):
            kinds.setdefault(tuple(key for key in path if isinstance(key, str)), (snapshot, path))
    assert len(kinds) > 200
    for kind, (snapshot, path) in kinds.items():
        damaged = parent = copy.deepcopy(snapshot)
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = 1e30 if kind[-1] != "attempts" else "x"
        assert f"is damaged: .{'.'.join(kind)} " in re.sub(r"\[\d+\]", "", replay(compact(damaged)).stderr), path


def test_every_key_and_value_of_that_release_is_in_the_tables():
    """keys.txt is from its source, so it has those too that no sample happens to hold."""
    tables = "".join(path.read_text() for path in CHECKOUT.glob("src/snapshot/schema*.c"))
    values = {name: re.findall(r'"([\w-]+)"', body) for name, body in re.findall(r"(\w+)\[.*?\] = \{([^}]*)", tables)}
    records = [
        {*re.findall(r'\("(\w+)"', rows)}
        | {f"{key}={value}" for key, of in re.findall(r'CHOICE\("(\w+)", \w+, (\w+)', rows) for value in values[of]}
        for rows in re.findall(r"SCHEMA\((.*?)\);", tables, re.DOTALL)
    ]
    lines = (SAMPLES / "keys.txt").read_text().splitlines()
    assert [line for line in lines if not any({*line.split()} <= record for record in records)] == []
