"""Stored snapshots and logs give their expected reports, whole. After a change that is meant, run `make expected`."""

import functools
import json

import pytest

from quick import stored
from support.whyload import run_whyload

CASES = stored.all_cases()
ONLY_IN_LOGS = {
    "code-signature-refused",
    "driver-wedged",
    "noise-optional-part",
    "runtime-duplicate",
    "toolkit-mismatch",
    "memory-exhausted",
    "os-too-old",
    "platform-unsupported",
    "wrong-gpu-vendor",
    "noise-container-banner",
    "noise-cpu-features",
    "noise-mofed",
    "noise-nccl-plugin",
    "noise-numa",
    "noise-plugin-registered",
    "noise-wsl-ldconfig",
    "static-tls-exhausted",
}
expected_in = functools.cache(stored.read_expected)


def indented(line):
    return json.dumps(json.loads(line), indent=1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.group}: {case.name}")
def test_the_report_is_unchanged(case):
    expected = expected_in(case.group).get(case.name)
    assert expected, "a new case: run make expected"
    reports = case.run()
    assert reports.text == expected.text
    assert reports.json == expected.json or indented(reports.json) == indented(expected.json)


def test_no_expected_report_has_lost_its_case():
    kept = {(file.stem, name) for file in stored.EXPECTED.glob("*.txt") for name in expected_in(file.stem)}
    assert kept - {(case.group, case.name) for case in CASES} == set()


def test_every_finding_that_a_snapshot_can_give_is_stored():
    """For a new one, write its test in another folder and run `make harvest TESTS=THAT_FILE`."""
    known = {line.split()[0] for line in run_whyload("help", "findings").stdout.splitlines()}
    reports = [json.loads(each.json) for file in stored.SNAPSHOTS.iterdir() for each in expected_in(file.stem).values()]
    assert known - {finding["id"] for report in reports for finding in report["findings"]} <= ONLY_IN_LOGS
