"""Each way to install whyload, away from the checkout, ends in a binary that diagnoses a broken program."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys

import pytest

from setup.fetch_musl import MUSL
from support import loaders
from support.needs import need_root, need_tool
from support.notebook import assert_diagnoses_and_repairs_a_kernel
from support.pages import outside_make, succeed
from support.python_package import Project
from support.web_page import PAGE
from support.whyload import CHECKOUT, WHYLOAD, read_report, run_whyload
from support.wine import WHYLOAD_EXE
from support.world import PROGRAM

PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
# With these, the two builds by pip also show that each compiler has no warning.
QUICK_AND_STRICT = {"CFLAGS": "-O0", "WERROR": "1"}


def copy_of_checkout(folder):
    return shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".git", "build", "tests"))


def make_dist(source, *settings):
    is_strict = "-Werror" in (source / "build/compiler").read_text()
    settings += (f"CACHE={loaders.CACHE}", f"WERROR={'1' * is_strict}", "SOURCE_DATE_EPOCH=1700000000")
    succeed("make", "-j2", "dist", *settings, cwd=source)


def make_first_dist(source):
    """The objects that are built already serve again, if their flags are the same."""
    for folder in ("tests/windows", "tests/support"):  # the zip for Windows has the trials
        shutil.copytree(CHECKOUT / folder, source / folder)
    shutil.copytree(WHYLOAD.parent / "src", source / "build/src")
    if WHYLOAD_EXE.exists():
        shutil.copytree(WHYLOAD_EXE.parent, source / "build/windows")
    if PAGE.exists():
        shutil.copytree(PAGE.parent, source / "build/web", ignore=shutil.ignore_patterns(PAGE.name))
    shutil.copy2(WHYLOAD.parent / "compiler", source / "build")
    make_dist(source)


@pytest.fixture(scope="session")
def dist(tmp_path_factory, worker_id):
    """Made once for all of pytest's workers."""
    need_tool("wasm-ld", "lld wasi-libc libclang-rt-dev-wasm32")
    need_tool("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32")
    need_tool("musl-gcc", "musl-tools")
    need_tool("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu")
    if not MUSL.exists():
        pytest.skip("needs musl for aarch64: with Debian's apt, run make tools")
    shared = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent
    with (shared / "dist.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "dist").exists():
            make_first_dist(copy_of_checkout(shared / "dist"))
    return shared / "dist/build/dist"


def the_file(folder, pattern):
    [path] = folder.glob(pattern)
    return path


def break_a_program(world):
    world.library("/opt/a/lib/liba.so.1")
    world.program(needs=["liba.so.1"])
    assert not world.run().ok


def assert_diagnoses(world, program):
    break_a_program(world)
    done = run_whyload("check", "--json", "--root", world.root, PROGRAM, program=program, cwd=world.root)
    assert world.follow(read_report(done).only("library-off-path"))


def test_the_sums_cover_each_file_and_another_run_gives_the_same_bytes(dist, tmp_path):
    sums = {name: digest for digest, name in map(str.split, (dist / "SHA256SUMS").read_text().splitlines())}
    assert sums == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in dist.glob("whyload*")}
    assert len(sums) == 9
    make_dist(dist.parents[1], f"DIST={tmp_path}")
    assert (tmp_path / "SHA256SUMS").read_text() == (dist / "SHA256SUMS").read_text()


def test_the_web_page_is_the_one_that_was_tested(dist):
    assert the_file(dist, "*-web.html").read_bytes() == PAGE.read_bytes()


def unpack(dist, machine, folder):
    succeed("tar", "-xf", the_file(dist, f"*-{machine}-linux.tar.gz"), "--strip-components=1", "-C", folder)
    notices = (folder / "share/doc/whyload/copyright").read_text()
    assert "Rich Felker" in notices
    has_zstd = b"Unknown frame descriptor" in (folder / "bin/whyload").read_bytes()  # one of its messages
    assert has_zstd == ("includes libzstd" in notices)
    assert has_zstd or machine != "x86_64"
    assert "no dynamic section" in succeed("readelf", "-d", folder / "bin/whyload")
    assert "NT_GNU_ABI_TAG" not in succeed("readelf", "-n", folder / "bin/whyload")  # glibc's mark
    return folder / "bin/whyload"


def test_the_tarball_for_x86_64(dist, world, tmp_path):
    assert_diagnoses(world, unpack(dist, "x86_64", tmp_path))


