"""Python's installations on Windows: which one is meant, and its path."""

import ast
import os
import shutil
import zipfile

import pytest

from support.pe_files import Pe
from support.whyload import advice, commands, evidence, run_whyload
from support.windows_python import BASE, WindowsPython, extension
from support.wine import PYTHON

USER_SITE = "Python/Python311/site-packages"


def assert_same_path(python):
    code = "import os, sys; print([os.path.abspath(each) for each in sys.path if os.path.exists(each or '.')])"
    finding = python.check("-m", "absent").only("python-module-missing")
    searched = next(line for line in evidence(finding).splitlines() if "the path of" in line)
    assert searched.partition(": ")[2].split(", ") == ast.literal_eval(python.python(code).stdout)
    return finding


def copy_of_base(wine, folder):
    """Only what starts: the standard library is a link."""
    for file in [*BASE.glob("*.dll"), BASE / "python.exe"]:
        wine.write(folder / file.name, file.read_bytes())
    shutil.copytree(BASE / "Lib", folder / "Lib", copy_function=os.link, ignore=shutil.ignore_patterns("site-packages"))
    return wine.path(folder / "python.exe")


@pytest.mark.parametrize("kind", ["base", "venv", "shared"])
def test_the_path_is_pythons(wine, folder, kind):
    python = WindowsPython(wine, folder)
    if kind != "base":
        options = ["--system-site-packages"] * (kind == "shared")
        assert wine.python("-m", "venv", "--without-pip", *options, folder / "my env").returncode == 0
        python = WindowsPython(wine, folder, wine.path(folder / "my env/Scripts/python.exe"))
        wine.write(folder / "my env/Lib/site-packages/more.pth", "../../../extra\r\n")
    wine.write(folder / USER_SITE / "user.pth", wine.path(folder / "other") + "\n")
    for name in ("extra", "other", "first"):
        (folder / name).mkdir()
    python.env = {"PYTHONUSERBASE": wine.path(folder / "Python"), "PYTHONPATH": f"{wine.path(folder)}/first;C:\\none"}
    assert_same_path(python)


@pytest.mark.parametrize("has_site", [False, True])
def test_an_embedded_python(wine, folder, has_site):
    home = folder / "embedded"
    for file in [*BASE.glob("*.dll"), BASE / "python.exe", BASE / "DLLs/select.pyd"]:
        wine.write(home / file.name, file.read_bytes())
    with zipfile.ZipFile(home / "python311.zip", "w") as archive:
        for file in [*BASE.glob("Lib/encodings/*.py"), BASE / "Lib/os.py"]:
            archive.write(file, file.relative_to(BASE / "Lib"))
    wine.write(home / "python311._pth", f"python311.zip\r\n.\r\n\r\n{'' if has_site else '#'}import site\r\n")
    python = WindowsPython(wine, folder, wine.path(home / "python.exe"), home / "Lib/site-packages")
    python.put({"sample.py": "import os, select\nif os.name != 'nt': import absent"})
    wine.write(folder / USER_SITE / "own.py", "")
    python.env = {"PYTHONPATH": wine.path(folder), "PYTHONUSERBASE": wine.path(folder / "Python")}
    finding = assert_same_path(python)
    assert ("import site" in finding["fixes"][0]["summary"]) != has_site
    assert python.agree("sample").verdict == ("ok" if has_site else "broken")


def test_a_venv_has_the_bases_folder_as_the_programs(venv):
    venv.put({"sample.pyd": extension("sample", "dep.dll"), "../../Scripts/dep.dll": bytes(Pe())})
    assert venv.agree("sample").verdict == "broken"


def test_conda_adds_its_folders(venv):
    report = venv.agree("sqlite3")
    assert report.path("sqlite3.dll") == r"C:\Python311\Library\bin\sqlite3.dll"


def test_a_venv_whose_python_is_gone(wine, folder):
    venv = WindowsPython(wine, folder).make_venv(config="home = C:\\Gone\n")
    assert r"C:\Gone\python.exe" in evidence(venv.agree("json").only("link-broken"))
    assert venv.check().ids() == ["link-broken"]


def test_two_pythons_with_half_of_the_modules_each(wine, folder):
    one, other = (WindowsPython(wine, folder).make_venv(name) for name in ("one", "other"))
    one.put({"first.py": ""})
    other.put({"second.py": ""})
    one.env = {"PATH": wine.path(folder / "other/Scripts")}
    finding = one.check("-m", "first", "-m", "second").only("python-module-off-path")
    assert other.program in evidence(finding)
    assert wine.run("cmd", "/c", wine.write(folder / "cure.bat", commands(finding) + "\n")).returncode == 0


