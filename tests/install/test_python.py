"""The Python package, as installers lay it out. The real import in the same process is the oracle."""

import ast
import json
import os
import re
import shutil
import sys
from html.parser import HTMLParser

import pytest

from setup.fetch_pythons import OLDEST
from support import wheels
from support.pages import succeed
from support.python_package import LIBRARY, UV, write_cam, write_cpu_torch
from support.whyload import CHECKOUT, read_report, run_whyload

PIP = ["-m", "pip", "install", "--isolated", "--disable-pip-version-check", "--no-cache-dir", "--no-index", "-q"]
AGREE = """
report = whyload.check("cam")
try:
    import cam
    print(report.verdict, "imports")
except ImportError:
    print(report.verdict, "fails")
"""


@pytest.fixture
def oldest():
    if not OLDEST.exists():
        pytest.skip("needs Python 3.6: with micromamba on PATH, run make tools")
    return OLDEST / "bin/python"


@pytest.mark.parametrize("way", ["pip --target", "uv --target", "pip --user", "pip --prefix"])
def test_it_finds_its_own_binary_on_the_oldest_python(way, wheel, oldest, tmp_path):
    """Other binaries stand on PATH, and where the record of `pip --target` points."""
    top = tmp_path / "lib/my [place]"
    (tmp_path / "bin").mkdir()
    shutil.copy("/bin/false", tmp_path / "bin/whyload")
    env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "PYTHONUSERBASE": str(top), "PYTHONDONTWRITEBYTECODE": "1"}
    installer, option = way.split()
    command = [oldest, *PIP] if installer == "pip" else [*UV, "pip", "install", "--python", sys.executable]
    succeed(*command, option, *([] if option == "--user" else [top]), wheel, **env)
    site = top if option == "--target" else top / "lib/python3.6/site-packages"
    env |= {} if option == "--user" else {"PYTHONPATH": str(site)}
    assert (site / "whyload/py.typed").exists()
    write_cam(site, tmp_path / "vendor")
    code = "import whyload; r = whyload.check('cam'); print(whyload.binary(), r.verdict, 'libcam' in r._repr_html_())"
    assert succeed(oldest, "-c", f"{code}; import whyload._notebook", cwd=tmp_path, **env) == (
        f"{top}/bin/whyload broken True\n"
    )
    assert succeed(oldest, "-m", "whyload", "-m", "json", cwd=tmp_path, **env).startswith("ok: ")


def test_a_binary_that_is_gone_is_not_made_up_for(project, tmp_path):
    shutil.move(project.binary, tmp_path)
    done = project.run(project.python, "-m", "whyload", PATH=str(tmp_path))
    assert (done.returncode, "install whyload again" in done.stderr) == (2, True)


def test_the_command_works_when_python_does_not(project):
    assert project.run(project.python, "-c", "", PYTHONHOME="/absent").returncode != 0
    assert project.run(project.binary, "--version", PYTHONHOME="/absent").stdout.startswith("whyload ")


def test_the_module_checks_the_python_that_runs_it(project):
    def module(*words):
        return project.run(project.python, "-m", "whyload", *words)

    read_report(project.run(project.binary, "--json", "-m", "cam")).only("python-module-off-path")
    finding = read_report(module("--json", "-m", "cam", "--search", project.libraries)).only("library-off-path")
    assert f"--python {project.python}" in finding["repair"]["commands"][0]
    assert read_report(module("--json", "-m", "cam", "--python", "/usr/bin/python3")).ids() != ["library-off-path"]
    (project.home / "app.py").write_text("#!/usr/bin/python3\nimport cam\n")
    assert LIBRARY in read_report(module("check", "--json", "--", "app.py")).findings[0]["libraries"]
    assert json.loads(module("match", "torch", "--json").stdout)["python"] == "{}.{}".format(*sys.version_info)
    for words in (["check", "/bin/sh"], ["--version"], ["help", "findings"], ["undo", "--list"], ["tree", "--help"]):
        assert module(*words).stdout == project.run(project.binary, *words).stdout != ""
    ignored = ["grep", "SigIgn", "/proc/self/status"]
    assert module("run", "--", *ignored).stdout == project.run(*ignored).stdout
    assert module("run", "--", "sh", "-c", "exit 7").returncode == 7


@pytest.mark.parametrize(
    ("at_start", "code", "outcome"),
    [
        (False, "", "broken fails"),
        (True, "", "ok imports"),
        (False, "os.environ['LD_LIBRARY_PATH'] = os.path.abspath('vendor/lib')", "broken fails"),
        (True, "del os.environ['LD_LIBRARY_PATH']", "ok imports"),
        (False, "ctypes.CDLL('vendor/lib/libcam.so.1')", "ok imports"),
        (False, "sys.path.insert(0, 'pure')", "ok imports"),
        (False, "sys.path.append('pure')", "broken fails"),
        (False, "os.environ['PYTHONPATH'] = 'pure'", "broken fails"),
        (False, "os.chdir('pure')", "ok imports"),
        (True, "sys.path[:] = [each for each in sys.path if 'site-packages' not in each]", "broken fails"),
    ],
)
def test_what_the_process_has_changed(project, at_start, code, outcome):
    (project.home / "pure").mkdir()
    (project.home / "pure/cam.py").write_text("")
    variables = {"LD_LIBRARY_PATH": str(project.libraries)} if at_start else {}
    assert project.output(code + AGREE, **variables) == f"{outcome}\n"


