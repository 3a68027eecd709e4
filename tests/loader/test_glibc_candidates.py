"""What a bad file does to glibc's search."""

import pytest

from support import loaders
from support.world import NOBODY

BAD = "/a/libx.so"


@pytest.fixture
def bad_then_good(glibc):
    glibc.program(needs=["libx.so"], runpath="/a:/b")
    glibc.library(BAD)
    glibc.library("/b/libx.so")
    return glibc


def other_class(world):
    world.library(BAD, built_for=loaders.USUAL if world.loader.machine == "i386" else loaders.GLIBC[4])


def other_machine(world):
    world.patch(BAD, 18, (243).to_bytes(2, "little"))


SKIPPED = {
    "dangling": (lambda world: world.link(BAD, "gone"), "link-broken"),
    "other-class": (other_class, "wrong-architecture"),
    "other-machine": (other_machine, "wrong-architecture"),
}


@pytest.mark.parametrize("kind", SKIPPED)
def test_skipped(bad_then_good, kind):
    spoil, finding_id = SKIPPED[kind]
    spoil(bad_then_good)
    assert bad_then_good.works().path("libx.so") == "/b/libx.so"
    bad_then_good.outer("/b/libx.so").unlink()
    bad_then_good.fails(finding_id)


@pytest.mark.parametrize("barrier", [BAD, "/a"])
def test_no_permission_is_skipped(bad_then_good, barrier):
    bad_then_good.become(NOBODY)
    bad_then_good.outer(barrier).chmod(0o700)
    assert bad_then_good.works().path("libx.so") == "/b/libx.so"
    bad_then_good.outer("/b/libx.so").unlink()
    bad_then_good.fails("access-denied")


def test_a_link_loop_ends_its_list_only(bad_then_good):
    bad_then_good.link(BAD, "libx.so")
    bad_then_good.fails("link-broken")
    bad_then_good.library(f"{bad_then_good.loader.default_folder}/libx.so")
    assert bad_then_good.works().object("libx.so")["via"] == "default"


def test_a_loop_in_a_hwcaps_subfolder_is_skipped(bad_then_good):
    bad_then_good.outer(BAD).unlink()
    for subfolder in ("glibc-hwcaps/x86-64-v2", "tls"):
        bad_then_good.link(f"/a/{subfolder}/libx.so", "libx.so")
    bad_then_good.works()


def test_a_file_as_an_entry_ends_the_list_only_if_it_is_relative(glibc):
    glibc.program(needs=["libx.so"])
    glibc.library("/b/libx.so")
    glibc.write("/file", "text")
    glibc.env["LD_LIBRARY_PATH"] = "/file:/b"
    glibc.works()
    glibc.env["LD_LIBRARY_PATH"] = "file:/b"
    assert glibc.agree().ids("error") == ([] if glibc.loader.since("2.39") else ["env-suspect"])


def make_folder(world):
    world.outer(BAD).unlink()
    world.mkdir(BAD)


FATAL = {
    "text": lambda world: world.write(
        BAD, "a text file that is longer than any ELF header could be, by some way\n" * 3
    ),
    "empty": lambda world: world.write(BAD, ""),
    "folder": make_folder,
    "foreign-abi": lambda world: world.patch(BAD, 7, b"\x09"),
    "abi-version": lambda world: world.patch(BAD, 8, b"\x09"),
    "padding": lambda world: world.patch(BAD, 12, b"\x01"),
    "byte-order": lambda world: world.patch(BAD, 5, b"\x02"),
    "object-file": lambda world: world.patch(BAD, 16, b"\x01"),
    "executable": lambda world: world.program(BAD),
    "cut-in-the-header": lambda world: world.write(BAD, world.outer(BAD).read_bytes()[:40]),
    "cut-in-a-segment": lambda world: world.write(BAD, world.outer(BAD).read_bytes()[:1000]),
}


@pytest.mark.parametrize("kind", FATAL)
def test_fatal_even_with_a_good_copy_later(bad_then_good, kind):
    FATAL[kind](bad_then_good)
    assert "/b/libx.so" in str(bad_then_good.fails("file-corrupt")["evidence"])


def test_a_pie_is_refused_from_2_30(bad_then_good):
    bad_then_good.program(BAD, flags=["-pie"])
    report = bad_then_good.agree()
    assert report.ids() == (["file-corrupt"] if bad_then_good.loader.has_backport_from("2.30") else [])


def test_a_big_endian_file_for_another_machine_is_skipped_only_on_debian(bad_then_good):
    bad_then_good.patch(BAD, 5, b"\x02")
    bad_then_good.patch(BAD, 16, bytes.fromhex("0003 0016 00000001"))
    assert bad_then_good.agree().ids() == ([] if bad_then_good.loader.suite else ["wrong-architecture"])


def test_section_headers_trailing_bytes_and_the_execute_bit_do_not_matter(any_libc):
    any_libc.program(needs=["libx.so"], runpath="/a", imports=["f"])
    content = any_libc.outer(any_libc.library(BAD, defines=["f"])).read_bytes()
    width, at = (4, 32) if any_libc.loader.machine == "i386" else (8, 40)
    section_headers = int.from_bytes(content[at : at + width], "little")
    any_libc.write(BAD, content[:section_headers] + b"garbage", mode=0o644)
    any_libc.works()


def test_a_library_built_for_musl_finds_the_linker_script(glibc):
    musl = next(loader for loader in loaders.MUSL if loader.machine == glibc.loader.machine)
    glibc.program(needs=["libx.so"], runpath="/a")
    glibc.library(BAD, built_for=musl, libc=True)
    glibc.fails("wrong-libc")
    glibc.write(
        f"{glibc.loader.default_folder}/libc.so", "/* GNU ld script */\nGROUP ( libc.so.6 libc_nonshared.a )\n" * 2
    )
    assert "invalid ELF header" in glibc.run().stderr
    assert "libx.so is built for musl" in glibc.fails("wrong-libc")["title"]
