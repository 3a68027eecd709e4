"""Every dynamic ELF file under /usr, against this machine's own loader.

It uses the static build, since thousands of starts under the sanitizers take minutes. tests/scan reads /usr under them.
"""

import os
import re
import subprocess
import zlib

import pytest

from support.whyload import STATIC_WHYLOAD, whyload

SHARDS = 8
LOADERS = {(2, 62): "/lib64/ld-linux-x86-64.so.2", (1, 3): "/lib/ld-linux.so.2", (2, 183): "/lib/ld-linux-aarch64.so.1"}
LISTED = re.compile(r"^\t(?:\S+ => )?(\S*/\S+) \(0x", re.MULTILINE)


def files_with_a_loader(shard):
    for folder, _, names in os.walk("/usr"):
        for path in (os.path.join(folder, name) for name in names):
            if zlib.crc32(os.fsencode(path)) % SHARDS != shard or os.path.islink(path):
                continue
            if not (os.path.isfile(path) and os.access(path, os.R_OK)):
                continue
            with open(path, "rb") as file:
                head = file.read(20)
            if head.startswith(b"\x7fELF") and len(head) == 20 and head[16] in (2, 3):
                loader = LOADERS.get((head[4], head[18]))
                if loader and os.path.exists(loader):
                    yield path, loader


def run(*command, **env):
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)
    return done.returncode, done.stdout + done.stderr


def files_at_start(objects):
    later = set()
    for each in objects:
        if each["dlopen"] or each["needed_by"] in later:
            later.add(each["path"] or each["name"])
    return {each["real_path"] for each in objects[1:] if each["path"] and each["path"] not in later}


def disagreement(path, loader, report):
    named_loader = next((each for each in report.objects if each["via"] == "interpreter"), None)
    loader = named_loader["path"] if named_loader and named_loader["path"] else loader
    status, listing = run(loader, "--list", path)
    if status == 0:
        predicted = files_at_start(whyload("tree", path, program=STATIC_WHYLOAD).objects)
        listed = {os.path.realpath(name) for name in LISTED.findall(listing)}
        if difference := (predicted ^ listed) - {os.path.realpath(loader)}:
            return f"files differ: {difference}"
    elif report.verdict != "broken" and "musl" not in loader:
        return f"the loader refuses it: {listing}"
    if status == 0 and report.verdict == "broken":
        _, binding = run(loader, path, LD_TRACE_LOADED_OBJECTS="1", LD_WARN="1", LD_BIND_NOW="1")
        is_lame_program = ".so" not in os.path.basename(path) and not os.access(path, os.X_OK)
        if not ("undefined symbol" in binding or "not found" in binding or is_lame_program):
            return f"called broken: {report.findings}"
    return None


@pytest.mark.parametrize("shard", range(SHARDS))
def test_the_files_resolved_agree_with_ld_so_list(shard, record_property):
    problems = {}
    verdicts = []
    for path, loader in files_with_a_loader(shard):
        if run(loader, "--verify", path)[0] not in (0, 2):  # static, or debug information
            continue
        report = whyload("check", path, program=STATIC_WHYLOAD)
        verdicts.append(report.verdict)
        if problem := disagreement(path, loader, report):
            problems[path] = problem
    record_property("files", len(verdicts))
    record_property("broken", verdicts.count("broken"))
    assert not problems, "\n".join(f"{path}: {problem}" for path, problem in problems.items())
    assert verdicts.count("ok") > 10
    assert "unknown" not in verdicts
