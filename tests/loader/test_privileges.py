"""Secure mode, permissions and mounts."""

import os
import subprocess

import pytest

from support.needs import need_tool
from support.whyload import evidence
from support.world import MS_NOEXEC, MS_NOSUID, NOBODY, PROGRAM


def setuid_program(world, path=PROGRAM, mode=0o4755, **spec):
    world.become(NOBODY)
    world.outer(world.program(path, **spec)).chmod(mode)
    return path


@pytest.mark.parametrize("mode", [0o4755, 0o2755], ids=["setuid", "setgid"])
def test_the_variable_is_ignored_unless_the_owner_runs_it(native, mode):
    setuid_program(native, mode=mode, needs=["libx.so"])
    native.library("/a/libx.so")
    native.env["LD_LIBRARY_PATH"] = "/a"
    assert "ignores LD_LIBRARY_PATH" in evidence(native.fails("env-dropped"))
    native.user = None
    native.works()


def test_file_capabilities_count_too(world):
    setuid_program(world, mode=0o755, needs=["libx.so"])
    subprocess.run([need_tool("setcap", "libcap2-bin"), "cap_net_raw+ep", world.outer(PROGRAM)], check=True)
    world.library("/a/libx.so")
    world.env["LD_LIBRARY_PATH"] = "/a"
    assert "has file capabilities" in world.fails("env-dropped")["title"]


def test_a_nosuid_mount_turns_secure_mode_off(world):
    setuid_program(world, needs=["libx.so"])
    world.library("/a/libx.so")
    world.env["LD_LIBRARY_PATH"] = "/a"
    world.mounts["/app"] = MS_NOSUID
    world.works()


def test_only_setuid_libraries_are_preloaded_and_only_by_name(native_glibc):
    setuid_program(native_glibc)
    default = native_glibc.loader.default_folder
    native_glibc.library(f"{default}/libplain.so")
    native_glibc.outer(native_glibc.library(f"{default}/libsetuid.so")).chmod(0o4755)
    native_glibc.env["LD_PRELOAD"] = f"{native_glibc.library('/a/libx.so')} libplain.so libsetuid.so"
    report = native_glibc.works()
    assert report.only("env-dropped", "warning")["libraries"] == ["/a/libx.so", "libplain.so"]


def test_the_programs_origin_is_dropped_and_its_other_entries_stay(native_glibc):
    setuid_program(native_glibc, needs=["libx.so"], runpath="$ORIGIN:/a")
    native_glibc.library("/app/bin/libx.so")
    native_glibc.fails("env-dropped")
    native_glibc.library("/a/libx.so", needs=["liby.so"], runpath="$ORIGIN/sub")
    native_glibc.library("/a/sub/liby.so")
    native_glibc.works()


def test_the_programs_origin_stays_within_a_default_folder(native_glibc):
    folder = f"{native_glibc.loader.default_folder}/app"
    program = setuid_program(native_glibc, f"{folder}/prog", needs=["libx.so"], runpath="$ORIGIN")
    native_glibc.library(f"{folder}/libx.so")
    native_glibc.works(run=program)


def test_a_token_in_a_needed_name_is_fatal(native_glibc):
    setuid_program(native_glibc, needs=["$ORIGIN/libx.so"])
    native_glibc.library("/app/bin/libx.so")
    native_glibc.fails("env-dropped")


def test_musl_drops_the_programs_whole_list(native_musl):
    setuid_program(native_musl, needs=["libx.so"], runpath="/a:$ORIGIN")
    native_musl.library("/a/libx.so")
    native_musl.fails("env-dropped")


def test_a_setuid_program_reads_as_its_owner(world):
    world.become(NOBODY)
    world.user = None
    world.program(needs=["libx.so"], runpath="/a")
    os.chown(world.outer(PROGRAM), NOBODY, NOBODY)
    world.outer(PROGRAM).chmod(0o6755)
    world.outer(world.library("/a/libx.so")).chmod(0o600)
    world.fails("access-denied")


def test_what_only_the_owner_may_read_is_unknown(world):
    setuid_program(world, needs=["libx.so"], runpath="/a")
    world.outer(world.library("/a/libx.so")).chmod(0o600)
    assert world.run().ok
    assert world.check().verdict == "unknown"


def test_a_program_that_may_be_run_but_not_read_is_unknown(world):
    setuid_program(world, mode=0o711)
    assert world.run().ok
    report = world.check()
    assert (report.verdict, report.ids()) == ("unknown", ["access-denied"])


@pytest.mark.parametrize("mount", ["/a", "/app"])
def test_a_noexec_mount_is_fatal(native, mount):
    native.program(needs=["libx.so"], runpath="/a:/b")
    native.library("/a/libx.so")
    native.library("/b/libx.so")
    native.mounts[mount] = MS_NOEXEC
    assert "noexec" in native.fails("access-denied")["title"]


def test_our_own_mount_flags_do_not_count_under_a_root(world):
    world.program("/image/prog")
    world.copy(world.outer(world.loader.interpreter), f"/image{world.loader.interpreter}")
    world.copy(world.loader.folder / "libc.so.6", "/image/lib/libc.so.6")
    world.mounts["/image"] = MS_NOEXEC
    assert world.check("--root", "/image", "/prog").verdict == "ok"


def test_a_program_without_the_execute_bit(world):
    world.outer(world.program()).chmod(0o644)
    assert world.follow(world.fails("access-denied")) == 1
