"""`fix --install` and `undo` of whyload.exe, with the real pip."""

import contextlib
import subprocess
import time

import pytest

from support.repairs import notes
from support.whyload import parse_report
from support.windows_environments import BLAS, Environment, alpha
from support.wine import LOADER, WHYLOAD_EXE

# It has new files in each of the environment's parts, and a folder whose name differs only in case.
CURE = {
    "alpha/__init__.py": "import alpha._core, alpha.Parts\n",
    "alpha/Parts/__init__.py": "",
    "alpha-1.0.data/data/Library/bin/extra.txt": "",
    "alpha-1.0.data/scripts/tool.py": "#!python\n",
}

PAUSE = """
import os, sys, time
def pause(event, arguments):
    if event == "open" and str(arguments[0]).endswith("blas.dll"):
        open(os.environ["PAUSED"], "w").close()
        time.sleep(300)
sys.addaudithook(pause)
"""


def cure():
    return {path: content for path, content in alpha().items() if "parts" not in path} | CURE


@pytest.fixture
def env(wine, folder):
    return Environment(wine, folder)


@contextlib.contextmanager
def running(env, *command, **variables):
    words = [word if isinstance(word, str) else env.wine.path(word) for word in command]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    full = env.wine.environment(env.env | variables)
    with subprocess.Popen([LOADER, *words], env=full, cwd=env.folder, **streams) as process:
        yield process


@pytest.mark.parametrize("layout", ["venv", "embedded", "conda"])
def test_pip_cures_it_and_undo_is_exact(wine, folder, layout):
    env = Environment(wine, folder, layout)
    env.break_alpha(cure())
    env.program = wine.write(env.prefix / "Scripts/whyload.exe", WHYLOAD_EXE.read_bytes())
    wine.write(env.site / "fixed.txt", "").chmod(0o444)
    before = env.tree()
    report = env.fix("--install")
    assert (report["verdict"], [each["name"] for each in report["packages"]]) == ("ok", ["alpha"])
    assert (env.imports(), (env.prefix / "Library/bin/extra.txt").exists(), env.journals()) == (True, True, [".json"])

    own = wine.write(env.prefix / "notes.txt", "mine")
    next(env.index.iterdir()).unlink()
    assert env.undo()["notes"] == []
    own.unlink()
    assert (env.changed_since(before), env.journals()) == ([], [])


def test_an_install_that_does_not_cure_is_rolled_back(env):
    env.break_alpha(alpha() | {BLAS: b"MZ"})
    before = env.tree()
    env.env["PROMPT"] = "$P$G"
    done = env.call("fix", "--install", "--yes", "--python", env.python, "-m", "alpha", status=1)
    assert f'\n{" " * 14}"{env.wine.path(env.python)}" -m pip install' in done.stdout
    assert ("rolling back: it is not cured" in done.stdout, "error[package-damaged]" in done.stdout) == (True, True)
    assert (env.changed_since(before), env.journals()) == ([], [])


def test_a_dll_that_is_loaded_is_moved_aside_and_the_users_files_stay(env):
    env.break_alpha(cure())
    before = env.tree()
    env.fix("--install")
    own = env.wine.write(env.prefix / "Library/mine.txt", "mine")
    with running(env, env.python, "-c", "import alpha; print(flush=True); input()") as python:
        python.stdout.readline()
        report = env.undo()
    waiting = env.prefix / ".whyload-kept-in-use"
    assert f"{env.wine.path(waiting)}, whose files a running program has loaded" in notes(report, "kept")
    own.unlink()
    own.parent.rmdir()
    assert [name for name in env.changed_since(before) if waiting.name not in name] == []


def test_undo_names_a_file_that_is_open_and_goes_on_later(env):
    env.break_alpha(cure())
    before = env.tree()
    env.fix("--install", module="json,alpha")
    held = env.wine.path(env.site / "alpha/Parts/__init__.py")
    with running(env, env.python, "-c", f"file = open({held!a}); print(flush=True); input()") as python:
        python.stdout.readline()
        assert f"{held}: another program has it open" in env.call("undo", "--yes", status=2).stderr
    env.undo()
    assert (env.changed_since(before), env.journals()) == ([], [])


def test_undo_does_not_replace_a_later_file_whose_name_differs_only_in_case(env):
    env.install(alpha() | {"alpha/Extra.py": "old"})
    (env.site / BLAS).unlink()
    env.publish(alpha())
    before = env.tree()
    env.fix("--install")
    own = env.wine.write(env.site / "alpha/extra.py", "mine")
    assert "extra.py" in notes(env.undo(status=1), "refused")
    assert own.read_text() == "mine"
    own.unlink()
    env.undo()
    assert env.changed_since(before) == []


def test_a_kill_while_pip_writes_loses_nothing(env):
    env.break_alpha(cure())
    (env.tools / "sitecustomize.py").write_text(PAUSE)
    before = env.tree()
    paused = env.folder / "paused"
    command = (WHYLOAD_EXE, "fix", "--install", "--yes", "--python", env.python, "-m", "alpha")
    with running(env, *command, PAUSED=env.wine.path(paused)) as fix:
        while fix.poll() is None and not paused.exists():
            time.sleep(0.05)
        fix.kill()
    assert (paused.exists(), env.tree() != before, env.journals()) == (True, True, [".unfinished"])
    listed = parse_report(env.call("undo", "--list", "--json").stdout)
    assert [each["state"] for each in listed["repairs"]] == ["unfinished"]
    env.undo()
    assert (env.changed_since(before), env.journals()) == ([], [])
