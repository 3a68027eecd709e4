"""Python's first thread runs at full speed between its loads. The report must be that of watching it throughout."""

import json
import os
import subprocess

import pytest

from support import loaders
from support.watched import compile_c, forbidding, watch, watch_in
from support.whyload import evidence
from support.world import NOBODY

PYTHON = "/usr/bin/python3"
CALLS = 4000
PRELUDE = f"""import ctypes, os, resource, signal, sys
def be_busy():
    for _ in range({CALLS}): os.getppid()
"""
BUSY_C = "for (int i = 0; i < 1200; i++) getppid();"
PROBE = """#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
int main(void) {
    struct perf_event_attr wire = {PERF_TYPE_BREAKPOINT, sizeof wire, .exclude_kernel = 1, .exclude_hv = 1,
                                   .bp_type = HW_BREAKPOINT_X, .bp_addr = (long)main, .bp_len = sizeof(long)};
    return syscall(SYS_perf_event_open, &wire, 0, -1, -1, 0) < 0;
}"""


@pytest.fixture(scope="module")
def can_doze(tmp_path_factory):
    """Where the kernel lends no debug registers, these tests show that the thread stays watched."""
    return subprocess.run([compile_c(tmp_path_factory.mktemp("probe") / "probe", PROBE)], check=False).returncode == 0


def python_doing(world, code, **spec):
    """A stand-in that every glibc can run."""
    return world.program("/app/bin/python3", source=f"void open_later(void) {{ {BUSY_C} {code} }}", **spec)


def as_when_watched_throughout(world, program):
    report = watch_in(world, program).report
    assert json.dumps(report.raw) == json.dumps(watch_in(world, program, options=("--watch-all",)).report.raw)
    return report


def test_the_thread_is_not_stopped_for_other_calls(tmp_path, can_doze):
    count = "resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw"
    code = f"{PRELUDE}be_busy(); before = {count}; be_busy(); print({count} - before)"
    assert (int(watch(tmp_path, PYTHON, "-c", code).done.stdout) < CALLS / 10) == can_doze
    assert int(watch(tmp_path, PYTHON, "-c", code, options=("--watch-all",)).done.stdout) > CALLS


def test_a_failed_load_is_seen(native_glibc):
    native_glibc.library(f"{native_glibc.loader.default_folder}/liba.so")
    program = python_doing(native_glibc, f'must(dlopen("liba.so", 2)); {BUSY_C} must(dlopen("libgone.so", 2));')
    finding = as_when_watched_throughout(native_glibc, program).only("library-missing")
    assert (finding["basis"], finding["libraries"]) == ("observed", ["libgone.so"])


def test_a_lazy_binding_that_fails_is_seen(native_glibc):
    native_glibc.library(
        f"{native_glibc.loader.default_folder}/liba.so", source="int lost(void); int call(void) { return lost(); }"
    )
    code = f'int (*call)(void) = dlsym(must(dlopen("liba.so", 1)), "call"); {BUSY_C} call();'
    finding = as_when_watched_throughout(native_glibc, python_doing(native_glibc, code)).only("symbol-missing")
    assert finding["basis"] == "observed"


def test_a_lazy_binding_of_the_programs_own_is_not_called_healthy(world, can_doze):
    world.library("/lib/liba.so", source="int lost(void); int call(void) { return lost(); }")
    code = f'int (*call)(void) = dlsym(0, "call"); {BUSY_C} call();'
    seen = watch_in(world, python_doing(world, code, needs=["liba.so"]))
    assert (seen.report.verdict, "full speed" in seen.doubts()) == ("unknown" if can_doze else "broken", can_doze)


def test_a_program_that_cannot_start_is_seen(world):
    world.write("/bin/lost", "#!/no/sh\n")
    program = python_doing(world, 'char *words[] = {"lost", 0}; execve("/bin/lost", words, words + 1); _exit(1);')
    as_when_watched_throughout(world, program).only("interpreter-missing")


def test_a_library_that_is_closed_is_seen_to_go(native_glibc):
    native_glibc.library("/first/liba.so")
    code = f'void *a = must(dlopen("/first/liba.so", 2)); {BUSY_C} dlclose(a); must(dlopen("liba.so", 2));'
    report = as_when_watched_throughout(native_glibc, python_doing(native_glibc, code))
    assert (report.verdict, report.findings[0]["libraries"]) == ("broken", ["liba.so"])


@pytest.mark.parametrize(
    ("start", "mode"),
    [
        *(('execv("/bin/show", words)', mode) for mode in (0o4755, 0o4111)),
        *((f'fexecve(open("/bin/show", {flags}), words, words + 1)', 0o4755) for flags in (0, os.O_CLOEXEC)),
    ],
)
def test_a_setuid_program_keeps_its_privilege(world, tmp_path, start, mode):
    world.copy(compile_c(tmp_path / "show", 'int main(void) { printf("%d", geteuid()); }', "-static"), "/bin/show")
    world.outer("/bin/show").chmod(mode)
    program = python_doing(world, f'char *words[] = {{"show", 0}}; {start};')
    world.become(NOBODY)
    seen = watch_in(world, program)
    assert (seen.done.stdout, "ran unwatched" in seen.doubts()) == ("0", True)


