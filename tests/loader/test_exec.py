"""The kernel's part: interpreters, scripts, machines, and roots."""

import subprocess

import pytest

from support import loaders
from support.whyload import commands, read_report, whyload
from support.world import PROGRAM


def test_a_missing_loader(any_libc):
    any_libc.program()
    any_libc.outer(any_libc.loader.interpreter).unlink()
    assert any_libc.fails("interpreter-missing")["libraries"] == [any_libc.loader.interpreter]


def test_the_systems_loader_is_offered_only_if_it_would_work(world):
    foreign = ["--dynamic-linker", "/nix/store/gone/ld-linux-x86-64.so.2"]
    world.program(flags=foreign)
    finding = world.fails("interpreter-missing")
    assert commands(finding) == f"{world.loader.interpreter} {PROGRAM}"
    assert world.follow(finding, run="") == 1
    world.program(flags=foreign, needs=["libgone.so"])
    assert commands(world.fails("interpreter-missing")) == ""


def test_a_glibc_program_on_musl(make_world):
    world = make_world(loaders.MUSL[0])
    world.program(built_for=loaders.USUAL)
    assert "this system has musl" in world.fails("interpreter-missing")["fixes"][0]["summary"]


def test_an_unknown_loader_is_not_guessed_at(world):
    world.program(flags=["--dynamic-linker", world.library("/lib/strange-loader.so")])
    assert world.check().verdict == "unknown"


def test_a_script_leads_to_its_interpreter(world):
    world.program(needs=["libx.so"])
    inner = world.write("/inner", f"#! {PROGRAM} -x\n")
    script = world.write("/script", f"#!{inner}\n")
    assert world.fails("library-missing", run=script)["libraries"] == ["libx.so"]
    world.library("/lib/libx.so")
    objects = world.works(run=script).objects
    assert [(each["path"], each["via"]) for each in objects[:3]] == [
        (script, "target"),
        (inner, "interpreter"),
        (PROGRAM, "interpreter"),
    ]


@pytest.mark.parametrize(("depth", "verdict"), [(5, "ok"), (6, "broken")])
def test_a_chain_of_scripts_has_a_limit(world, depth, verdict):
    last = world.program()
    for number in range(depth):
        last = world.write(f"/script{number}", f"#!{last}\n")
    assert world.agree(run=last).verdict == verdict


@pytest.fixture
def with_env(world):
    """The real env, from this machine. It needs no library but libc."""
    world.copy("/usr/bin/env", "/usr/bin/env")
    world.program("/usr/local/bin/tool", needs=["libx.so"])
    world.library("/a/libx.so")
    world.env["LD_LIBRARY_PATH"] = "/a"
    return world


@pytest.mark.parametrize(
    ("line", "ids"),
    [
        ("tool", []),
        ("-S tool -x", []),
        ("absent", ["interpreter-missing"]),
        ("tool -x", ["interpreter-missing"]),
        ("tool\r", ["interpreter-missing"]),
        ("-S -u LD_LIBRARY_PATH tool", ["library-off-path"]),
        ("-S LD_LIBRARY_PATH=/b tool", ["library-off-path"]),
    ],
)
def test_env_in_a_script(with_env, line, ids):
    report = with_env.agree(run=with_env.write("/script", f"#!/usr/bin/env {line}\n"))
    assert report.ids() == ids


@pytest.mark.parametrize(
    ("start", "end", "finding_id"), [("", "\r\n", "interpreter-missing"), ("\ufeff", "\n", "file-corrupt")]
)
def test_a_script_saved_on_windows(world, start, end, finding_id):
    script = world.write("/script", f"{start}#!{world.program()}{end}")
    fix = commands(world.fails(finding_id, run=world.link("/link", script)))
    subprocess.run(fix.replace(script, str(world.outer(script))), shell=True, check=True)
    world.works(run=script)


def test_a_command_is_found_on_path(world):
    world.program("/usr/bin/tool")
    world.program("/usr/local/bin/tool")
    assert world.check("tool").objects[0]["path"] == "/usr/local/bin/tool"


def test_a_static_program_is_fine(tmp_path):
    (tmp_path / "main.c").write_text("void _start(void) {}")
    for kind in ("-static", "-static-pie"):
        subprocess.run(["gcc", kind, "-nostdlib", "-o", tmp_path / "static", tmp_path / "main.c"], check=True)
        report = whyload("check", tmp_path / "static")
        assert (report.verdict, report.findings, len(report.objects)) == ("ok", [], 1)


def test_another_machine_type_is_named_and_not_judged(world):
    world.patch(world.program(needs=["libgone.so"]), 18, (243).to_bytes(2, "little"))
    report = world.check()
    assert (report.verdict, report.findings) == ("unknown", [])
    assert "RISC-V" in report.unknowns[0]["what"]


def test_a_program_for_another_machine_does_not_run_here(world):
    world.program(built_for=loaders.GLIBC[5])
    world.has_proc = False  # hides any emulator that this machine has registered
    assert not world.run().ok
    title = read_report(world.whyload_inside("check", "--json", PROGRAM)).only("wrong-architecture")["title"]
    assert "aarch64, not for x86-64" in title


def test_a_cut_program_is_a_finding(world):
    world.write(PROGRAM, world.outer(world.program()).read_bytes()[:2000])
    world.fails("file-corrupt")


@pytest.mark.parametrize("target", ["/{outside}", "../../../../../../../../../..{outside}"])
def test_no_link_leads_out_of_the_root(world, target):
    world.program(needs=["libx.so"], runpath="/a")
    world.link("/a/libx.so", target.format(outside=world.outer(world.library("/hidden/libx.so"))))
    world.fails("link-broken")


def test_our_environment_does_not_reach_into_a_root(world):
    world.program(needs=["libx.so"])
    world.library("/a/libx.so")
    assert whyload("check", "--root", world.root, PROGRAM, env={"LD_LIBRARY_PATH": "/a"}).verdict == "broken"


def test_a_library_that_can_be_run_is_still_a_library(world):
    source = f'const char loader[] __attribute__((section(".interp"))) = "{world.loader.interpreter}";'
    world.outer(world.library("/module.so", soname=None, source=source)).chmod(0o644)
    assert world.check("/module.so").findings == []


def test_a_command_may_be_named_like_a_soname(world):
    assert world.check("tool.so").verdict == "broken"
    world.program("/bin/tool.so")
    assert world.check("tool.so").verdict == "ok"
