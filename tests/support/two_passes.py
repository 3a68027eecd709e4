"""CI runs the suite under the sanitizers, and then on the static build, less the tests that would only repeat.

Some tests use the static build in either pass, such as those inside a root or under strace. The first pass lists them,
and those that run Wine, in the file that WHYLOAD_STATIC_ONLY names. The second leaves them out. So each test runs at
least once.
"""

import os
import sys
from collections.abc import Generator
from pathlib import Path

import pytest

from support.whyload import STATIC_WHYLOAD, WHYLOAD
from support.wine import LOADER as WINE

LIST = os.environ.get("WHYLOAD_STATIC_ONLY")
FILE_EVENTS = {"subprocess.Popen", "open", "os.link", "os.symlink"}

_builds_used: set[Path] = set()


def _note_builds(event: str, arguments: tuple[object, ...]) -> None:
    if event in FILE_EVENTS:
        named = repr(arguments[:2])  # a program and its words, or a file; never the environment
        _builds_used.update(build for build in (WHYLOAD.parent, STATIC_WHYLOAD, WINE) if str(build) in named)


def pytest_configure() -> None:
    if LIST and WHYLOAD != STATIC_WHYLOAD:
        sys.addaudithook(_note_builds)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    _builds_used.clear()
    result = yield
    if LIST and (_builds_used == {STATIC_WHYLOAD} or WINE in _builds_used):
        with open(LIST, "a") as file:
            file.write(f"{item.nodeid}\n")
    return result


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if LIST and WHYLOAD == STATIC_WHYLOAD:
        done = set(Path(LIST).read_text().splitlines())
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in done])
        items[:] = [item for item in items if item.nodeid not in done]
