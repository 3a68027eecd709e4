"""Where glibc looks. Each test runs the program under the real loader, and whyload must agree with it."""

import os

from support.world import PROGRAM


def test_a_loaded_soname_ends_the_search(glibc):
    glibc.program(needs=["libfirst.so", "libuser.so"], runpath="/a")
    glibc.library("/a/libfirst.so", soname="libreal.so.1")
    glibc.library("/a/libuser.so", needs=["libreal.so.1"])
    glibc.works()


def test_cycles_are_harmless(any_libc):
    any_libc.program(needs=["libx.so"], rpath="/a")
    any_libc.library("/a/libx.so", needs=["liby.so"])
    any_libc.library("/a/liby.so", needs=["libx.so"])
    any_libc.works()


def test_a_preloaded_object_answers_for_its_soname(glibc):
    glibc.program(needs=["libx.so"])
    glibc.env["LD_PRELOAD"] = glibc.library("/a/other-name.so", soname="libx.so")
    assert glibc.works().object("/a/other-name.so")["via"] == "preload"


def test_loading_is_breadth_first(any_libc):
    any_libc.program(needs=["libx.so", "liby.so"], rpath="/a")
    any_libc.library("/a/libx.so", needs=["libdeep.so"])
    any_libc.library("/a/libdeep.so", needs=["libshared.so"], runpath="/late")
    any_libc.library("/a/liby.so", needs=["libshared.so"], runpath="/early")
    any_libc.library("/late/libshared.so")
    any_libc.library("/early/libshared.so")
    assert any_libc.works().path("libshared.so") == "/early/libshared.so"


def test_an_earlier_object_can_load_what_a_later_one_cannot_find(glibc):
    glibc.library("/a/libx.so", needs=["liby.so"])
    glibc.library("/a/liby.so")
    glibc.program(needs=["libx.so", "liby.so"], runpath="/a")
    glibc.works()
    glibc.program(needs=["libx.so"], runpath="/a")
    glibc.fails("library-off-path")


def test_a_name_with_a_slash_is_opened_from_the_current_folder(any_libc):
    any_libc.program(needs=["sub/libx.so"], rpath="/a")
    any_libc.library("/a/sub/libx.so")
    assert any_libc.agree().verdict == "broken"
    any_libc.library("/sub/libx.so")
    assert any_libc.works().object("sub/libx.so")["via"] == "direct"


def test_relative_paths_follow_the_current_folder(native):
    native.program(needs=["libx.so"])
    native.library("/work/rel/libx.so")
    native.env["LD_LIBRARY_PATH"] = "rel"
    native.cwd = "/work"
    assert native.works().object("libx.so")["real_path"] == "/work/rel/libx.so"


def test_origin_expands_in_a_needed_name(glibc):
    glibc.program(needs=["$ORIGIN/../lib/libx.so"])
    glibc.library("/app/lib/libx.so")
    glibc.works()


def test_the_order_of_the_lists(glibc):
    default = glibc.loader.default_folder
    for folder in ("/rpath", "/env", "/runpath", "/cached", default):
        glibc.library(f"{folder}/libx.so")
    glibc.ldconfig(folders=["/cached"])
    glibc.env["LD_LIBRARY_PATH"] = "/env"
    glibc.program(needs=["libx.so"], rpath="/rpath")
    assert glibc.works().object("libx.so")["via"] == "rpath"
    glibc.program(needs=["libx.so"], runpath="/runpath")
    for folder, via in (("/env", "env"), ("/runpath", "runpath"), ("/cached", "cache"), (default, "default")):
        assert glibc.works().object("libx.so")["via"] == via
        glibc.outer(f"{folder}/libx.so").unlink()


def test_rpath_is_inherited_nearest_first(any_libc):
    any_libc.program(needs=["libx.so"], rpath="/a:/far")
    any_libc.library("/a/libx.so", needs=["liby.so"], rpath="/near")
    any_libc.library("/a/liby.so", needs=["libz.so"])
    any_libc.library("/near/libz.so")
    any_libc.library("/far/libz.so")
    assert any_libc.works().path("libz.so") == "/near/libz.so"


def test_runpath_voids_the_same_objects_rpath(any_libc):
    any_libc.program(needs=["libx.so"], rpath="/old", runpath="/a")
    any_libc.library("/a/libx.so", needs=["liby.so"])
    any_libc.library("/old/liby.so")
    assert any_libc.agree().verdict == "broken"


def test_runpath_turns_rpaths_off_for_its_owner_only(glibc):
    glibc.program(needs=["libx.so"], rpath="/a")
    glibc.library("/a/libx.so", needs=["liby.so"], runpath="/b")
    glibc.library("/a/liby.so", needs=["libz.so"])
    glibc.library("/a/libz.so")
    glibc.fails("library-off-path")
    glibc.library("/b/liby.so", needs=["libz.so"])
    assert glibc.works().path("libz.so") == "/a/libz.so"


def test_one_file_under_two_names_loads_once(any_libc):
    any_libc.program(needs=["libx.so", "liby.so"], rpath="/a")
    any_libc.library("/a/libx.so", soname=None)
    os.link(any_libc.outer("/a/libx.so"), any_libc.outer("/a/liby.so"))
    assert "liby.so" not in [each["name"] for each in any_libc.works().objects]


