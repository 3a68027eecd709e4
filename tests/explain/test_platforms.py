"""Advice fits the operating system and the GPU's vendor that the text shows."""

import json
import re
from pathlib import Path

import pytest

from quick.stored import log_cases
from support.whyload import CHECKOUT, run_whyload

TEXTS = [path.read_text() for path in sorted(Path(__file__).parent.glob("*.cases"))]
PARTS = [part for text in TEXTS for part in re.split(r"^=== (.*?): (.*)\n", text, flags=re.MULTILINE)[1:]]
CASES = {name: (ids.split(), body) for name, ids, body in zip(PARTS[::3], PARTS[1::3], PARTS[2::3], strict=True)}


def rows(name):
    lines = (CHECKOUT / "data" / name).read_text().splitlines()
    columns, *cells = (line.split("\t") for line in lines if not line.startswith("#"))
    return [dict(zip(columns, row, strict=True)) for row in cells]


def report_of(text):
    return json.loads(run_whyload("explain", "--json", input=text).stdout)


def advice_of(fixes):
    return "\n".join(line for fix in fixes for line in (fix["summary"], *fix["commands"]))


def all_advice(report):
    fixes = [fix for finding in report["findings"] for fix in finding["fixes"]]
    return "\n".join([advice_of(fixes), *(unknown["command"] for unknown in report["unknowns"])])


@pytest.mark.parametrize("name", CASES)
def test_the_cause_and_its_cure(name):
    ids, body = CASES[name]
    report = report_of(re.sub(r"^[+-] .*\n", "", body, flags=re.MULTILINE))
    verdict = ["unknown"] if report["verdict"] == "unknown" else []
    assert verdict + [finding["id"] for finding in report["findings"]] == ids
    for wanted in re.findall(r"^\+ (.*)", body, flags=re.MULTILINE):
        assert wanted in advice_of(report["findings"][0]["fixes"][:2])
    for harmful in re.findall(r"^- (.*)", body, flags=re.MULTILINE):
        assert harmful not in all_advice(report)
    assert not re.search(r"\(null\)|\{[a-z-]+\}", json.dumps(report))


LINUX_ONLY = r"\bapt|\bdnf\b|\bLD_[A-Z]+|ldconfig|patchelf|dkms|systemctl|dmesg|nvidia_uvm|/dev/|and-cuda"
UNFIT = {
    "on win32": LINUX_ONLY
    + r"|--as |\.so\b|\bsudo\b|\bexport \w+=|\bbrew\b|install (?!.*download\.pytorch).*\btorch\b[=\"]",
    "on darwin": LINUX_ONLY + r"|whyload|winget|whl/cu|nvidia-smi|NVIDIA's driver",
    "My GPU is a Radeon RX 7600.": r"whl/cu|nvidia-smi|NVIDIA's driver|--gpus|and-cuda",
    "My GPU is an Intel Arc A770.": r"whl/cu|nvidia-smi|NVIDIA's driver|--gpus|and-cuda",
}
# The other topics' messages show their platform themselves.
ANYWHERE = ("Python", "A framework finds no GPU", "The NVIDIA driver", "CUDA, cuDNN and XLA")


@pytest.mark.parametrize("platform", UNFIT)
def test_no_known_message_gets_advice_for_another_platform(platform):
    messages = [row["message"] for row in rows("error-index.tsv") if row["topic"] in ANYWHERE]
    messages = [message for message in messages if ".so" not in message and "GeForce" not in message]
    assert len(messages) > 30
    unfit = {}
    for message in messages:
        report = report_of(f"{platform}\n{message}\n")
        if found := re.search(UNFIT[platform], all_advice(report)):
            unfit[message] = found[0]
    assert unfit == {}


def test_no_log_from_windows_gets_a_word_of_linux():
    logs = {case.name: case.stdin for case in log_cases()}
    logs |= {name: re.sub(r"^[+-] .*\n", "", body, flags=re.MULTILINE) for name, (_, body) in CASES.items()}
    logs["cuDNN"] = "on win32\nLoaded runtime CuDNN library: 8.0.5 but source was compiled with: 8.1.0.\n"
    logs = {
        name: log
        for name, log in logs.items()
        if re.search(r"\b[A-Z]:\\|\.dll\b|DLL load|win32|WinError", log) and not re.search(r"\.so\b|WSL|wsl", log)
    }
    assert len(logs) > 30
    texts = {name: run_whyload("explain", input=log).stdout for name, log in logs.items()}
    words = re.compile(rf"^(?!  line ).*({LINUX_ONLY}|\.so\b|\bsudo\b|\bexport \w+=).*", re.MULTILINE)
    assert {name: found[0] for name, text in texts.items() if (found := words.search(text))} == {}
    assert "cudnn64_8.dll (version 8.0.5)" in texts["cuDNN"]


@pytest.mark.parametrize(("platform", "commands"), [("win32", ["whyload run -- COMMAND"]), ("darwin", [])])
def test_an_unknown_error_asks_for_whyload_only_where_it_runs(platform, commands):
    report = report_of(f"Python 3.11.9 on {platform}\nKeyError: 3\n")
    assert report["verdict"] == "unknown"
    assert [unknown["command"] for unknown in report["unknowns"] if unknown.get("command")] == commands


def test_a_dll_that_windows_does_not_name_is_left_to_a_check_of_its_package():
    text = (
        'OSError: [WinError 126] The specified module could not be found. Error loading "C:\\env\\Lib\\site-packages\\'
    )
    report = report_of(text + 'torch\\lib\\c10.dll" or one of its dependencies.\n')
    assert [unknown["command"] for unknown in report["unknowns"]] == ["whyload check -m torch"]


def test_a_name_stays_text_in_a_windows_command():
    report = report_of("The code execution cannot proceed because a$b%PATH%.dll was not found.\n")
    assert [unknown["command"] for unknown in report["unknowns"]] == ['whyload check "a?b?PATH?.dll"']


def test_the_tables_name_only_what_exists():
    source = "".join(path.read_text() for path in (CHECKOUT / "src/explain/facts").glob("*.c"))
    patterns = "".join(path.read_text() for path in (CHECKOUT / "data").glob("messages*.txt"))
    known = {word for line in re.findall(r"^(?:==|\?\?) (.*)", patterns, re.MULTILINE) for word in line.split()}
    known |= {*re.findall(r'"([a-z-]+)"', source), "any-gpu", "-"}
    known |= {f"uses-{row['framework']}" for row in rows("releases.tsv")}
    symptoms = rows("symptoms-platforms.tsv") + rows("symptoms-packages.tsv")
    cures = rows("cures.tsv") + rows("cures-packages.tsv")
    assert {word for row in symptoms + cures for word in f"{row['when']} {row['unless']}".split()} <= known
    assert {word for row in symptoms for word in row["kind"].split()} <= known
    findings = {line.split()[0] for line in run_whyload("help", "findings").stdout.splitlines()}
    assert {word for row in symptoms for word in row["causes"].split()} <= findings
    named = {word for row in cures for word in row["names"].split()}
    used = {word for row in symptoms for word in row["cures"].split()} - {"-"}
    assert used <= named
    assert {name.removeprefix("or-") for name in named - used if not name.startswith("install-")} <= {
        row["kind"] for row in rows("symptoms.tsv")
    } | {"-"}
    assert all(row["ask"] != "-" for row in symptoms if row["sure"] == "no")
