"""Python's first thread runs at full speed between its loads. The report must be that of watching it throughout."""

import json
import subprocess

import pytest

from support.watched import compile_c, forbidding, watch, watch_in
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


def test_a_library_that_is_closed_is_seen_to_go(native_glibc):
    native_glibc.library("/first/liba.so")
    code = f'void *a = must(dlopen("/first/liba.so", 2)); {BUSY_C} dlclose(a); must(dlopen("liba.so", 2));'
    report = as_when_watched_throughout(native_glibc, python_doing(native_glibc, code))
    assert (report.verdict, report.findings[0]["libraries"]) == ("broken", ["liba.so"])


def test_a_program_that_cannot_start_is_seen(world):
    world.write("/bin/lost", "#!/no/sh\n")
    program = python_doing(world, 'char *words[] = {"lost", 0}; execve("/bin/lost", words, words + 1); _exit(1);')
    as_when_watched_throughout(world, program).only("interpreter-missing")


def test_a_setuid_program_keeps_its_privilege(world, tmp_path):
    world.copy(compile_c(tmp_path / "show", 'int main(void) { printf("%d", geteuid()); }', "-static"), "/bin/show")
    world.outer("/bin/show").chmod(0o4755)
    program = python_doing(world, 'execl("/bin/show", "show", 0);')
    world.become(NOBODY)
    assert watch_in(world, program).done.stdout == "0"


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


@pytest.mark.parametrize("blocks_while_dozing", [False, True])
def test_a_thread_that_blocks_the_signal_is_not_called_healthy(tmp_path, can_doze, blocks_while_dozing):
    steps = ["signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])", "be_busy()"]
    code = "; ".join([*steps[:: -1 if blocks_while_dozing else 1], "ctypes.CDLL('libgone.so.3')"])
    seen = watch(tmp_path, PYTHON, "-c", PRELUDE + code)
    is_missed = can_doze and blocks_while_dozing
    assert (seen.report.verdict, "full speed" in seen.doubts()) == ("unknown" if is_missed else "broken", is_missed)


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