def test_the_programs_origin_is_its_resolved_folder(any_libc):
    any_libc.program(needs=["libx.so"], runpath="${ORIGIN}/../lib")
    any_libc.library("/app/lib/libx.so")
    any_libc.library("/usr/lib/libx.so")
    assert any_libc.works(run=any_libc.link("/usr/bin/prog", PROGRAM)).path("libx.so") == "/app/bin/../lib/libx.so"


def test_the_programs_origin_needs_proc(native):
    native.program(needs=["libx.so"], runpath="$ORIGIN")
    native.library("/app/bin/libx.so")
    native.has_proc = False
    assert "without /proc" in str(native.fails("library-off-path")["evidence"])


def test_a_librarys_origin_is_where_its_link_lies(any_libc):
    any_libc.program(needs=["libx.so"], runpath="/links")
    any_libc.link("/links/libx.so", any_libc.library("/real/libx.so", needs=["liby.so"], runpath="$ORIGIN/sub"))
    any_libc.library("/real/sub/liby.so")
    assert any_libc.agree().verdict == "broken"
    any_libc.library("/links/sub/liby.so")
    any_libc.works()


def test_dot_dot_is_left_to_the_kernel(any_libc):
    any_libc.program(needs=["libx.so"], runpath="/a/link/../lib")
    any_libc.mkdir("/b/deep")
    any_libc.link("/a/link", "/b/deep")
    any_libc.library("/a/lib/libx.so")
    any_libc.library("/b/lib/libx.so")
    assert any_libc.works().object("libx.so")["real_path"] == "/b/lib/libx.so"


def test_origin_in_the_variable_is_the_programs(glibc):
    glibc.program(needs=["libx.so"], runpath="/a")
    glibc.library("/a/libx.so", needs=["liby.so"])
    glibc.library("/app/bin/sub/liby.so")
    glibc.env["LD_LIBRARY_PATH"] = "$ORIGIN/sub"
    glibc.works()


def test_lib_and_platform_expand_and_other_tokens_do_not(glibc):
    glibc.program(needs=["libx.so", "liby.so", "libz.so"], runpath="/a/$LIB:/b/${PLATFORM}:/c/$ORIGINAL")
    for lib in ("lib", "lib32", "lib64", f"lib/{glibc.loader.machine}-linux-gnu"):
        glibc.library(f"/a/{lib}/libx.so")
    for platform in ("x86_64", "haswell", "xeon_phi", "i686", "aarch64"):
        glibc.library(f"/b/{platform}/liby.so")
    glibc.library("/c/$ORIGINAL/libz.so")
    glibc.works()


def test_an_empty_entry_is_the_current_folder_but_an_empty_variable_is_nothing(glibc):
    glibc.program(needs=["libx.so"])
    glibc.library("/libx.so")
    for value, verdict in (("/none:", "ok"), (":/none", "ok"), ("", "broken")):
        glibc.env["LD_LIBRARY_PATH"] = value
        assert glibc.agree().verdict == verdict


def test_semicolons_separate_only_in_the_variable(glibc):
    glibc.library("/a/libx.so")
    glibc.program(needs=["libx.so"], runpath="/none;/a")
    assert glibc.agree().verdict == "broken"
    glibc.env["LD_LIBRARY_PATH"] = "/none;/a///"
    assert glibc.works().path("libx.so") == "/a/libx.so"


SUBFOLDERS = [
    *(f"glibc-hwcaps/x86-64-v{level}" for level in (2, 3, 4)),
    *("tls", "x86_64", "haswell", "avx512_1", "i686", "sse2", "aarch64", "atomics"),
    *("tls/x86_64", "tls/haswell", "x86_64/x86_64", "tls/i686/sse2", "i686/sse2", "tls/aarch64", "aarch64/atomics"),
]


def test_hardware_subfolders_are_tried_in_the_loaders_order(glibc):
    glibc.program(needs=["libx.so"], runpath="/a")
    for subfolder in (*SUBFOLDERS, "."):
        glibc.library(f"/a/{subfolder}/libx.so")
    winners = []
    while (winner := glibc.works().path("libx.so")) != "/a/libx.so":
        winners.append(winner)
        glibc.outer(winner).unlink()
    assert ("/a/tls/libx.so" in winners) != glibc.loader.since("2.37")
    has_levels = glibc.loader.has_backport_from("2.33") and glibc.loader.machine == "x86_64"
    assert ("/a/glibc-hwcaps/x86-64-v2/libx.so" in winners) == has_levels


def test_tunables_lower_the_level(glibc):
    glibc.program(needs=["libx.so"], runpath="/a")
    for subfolder in (*SUBFOLDERS[:3], "."):
        glibc.library(f"/a/{subfolder}/libx.so")
    for features, too_high in (("-AVX2", "v3"), ("-AVX512F,-SSE4_2", "v2")):
        glibc.env["GLIBC_TUNABLES"] = f"glibc.malloc.check=0:glibc.cpu.hwcaps={features}"
        assert too_high not in glibc.works().path("libx.so")


def test_an_earlier_plain_copy_beats_a_later_hwcaps_copy(glibc):
    glibc.program(needs=["libx.so"], runpath="/a:/b")
    glibc.library("/a/libx.so")
    glibc.library("/b/glibc-hwcaps/x86-64-v2/libx.so")
    assert glibc.works().path("libx.so") == "/a/libx.so"
