"""A Windows drive under --root: its paths and variables, and the commands that read it."""

import json
import re
import subprocess

import pytest

from support.whyload import run_whyload, whyload

LINUX_ADVICE = re.compile(r"LD_[A-Z]|sudo|apt|ldconfig|ld\.so|export |\.so\b|needs root")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """app.exe and plugin.dll each need Dep.dll, and nothing else."""
    folder = tmp_path_factory.mktemp("pe")
    (folder / "dep.c").write_text("__declspec(dllexport) int dep(void) { return 1; }")
    (folder / "user.c").write_text("__declspec(dllimport) int dep(void); int start(void) { return dep(); }")
    for words in (
        "-shared dep.c -e dep -o Dep.dll",
        "user.c Dep.dll -e start -o app.exe",
        "-shared user.c Dep.dll -e start -o plugin.dll",
    ):
        subprocess.run(["x86_64-w64-mingw32-gcc", "-nostdlib", "-s", *words.split()], cwd=folder, check=True)
    return {name: (folder / name).read_bytes() for name in ("Dep.dll", "app.exe", "plugin.dll")}


class Drive:
    def __init__(self, folder, built):
        self.folder, self.built, self.root = folder, built, folder / "drive"
        (self.root / "WINDOWS/system32").mkdir(parents=True)
        self.options = ["--root", self.root]

    def put(self, *paths):
        for path in paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(self.built[path.rpartition("/")[2]])

    def set(self, *lines, encoding="utf-8"):
        (self.folder / "variables").write_text("".join(f"{line}\r\n" for line in lines), encoding=encoding)
        self.options = ["--root", self.root, "--env-file", self.folder / "variables"]

    def run(self, *arguments):
        return run_whyload(*arguments, *self.options)

    def report(self, *arguments):
        return whyload(*arguments, *self.options)

    def save(self, name, *arguments):
        assert self.run("snapshot", *arguments, "--output", self.folder / name).returncode == 0
        return self.folder / name


@pytest.fixture
def drive(tmp_path, built):
    return Drive(tmp_path, built)


@pytest.mark.parametrize(
    "spelling",
    [
        r"C:\Über Жук\app.exe",
        "c:/üBER жУК/APP.EXE",
        r"\über жук\app",
        r"C:\none\..\Über Жук\.\app.exe.",
        r"\\?\C:\Über Жук\app.exe",
        r"C:über жук\app.exe",
        r"..\..\Über Жук\app.exe",
    ],
)
def test_any_spelling_of_a_path_leads_to_the_file(drive, spelling):
    drive.put("Über Жук/app.exe", "Über Жук/Dep.dll")
    report = drive.report("check", spelling)
    assert report.verdict == "ok"
    assert report.object("Dep.dll")["real_path"] == r"C:\Über Жук\Dep.dll"


@pytest.mark.parametrize(
    "path",
    [
        r"D:\a\app.exe",
        r"\\server\share\a\app.exe",
        r"C:\a\ap?.exe",
        r"C:\a\app.exe\x",
        r"C:\out\app.exe",
        r"C:\up\app.exe",
    ],
)
def test_nothing_outside_the_drive_is_found(drive, path):
    drive.put("a/app.exe", "../outside/app.exe")
    (drive.root / "out").symlink_to(drive.folder / "outside")
    (drive.root / "up").symlink_to("../outside")
    done = drive.run("check", path)
    assert done.returncode == 2
    assert "does not exist" in done.stderr


@pytest.mark.parametrize("target", [r"C:\REAL\lib", "../real/lib", "{root}/real/lib"])
def test_a_junction_is_followed_after_dots_are_folded(drive, target):
    drive.put("a/app.exe", "real/lib/Dep.dll")
    (drive.root / "a/link").symlink_to(target.format(root=drive.root))
    (drive.root / "loop").symlink_to("loop")
    drive.set(r"Path=C:\loop;C:\a\link")
    assert drive.report("check", r"C:\a\link\..\app.exe").object("Dep.dll")["real_path"] == r"C:\real\lib\Dep.dll"


def test_a_command_is_sought_as_its_shell_seeks_it(drive):
    drive.put("app.exe", "a;b/app.exe", "a;b/Dep.dll")
    drive.set(r'Path=;"C:\a;b"')
    assert drive.report("check", "APP").objects[0]["real_path"] == r"C:\a;b\app.exe"
    drive.set(r'Path=;"C:\a;b"', "PROMPT=$P$G")
    assert drive.report("check", "APP").objects[0]["real_path"] == r"C:\app.exe"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_env_reads_what_set_prints_and_what_it_writes_itself(drive, encoding):
    path = r"C:\new\tü $HOME;\\server\share;C:\it's"
    drive.set(
        "=C:=C:\\", f"Path={path}", "ProgramFiles(x86)=D:\\", r'cuda_path="C:\new"', "LD_PRELOAD=x", encoding=encoding
    )
    expected = {"PATH": path.replace("$", "$$"), "CUDA_PATH": r'"C:\new"'}
    assert json.loads(drive.run("env", "--format", "jupyter").stdout)["env"] == expected
    drive.set(*drive.run("env").stdout.splitlines())
    assert json.loads(drive.run("env", "--format", "jupyter").stdout)["env"] == expected


def test_env_writes_only_what_a_program_depends_on(drive):
    drive.put("a/app.exe", "lib/Dep.dll")
    drive.set(r"Path=C:\lib", r"JAVA_HOME=C:\java")
    assert drive.run("env", r"C:\a\app.exe").stdout == 'PATH="C:\\\\lib"\n'


