"""dlopen: whose path counts, what is loaded already, --host, and .note.dlopen."""

from support import loaders
from support.world import PROGRAM

USES_DATA = "extern int data; int *address = &data;"  # a reference that not even musl puts off


def test_glibc_searches_for_the_caller_and_musl_for_the_program(any_libc):
    any_libc.program(needs=["libcaller.so"], runpath="/a:/programs")
    any_libc.library("/a/libcaller.so", opens=["libplugin.so"], runpath="/callers")
    any_libc.library("/programs/libplugin.so")
    any_libc.library("/callers/libplugin.so")
    plugin = any_libc.works().object("libplugin.so")
    assert plugin["path"] == ("/programs/libplugin.so" if any_libc.loader.is_musl else "/callers/libplugin.so")
    assert (plugin["dlopen"], plugin["needed_by"]) == (True, "/a/libcaller.so")


def test_a_plugin_inherits_the_programs_rpath_but_not_its_callers(glibc):
    glibc.program(needs=["libcaller.so"], rpath="/a")
    glibc.library("/a/libcaller.so", opens=["libplugin.so"], rpath="/b")
    glibc.library("/b/libplugin.so", needs=["libdep.so"])
    glibc.library("/b/libdep.so")
    glibc.fails("library-off-path")
    glibc.library("/a/libdep.so")
    glibc.works()


def test_a_host_supplies_loaded_libraries_and_symbols(any_libc):
    plugin = any_libc.library("/p/libplugin.so", needs=["libdep.so"], source=USES_DATA)
    any_libc.library("/a/libdep.so")
    any_libc.program(needs=["libdep.so"], runpath="/a", defines=["data"], opens=[plugin], declares=False)
    assert any_libc.run().ok
    report = any_libc.check("--host", PROGRAM, plugin)
    assert (report.findings, report.objects[0]["path"], report.objects[0]["via"]) == ([], plugin, "target")
    assert any_libc.check(plugin).verdict == "broken"
    any_libc.program(needs=["libdep.so"], runpath="/a", opens=[plugin], declares=False)
    any_libc.fails("symbol-missing", "--host", PROGRAM, plugin)


def test_with_no_host_an_unresolved_symbol_is_only_a_warning(any_libc):
    any_libc.check(any_libc.library("/p/libplugin.so", imports=["data"])).only("symbol-missing", "warning")


def test_an_earlier_plugins_symbols_stay_private(any_libc):
    any_libc.program(runpath="/a", opens=["libfirst.so", "libsecond.so"])
    any_libc.library("/a/libfirst.so", defines=["data"])
    any_libc.library("/a/libsecond.so", source=USES_DATA)
    any_libc.fails("symbol-missing")
    any_libc.library("/a/libsecond.so", source=USES_DATA, needs=["libfirst.so"])
    any_libc.works()


def test_a_lazy_dlopen_puts_a_missing_function_off(any_libc):
    any_libc.program(runpath="/a", opens=["libplugin.so"])
    any_libc.library("/a/libplugin.so", imports=["f"])
    any_libc.works().only("symbol-missing", "warning")


def test_python_as_a_host_binds_at_once(world):
    plugin = world.library("/p/ext.so", imports=["f"])
    world.check("--host", world.program("/bin/python3"), plugin).only("symbol-missing")


def test_a_bare_soname_is_searched_for_as_the_host_would(any_libc):
    any_libc.program(runpath="/a", opens=["libx.so.1"], declares=False)
    any_libc.library("/a/libx.so.1")
    assert any_libc.works("--host", PROGRAM, "libx.so.1", ordered=False).objects[0]["via"] == "runpath"
    assert any_libc.check("libx.so.1").verdict == "broken"
    any_libc.env["LD_LIBRARY_PATH"] = "/a"
    assert any_libc.check("libx.so.1").objects[0]["path"] == "/a/libx.so.1"


def test_an_executable_stack_is_refused_to_dlopen_from_2_41(any_libc):
    any_libc.library("/a/libx.so", flags=["-z", "execstack"])
    any_libc.program(runpath="/a", needs=["libx.so"])
    any_libc.works()
    any_libc.program(runpath="/a", opens=["libx.so"])
    assert any_libc.agree().ids() == (["exec-stack-refused"] if any_libc.loader.since("2.41") else [])
    any_libc.program(runpath="/a", opens=["libx.so"], flags=["-z", "execstack"])
    any_libc.works()


def test_the_stack_tunable(make_world):
    world = make_world(loaders.NEWEST)
    world.library("/a/libx.so", flags=["-z", "execstack"])
    world.program(runpath="/a", opens=["libx.so"])
    world.env["GLIBC_TUNABLES"] = "glibc.rtld.execstack=2"
    world.works()
    world.program(runpath="/a", needs=["libx.so"])
    world.env["GLIBC_TUNABLES"] = "glibc.rtld.execstack=0"
    world.fails("exec-stack-refused")


def test_a_library_marked_nodlopen(glibc):
    glibc.program(runpath="/a", opens=["libx.so"])
    glibc.library("/a/libx.so", flags=["-z", "nodlopen"])
    glibc.fails("file-corrupt")


def test_a_notes_priority_sets_the_severity(world):
    world.program(
        notes=[
            {"soname": ["libneeded.so.1"], "priority": "required", "an unknown key": 1},
            {"soname": ["libgood.so.1"], "feature": "zip"},
            {"soname": ["libnice.so.1"], "priority": "suggested"},
            {"soname": "not a list"},
        ]
    )
    findings = world.check().findings
    assert [(each["severity"], each["libraries"]) for each in findings] == [
        ("error", ["libneeded.so.1"]),
        ("warning", ["libgood.so.1"]),
        ("note", ["libnice.so.1"]),
    ]
    assert '"zip"' in findings[1]["title"]


def test_the_first_alternative_that_loads_is_used(world):
    world.program(runpath="/a", notes=[{"soname": ["libx.so.3", "libx.so.2", "libx.so.1"], "priority": "required"}])
    assert world.check().only("library-missing")["libraries"] == ["libx.so.3"]
    world.library("/a/libx.so.2", needs=["libgone.so"])
    world.library("/a/libx.so.1")
    report = world.check()
    assert report.findings == []
    assert [each["name"] for each in report.objects if each["dlopen"]] == ["libx.so.1"]
