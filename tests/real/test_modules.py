"""Every top-level module of real environments against a real import, and JPype against a real JVM."""

import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from setup.real_builds import PYTHON_2, SCIENCE, TORCH, TORCH_2_5
from support.needs import need_tool
from support.sandbox import root_mounts
from support.whyload import WHYLOAD, commands, read_report, whyload

LIST_MODULES = (
    "import pkgutil, sys; print(' '.join([m[1] for m in pkgutil.iter_modules()] + list(sys.builtin_module_names)))"
)
ACT_ON_IMPORT = {"antigravity", "__main__"}  # one opens a browser
NOT_FOUND = re.compile(r"No module named|cannot open shared object|undefined symbol")


def interpreter(name):
    if name == "debian":
        return "/usr/bin/python3"
    build = {"science": SCIENCE, "python-2.7": PYTHON_2}[name]
    build.install()
    return str(build.prefix / "bin/python")


def run(*command, env=None, cwd=None):
    return subprocess.run(
        command,
        env=env or {},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
        check=False,
    )


@pytest.mark.parametrize("environment", ["debian", "science", "python-2.7"])
def test_each_top_level_module_agrees_with_a_real_import(environment, tmp_path, record_property):
    python = interpreter(environment)
    names = {name for name in run(python, "-c", LIST_MODULES, cwd=tmp_path).stdout.split() if name.isidentifier()}
    outcomes, asked = {}, []
    for name in sorted(names - ACT_ON_IMPORT):
        real = run(python, "-B", "-c", f"import {name}", cwd=tmp_path)
        truth = "ok" if real.returncode == 0 else "broken" if NOT_FOUND.search(real.stderr) else "unrelated"
        arguments = ["check", "-m", name, "--python", python]
        verdict = whyload(*arguments, cwd=tmp_path).verdict
        if verdict == "unknown":
            asked.append(name)
            verdict = whyload(*arguments, "--ask-python", cwd=tmp_path).verdict
        outcomes[name] = (truth, verdict)
    record_property("asked", asked)
    assert len(asked) < 10, asked
    record_property("truths", dict(Counter(truth for truth, _ in outcomes.values())))
    assert len(outcomes) > 200
    assert {name: pair for name, pair in outcomes.items() if pair[0] not in (pair[1], "unrelated")} == {}


@pytest.mark.parametrize(("module", "hidden"), [("cv2", "libGL.so.1"), ("scipy.linalg", "libz.so.1")])
def test_a_system_library_that_an_extension_needs(module, hidden):
    python = interpreter("science")
    library = os.path.realpath(f"/usr/lib/x86_64-linux-gnu/{hidden}")
    inside = [need_tool("bwrap", "bubblewrap"), *root_mounts()]
    inside += ["--ro-bind", "/dev/null", library] if os.path.exists(library) else []
    assert run(*inside, python, "-c", f"import {module}").returncode != 0
    report = read_report(run(*inside, WHYLOAD, "--json", "-m", module, "--python", python))
    assert hidden in report.findings[0]["libraries"]


def test_an_extension_that_was_built_against_another_torch(tmp_path):
    for build in (TORCH, TORCH_2_5):
        build.install()
    newer = next(TORCH.prefix.glob("lib/python3*/site-packages/torch/lib/libc10.so"))
    older = next(TORCH_2_5.prefix.glob("lib/python3*/site-packages/torch/lib/libc10.so"))
    symbols = [set(re.findall(r" T (_ZN3c10\w+)", run("/usr/bin/nm", "-D", each).stdout)) for each in (newer, older)]
    symbol = min(symbols[0] - symbols[1])
    command = [
        "gcc",
        "-shared",
        "-fPIC",
        "-x",
        "c",
        "-",
        "-x",
        "none",
        "-Wl,--no-as-needed",
        newer,
        "-o",
        tmp_path / "kernels.so",
    ]
    subprocess.run(
        command, input=f"void {symbol}(void); void PyInit_kernels(void) {{ {symbol}(); }}", text=True, check=True
    )
    (tmp_path / "attention.py").write_text("import torch\nimport kernels\n")
    python = TORCH_2_5.prefix / "bin/python"
    assert "undefined symbol" in run(python, "-c", "import attention", cwd=tmp_path).stderr
    finding = whyload("check", "-m", "attention", "--python", python, cwd=tmp_path).only("symbol-missing")
    assert "built against another release of PyTorch" in finding["title"]


def test_jpype_starts_with_the_java_home_that_is_printed():
    homes = (
        [path for path in os.listdir("/usr/lib/jvm") if "openjdk" in path and path.startswith("java-")]
        if shutil.which("java")
        else []
    )
    if not homes:
        pytest.skip("needs Debian's OpenJDK: sudo apt-get install default-jre-headless")
    python = interpreter("science")
    start = f"{python} -c 'import jpype; jpype.startJVM(); print(jpype.java.lang.Math.abs(-42))'"
    moved = [
        need_tool("bwrap", "bubblewrap"),
        *root_mounts(),
        "--tmpfs",
        "/tmp",
        "--tmpfs",
        "/opt",
        "--tmpfs",
        "/usr/lib/jvm",
    ]
    moved += [
        "--ro-bind",
        os.path.realpath(f"/usr/lib/jvm/{min(homes)}"),
        "/opt/an-ide/jbr",
        "--ro-bind",
        WHYLOAD,
        WHYLOAD,
    ]
    env = {"JAVA_HOME": "/opt/an-ide/jbr/bin"}
    assert "JVMNotFoundException" in run(*moved, "/bin/sh", "-c", start, env=env).stderr
    finding = read_report(run(*moved, WHYLOAD, "--json", "-m", "jpype", "--python", python, env=env)).only(
        "jvm-not-found"
    )
    assert run(*moved, "/bin/sh", "-c", f"{commands(finding)}; {start}", env=env).stdout == "42\n"
    chosen = run(python, "-c", "import jpype; print(jpype.getDefaultJVMPath())").stdout.strip()
    assert whyload("check", "-m", "jpype", "--python", python).object(chosen)["path"] == chosen
