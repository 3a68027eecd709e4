"""`fix` and `undo` of whyload.exe, with no installer."""

import json
import shutil
from pathlib import Path

import pytest

from support.pe_files import Pe
from support.repairs import notes, written
from support.whyload import parse_report, run_whyload
from support.windows_drive import Drive
from support.windows_environments import BLAS, Environment, alpha

ODD = "it's sys #1 %x% 文字 🙂"


@pytest.fixture
def env(wine, folder):
    return Environment(wine, folder)


def lose_blas(env, place):
    """The package never had it. Returns the folder that does."""
    env.install({path: content for path, content in alpha().items() if path != BLAS})
    return env.wine.write(env.folder / place / "blas.dll", bytes(Pe())).parent


def loads(name, winmode=None):
    path = f"os.path.join(os.path.dirname(__file__), '{name}')"
    return f"import ctypes, os\nctypes.CDLL({path}, winmode={winmode})\n"


def test_a_dll_folder_is_added_to_one_environment_and_taken_back(env):
    place = lose_blas(env, ODD)
    before = env.tree()
    check = ("check", "--python", env.python, "-m", "alpha", "--search", place)
    offer = parse_report(env.call(*check, "--json", status=1).stdout)["findings"][0]["repair"]
    assert offer["commands"][0].startswith("whyload fix --python ")
    assert not env.imports()

    report = env.fix("--search", place)
    assert (report["verdict"], written(report)) == ("ok", [env.wine.path(env.site / "whyload.pth")])
    assert (env.site / "whyload.pth").read_bytes().isascii()
    assert (env.imports(), env.journals(), env.fix()["changes"]) == (True, [".json"], [])

    shutil.rmtree(place)
    done = env.run("pass")
    assert (done.returncode, done.stderr) == (0, "")
    assert "library-missing" in env.call(*check[:-2], status=1).stdout
    env.undo()
    assert (env.changed_since(before), env.journals()) == ([], [])


def test_a_later_repair_adds_a_folder_to_path_for_what_searches_only_there(env):
    first = lose_blas(env, "first")
    env.install(
        {"beta/__init__.py": loads("provider.dll", 0), "beta/provider.dll": bytes(Pe({"part.dll": ["f"]}))}, "beta"
    )
    second = env.wine.write(env.folder / ODD / "part.dll", bytes(Pe())).parent
    before = env.tree()
    env.fix("--search", first)
    assert not env.imports("beta")
    assert env.fix("--search", second, module="beta")["verdict"] == "ok"

    count = f"import os; print(os.environ['PATH'].split(';').count({env.wine.path(second)!a}))"
    done = env.run(f"import alpha, beta, subprocess, sys; subprocess.run([sys.executable, '-c', {count!r}])")
    assert (done.stdout, done.stderr) == ("1\n", "")
    assert "undo that first" in notes(env.undo("1", status=1), "refused")
    env.undo()
    env.undo()
    assert env.changed_since(before) == []


def test_an_embedded_python_must_import_site_first(wine, folder):
    env = Environment(wine, folder, "embedded")
    place = lose_blas(env, "dlls")
    paths = env.prefix / "python311._pth"
    text = paths.read_text()
    paths.write_text(text.replace("import site", "Lib\\site-packages"))
    assert "add the line `import site` to" in notes(env.fix("--search", place, status=1), "refused")
    paths.write_text(text)
    env.fix("--search", place)
    assert env.imports()


def test_an_old_runtime_in_a_package_is_set_aside_and_comes_back(env):
    old = bytes(Pe(version="14.26", exports=["_Mtx_lock"]))
    user = bytes(Pe({"msvcp140.dll": ["_Mtx_lock", "_Query_perf_counter"]}))
    env.install({"alpha/__init__.py": loads("user.dll"), "alpha/user.dll": user, "alpha/MSVCP140.dll": old})
    before = env.tree()
    report = env.fix()
    changes = [(each["action"], each["path"]) for each in report["changes"]]
    paths = [env.wine.path(env.site / "alpha" / name) for name in ("unused-MSVCP140.dll", "MSVCP140.dll")]
    assert (report["verdict"], changes) == ("ok", [("write", paths[0]), ("remove", paths[1])])
    assert env.imports()
    env.undo()
    assert env.changed_since(before) == []


def test_what_it_cannot_do_gets_one_line(env):
    program = env.wine.write(env.folder / "app/app.exe", bytes(Pe({"blas.dll": ["f"]}, is_dll=False)))
    place = lose_blas(env, "dlls")
    report = parse_report(env.call("fix", "--yes", "--json", program, "--search", place, status=1).stdout)
    assert notes(report, "refused") == "on Windows, fix changes only a Python environment, and one at a time"
    assert "name the kernel's Python" in env.call("fix", "--kernel", "python3", status=2).stderr
    split = env.wine.write(env.folder / "a;b/blas.dll", bytes(Pe())).parent
    assert env.fix("--search", split, status=1)["changes"] == []
    (env.site / "whyload.pth").write_text("# mine\n")
    done = env.call("fix", "--yes", "--python", env.python, "-m", "alpha", "--search", place, status=2)
    assert ("is not as whyload wrote it" in done.stderr, (env.site / "whyload.pth").read_text()) == (True, "# mine\n")


def test_a_saved_journal_is_undone_on_windows_and_refused_on_linux(env, tmp_path):
    sample = Path(__file__).with_name("journal-windows.json").read_text()
    hook = env.site / "whyload.pth"
    change = json.loads(sample)["changes"][0]
    sample = sample.replace(json.dumps(change["path"]), json.dumps(env.wine.path(hook)))
    hook.write_text(change["after"]["text"])
    for store in (env.store, tmp_path / "whyload"):
        env.wine.write(store / "000001-desk.json", sample)
    done = run_whyload("undo", "--yes", "1", env={"XDG_STATE_HOME": str(tmp_path)})
    assert (done.returncode, "was written on another operating system" in done.stderr) == (1, True)
    env.undo("1")
    assert (hook.exists(), env.journals()) == (False, [])


def test_linux_does_not_repair_a_windows_drive(tmp_path):
    drive = Drive(tmp_path).install_windows()
    done = run_whyload("fix", "--yes", "--root", tmp_path, drive.put("app.exe", Pe(is_dll=False)))
    assert (done.returncode, "run whyload.exe on that Windows" in done.stderr) == (2, True)