def test_a_write_that_is_not_libcs_is_heard_where_libpthread_has_one(make_world):
    world = make_world(next(loader for loader in loaders.GLIBC if loader.version == "2.28"))
    bare_write = "long write(int out, const void *text, unsigned long size) { return syscall(1, out, text, size); }"
    world.library("/lib64/libpthread.so.0", source=bare_write)
    world.library("/lib64/liba.so", imports=["lost"])
    code = f'dlopen("liba.so", 2); {BUSY_C} must(0);'
    report = as_when_watched_throughout(world, python_doing(world, code, needs=["libpthread.so.0"]))
    assert "line 1" in evidence(report.only("symbol-missing"))


@pytest.mark.parametrize(
    ("before", "say", "verdict"),
    [("", "os.writev(2, [text])", "broken"), ("os.dup2(2, 1); be_busy(); os.dup2(out, 1)", "os.write(1, text)", "ok")],
)
def test_what_follows_a_failed_load_is_watched_in_full(tmp_path, before, say, verdict):
    code = f"""out = os.dup(1); {before}
be_busy()
try: ctypes.CDLL("libgone.so.3")
except OSError as error: text = f"{{error}}\\n".encode(); be_busy(); {say}; exit(1)"""
    assert watch(tmp_path, PYTHON, "-c", PRELUDE + code).report.verdict == verdict


def test_a_childs_end_does_not_cut_a_wait_short(tmp_path):
    code = """import time; libc = ctypes.CDLL(None); be_busy()
if not os.fork(): time.sleep(1); os._exit(0)
be_busy(); print(libc.epoll_wait(libc.epoll_create(1), ctypes.create_string_buffer(16), 1, 1500))"""
    assert watch(tmp_path, PYTHON, "-c", PRELUDE + code).done.stdout == "0\n"


def test_what_real_python_says_later_is_heard(tmp_path):
    code = """try: ctypes.CDLL("libgone.so.3")
except OSError as error: be_busy(); print(error, file=sys.stderr); be_busy(); import ssl"""
    report = watch(tmp_path, PYTHON, "-c", f"{PRELUDE}be_busy()\n{code}").report
    assert (report.only("library-missing", "note")["libraries"], report.unknowns) == (["libgone.so.3"], [])
    assert report.object("libssl.so.3")["path"]


def test_the_program_gets_its_own_sigurg_and_none_of_ours(tmp_path):
    code = """signal.signal(signal.SIGURG, lambda *_: print("urgent"))
be_busy(); import ssl; be_busy(); os.write(2, b"."); be_busy(); signal.raise_signal(signal.SIGURG)"""
    assert watch(tmp_path, PYTHON, "-c", PRELUDE + code).done.stdout == "urgent\n"


def test_a_program_that_waits_for_any_signal_gets_none_of_ours(tmp_path):
    code = """be_busy(); signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); be_busy()
print("serving", flush=True); print(signal.sigtimedwait(signal.valid_signals(), 0)); ctypes.CDLL("libgone.so.3")"""
    seen = watch(tmp_path, PYTHON, "-c", PRELUDE + code)
    assert (seen.done.stdout, seen.report.verdict, seen.report.unknowns) == ("serving\nNone\n", "broken", [])


def test_a_thread_that_blocks_the_signal_by_a_bare_call_is_not_called_healthy(tmp_path, can_doze):
    code = """call = ctypes.CDLL(None).syscall; be_busy()
call(14, 0, ctypes.byref(ctypes.c_long(1 << signal.SIGURG - 1)), None, 8); ctypes.CDLL("libgone.so.3")"""
    seen = watch(tmp_path, PYTHON, "-c", PRELUDE + code)
    assert (seen.report.verdict, "full speed" in seen.doubts()) == ("unknown" if can_doze else "broken", can_doze)


def test_nothing_is_left_when_the_tracer_is_killed(tmp_path):
    code = """signal.signal(signal.SIGURG, lambda *_: print("urgent"))
def tracer(): return int(open("/proc/self/status").read().split("TracerPid:")[1].split()[0])
be_busy(); os.kill(tracer(), signal.SIGKILL)
while tracer(): pass
import ssl; print("loaded")"""
    seen = watch(tmp_path, PYTHON, "-c", PRELUDE + code)
    assert (seen.done.returncode, seen.done.stdout) == (0, "loaded\n")
    assert "tracer was killed" in seen.doubts()


def test_where_perf_events_are_forbidden_the_thread_stays_watched(tmp_path):
    jailed = forbidding(tmp_path, "perf_event_open", "SECCOMP_RET_ERRNO | 1")
    seen = jailed(PYTHON, "-c", f"{PRELUDE}be_busy(); ctypes.CDLL('libgone.so.3')")
    assert (seen.report.only("library-missing")["basis"], seen.report.unknowns) == ("observed", [])
