"""Unpacks Slurm and munge into the cache. Installing them would start their services."""

from pathlib import Path

from setup.fetching import keep, unpack_packages
from support.loaders import CACHE

SLURM = CACHE / "slurm"
PACKAGES = ("libmunge2", "munge", "slurm-client", "slurm-wlm-basic-plugins", "slurmctld", "slurmd")


def fetch(scratch: Path) -> None:
    unpack_packages(scratch, PACKAGES)
    for daemon in [*scratch.glob("files/usr/sbin/*-wlm")]:  # as update-alternatives would
        daemon.with_name(daemon.name.removesuffix("-wlm")).symlink_to(daemon.name)


if __name__ == "__main__":
    keep("Slurm", SLURM, fetch)
