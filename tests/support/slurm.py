"""A real Slurm of three nodes, on loopback, in namespaces that end with the test run.

Slurm's files are laid over /usr there, since it looks for its plugins and for slurmstepd where Debian puts them. Each
node has its own host name, which is not its name in Slurm, and its own /opt.
"""

import contextlib
import os
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from setup.fetch_slurm import SLURM
from support.needs import need_root, need_tool
from support.whyload import STATIC_WHYLOAD

NODES = ("node1", "node2", "node3")
HOSTS = [f"host{number}.cluster.example host{number}" for number in (1, 2, 3)]
CONFIGURATION = """
ClusterName=test
SlurmctldHost=login(127.0.0.1)
SlurmUser=root
AuthInfo=socket={top}/munge/socket
StateSaveLocation={top}/state
SlurmctldPidFile={top}/slurmctld.pid
SlurmctldLogFile={top}/slurmctld.log
SlurmdSpoolDir={top}/%n/spool
SlurmdPidFile={top}/%n/slurmd.pid
SlurmdLogFile={top}/%n/slurmd.log
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
KillWait=1
NodeName=node[1-3] NodeHostname=host[1-3] NodeAddr=127.0.0.1,127.0.0.1,127.0.0.1 Port=[7001-7003] CPUs=2
PartitionName=all Nodes=ALL Default=YES OverSubscribe=FORCE
"""
# Each node has a PID namespace too, so that all its processes can die at once.
START = r"""
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo holds that there is no IPv4
hostname login
for folder in /usr/bin /usr/sbin "/usr/lib/$2"; do
    mount -t overlay overlay -o "lowerdir=$1$folder:$folder" "$folder"
done
mount --bind hosts /etc/hosts
mungekey -c -k munge/key
munged -f --key-file="$PWD/munge/key" --socket="$PWD/munge/socket" --pid-file="$PWD/munge/pid" \
    --log-file="$PWD/munge/log" --seed-file="$PWD/munge/seed"
slurmctld -D &
for n in 1 2 3; do
    unshare --uts --mount --pid --kill-child --mount-proc sh -ec \
        "hostname host$n.cluster.example; mount --bind node$n/opt /opt; slurmd -D -N node$n & wait" &
done
touch started
read -r _ || true
"""


class Cluster:
    def __init__(self, top: Path, holder: int) -> None:
        self.top = top
        self.holder = holder

    def run(self, script: str) -> subprocess.CompletedProcess[str]:
        """In a shell on the login node."""
        spaces = f"/proc/{self.holder}/ns"
        enter = ["nsenter", f"--pid={spaces}/pid_for_children", "-t", str(self.holder), "--mount", "--net", "--uts"]
        return subprocess.run(
            [*enter, "sh", "-c", f'cd "$HOME"\n{script}'],
            env=_environment(self.top),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def wait_for(self, script: str, output: str) -> None:
        deadline = time.monotonic() + 120
        while not (self.top / "started").exists() or self.run(script).stdout != output:
            assert time.monotonic() < deadline, (self.top / "log").read_text()
            time.sleep(0.3)


def _environment(top: Path) -> dict[str, str]:
    return {"PATH": f"{top}/bin:/usr/sbin:/usr/bin", "HOME": str(top), "SLURM_CONF": f"{top}/slurm.conf"}


@contextlib.contextmanager
def cluster(top: Path) -> Iterator[Cluster]:
    need_root()
    need_tool("ip", "iproute2")
    if not SLURM.exists():
        pytest.skip("needs Slurm: with Debian's apt, run make tools")
    for folder in ("bin", "munge", "state", *(f"{node}/{name}" for node in NODES for name in ("spool", "opt"))):
        (top / folder).mkdir(parents=True)
    os.symlink(STATIC_WHYLOAD, top / "bin/whyload")
    (top / "slurm.conf").write_text(CONFIGURATION.format(top=top))
    (top / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in ("localhost", "login", *HOSTS)))
    unshare = ["unshare", "--net", "--uts", "--mount", "--pid", "--kill-child", "--mount-proc"]
    command = [*unshare, "sh", "-c", START, "sh", str(SLURM), sysconfig.get_config_var("MULTIARCH")]
    # The first process ends when its input is closed, and the kernel then ends the rest.
    with (
        (top / "log").open("w") as log,
        subprocess.Popen(
            command, cwd=top, env=_environment(top), stdin=subprocess.PIPE, stdout=log, stderr=log
        ) as held,
    ):
        started = Cluster(top, held.pid)
        started.wait_for("sinfo -h -t idle -o '%N %t'", "node[1-3] idle\n")
        yield started
