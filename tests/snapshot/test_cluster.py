"""Many nodes, in files or in one stream. mpirun and pdsh are the real ones; other streams are put together here."""

import json
import os
import random
import subprocess

import pytest

from support.needs import need_tool
from support.snapshots import compact, compare, replay, saved
from support.whyload import WHYLOAD, run_whyload

BANNER = "Warning: Permanently added 'login' to the list of known hosts.\nsrun: job 4821 queued {and waiting}\n"


@pytest.fixture
def nodes(good_and_bad):
    """Twelve snapshots, of which 3, 4 and 9 fail."""
    return [compact(good_and_bad[number in (3, 4, 9)] | {"host": f"node{number:02}"}) for number in range(12)]


def ranges(report):
    return [group["ranges"] for group in report["groups"]]


def unread(report):
    return [(group["ranges"], group["problem"]) for group in report["not_compared"]]


def interleaved(parts_of_each, seed=0):
    turns = [number for number, parts in enumerate(parts_of_each) for _ in parts]
    random.Random(seed).shuffle(turns)
    sources = [iter(parts) for parts in parts_of_each]
    return "".join(next(sources[number]) for number in turns)


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


LAUNCHERS = {
    "cat": lambda number, text: [BANNER + text],
    "no-newline": lambda number, text: [text.strip()],
    "pdsh": lambda number, text: [f"node{number:02}: Welcome!\n", BANNER, f"node{number:02}: {text}"],
    "pdsh-pretty": lambda number, text: [
        f"node{number:02}: {line}\n" for line in json.dumps(json.loads(text), indent=1).split("\n")
    ],
    "srun": lambda number, text: [f"{number:2}: {part.rstrip(chr(10))}\n" for part in cut(text, 1024)],
    "mpich": lambda number, text: [f"[{number}] {text}"],
    "tagged": lambda number, text: [
        f"[1,{number}]<stderr>:hm\n",
        *(f"[1,{number}]<stdout>:{p}" for p in cut(text, 700)),
    ],
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_stream(nodes, launcher):
    report = compare(stream=BANNER + interleaved([LAUNCHERS[launcher](*node) for node in enumerate(nodes)]))
    assert ranges(report) == ["node[00-02,05-08,10-11]", "node[03-04,09]"]
    assert report["groups"][1]["differences"][0]["names"] == ["LD_LIBRARY_PATH"]


def test_files_with_one_left_empty(nodes, tmp_path):
    for number, text in enumerate(nodes):
        (tmp_path / f"{number}.json").write_text(text if number != 7 else "")
    done = run_whyload("diff", *sorted(path.name for path in tmp_path.glob("*.json")), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "whyload: 7.json is empty\n")
    assert [line for line in done.stdout.splitlines() if line and line[0] != " "] == [
        "differ: 11 nodes fall into 2 groups",
        "usual: node[00-02,05-06,08,10-11]: 8 nodes, ok",
        "odd: node[03-04,09]: 3 nodes, broken (library-off-path)",
        "not compared: 7.json: is empty",
    ]


def test_nodes_that_failed_or_were_cut_short(nodes):
    lines = [f"node{number:02}: {text}" for number, text in enumerate(nodes)]
    lines[1] = "node01: bash: whyload: command not found\npdsh@login: node01: ssh exited with exit code 127\n"
    lines[2] = lines[2][:500] + "\n"
    lines[5] = "pdsh@login: node05: connect: No route to host\n"
    report = compare(stream=BANNER + "".join(lines), status=2)
    assert ranges(report) == ["node[00,06-08,10-11]", "node[03-04,09]"]
    assert unread(report) == [
        ("node02", "is cut short"),
        ("node01", "sent no snapshot, but: bash: whyload: command not found"),
        ("node05", "sent no snapshot, but: connect: No route to host"),
    ]


def test_one_cut_short_does_not_take_the_next_along(nodes):
    report = compare(stream=nodes[0][:500] + "".join(nodes[1:3]), status=2)
    assert (ranges(report), unread(report)[0][0]) == (["node[01-02]"], "snapshot 1")


def test_a_thousand_nodes(good_and_bad):
    odd = {17, 18, 19, 999}
    stream = "".join(compact(good_and_bad[n in odd] | {"host": f"gpu{n}.hpc2.example"}) for n in range(1, 1001))
    assert ranges(compare(stream=stream)) == ["gpu[1-16,20-998,1000].hpc2.example", "gpu[17-19,999].hpc2.example"]


def test_the_tasks_of_a_host_are_one_node_unless_they_differ(good_and_bad):
    tasks = [
        good_and_bad[rank in (2, 3, 5)] | {"host": f"n{rank // 2}", "rank": rank, "ranks": 10} for rank in range(10)
    ]
    assert ranges(compare(stream="".join(map(compact, tasks)))) == ["n[0,3-4], n2 rank 4", "n1, n2 rank 5"]


def pieces(rank, ranks, named=False, **env):
    env |= {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(ranks)}
    return saved(run_whyload("snapshot", *([] if named else ["--redact"]), "ls", "-m", "ssl", env=env))


def test_a_task_prints_lines_that_srun_keeps_whole():
    outputs = [pieces(rank, 5, **({"CUDA_HOME": "/opt"} if rank == 2 else {})).splitlines(True) for rank in range(5)]
    assert max(len(line) for lines in outputs for line in lines) <= 1024
    assert replay("".join(outputs[0])).stdout == run_whyload("check", "ls", "-m", "ssl").stdout
    assert ranges(compare(stream=interleaved(outputs))) == ["rank [0-1,3-4]", "rank 2"]
    labelled = [[f"{rank}: {line}" for line in lines] for rank, lines in enumerate(outputs)]
    del labelled[1][2], labelled[4]
    report = compare(stream=interleaved(labelled), status=2)
    assert unread(report) == [("rank 1", "is cut short: lines of it were lost or mangled"), ("rank 4", "sent nothing")]


def test_lines_that_were_cut_anywhere_are_mended():
    outputs = [pieces(rank, 6) for rank in range(6)]
    for size in range(1030, 1950, 7):
        stream = interleaved([cut(text, size) for text in outputs], size)
        assert ranges(compare(stream=stream, status=0)) == ["rank [0-5]"], size


@pytest.fixture
def mpirun(world, tmp_path):
    """Rank 2 lacks LD_LIBRARY_PATH. The snapshots are long enough to be cut many times."""
    names = [f"lib{'long' * 20}{number}.so.1" for number in range(2)]
    for name in names:
        world.library(f"/opt/x/lib/{name}")
    programs = " ".join(world.program(f"/bin/p{number}", needs=names) for number in range(20))
    (tmp_path / "usual.env").write_text("LD_LIBRARY_PATH=/opt/x/lib\n")
    (tmp_path / "odd.env").write_text("A=1\n")
    choose = "env=usual.env; [ $OMPI_COMM_WORLD_RANK != 2 ] || env=odd.env"
    snapshot = f"{WHYLOAD} snapshot --redact --root {world.root} --env-file $env {programs}"

    def run(*options, script="{}"):
        command = [need_tool("mpirun", "openmpi-bin"), "--allow-run-as-root", "--oversubscribe", "-np", "8", *options]
        command += ["--mca", "oob_tcp_if_include", "lo", "sh", "-c", f"{choose}; {script.format(snapshot)}"]
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=True)
        return done.stderr + done.stdout

    return run