@pytest.mark.parametrize("line", ["set PATH=x", '$env:PATH = "x"', "PATH    C:\\x"])
def test_a_script_is_no_list_of_variables(drive, line):
    drive.set("A=1", line)
    done = drive.run("env")
    assert done.returncode == 2
    assert "line 2 is not NAME=value" in done.stderr


@pytest.mark.parametrize("arguments", [("check", "--as", "cron"), ("env", "--format", "systemd")])
def test_what_only_linux_has_is_refused(drive, arguments):
    done = drive.run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "Windows" in done.stderr


def test_match_gives_the_builds_for_windows(drive):
    def releases(*arguments):
        return json.loads(drive.run("match", "--json", "--all", *arguments).stdout)["releases"]

    commands = [each["command"] for each in releases("torch") if each["version"] == "2.5"]
    assert commands == [
        f'pip install "torch==2.5.*" --index-url https://download.pytorch.org/whl/cu{cuda}' for cuda in (124, 121, 118)
    ]
    assert next(each["version"] for each in releases("tensorflow") if each["works"]) == "2.10"
    assert all("Linux or WSL 2" in each["needs"] for each in releases("jax"))
    assert drive.run("match", "vllm", "--torch", "2.8.0").returncode != 0
    drive.set("PROMPT=$P$G")
    assert "  & rem install CUDA yourself" in drive.run("match", "tensorflow").stdout


@pytest.mark.parametrize("variables", [[], ["PROMPT=$P$G"]], ids=["powershell", "cmd"])
def test_a_fault_gets_no_advice_for_linux_and_reads_the_same_from_a_snapshot(drive, variables):
    drive.put("a/app.exe", "R&D/Dep.dll")
    drive.set("LD_LIBARY_PATH=/x", *variables)
    check = (r"C:\a\app.exe", "--search", r"C:\R&D")
    text = drive.run("check", *check).stdout
    assert (r'set "PATH=C:\R&D;%PATH%"' if variables else r'$env:PATH = "C:\R&D;" + $env:PATH') in text
    assert not LINUX_ADVICE.search(text)
    assert ("```bat" if variables else "```powershell") in drive.run("check", *check, "--format", "markdown").stdout
    assert run_whyload("check", "--snapshot", drive.save("saved", *check)).stdout == text


@pytest.mark.parametrize("user", ["Zoë Quill", "QUILLZ~1", "Administrator"])
def test_redaction_takes_out_the_names_of_profiles(drive, user):
    drive.put(f"Users/{user}/app.exe", "Users/Public/Dep.dll")
    drive.set(r"Path=C:\USERS\Other Person;c:/users/third/bin;C:\Users\Public;D:\work\quokka", "USERNAME=quokka")
    saved = drive.save("saved", "--redact", rf"C:\Users\{user}\app.exe")
    text = json.dumps(json.loads(saved.read_text()), ensure_ascii=False).lower()
    assert not re.search("zoë|quill|other|person|third|quokka|administrator", text.replace('"other', ""))
    assert whyload("check", "--snapshot", saved).object("Dep.dll")["real_path"] == r"C:\Users\Public\Dep.dll"


def test_diff_blames_path(drive):
    drive.put("a/app.exe", "lib/Dep.dll")
    bad = drive.save("bad", r"C:\a\app.exe")
    drive.set(r"Path=C:\lib")
    good, again = drive.save("good", r"C:\a\app.exe"), drive.save("again", "c:/A/APP.EXE")
    assert run_whyload("diff", good, again).returncode == 0
    done = run_whyload("diff", "--json", good, bad)
    differences = [each for group in json.loads(done.stdout)["groups"] for each in group["differences"]]
    assert [each["names"] for each in differences if each["explains"]] == [["PATH"]]


def test_diff_compares_windows_with_linux(drive):
    drive.put("a/app.exe", "a/Dep.dll")
    assert run_whyload("snapshot", "/bin/true", "--output", drive.folder / "linux").returncode == 0
    done = run_whyload("diff", drive.save("windows", r"C:\a\app.exe"), drive.folder / "linux")
    assert done.returncode == 1
    assert "app.exe" in done.stdout


def test_scan_checks_a_plugin_in_its_program_and_leaves_windows_out(drive):
    drive.put("a/app.exe", "a/Dep.dll", "a/plugins/plugin.dll", "WINDOWS/old/app.exe", "py/pip/_vendor/distlib/app.exe")
    (drive.root / "a/plugins/again").symlink_to("..")
    report = drive.report("scan")
    assert (report.verdict, report.findings) == ("ok", [])
    assert [report.raw["scan"][key] for key in ("folders", "programs", "libraries", "hosted")] == [["C:\\"], 1, 2, 1]
    assert drive.report("scan", "c:/windows").verdict == "broken"


def test_scan_groups_files_by_cause_and_ignores_in_any_case(drive):
    drive.put("a/app.exe", "b/app.exe")
    finding = drive.report("scan").only("library-missing")
    assert finding["targets"] == [r"C:\a\app.exe", r"C:\b\app.exe"]
    assert not LINUX_ADVICE.search(drive.run("scan").stdout)
    assert drive.report("scan", "--ignore", r"c:\A").only("library-missing")["targets"] == [r"C:\b\app.exe"]
    assert drive.report("scan", "--ignore", "DEP.DLL").verdict == "ok"


def test_scan_finds_a_damaged_dll(drive):
    drive.put("a/Dep.dll")
    (drive.root / "a/CUT.DLL").write_bytes(drive.built["Dep.dll"][:600])
    report = drive.report("scan", r"C:\a")
    assert [each["targets"] for each in report.findings if each["severity"] == "error"] == [[r"C:\a\CUT.DLL"]]
