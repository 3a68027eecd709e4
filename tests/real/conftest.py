"""A test that takes `new_sandbox` runs for each TensorFlow, unless it names other builds with `for_builds`."""

import shutil
import tempfile
from pathlib import Path

import pytest

from setup.real_builds import BUILDS
from support.loaders import CACHE
from support.needs import need_root, need_tool
from support.sandbox import Sandbox


@pytest.fixture(params=BUILDS, ids=lambda build: build.name)
def build(request):
    need_root()
    if request.param.conda:
        need_tool("micromamba", "micromamba, or see conda-forge.org")
    request.param.install()
    return request.param


@pytest.fixture
def new_sandbox(build):
    folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=CACHE / "real"))  # hard links need the cache's file system

    def make():
        shutil.rmtree(folder / "sandbox", ignore_errors=True)
        return Sandbox(build, folder / "sandbox")

    yield make
    shutil.rmtree(folder)
