"""`wine` is a running prefix that tests share, each in its own `folder` on drive C:. A test that changes Windows,
Python or the registry takes `own_wine`, or `still_wine` if it runs nothing there."""

import tempfile
from pathlib import Path

import pytest

from support.windows_python import WindowsPython
from support.wine import LOADER, ORIGINAL, private_prefix


def prefix(is_started):
    if not LOADER.exists() or not ORIGINAL.exists():
        pytest.skip("needs Wine and Windows Python: with Debian's apt and micromamba, run make tools")
    with private_prefix() as wine:
        if is_started:
            wine.start()
        yield wine


@pytest.fixture(scope="session")
def wine():
    yield from prefix(is_started=True)


@pytest.fixture
def own_wine():
    yield from prefix(is_started=True)


@pytest.fixture
def still_wine():
    yield from prefix(is_started=False)


@pytest.fixture
def folder(wine):
    with tempfile.TemporaryDirectory(dir=wine.drive, prefix="test-") as name:
        yield Path(name)


@pytest.fixture
def venv(wine, folder):
    return WindowsPython(wine, folder).make_venv()
