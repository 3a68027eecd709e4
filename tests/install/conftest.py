import platform
import shutil
import sys

import pytest

from support.pages import succeed
from support.python_package import Project
from support.whyload import CHECKOUT, STATIC_WHYLOAD, WHYLOAD

# These build or install binaries of their own, so a run under the sanitizers would only repeat them.
collect_ignore = ["test_packages.py", "test_python.py", "test_notebook.py"] if WHYLOAD != STATIC_WHYLOAD else []


@pytest.fixture(scope="session")
def make_with_our_binary(tmp_path_factory):
    build = tmp_path_factory.mktemp("build")
    shutil.copy(WHYLOAD, build / "whyload")
    return lambda *words, **variables: succeed(
        "make", "-s", "-o", build / "whyload", f"BUILD={build}", *words, cwd=CHECKOUT, **variables
    )


@pytest.fixture(scope="session")
def prefix(tmp_path_factory, make_with_our_binary):
    folder = tmp_path_factory.mktemp("prefix")
    make_with_our_binary("install", f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, prefix):
    """Packed as `make dist` does it, around the binary that is built already."""
    folder = tmp_path_factory.mktemp("wheel")
    succeed(sys.executable, "-B", CHECKOUT / "packaging/whyload_build.py", prefix, platform.machine(), folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def project(tmp_path, wheel):
    """A venv in which uv has installed the wheel."""
    return Project.with_wheel(tmp_path, wheel)
