"""Skipping a test by name when this machine lacks something, with the command that supplies it."""

import os
import shutil

import pytest


def need_tool(tool: str, package: str) -> str:
    path = shutil.which(tool, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if not path:
        pytest.skip(f"needs {tool}: sudo apt-get install {package}")
    return path


def need_root() -> None:
    if os.getuid() != 0:
        pytest.skip("needs root, to act as two users: sudo make test")