def test_the_tarball_for_aarch64(dist, make_world, tmp_path):
    world = make_world(next(loader for loader in loaders.GLIBC if loader.machine == "aarch64"))
    program = unpack(dist, "aarch64", tmp_path)
    emulator = need_tool("qemu-aarch64-static", "qemu-user-static")
    break_a_program(world)
    done = run_whyload(program, "check", "--json", "--root", world.root, PROGRAM, program=emulator)
    world.env["LD_LIBRARY_PATH"] = "/opt/a/lib"
    assert "/opt/a/lib" in str(read_report(done).only("library-off-path")["fixes"])
    assert world.run().ok


def test_the_deb_installs_in_a_scratch_root_and_leaves_it_clean(dist, world):
    need_root()
    world.write("/var/lib/dpkg/status", "")
    dpkg = [need_tool("dpkg", "dpkg"), f"--root={world.root}", f"--log={world.root}/dpkg.log", "--force-bad-path"]
    succeed(*dpkg, "--install", the_file(dist, "*_amd64.deb"))
    assert succeed(*dpkg, "--verify", "whyload") == ""
    assert world.outer("/usr/share/zsh/vendor-completions/_whyload").exists()
    break_a_program(world)
    read_report(world.execute("/usr/bin/whyload", "--json", PROGRAM)).only("library-off-path")
    succeed(*dpkg, "--purge", "whyload")
    assert [*world.root.glob("usr/**/*whyload*")] == []
    assert succeed("dpkg-deb", "--field", the_file(dist, "*_arm64.deb"), "Architecture") == "arm64\n"


@pytest.fixture
def venv(tmp_path):
    succeed(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    return tmp_path / "venv"


def pip_in(venv):
    return [*PIP, "--python", venv / "bin/python"]


def test_pip_picks_the_wheel_and_removes_it_again(dist, venv, world):
    succeed(*pip_in(venv), "install", "--no-index", "--find-links", dist, "--only-binary", ":all:", "whyload")
    assert_diagnoses(world, venv / "bin/whyload")
    assert (venv / "share/man/man1/whyload.1").exists()
    assert succeed(venv / "bin/python", "-m", "whyload", "-m", "json", cwd=venv).startswith("ok: ")
    succeed(*pip_in(venv), "uninstall", "-y", "whyload")
    assert [path for path in venv.rglob("*whyload*") if path.is_file()] == []


@pytest.mark.parametrize("platform", ["manylinux2014_aarch64", "musllinux_1_1_x86_64"])
def test_pip_takes_a_wheel_on_other_systems(dist, tmp_path, platform):
    succeed(*PIP, "download", "--no-index", "-f", dist, "--no-deps", "--platform", platform, "-d", tmp_path, "whyload")
    assert platform in the_file(tmp_path, "*.whl").name


def test_pip_builds_a_checkout_with_clang(tmp_path, venv, world):
    source = copy_of_checkout(tmp_path / "my checkout")
    compiler = need_tool("clang", "clang")
    succeed(*pip_in(venv), "install", "--no-index", ".", cwd=source, CC=compiler, **QUICK_AND_STRICT)
    assert "clang" in succeed("readelf", "-p", ".comment", venv / "bin/whyload")
    assert_diagnoses(world, venv / "bin/whyload")


def test_pip_builds_a_repository_of_the_sdist_with_gcc(tmp_path, venv, world):
    code = "import sys, whyload_build; print(whyload_build.build_sdist(sys.argv[1]))"
    name = succeed(sys.executable, "-Bc", code, tmp_path, cwd=CHECKOUT / "packaging").strip()
    succeed("tar", "-xf", name, cwd=tmp_path)
    source = tmp_path / name.removesuffix(".tar.gz")
    git = [need_tool("git", "git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        succeed(*git, *words, cwd=source, GIT_CONFIG_GLOBAL=os.devnull)
    succeed(*pip_in(venv), "install", "--no-index", f"git+file://{source}", CC="gcc", **QUICK_AND_STRICT)
    assert_diagnoses(world, venv / "bin/whyload")
    assert_diagnoses_and_repairs_a_kernel(Project(venv))


def test_pip_names_the_tools_that_are_missing(tmp_path, venv):
    command = [*pip_in(venv), "install", "--no-index", copy_of_checkout(tmp_path / "source")]
    done = subprocess.run(command, env=outside_make(PATH=str(venv / "bin")), capture_output=True, text=True)
    assert (done.returncode, "PATH has no make and no cc" in done.stderr) == (1, True)