def test_an_older_library_that_is_loaded_already_wins(project):
    (project.site / "cam/_core.so").write_bytes(wheels.extension("_core", "focus();", needs=LIBRARY))
    shutil.copy(project.libraries / LIBRARY, project.home / "old.so")
    (project.libraries / LIBRARY).write_bytes(wheels.library(LIBRARY, "void focus(void) {}"))
    assert project.output(AGREE, LD_LIBRARY_PATH=str(project.libraries)) == "ok imports\n"
    code = f"ctypes.CDLL('./old.so'){AGREE}print(report)"
    said = project.output(code, LD_LIBRARY_PATH=str(project.libraries))
    assert (said.splitlines()[0], "old.so" in said) == ("broken fails", True)


def test_a_later_change_of_the_visible_gpus_counts(project):
    """The functions have no argument by which to assume a GPU."""
    code = "print(whyload._process.report('-m json --require-gpu --driver 570 --gpu A100'.split()).verdict)\n"
    assert project.output(f"{code}os.environ['CUDA_VISIBLE_DEVICES'] = ''\n{code}") == "ok\nbroken\n"


def test_a_process_title_has_overwritten_the_first_variables(project):
    code = "start, end = map(int, open('/proc/self/stat').read().split()[49:51]); ctypes.memset(start, 0, end - start)"
    assert project.output(code + AGREE, LD_LIBRARY_PATH=str(project.libraries)) == "ok imports\n"


def test_the_report_is_the_commands(project):
    code = "r = whyload.check('cam'); f = r.findings[0]; print([str(r), r.raw, bool(r), f.id, f.fixes[0].commands])"
    text, raw, truth, finding_id, commands = ast.literal_eval(project.output(code))
    command = [project.binary, "check", "-m", "cam", "--python", project.python]
    assert f"{text}\n" == project.run(*command).stdout
    assert raw["findings"] == json.loads(project.run(*command, "--json").stdout)["findings"]
    assert (truth, finding_id, commands) == (
        False,
        raw["findings"][0]["id"],
        raw["findings"][0]["fixes"][0]["commands"],
    )


def test_require(project):
    def required(arguments):
        done = project.run(project.python, "-c", f"import whyload; whyload.require({arguments}); print('trained')")
        return done.stdout, done.stderr

    assert required("'json'") == ("trained\n", "")
    output, errors = required("'cam'")
    assert output == ""
    assert re.search(rf"^whyload.RequirementError: .*\n\nerror\[library-.*{LIBRARY}", errors, re.MULTILINE)
    project.env["CUDA_VISIBLE_DEVICES"] = ""
    assert "RequirementError: the requirements are not met" in required("'json', gpu=True")[1]
    write_cpu_torch(project.site)
    assert required("'torch'") == ("trained\n", "")
    assert "RequirementError: the requirements are not met" in required("'torch', gpu=True")[1]

    (project.site / "hook.pth").write_text("import sys; sys.meta_path.extend([])\n")
    output, errors = required("'made_by_a_hook'")
    assert (output, "CouldNotTell: could not tell" in errors) == ("trained\n", True)
    assert "RequirementError: could not tell" in required("'made_by_a_hook', strict=True")[1]
    project.replace_binary("exec sleep 600")
    output, errors = required("'cam', timeout=0.1")
    assert (output, "CouldNotTell: nothing was checked" in errors) == ("trained\n", True)
    assert "whyload.Error: whyload gave no answer" in required("'cam', timeout=0.1, strict=True")[1]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("check(os)", "TypeError: name each module as a string"),
        ("require('--output=x')", "ValueError: '--output=x' is not the name"),
        ("explain(None)", "TypeError: explain takes text"),
        ("explain(b'\\x1f\\x8b\\x08' + bytes(1 << 20))", "whyload.Error: whyload: standard input is compressed"),
    ],
)
def test_bad_input(project, call, error):
    assert error in project.run(project.python, "-c", f"import os, whyload; whyload.{call}").stderr


def test_html_keeps_text_as_text_and_has_no_secret(project):
    token = "hf_" + "aB3dE6gH9j" * 4
    log = f"ImportError: /w/{token}/<img>/libx.so.1: invalid ELF header <script>alert('\udcff')</script>"
    page, text = ast.literal_eval(project.output(f"r = whyload.explain({log!a}); print([r._repr_html_(), str(r)])"))
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = words.append
    parser.feed(page)
    assert {*tags} == {"div", "b", "pre"}
    assert "REDACTED/<img>/libx.so.1" in "".join(words)
    assert token not in page + text


def test_the_sieve_passes_each_exception_of_the_log_cases_that_has_a_diagnosis(project):
    files = [path for path in (CHECKOUT / "tests/explain").iterdir() if path.suffix in (".txt", ".cases")]
    pattern = re.compile(r"^(?!ImportError|ModuleNotFound|java|System)[\w.]+(?:Error|Exception): .*", re.MULTILINE)
    lines = sorted({line for path in files for line in pattern.findall(path.read_text())})
    (project.home / "lines.json").write_text(json.dumps(lines))
    code = "import json; print([x for x in json.load(open('lines.json')) if not whyload._tracebacks.SIGNS.search(x)])"
    held_back = ast.literal_eval(project.output(code))
    assert len(lines) - len(held_back) > 40
    assert [line for line in held_back if run_whyload("explain", input=line + os.linesep).returncode == 1] == []
