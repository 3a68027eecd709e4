"""Unpacks sshd and cron into the cache. Installing them would start them, and open a port on a developer's machine."""

from setup.fetching import keep, unpack_packages
from support.loaders import CACHE

SERVERS = CACHE / "servers"


if __name__ == "__main__":
    keep("sshd and cron", SERVERS, lambda scratch: unpack_packages(scratch, ["openssh-server", "cron"]))
