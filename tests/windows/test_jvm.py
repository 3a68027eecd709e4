"""JPype's search for a JVM on Windows, with stand-ins for the JVMs. tests/real has the real JPype and a real JVM."""

import pytest

from support.pe_files import X64, X86, Pe
from support.whyload import commands, evidence
from support.windows_python import WindowsPython
from support.wine import PYTHON

NARROW, WIDE = "Program Files (x86)/Java/jdk1.8.0_241", "Program Files/Eclipse Adoptium/jdk-17.0.9-hotspot"
JRE = r"HKEY_LOCAL_MACHINE\SOFTWARE\JavaSoft\Java Runtime Environment"


def install_java(wine, home, machine, below="bin/server"):
    wine.write(wine.drive / home / "release", "")
    wine.write(wine.drive / home / below / "jvm.dll", bytes(Pe(machine=machine)))
    return wine.path(wine.drive / home)


def test_java_home_and_the_registry(own_wine):
    wine = own_wine
    wine.write(wine.site / "jpype/__init__.py", "")

    def check(home=""):
        return wine.whyload("check", "--python", PYTHON, "-m", "jpype", env={"JAVA_HOME": home, "PROMPT": "$P$G"})

    narrow = install_java(wine, NARROW, X86, "jre/bin/client")
    finding = check(narrow).only("wrong-architecture")
    assert (r"jre\bin\client\jvm.dll" in finding["title"], "winget install" in commands(finding)) == (True, True)
    wide = install_java(wine, WIDE, X64)
    assert check().only("jvm-not-found")["fixes"][0]["commands"] == [f'set "JAVA_HOME={wide}"']
    assert check(wide).findings == []
    wine.register({JRE: {"CurrentVersion": "1.8"}, rf"{JRE}\1.8": {"RuntimeLib": rf"{wide}\bin\server\jvm.dll"}})
    assert check(narrow).findings == []
    (wine.drive / WIDE / "bin/server/jvm.dll").unlink()
    assert "the registry names" in check().only("jvm-not-found")["title"]


@pytest.fixture
def python(still_wine):
    python = WindowsPython(still_wine, still_wine.drive)
    python.put({"jpype/__init__.py": ""})
    return python


def test_a_drive_alone_has_no_registry(python):
    assert "no JVM in the usual places" in evidence(python.check("-m", "jpype").only("jvm-not-found"))
    home = install_java(python.wine, "tools/java", X64)
    python.env["JAVA_HOME"] = f'"{home}"'  # as `set JAVA_HOME="..."` leaves it
    report = python.check("-m", "jpype")
    assert (report.verdict, report.findings[0]["fixes"][0]["commands"]) == ("unknown", [f'set "JAVA_HOME={home}"'])


def test_a_jvm_that_lacks_its_runtime(python):
    python.env["JAVA_HOME"] = install_java(python.wine, WIDE, X64)
    python.wine.write(python.scratch / WIDE / "bin/server/jvm.dll", bytes(Pe({"absent.dll": ["f"]})))
    assert "will not start a JVM: absent.dll" in python.check("-m", "jpype").only("library-missing")["title"]


def test_a_program_that_imports_the_jvm(python):
    home = install_java(python.wine, WIDE, X64)
    python.wine.write(python.scratch / "app.exe", bytes(Pe({"jvm.dll": ["f"]}, is_dll=False)))
    python.program = ""
    assert rf"PATH={home}\bin\server;" in commands(python.check(r"C:\app.exe").only("jvm-not-found"))
