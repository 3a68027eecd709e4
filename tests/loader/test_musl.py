"""Where musl differs from glibc."""

import pytest

from support import loaders


def test_the_variable_comes_before_rpath(musl):
    musl.program(needs=["libx.so"], rpath="/rpath")
    for folder in ("/env", "/rpath", "/usr/local/lib", "/usr/lib"):
        musl.library(f"{folder}/libx.so")
    musl.env["LD_LIBRARY_PATH"] = "/env"
    for folder in ("/env", "/rpath", "/usr/local/lib", "/usr/lib"):
        assert musl.works().path("libx.so") == f"{folder}/libx.so"
        musl.outer(f"{folder}/libx.so").unlink()


def test_runpath_is_inherited(musl):
    musl.program(needs=["libx.so"], runpath="/a")
    musl.library("/a/libx.so", needs=["liby.so"], runpath="/b")
    musl.library("/a/liby.so")
    musl.works()


def test_there_are_no_hwcaps_filters_or_preload_file(musl):
    musl.program(needs=["libx.so"], runpath="/a")
    musl.library("/a/libx.so", flags=["--filter=libgone.so"])
    musl.library("/a/glibc-hwcaps/x86-64-v2/libx.so")
    musl.write("/etc/ld.so.preload", musl.library("/a/libpre.so"))
    assert musl.works().path("libx.so") == "/a/libx.so"


def test_the_path_file_replaces_the_default_folders(musl):
    musl.program(needs=["libx.so", "liby.so"])
    musl.write(f"/etc/ld-musl-{musl.loader.machine}.path", "/none:/a\n/b\n")
    musl.library("/a/libx.so")
    musl.library("/lib/liby.so")
    assert musl.agree().verdict == "broken"
    musl.library("/b/liby.so")
    musl.works()


def test_the_path_file_lies_under_the_loaders_grandparent(musl):
    interpreter = musl.copy(musl.loader.folder / "ld.so", "/opt/musl/lib/ld.so")
    musl.program(needs=["libx.so"], flags=["--dynamic-linker", interpreter])
    musl.write(f"/opt/musl/etc/ld-musl-{musl.loader.machine}.path", "/a")
    musl.library("/a/libx.so")
    assert musl.run().ok
    assert musl.check().path("libx.so") == "/a/libx.so"


@pytest.mark.parametrize("value", ["/none::", "/none;/a", "$ORIGIN"])
def test_the_variable_is_taken_literally(musl, value):
    musl.program(needs=["libx.so"])
    for folder in ("", "/a", "/app/bin"):
        musl.library(f"{folder}/libx.so")
    musl.env["LD_LIBRARY_PATH"] = value
    musl.fails("library-off-path")


def test_any_other_dollar_voids_the_whole_list(musl):
    musl.program(needs=["libx.so"], runpath="/a:/b/$LIB")
    musl.library("/a/libx.so")
    assert "any $ other than $ORIGIN" in str(musl.fails("library-off-path")["evidence"])


def test_the_first_file_that_opens_is_final(musl):
    musl.program(needs=["libx.so"], runpath="/a:/b")
    musl.library("/b/libx.so")
    musl.library("/a/libx.so", built_for=loaders.MUSL[0 if musl.loader.machine == "i386" else 1])
    musl.fails("wrong-architecture")
    musl.link("/a/libx.so", "libx.so")
    musl.fails("link-broken")
    musl.link("/a/libx.so", "gone")
    musl.works()


def test_the_magic_number_is_not_checked(musl):
    musl.program(needs=["libx.so"], runpath="/a", imports=["f"])
    musl.patch(musl.library("/a/libx.so", defines=["f"]), 0, b"junk")
    musl.works()


def test_the_machine_is_not_checked(musl):
    musl.program(needs=["libx.so"], runpath="/a", imports=["f"])
    musl.patch(
        musl.library("/a/libx.so", defines=["f"], libc=True, source="void quit(void) { _exit(0); }"), 18, b"\xf3\0"
    )
    musl.works()


def test_code_for_another_machine_fails_on_its_relocations(make_world):
    world = make_world(loaders.MUSL[0])
    world.program(needs=["libx.so"], runpath="/a")
    world.library("/a/libx.so", built_for=loaders.MUSL[2], source="void quit(void) { _exit(0); }")
    world.fails("wrong-architecture")


def test_a_soname_is_no_reason_for_reuse(musl):
    musl.program(needs=["libfirst.so", "libreal.so.1"], runpath="/a")
    musl.library("/a/libfirst.so", soname="libreal.so.1")
    assert musl.agree().verdict == "broken"


def test_the_c_librarys_names_mean_musl_itself(musl):
    names = ["libm.so.6", "libpthread.so.0", "librt.so.1", "libdl.so.2", "libutil.so.1", "libxnet.so", "libc.so.6"]
    musl.program(needs=names, runpath="/a")
    musl.write("/a/libm.so.6", "never read")
    musl.works()


def test_a_library_built_for_glibc_fails_only_on_a_symbol(musl):
    glibc = next(loader for loader in loaders.GLIBC[3:] if loader.machine == musl.loader.machine)
    musl.program(needs=["libx.so"], runpath="/a")
    musl.library("/a/libx.so", built_for=glibc, libc=True, imports=["getpid"])
    musl.works()
    musl.library("/a/libx.so", built_for=glibc, libc=True, imports=["__printf_chk"])
    musl.fails("wrong-libc")


def test_versions_are_not_checked(musl):
    musl.program(needs=["libx.so"], runpath="/a", imports=["f@V2@libx.so"])
    musl.library("/a/libx.so", versions={"V1": ["f"]})
    assert musl.works().findings == []


def test_binding_is_never_lazy_at_start(musl):
    musl.program(needs=["libx.so"], runpath="/a")
    musl.library("/a/libx.so", imports=["f"])
    musl.fails("symbol-missing")