@pytest.mark.parametrize("options", [[], ["--tag-output"], ["--tag-output", "--timestamp-output"]], ids=" ".join)
def test_mpirun(mpirun, options):
    stream = mpirun(*options)
    assert len(stream) > 8 * 20000
    report = compare(stream=stream)
    assert ranges(report) == ["rank [0-1,3-7]", "rank 2"]
    assert report["groups"][1]["differences"][0]["names"] == ["LD_LIBRARY_PATH"]


def test_mpirun_with_saved_files_and_a_rank_that_fails(mpirun, tmp_path):
    script = "r=$OMPI_COMM_WORLD_RANK; if [ $r = 5 ]; then echo no luck >&2; else {} >$r.json; cat $r.json; fi"
    report = compare(stream=mpirun("--tag-output", script=script), status=2)
    assert ranges(report) == ["rank [0-1,3-4,6-7]", "rank 2"]
    assert unread(report) == [("rank 5", "sent no snapshot, but: no luck")]
    assert json.loads((tmp_path / "3.json").read_text())["rank"] == 3


def test_pdsh(nodes, tmp_path):
    for number, text in enumerate(nodes):
        (tmp_path / f"node{number:02}").write_text(text)
    command = [need_tool("pdsh", "pdsh"), "-R", "exec", "-w", "node[00-11],login", "cat", "%h"]
    done = subprocess.run(
        command, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True, check=True
    )
    report = compare(stream=done.stdout + done.stderr, status=2)
    assert ranges(report) == ["node[00-02,05-08,10-11]", "node[03-04,09]"]
    assert unread(report) == [("login", "sent no snapshot, but: cat: login: No such file or directory")]


def test_whole_snapshots_that_ran_into_each_other_get_the_flag_named(nodes):
    done = run_whyload("diff", input=interleaved([cut(text, 700) for text in nodes]))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "give mpirun --tag-output, or srun --label" in done.stderr


def test_no_label_is_asked_for_where_there_is_one():
    lines = [f"{rank}: {line}" for rank in range(3) for line in pieces(rank, 3).splitlines(True)]
    done = run_whyload("diff", input="".join(lines[:-1]))
    assert done.stderr == "whyload: rank 2 is cut short: lines of it were lost or mangled\n"


@pytest.mark.parametrize(
    ("listed", "silent"),
    [
        ("a,n[09-10]", "n10"),
        ("a,n[09,7]", "n7"),
        *(
            (wrong, "rank 2")
            for wrong in ["b,n[09-10]", "a,n[09-99999]", "a,n[09-10", "a,n[10-09]", "a,n[]", "a,,", ""]
        ),
    ],
)
def test_a_silent_task_has_its_nodes_name_only_if_slurms_list_fits(listed, silent):
    heard = [
        pieces(rank, 3, SLURMD_NODENAME=name, SLURM_STEP_NODELIST=listed, named=True)
        for rank, name in enumerate(["a", "n09"])
    ]
    report = compare(stream="".join(heard), status=2)
    assert (ranges(report), unread(report)) == (["a,n09"], [(silent, "sent nothing")])


def test_mpirun_passes_on_a_node_name_that_is_not_the_tasks(tmp_path):
    env = {"SLURMD_NODENAME": "first", "SLURM_PROCID": "0", "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    saved(run_whyload("snapshot", "ls", "--output", tmp_path / "saved", env=env))
    assert "node" not in json.loads((tmp_path / "saved").read_text())
