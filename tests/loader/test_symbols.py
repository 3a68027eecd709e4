"""Symbols and their versions."""

import pytest

from support.whyload import evidence

LIB = "/a/libx.so"
V2_HASH = (0x592).to_bytes(4, "little")  # ELF's hash of "V2"


def weaken_version(world, path):
    content = world.outer(path).read_bytes()
    world.patch(path, content.index(V2_HASH + b"\0\0") + 4, b"\x02")


def test_a_missing_version_is_fatal_unless_the_need_is_weak(glibc):
    program = glibc.program(needs=["libx.so"], runpath="/a", imports=["f@V2@libx.so"], weak=["f"], flags=["-pie"])
    glibc.library(LIB, versions={"V1": ["f"]})
    glibc.fails("symbol-version-missing")
    weaken_version(glibc, program)
    assert glibc.agree().ids() == ([] if glibc.loader.has_backport_from("2.30") else ["symbol-missing"])


def test_a_library_without_versions_only_gets_a_warning_from_the_loader(glibc):
    glibc.program(needs=["libx.so"], runpath="/a", imports=["f@V2@libx.so"])
    glibc.library(LIB, defines=["f"], libc=True, source="void quit(void) { _exit(0); }")
    assert "no version information" in glibc.run().stderr
    assert glibc.works().ids("error", "warning", "note") == ["noise-no-version-info"]


def test_without_a_version_table_binding_hits_an_assertion_before_2_41(glibc):
    glibc.program(needs=["libx.so"], runpath="/a", imports=["f@V2@libx.so"])
    glibc.library(LIB, defines=["f"])
    has_no_assertions = glibc.loader.version == "2.17"  # as Red Hat built it
    assert glibc.agree().ids() == (
        [] if glibc.loader.since("2.41") or has_no_assertions else ["symbol-version-missing"]
    )


def test_the_symbol_may_come_from_a_later_object_from_2_30(glibc):
    glibc.program(needs=["libx.so", "liby.so"], runpath="/a", imports=["f@V2@libx.so"])
    glibc.library(LIB, versions={"V2": ["other"]})
    glibc.library("/a/liby.so", versions={"V2": ["f"]})
    assert glibc.agree().ids() == ([] if glibc.loader.has_backport_from("2.30") else ["symbol-missing"])


def test_the_symbol_may_always_come_from_an_earlier_object(glibc):
    glibc.program(needs=["liby.so", "libx.so"], runpath="/a", imports=["f@V2@libx.so"])
    glibc.library(LIB, versions={"V2": ["other"]})
    glibc.library("/a/liby.so", defines=["f"])
    glibc.works()


def test_the_same_symbol_under_another_version_does_not_match(glibc):
    glibc.program(needs=["libx.so"], runpath="/a", imports=["f@V2@libx.so"])
    glibc.library(LIB, versions={"V1": ["f"], "V2": ["other"]})
    assert "f@V2" in evidence(glibc.fails("symbol-missing"))


@pytest.mark.parametrize("version", ["V1", "V2"])
def test_an_unversioned_reference_and_a_hidden_definition(any_libc, version):
    any_libc.program(needs=["libx.so"], runpath="/a", imports=["f"])
    source = f'int old(void) {{ return 1; }} __asm__(".symver old, f@{version}");'
    any_libc.library(LIB, versions={"V1": ["a"], "V2": ["b"]}, source=source)
    only_the_oldest_matches = version == "V1" and not any_libc.loader.is_musl
    assert any_libc.agree().ids() == ([] if only_the_oldest_matches else ["symbol-missing"])


@pytest.mark.parametrize("flags", [[], ["-pie"]], ids=["copied", "pie"])
@pytest.mark.parametrize("symbol", ["data", "f"])
def test_what_the_program_itself_needs_is_an_error(any_libc, symbol, flags):
    any_libc.program(needs=["libx.so"], runpath="/a", imports=[symbol], flags=flags)
    any_libc.library(LIB, defines=[symbol])
    any_libc.works()
    any_libc.library(LIB)
    any_libc.fails("symbol-missing")


def test_a_librarys_data_symbol_is_fatal_at_start(any_libc):
    any_libc.program(needs=["libx.so"], runpath="/a")
    any_libc.library(LIB, imports=["data"])
    any_libc.fails("symbol-missing")


def test_a_librarys_function_is_fatal_only_if_bound_at_start(glibc):
    glibc.program(needs=["libx.so"], runpath="/a")
    glibc.library(LIB, imports=["f"], flags=["-z", "now"])
    glibc.fails("symbol-missing")
    glibc.library(LIB, imports=["f"])
    glibc.works().only("symbol-missing", "warning")
    glibc.env["LD_BIND_NOW"] = "1"
    glibc.fails("symbol-missing")


def test_a_weak_symbol_may_be_absent(any_libc):
    any_libc.program(needs=["libx.so"], runpath="/a")
    any_libc.library(LIB, imports=["f", "data"], weak=["f", "data"])
    assert any_libc.works().findings == []


@pytest.mark.parametrize("style", ["sysv", "gnu", "both"])
def test_each_kind_of_hash_table(any_libc, style):
    names = [f"function_with_a_long_name_{number}" for number in range(200)]
    any_libc.program(needs=["libx.so", "liby.so"], runpath="/a")
    any_libc.library("/a/liby.so", imports=names, flags=["-z", "now", f"--hash-style={style}"])
    any_libc.library(LIB, defines=names, flags=[f"--hash-style={style}"])
    any_libc.works()
    any_libc.library(LIB, defines=names[1:], flags=[f"--hash-style={style}"])
    assert names[0] in any_libc.fails("symbol-missing")["title"]


def test_symbols_are_not_blamed_for_a_missing_library(world):
    world.program(needs=["libx.so"], imports=["f", "g@V1@libx.so"])
    world.fails("library-missing")


def test_no_symbols_skips_them(world):
    program = world.program(needs=["libx.so"], runpath="/a", imports=["f"])
    world.library(LIB)
    assert [world.whyload("tree", *option, program).returncode for option in ([], ["--no-symbols"])] == [1, 0]
