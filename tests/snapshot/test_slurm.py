"""The recipes of the guide, on a real Slurm. node3 lacks a library that the others have in /opt."""

import json
import re
import shlex

import pytest

from support import slurm, wheels
from support.whyload import CHECKOUT

GUIDE = (CHECKOUT / "docs/guides/platforms.md").read_text()
SNAPSHOT = "whyload snapshot /opt/libapp.so"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm")) as started:
        for node in slurm.NODES:
            (started.top / node / "opt/libapp.so").write_bytes(wheels.library("libapp.so", needs="libsolver.so.2"))
        for node in slurm.NODES[:2]:
            (started.top / node / "opt/libsolver.so.2").write_bytes(wheels.library("libsolver.so.2"))
        yield started


def compared(cluster, source, status):
    done = cluster.run(f"{source} | whyload diff --json")
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def ranges(groups):
    return [group["ranges"] for group in groups]


def on(node, script):
    """A task that runs the script on that node, and takes a snapshot on the others."""
    return "sh -c " + shlex.quote(f'if [ "$SLURMD_NODENAME" = {node} ]; then {script}; else {SNAPSHOT}; fi')


def recipe(start, **replacements):
    """The guide's own line."""
    [line] = re.findall(rf"^(?:\$ )?({start}.*?)(?: +#.*)?$", GUIDE, re.MULTILINE)
    for old, new in replacements.items():
        line = re.sub(rf"(--{old}=)\S+", rf"\g<1>{new}", line)
    return line


def batch(cluster, name, options, script):
    """Returns the job's exit status and its output."""
    (cluster.top / f"{name}.sh").write_text(f"#!/bin/sh\n{script}\n")
    job = cluster.run(f"sbatch --parsable {options} -o {name}.out {name}.sh").stdout.strip()
    cluster.wait_for(f"squeue -h -j {job} -t pending,running,completing", "")
    [status] = re.findall(r"ExitCode=(\d+):0", cluster.run(f"scontrol show job {job}").stdout)
    return int(status), (cluster.top / f"{name}.out").read_text()


@pytest.mark.parametrize("options", ["--label", "", "--label -n 6", "-n 6 -m cyclic", "--mpi=pmi2", "--unbuffered"])
def test_one_odd_node(cluster, options):
    usual, odd = compared(cluster, f"srun -N 3 {options} {SNAPSHOT}", 1)["groups"]
    assert (usual["ranges"], usual["verdict"], odd["ranges"], odd["verdict"]) == ("node[1-2]", "ok", "node3", "broken")
    assert "libsolver.so.2" in odd["differences"][0]["names"]
    assert cluster.run(f"scontrol show hostlistsorted {','.join(usual['nodes'])}").stdout == "node[1-2]\n"
    assert cluster.run(f"srun -N 1 --exclude='{usual['ranges']}' printenv SLURMD_NODENAME").stdout == "node3\n"


def test_names_are_folded_as_slurm_folds_them(cluster):
    snapshot = json.loads(cluster.run(f"srun -w node1 {SNAPSHOT}").stdout)
    names = ["a1-ib", "a2-ib", "gpu", "gpu008", "gpu009", "gpu010", "gpu012", "n9", "n10", "r1n1", "r1n2", "r2n1"]
    lines = [json.dumps(snapshot | {"node": name}) + "\n" for name in names]
    (cluster.top / "many").write_text("".join(lines))
    [folded] = ranges(compared(cluster, "cat many", 0)["groups"])
    assert cluster.run(f"scontrol show hostlist {','.join(names)}").stdout == f"{folded}\n"
    assert cluster.run(f"scontrol show hostnames '{folded}'").stdout.split() == names


def test_a_redacted_snapshot_names_no_node(cluster):
    assert ranges(compared(cluster, f"srun -N 3 {SNAPSHOT} --redact | tee redacted", 1)["groups"])[1] == "rank 2"
    assert not re.search(r"node[123[]|host\d", (cluster.top / "redacted").read_text())


@pytest.mark.parametrize("options", ["--label", "-n 6", "-n 6 -m cyclic"])
def test_a_node_without_whyload(cluster, options):
    report = compared(cluster, f"srun -N 3 {options} {on('node2', 'absent')} 2>&1", 2)
    assert (ranges(report["groups"]), ranges(report["not_compared"])) == (["node1", "node3"], ["node2"])


def test_the_output_of_a_batch_job(cluster):
    assert batch(cluster, "survey", "-N 3", f"echo starting\nsrun {SNAPSHOT}")[0] == 0
    assert ranges(compared(cluster, "cat survey.out", 1)["groups"]) == ["node[1-2]", "node3"]


def test_explain_reads_a_failed_jobs_output(cluster):
    load = "/usr/bin/python3 -c 'import ctypes; ctypes.CDLL(\"/opt/libapp.so\")'"
    assert batch(cluster, "failed", "-N 3", f"srun --label {load}")[0] == 1
    done = cluster.run(recipe("whyload explain").replace("slurm-4711", "failed") + " --json")
    assert [each["libraries"] for each in json.loads(done.stdout)["findings"]] == [["libsolver.so.2"]]


def test_require_gpu_stops_a_job(cluster):
    """With no GPU to be seen, whether or not this machine has one."""
    guard = recipe("srun --label whyload").replace("-m jax", "/bin/sh")
    status, output = batch(cluster, "train", "-N 3", f"export CUDA_VISIBLE_DEVICES=\n{guard}\necho trained")
    assert (status, "trained" in output) == (1, False)
    assert {*re.findall(r"^(\d): error\[", output, re.MULTILINE)} == {"0", "1", "2"}
    status, output = batch(cluster, "fine", "-N 3", f"{guard.replace('--require-gpu', '')}\necho trained")
    assert (status, output.splitlines()[-1]) == (0, "trained")


def test_a_node_that_dies(tmp_path):
    """All in its PID namespace end at once, slurmd too. Without --wait, srun would wait for Slurm to notice."""
    line = recipe("srun --label --nodes", nodes=3, wait=3).replace("whyload snapshot -m torch", "{}")
    die = "until [ -e node1/done ] && [ -e node3/done ]; do sleep 0.1; done; kill -KILL -1 $$"
    task = f"sh -c '[ $SLURMD_NODENAME != node2 ] || {{ {die}; }}; whyload snapshot ls; touch $SLURMD_NODENAME/done'"
    with slurm.cluster(tmp_path) as cluster:
        done = cluster.run(line.format(task))
    assert done.returncode == 2
    assert "usual: node[1,3]: 2 nodes, ok\n\nnot compared: node2: sent nothing\n" in done.stdout
