"""`fix --install` and its undo, with the real installers. The oracles are the real import and the files on disk."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.installs import BLAS, UV, Conda, Managed, alpha, managed_by
from support.needs import need_root
from support.repairs import notes, tree_of
from support.wheels import extension, library
from support.whyload import WHYLOAD, parse_report

TOOLS = ["pip", "uv", "micromamba"]
USES_NUMPY = """
void *PyImport_ImportModule(const char *), *PyCapsule_GetPointer(); void PyErr_Clear(void);
const char *names[] = {%s, 0}, **name = names;
while (*name && !PyImport_ImportModule(*name)) if (*++name) PyErr_Clear();
if (!*name) return 0;
if (!module.name) PyCapsule_GetPointer();
"""


@pytest.fixture(params=TOOLS)
def any_env(request, tmp_path):
    return managed_by(request.param, tmp_path)


@pytest.fixture
def env(tmp_path):
    return Managed(tmp_path, "uv")


def packages(report):
    return [(each["name"], each["before"], each["after"]) for each in report["packages"]]


def frames_for_numpy_1(env):
    """The newer release drops a folder, adds one with a script, and brings a dependency."""
    old = {
        "frames/__init__.py": "import frames.fast\n",
        "frames/fast.abi3.so": extension("fast", USES_NUMPY % '"numpy.core._multiarray_umath"'),
        "frames/legacy/__init__.py": "",
    }
    both = '"numpy._core._multiarray_umath", "numpy.core._multiarray_umath"'
    new = {
        "frames/__init__.py": "import frames.fast, frames.modern, zones\n",
        "frames/fast.abi3.so": extension("fast", USES_NUMPY % both),
        "frames/modern/__init__.py": "",
    }
    if not isinstance(env, Conda):
        new["frames-2.2.data/scripts/frames"] = "#!python\n"
    numpy = env.publish("numpy", "2.2.6", {"numpy/__init__.py": "", "numpy/_core/_multiarray_umath.py": ""})
    env.install(numpy, env.publish("frames", "2.0", old, ["numpy"]))
    env.publish("zones", "1.0", {"zones/__init__.py": ""})
    env.publish("frames", "2.2", new, ["numpy", "zones"])


def import_and_compile(env, module):
    return env.run("env", "-u", "PYTHONDONTWRITEBYTECODE", env.python, "-c", f"import {module}").returncode == 0


def test_another_release_is_installed_and_undo_is_exact_with_no_installer(any_env):
    env = any_env
    frames_for_numpy_1(env)
    assert not import_and_compile(env, "numpy._core._multiarray_umath, frames.legacy")
    before = env.tree()
    report = env.fix("-m", "frames")
    assert packages(report) == [("frames", "2.0", "2.2"), ("zones", None, "1.0")]
    assert [env.tool in command for command in report["installs"]] == [True]
    assert import_and_compile(env, "frames")
    assert (env.fix("-m", "frames")["installs"], env.journals()) == ([], [".json"])

    old_files = [path for path in env.kept() if path.name.isdigit()]
    changed = [name for name, state in before.items() if len(state) > 4 and env.tree().get(name) != state]
    listed = parse_report(env.call("undo", "--list", "--json").stdout)["repairs"][0]
    assert 0 < len(old_files) <= len(changed)
    assert listed["bytes_held"] == sum(path.stat().st_size for path in old_files)

    env.go_offline()
    assert packages(env.undo()) == [("frames", "2.2", "2.0"), ("zones", "1.0", None)]
    assert (env.tree(), env.journals()) == (before, [])


def test_a_damaged_package_is_installed_again(any_env):
    any_env.break_alpha()
    before = any_env.tree()
    assert packages(any_env.fix()) == [("alpha", "1.0", "1.0")]
    assert any_env.runs("import alpha")
    any_env.undo()
    assert any_env.tree() == before


def test_nothing_is_installed_without_the_option_and_consent(env):
    env.break_alpha()
    before = tree_of(env.folder)
    for command in (["check"], ["fix", "--yes"]):
        report = parse_report(env.call(*command, "--json", "-m", "alpha", status=1).stdout)
        assert report["findings"][0]["repair"]["commands"] == ["whyload fix --install -m alpha"]
    assert "whyload fix --install -m alpha\n" in env.call("fix", "-m", "alpha", status=1).stdout
    runs = [
        env.call("fix", "--install", "--dry-run", "--yes", "-m", "alpha", "--", "touch", "ran", status=1),
        env.call("fix", "--install", "-m", "alpha", status=2),
        env.answering(b"n\n", "fix", "--install", "-m", "alpha", "--", "touch", "ran", status=1),
    ]
    assert ["uv pip install" in run.stdout for run in runs] == [True] * 3
    assert tree_of(env.folder) == before
    done = env.answering(b"y\n", "fix", "--install", "-m", "alpha", status=0)
    assert ("alpha==1.0" in done.stderr, "by importing alpha" in done.stdout) == (True, True)


def test_the_caches_copy_of_a_file_is_never_written_into(env):
    frames_for_numpy_1(env)
    env.env["UV_LINK_MODE"] = "hardlink"
    assert env.run(UV, "pip", "install", "--reinstall", "--python", env.python, "frames==2.0").returncode == 0
    assert (env.site / "frames/__init__.py").stat().st_nlink == 2
    before = env.tree()
    env.fix("-m", "frames")
    cache = tree_of(env.folder / ".cache")
    env.undo()
    assert (env.tree(), tree_of(env.folder / ".cache")) == (before, cache)


def test_a_new_file_with_the_old_size_and_time_is_told_apart(tmp_path):
    env = Conda(tmp_path)
    env.install(env.publish("alpha", "1.0", alpha(mark="a = 1")))
    (env.site / BLAS).unlink()
    env.publish("alpha", "1.0", alpha(mark="a = 2"))
    before = env.tree()
    env.fix()
    assert (env.site / "alpha/mark.py").read_text() == "a = 2"
    env.undo()
    assert env.tree() == before


def test_what_a_post_link_script_writes_into(tmp_path):
    env = Conda(tmp_path)
    (env.prefix / "etc").mkdir()
    settings, module = env.prefix / "etc/plugins.cache", env.site / "registry.py"
    for path in (settings, module, env.site / "extra.pth"):
        path.write_text("# old\n")
    script = f"for f in {settings} {module} {env.site}/extra.pth; do echo '# new' >>$f; done; chmod 700 {env.site}\n"
    env.break_alpha(alpha() | {"/bin/.alpha-post-link.sh": script})
    before = env.tree()
    env.fix()
    assert settings.read_text() == "# old\n# new\n"
    assert notes(env.undo(), "warning").split()[0] == str(module)
    assert [name for name, state in (before | env.tree()).items() if before.get(name) != state] == [
        f"/{module.relative_to(env.prefix)}"
    ]


def second_fault(env):
    """Once alpha is whole, it imports beta, which is damaged too."""
    env.install(env.publish("beta", "1.0", {"beta/__init__.py": "import beta.c\n", "beta/c.abi3.so": extension("c")}))
    (env.site / "beta/c.abi3.so").unlink()
    env.break_alpha(alpha(__init__="import alpha._core, beta\n"))


def test_the_next_fault_is_part_of_the_same_repair_and_is_asked_about(env):
    second_fault(env)
    before = env.tree()
    declined = env.answering(b"y\nn\n", "fix", "--install", "-m", "alpha", status=1)
    assert (declined.stderr.count("Go ahead?"), env.tree(), env.journals()) == (2, before, [])
    env.answering(b"y\ny\n", "fix", "--install", "-m", "alpha", status=0)
    assert (env.runs("import alpha"), env.journals()) == (True, [".json"])
    assert packages(env.undo()) == [("alpha", "1.0", "1.0"), ("beta", "1.0", "1.0")]
    assert env.tree() == before


def test_a_link_that_the_new_package_needs_is_part_of_it_too(env):
    core = extension("_core", "", "libsolver.so.2", "../alpha.libs")
    solver = {"alpha/_core.abi3.so": core, "alpha.libs/libsolver.so.2.1": library("libsolver.so.2")}
    env.break_alpha(alpha() | solver)
    before = env.tree()
    report = env.fix()
    assert ([change["action"] for change in report["changes"]], len(report["packages"])) == (["link"], 1)
    assert (env.runs("import alpha"), env.journals()) == (True, [".json"])
    env.undo()
    assert env.tree() == before


@pytest.mark.parametrize(
    ("cure", "why"),
    [
        ({"alpha/__init__.py": "import nowhere_to_be_had\n"}, "not cured: [python-module-missing]"),
        ({"alpha/_core.abi3.so": extension("_core", "abort();")}, "`import alpha` fails: Python was ended by signal 6"),
    ],
    ids=["in the model", "in a real import"],
)
def test_it_rolls_back_if_the_target_is_not_cured(env, cure, why):
    env.break_alpha(alpha() | cure)
    assert why in env.is_rolled_back()


def test_it_rolls_back_if_another_package_no_longer_loads(env):
    extra = {"alpha.libs/libextra.so.1": library("libextra.so.1")}
    env.install(env.publish("gamma", "1.0", {"gamma.abi3.so": extension("gamma", "", "libextra.so.1", "alpha.libs")}))
    env.install(env.publish("alpha", "1.0", alpha() | extra))
    (env.site / BLAS).unlink()
    env.publish("alpha", "1.0", alpha())
    assert "gamma worked before" in env.is_rolled_back()


def test_it_rolls_back_if_a_package_that_depends_on_it_no_longer_imports(env):
    code = "import importlib.metadata as m\nassert m.version('frames') == '2.0', 'too new'\n"
    frames_for_numpy_1(env)
    env.install(env.publish("plots", "1.0", {"plots.py": code}, ["frames"]))
    assert "`import plots` worked before, and now fails: AssertionError: too new" in env.is_rolled_back("-m", "frames")


def test_a_script_is_checked_by_the_modules_that_changed_and_is_not_run(env):
    (env.cwd / "train.py").write_text("import alpha\nopen('ran', 'w')\n")
    env.break_alpha(alpha() | {"alpha/_core.abi3.so": extension("_core", "abort();")})
    assert "`import alpha` fails" in env.is_rolled_back("train.py")
    env.publish("alpha", "1.0", alpha())
    env.fix("train.py")
    assert not (env.cwd / "ran").exists()


def test_with_no_target_each_package_that_it_cures_is_imported(env):
    env.break_alpha(alpha() | {"alpha/_core.abi3.so": extension("_core", "abort();")})
    assert "`import alpha` fails" in env.is_rolled_back("--python", str(env.python))


def test_a_target_that_fails_for_an_unseen_reason_of_its_own_does_not_undo_the_cure(env):
    env.install(env.publish("beta", "1.0", {"beta.abi3.so": extension("beta", "abort();")}))
    env.break_alpha()
    assert env.fix("-m", "alpha", "-m", "beta")["repair"] == 1


def test_odd_names_and_paths_that_change_their_kind(env):
    env.break_alpha()
    share = env.prefix / "share"
    for name in ("folder/inner/file", "file", "other/file", os.fsdecode(b'a\xff\n"b')):
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text("old")
    (share / "link").symlink_to("file")
    (share / "folder/inner").chmod(0o2750)
    before = env.tree()
    script = "rm -r folder file a* link; ln -s other folder; mkdir file; touch file/x; ln -s other link"
    env.wrap_installer(f'(cd {share}; {script}); exec $real "$@"')
    env.fix()
    env.undo()
    assert env.tree() == before


def test_it_rolls_back_if_the_command_still_fails_to_load(env):
    env.break_alpha()
    before = env.tree()
    code = "import alpha, ctypes; ctypes.CDLL('libnowhere' + '.so.1')"
    done = env.call("fix", "--install", "--yes", "-m", "alpha", "--", env.python, "-c", code, status=1)
    assert ("the command still fails to load" in done.stdout, env.tree()) == (True, before)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_an_installer_that_fails_after_a_package_was_removed(tmp_path, tool):
    env = Managed(tmp_path, tool)
    trainer = {"trainer.abi3.so": extension("trainer", "ncclSplit();", "libnccl.so.2", "nccl")}
    owner = {"nccl/libnccl.so.2": library("libnccl.so.2", "char pad[9999] = {1}; void ncclSplit(void) {}")}
    env.install(env.publish("trainer", "1.0", trainer), env.publish("nccl-cu12", "2.27", owner))
    env.install(env.publish("nccl-cu11", "2.21", {"nccl/libnccl.so.2": library("libnccl.so.2")}))
    next(env.index.glob("nccl_cu12*")).unlink()
    assert env.is_rolled_back("-m", "trainer") == "the installer ended with status 1"
    env.publish("nccl-cu12", "2.27", owner)
    assert packages(env.fix("-m", "trainer")) == [("nccl-cu11", "2.21", None), ("nccl-cu12", "2.27", "2.27")]


def test_pip_is_kept_from_installing_elsewhere(tmp_path):
    env = Managed(tmp_path, "pip")
    env.break_alpha()
    env.env["PIP_TARGET"] = str(tmp_path / "elsewhere")
    env.fix()
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("change", ["edit", "upgrade", "uninstall", "lose the old files"])
def test_undo_refuses_when_the_packages_have_changed_since(env, change):
    env.break_alpha()
    env.fix()
    if change == "edit":
        (env.site / "alpha/__init__.py").write_text("import alpha._core; alpha.parts\n")
    elif change == "upgrade":
        env.install(env.publish("alpha", "2.0", alpha(more="")))
    elif change == "uninstall":
        env.run(UV, "pip", "uninstall", "--python", env.python, "alpha")
    else:
        env.kept()[0].unlink()
    before = env.tree()
    refusal = notes(env.undo(status=1), "refused")
    assert ("is gone" if change == "lose the old files" else "alpha has been changed since") in refusal
    assert (env.tree(), env.journals()) == (before, [".json"])
    assert "of old files; `whyload undo --forget 1`" in " ".join(env.call("undo", "--list").stdout.split())
    env.call("undo", "--yes", "--forget", "1")
    assert env.tree() == {name: state for name, state in before.items() if ".whyload-kept" not in name}
    assert env.journals() == []


@pytest.mark.parametrize("tool", ["uv", "micromamba"])
def test_undo_leaves_what_was_installed_later(tmp_path, tool):
    env = managed_by(tool, tmp_path)
    frames_for_numpy_1(env)
    before = env.tree()
    env.fix("-m", "frames")
    env.install(env.publish("later", "1.0", {"later.py": ""}))
    env.undo()
    differing = {name for name in before | env.tree() if before.get(name) != env.tree().get(name)}
    assert {name for name in differing if "later" not in name} <= {"/conda-meta/history"}
    assert env.runs("import later")
    if tool == "micromamba":
        history = (env.prefix / "conda-meta/history").read_text()
        assert ("later-1.0" in history, "frames-2.0" in history, "frames-2.2" in history) == (True, True, False)


def test_two_repairs_of_one_package_are_undone_in_turn(env):
    env.break_alpha()
    before = env.tree()
    env.fix()
    (env.site / BLAS).unlink()
    env.fix()
    assert "if repair 2 did that, undo it first" in env.call("undo", "--yes", "1", status=1).stderr
    env.undo()
    env.undo()
    assert env.tree() == before


def test_the_old_files_are_not_taken_for_part_of_the_environment(env):
    env.break_alpha()
    (env.site / "alpha/_core.abi3.so").chmod(0o755)
    env.fix()
    assert ".whyload-kept" not in env.call("scan", "--json", env.prefix, status=None).stdout


def test_other_environments_in_condas_base_are_left_alone(tmp_path):
    env = Conda(tmp_path)
    env.break_alpha()
    (env.prefix / "envs").mkdir()
    env.wrap_installer(f'touch {env.prefix}/envs/other; exec $real "$@"')
    env.fix()
    env.undo()
    assert (env.prefix / "envs/other").exists()


def refusal(env, *targets):
    before = tree_of(env.folder)
    report = env.fix(*targets, status=1)
    assert (report["installs"], tree_of(env.folder)) == ([], before)
    return notes(report, "refused"), report["findings"][0]


def test_a_lock_file_is_left_to_the_projects_tool(env):
    frames_for_numpy_1(env)
    env.prefix.rename(env.cwd / ".venv")
    for name in ("pyproject.toml", "uv.lock"):
        (env.cwd / name).touch()
    why, finding = refusal(env, "-m", "frames", "--python", ".venv")
    assert ("lock file" in why, finding["repair"]) == (True, None)
    assert finding["fixes"][0]["commands"][0].startswith("uv add")


def test_a_package_that_is_linked_from_elsewhere_is_left_to_the_user(env):
    env.break_alpha()
    (env.site / "alpha/parts").rename(env.folder / "parts")
    (env.site / "parts").symlink_to(env.folder / "parts")
    assert "leads out of the environment" in refusal(env)[0]


def test_nothing_is_installed_through_a_deeper_link(env):
    env.break_alpha()
    (env.site / "alpha/parts").rename(env.folder / "parts")
    (env.site / "alpha/parts").symlink_to(env.folder / "parts")
    assert "alpha/parts leads out of the environment" in refusal(env)[0]
    done = env.call("fix", "--install", "-m", "alpha", status=1)  # a question would need a terminal
    assert ("runs" in done.stdout.split(), done.stderr) == (False, "")


def test_undo_leaves_the_files_of_a_project_that_is_its_own_venv(env):
    env.break_alpha()
    (env.prefix / "train.py").write_text("old\n")
    env.wrap_installer(f'echo new >{env.prefix}/train.py; echo 1 >{env.prefix}/results.csv; exec $real "$@"')
    env.fix()
    env.undo()
    assert not env.runs("import alpha")
    assert [(env.prefix / name).read_text() for name in ("train.py", "results.csv")] == ["new\n", "1\n"]


def test_root_installs_nothing_in_another_users_environment(env):
    need_root()
    env.break_alpha()
    os.chown(env.prefix, 4242, 4242)
    assert "run it as that user" in refusal(env)[0]


def test_only_fix_takes_the_option(env):
    for command in ("explain", "check", "run"):
        assert "--install" in env.call(command, "--install", "x", status=2).stderr


@pytest.fixture
def sample(env):
    """What whyload wrote when uv replaced an emptied tiny/__init__.py. git keeps no times, so they are set here."""
    source = Path(__file__).with_name("journal-2")
    prefix = env.folder / "env"
    kept = Path(shutil.copytree(source / "kept", prefix / ".whyload-kept-1-login1"))
    for name, number, before, after in map(json.loads, (kept / "changed").read_text().splitlines()[:-1]):
        if before:
            os.utime(kept / str(number), ns=(0, before[5]))
        if after:
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).write_text("n" * after[4])
            os.utime(prefix / name, ns=(0, after[5]))
    journal = env.folder / f".local/state/whyload/000003-{socket.gethostname()}.json"
    journal.parent.mkdir(parents=True)
    journal.write_text((source / "journal.json").read_text().replace('"/tmp/env"', json.dumps(str(prefix))))
    return prefix


def test_a_journal_of_the_second_format(env, sample):
    report = parse_report(env.call("undo", "--yes", "--json", "3").stdout)
    assert (packages(report), report["notes"]) == ([("tiny", "1.0", "1.0")], [])
    site = sample / "lib/python3.11/site-packages"
    assert {path.name: path.read_text() for path in (site / "tiny").iterdir()} == {"__init__.py": "", "old.py": "old\n"}
    assert ("Name: tiny" in (site / "tiny-1.0.dist-info/METADATA").read_text(), os.listdir(sample)) == (True, ["lib"])


@pytest.mark.parametrize(("old", "new"), [("]\n[", "]["), ('["lib/', '["../lib/'), ('["lib/', '["/lib/'), ("[", "{")])
def test_a_damaged_list_of_old_files_changes_nothing(env, sample, old, new):
    changed = sample / ".whyload-kept-1-login1/changed"
    changed.write_text(changed.read_text().replace(old, new, 1))
    before = tree_of(env.folder / "env")
    assert "is damaged" in env.call("undo", "--yes", "3", status=1).stderr
    assert tree_of(env.folder / "env") == before


def test_the_report_alone_goes_to_standard_output(env):
    env.break_alpha()
    env.wrap_installer('echo chatter; exec $real "$@"')
    command = [WHYLOAD, "fix", "--install", "--yes", "--json", "-m", "alpha"]
    done = subprocess.run(command, env=env.env, input="", capture_output=True, text=True, check=True)
    assert (parse_report(done.stdout)["repair"], "chatter" in done.stderr) == (1, True)


def test_a_torch_for_the_cpu_is_replaced_by_one_for_rocm(env):
    def torch(version, hip):
        files = {
            "torch/__init__.py": "from torch._C import *\n",
            "torch/version.py": f"__version__ = '{version}'\ncuda = None\nhip = {hip!r}\n",
            "torch/_C.abi3.so": extension("_C", "", "libamdhip64.so" if hip else "libc10.so", "lib"),
        }
        names = ("libtorch_global_deps.so", "libamdhip64.so" if hip else "libc10.so")
        return env.publish("torch", version, files | {f"torch/lib/{name}": library(name) for name in names})

    env.install(torch("2.11.0+cpu", None))
    torch("2.11.0+rocm7.2", "7.2.26015")
    env.wrap_installer(f'echo "$@" >> {env.folder}/calls; UV_OFFLINE=1 exec $real "$@"')
    before = env.tree()
    report = env.fix("-m", "torch", "--gpu", "gfx1100")
    assert packages(report) == [("torch", "2.11.0+cpu", "2.11.0+rocm7.2")]
    assert "/whl/rocm7.2" in (env.folder / "calls").read_text()
    env.undo()
    assert env.tree() == before