def test_abaqus_and_a_module_on_a_share(own_wine):
    wine, home = own_wine, own_wine.drive / "Abaqus/6.10-1/Python"
    shutil.copytree(BASE / "Lib", home / "Lib", copy_function=os.link, ignore=shutil.ignore_patterns("site-packages"))
    for file in [BASE / "python.exe", *BASE.glob("*.dll")]:
        wine.write(home / "Obj" / file.name, file.read_bytes())
    wine.write(home / "Lib/abaqusConstants.py", "")
    wine.write(wine.drive / "share/xlwt.py", "")
    log = """Windows Machine.
        With abaqus python abc.py, I get "ImportError: No module named xlwt"
        With c:\\python24\\python.exe abc.py, I get "ImportError: No module named abaqusConstants".
    """
    asked = wine.whyload("explain", input=log).unknowns[0]["command"].split()
    assert asked == ["whyload", "check", "-m", "xlwt", "-m", "abaqusConstants"]
    missing, elsewhere = wine.whyload(*asked[1:]).findings
    assert (missing["id"], elsewhere["id"]) == ("python-module-missing", "python-module-off-path")
    assert (wine.path(home / "Lib") in evidence(elsewhere), "abaqus python" in advice(elsewhere)) == (True, True)
    cure = wine.whyload(*asked[1:], "--search", r"C:\share", env={"PROMPT": "$P$G"}).findings[0]["fixes"][0]["commands"]
    assert cure[-1].startswith(wine.path(home / "Obj/python.exe"))
    assert wine.run("cmd", "/c", wine.write(wine.drive / "cure.bat", "\r\n".join([*cure, ""]))).returncode == 0


def test_the_stores_alias(wine, folder):
    apps = folder / "Microsoft/WindowsApps"
    python = WindowsPython(wine, folder, wine.path(wine.write(apps / "python.exe", b"")))
    done = run_whyload("check", *python.options(), "-m", "json")
    assert (done.returncode, "only opens the Microsoft Store" in done.stderr, PYTHON in done.stderr) == (2, True, True)
    python.program, python.env = "", {"PATH": wine.path(apps)}
    assert python.check("-m", "json").verdict == "ok"
    (apps / "PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0").mkdir()
    report = python.check("-m", "json")
    assert "only an alias" in report.unknowns[0]["what"]


@pytest.mark.parametrize("kind", ["pip", "setuptools"])
def test_a_console_script(venv, kind):
    scripts = venv.site.parents[1] / "Scripts"
    if kind == "pip":
        code = "from pip._vendor.distlib.scripts import ScriptMaker as S; maker = S(None, {!r}); "
        code += "maker.executable = {!r}; maker.make('tool = sample:main')"
        assert venv.wine.python("-c", code.format(venv.wine.path(scripts), venv.program)).returncode == 0
    else:
        shutil.copy(BASE / "Lib/site-packages/setuptools/cli-64.exe", scripts / "tool.exe")
        (scripts / "tool-script.py").write_text(f"#!{venv.program}\nfrom sample import main\n")
    venv.program, venv.env = "", {"PATH": f"C:\\Python311;{venv.wine.path(scripts)}"}
    for source, ids in [("def main(): pass", []), ("import numpy", ["python-module-off-path"])]:
        venv.put({"sample.py": source})
        assert (venv.check("tool").ids(), venv.run(scripts / "tool.exe").returncode) == (ids, len(ids))


def test_the_launcher_and_the_registry(own_wine):
    """Wine has no py.exe, so this follows its manual."""
    wine = own_wine
    newer, other = (copy_of_base(wine, wine.drive / name) for name in ("newer", "other"))
    wine.write(wine.drive / "windows/py.exe", bytes(Pe(is_dll=False)))
    wine.write(wine.drive / "other/Lib/site-packages/sample.py", "")
    wine.register(
        {
            r"HKEY_LOCAL_MACHINE\Software\Python\PythonCore\3.11\InstallPath": {"": "C:\\Python311\\"},
            r"HKEY_CURRENT_USER\Software\Python\PythonCore\3.12\InstallPath": {"ExecutablePath": newer},
            r"HKEY_CURRENT_USER\Software\Python\Vendor\9.0\InstallPath": {"": "C:\\other"},
        }
    )

    def chosen(*arguments, **env):
        finding = wine.whyload("check", "-m", "sample", *arguments, env=env).only("python-module-off-path")
        assert other in commands(finding)
        return finding["title"].split()[-2]

    assert [chosen(), chosen("--python", "py -3.11"), chosen("--python", "py", PY_PYTHON="3.11")] == [
        newer,
        PYTHON,
        PYTHON,
    ]


def test_asking_a_venvs_python(venv):
    venv.put({"sample.py": "import sqlite3"})
    report = venv.wine.whyload("check", "--ask-python", "--python", venv.program, "-m", "sample")
    assert (report.verdict, report.objects[0]["path"]) == ("ok", PYTHON)
