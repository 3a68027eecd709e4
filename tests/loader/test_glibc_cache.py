"""ld.so.cache as the real ldconfig writes it, flags, preloads and filters."""

import pytest


@pytest.fixture
def cached(glibc):
    glibc.program(needs=["libx.so.1"])
    glibc.library("/a/libx.so.1")
    return glibc


@pytest.mark.parametrize("cache_format", ["old", "new", "compat"])
def test_each_format(cached, cache_format):
    if (cached.loader.version, cache_format) == ("2.31", "old"):
        cache_format = "compat"  # that release cannot read what its own ldconfig writes as "old"
    for number in range(20):
        cached.library(f"/a/libother{number}.so.{number * 7}")
    cached.ldconfig("-c", cache_format, folders=["/a"])
    assert cached.works().object("libx.so.1")["via"] == "cache"


@pytest.mark.parametrize("cache_format", ["old", "new", "compat"])
def test_which_of_two_entries_wins(cached, cache_format):
    winners = set()
    for path in ("/b/libx.so.1", "/b/liby.so.1"):  # some loaders misread an old cache with an odd number of entries
        cached.library(path)
        cached.ldconfig("-c", cache_format, folders=["/a", "/b"])
        winners.add(cached.agree().path("libx.so.1"))
    last_wins = (cached.loader.machine, cache_format) == ("i386", "old")
    assert winners - {None} == {"/b/libx.so.1" if last_wins else "/a/libx.so.1"}


def test_ld_so_conf_matters_only_through_ldconfig(cached):
    cached.ldconfig()
    cached.write("/etc/ld.so.conf.d/test.conf", "/a\n")
    cached.fails("cache-stale")
    cached.ldconfig()
    cached.outer("/etc/ld.so.conf.d/test.conf").unlink()
    cached.works()


def test_the_cache_gives_one_answer(cached):
    cached.library("/b/libx.so.1")
    cached.ldconfig(folders=["/a", "/b"])
    cached.outer("/a/libx.so.1").unlink()
    cached.fails("cache-stale")
    cached.library(f"{cached.loader.default_folder}/libx.so.1")
    assert cached.works().object("libx.so.1")["via"] == "default"


def test_a_garbage_cache_is_ignored(cached):
    cached.write("/etc/ld.so.cache", b"\xff" * 4000)
    cached.library(f"{cached.loader.default_folder}/libx.so.1")
    assert cached.works().object("libx.so.1")["via"] == "default"


@pytest.mark.parametrize(
    ("subfolder", "cache_format"),
    [
        *((name, "new") for name in ("glibc-hwcaps/x86-64-v2", "glibc-hwcaps/unheard-of", "tls", "sse2", "i586")),
        ("glibc-hwcaps/x86-64-v2", "compat"),  # with a legacy subfolder, ldconfig itself crashes on this format
    ],
)
def test_a_hardware_copy_in_the_cache_against_an_earlier_plain_one(cached, subfolder, cache_format):
    cached.library(f"/b/{subfolder}/libx.so.1")
    cached.ldconfig("-c", cache_format, folders=["/a", "/b"])
    winner = cached.works().path("libx.so.1")
    if (subfolder, cache_format, cached.loader.machine) == ("glibc-hwcaps/x86-64-v2", "new", "x86_64"):
        assert winner.startswith("/b") == cached.loader.has_backport_from("2.33")


def test_the_best_level_in_the_cache_wins(cached):
    for level in (2, 3, 4):
        cached.library(f"/a/glibc-hwcaps/x86-64-v{level}/libx.so.1")
    cached.ldconfig(folders=["/a"])
    cached.works()
    cached.env["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX2"
    cached.works()


def test_digits_compare_as_numbers(cached):
    cached.program(needs=["libx.so.01"])
    cached.ldconfig(folders=["/a"])
    assert cached.works().path("libx.so.01") == "/a/libx.so.1"


def test_nodeflib_drops_the_default_folders_and_what_the_cache_has_below_them(glibc):
    default = glibc.loader.default_folder
    glibc.program(needs=["libx.so"], runpath="/a")
    glibc.library("/a/libx.so", needs=["liby.so"], flags=["-z", "nodefaultlib"])
    glibc.library(f"{default}/libz.so")
    for folder, verdict in ((default, "broken"), (f"{default}/sub", "broken"), ("/b", "ok")):
        glibc.library(f"{folder}/liby.so", needs=["libz.so"])
        glibc.ldconfig(folders=[folder])
        assert glibc.agree().verdict == verdict
        glibc.outer(f"{folder}/liby.so").unlink()


def test_the_variable_preloads_before_the_file(glibc):
    glibc.program(runpath="/a")
    for name in "wxyz":
        glibc.library(f"/a/lib{name}.so")
    glibc.env["LD_PRELOAD"] = "libw.so /a/libx.so"
    glibc.write("/etc/ld.so.preload", "# /a/libnone.so\n/a/liby.so\tlibz.so # a comment\n")
    preloads = [each["name"] for each in glibc.works().objects if each["via"] == "preload"]
    assert preloads == ["libw.so", "/a/libx.so", "/a/liby.so", "libz.so"]


def test_a_missing_or_corrupt_preload_is_only_a_warning(any_libc):
    any_libc.program()
    any_libc.env["LD_PRELOAD"] = "/a/libx.so"
    any_libc.works().only("library-missing", "warning")
    any_libc.write("/a/libx.so", "text")
    any_libc.works().only("file-corrupt", "warning")


def test_a_preloads_missing_dependency_is_fatal(any_libc):
    any_libc.program()
    any_libc.env["LD_PRELOAD"] = any_libc.library("/a/libx.so", needs=["libgone.so"])
    any_libc.fails("library-missing")


@pytest.mark.parametrize(("option", "verdict"), [("--filter", "broken"), ("--auxiliary", "ok")])
def test_filters(glibc, option, verdict):
    glibc.program(needs=["libx.so", "liby.so"], rpath="/a")
    glibc.library("/a/libx.so", flags=[f"{option}=libreal.so"])
    glibc.library("/a/liby.so", needs=["libshared.so"], runpath="/late")
    glibc.library("/late/libshared.so")
    assert glibc.agree().verdict == verdict
    glibc.library("/a/libreal.so", needs=["libshared.so"], runpath="/early")
    glibc.library("/early/libshared.so")
    assert glibc.works(ordered=False).path("libshared.so") == "/early/libshared.so"
