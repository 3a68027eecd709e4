"""Unpacks Slurm and munge into the cache. Installing them would start their services."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from setup.fetch_loaders import run
from support.loaders import CACHE

SLURM = CACHE / "slurm"
PACKAGES = ("libmunge2", "munge", "slurm-client", "slurm-wlm-basic-plugins", "slurmctld", "slurmd")


def fetch(scratch: Path) -> None:
    run("apt-get", "-qq", "-oAPT::Sandbox::User=root", "download", *PACKAGES, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "-x", package, scratch / "files")
    for daemon in [*scratch.glob("files/usr/sbin/*-wlm")]:  # as update-alternatives would
        daemon.with_name(daemon.name.removesuffix("-wlm")).symlink_to(daemon.name)
    shutil.move(scratch / "files", SLURM)


if __name__ == "__main__" and not SLURM.exists():
    print("fetching Slurm", flush=True)
    try:
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            fetch(Path(name))
    except FileNotFoundError as error:
        print(f"  its tests will be skipped: {error.filename} is not installed")
    except subprocess.CalledProcessError as error:
        print(f"  its tests will be skipped: {error.stderr.strip()}")
