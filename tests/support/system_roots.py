"""A system whose real installer has a /var, an /opt and settings of its own. Its program lacks a library."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from support.needs import need_root, need_tool
from support.repairs import notes, tree_of
from support.wheels import Files, library
from support.whyload import WHYLOAD, Json, parse_report

# The system's /usr shows through, so this is a library that Debian's archive has and nothing common depends on.
SONAME = "libcdaudio.so.1"
PACKAGE = "libcdaudio1"
PLAYER = "/opt/app/player"


def write_files(top: Path, files: Files) -> None:
    for path, content in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_bytes(content.encode() if isinstance(content, str) else content)
        (top / path).chmod(0o755)


class System:
    list_command: tuple[str, ...]

    def __init__(self, folder: Path, settings: Files) -> None:
        """Each top-level name in `settings` takes the place of that in /etc."""
        need_root()
        self.folder = folder
        self.archive = folder / "archive"
        for name in ("archive", "opt/app", "var/lib", "var/tmp"):
            (folder / name).mkdir(parents=True)
        write_files(folder / "etc", settings)
        (folder / SONAME).write_bytes(library(SONAME))
        command = ["gcc", "-x", "c", "-", "-o", PLAYER[1:], "-Wl,--no-as-needed,-rpath,/opt/lib", "-L.", f"-l:{SONAME}"]
        subprocess.run(command, input=b"int main(void) { return 0; }", cwd=folder, check=True)
        (folder / SONAME).unlink()

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        """The top folder is bwrap's own, since zypper refuses one that is read-only."""
        words: list[str | Path] = [
            need_tool("bwrap", "bubblewrap"),
            "--unshare-pid",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
        ]
        words += ["--dir", "/tmp", "--dir", "/run"]
        for path in filter(Path.exists, map(Path, ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"))):
            words += ["--symlink", path.readlink(), path] if path.is_symlink() else ["--ro-bind", path, path]
        for path in [self.folder / "var", self.folder / "opt", *(self.folder / "etc").iterdir()]:
            words += ["--bind", path, Path("/", path.relative_to(self.folder)).resolve()]
        # Last, since the checkout may be below /var or /opt.
        words += ["--ro-bind", WHYLOAD.parent, WHYLOAD.parent, "--bind", self.folder, self.folder]
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(self.folder)}
        return subprocess.run([*words, *command], env=env, input="", capture_output=True, text=True, check=False)

    def succeed(self, *command: str | Path) -> str:
        done = self.run(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def whyload(self, *arguments: str, status: int = 0) -> Json:
        done = self.run(WHYLOAD, *arguments, "--yes", "--json")
        assert done.returncode == status, done.stdout + done.stderr
        return parse_report(done.stdout) if done.stdout else {}

    def fix(self, status: int = 0) -> Json:
        return self.whyload("fix", "--install", "--system", PLAYER, status=status)

    def state(self) -> tuple[object, ...]:
        journals = [*self.folder.glob("var/lib/whyload/0*")]
        return self.succeed(*self.list_command), tree_of(self.folder / "opt"), journals

    def is_rolled_back(self) -> str:
        before = self.state()
        why = notes(self.fix(status=1), "why")
        assert self.state() == before
        return why


class Debian(System):
    list_command = ("dpkg-query", "-W", "-f", "${Package} ${Version} ${db:Status-Status}\n")

    def __init__(self, folder: Path) -> None:
        need_tool("apt-get", "apt")
        settings = {
            "apt/sources.list": f"deb [trusted=yes] file:{folder}/archive ./\n",
            "apt/apt.conf.d/test": 'APT::Sandbox::User "root"; Dpkg::Use-Pty "0";\n',
            "dpkg/dpkg.cfg": "force-unsafe-io\nlog /var/log/dpkg.log\n",
        }
        super().__init__(folder, settings)
        for name in ("lib/dpkg/updates", "lib/dpkg/info", "lib/apt/lists", "log/apt", "cache/apt/archives/partial"):
            (folder / "var" / name).mkdir(parents=True)
        (folder / "var/lib/dpkg/status").touch()
        self.publish("base", "1", {"opt/base": ""})
        self.install("base")  # /opt is its folder too, so dpkg does not try to remove it

    def publish(self, name: str, version: str, files: Files, fields: str = "") -> None:
        top = self.folder / "build"
        control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: x\n{fields}"
        write_files(top, {**files, "DEBIAN/control": control})
        deb = self.archive / f"{name}-{version}.deb"
        subprocess.run(["dpkg-deb", "-Znone", "--build", top, deb], check=True, capture_output=True)
        shutil.rmtree(top)
        digest = hashlib.sha256(deb.read_bytes()).hexdigest()
        with (self.archive / "Packages").open("a") as index:
            index.write(f"{control}Filename: {deb.name}\nSize: {deb.stat().st_size}\nSHA256: {digest}\n\n")

    def publish_library(self, fields: str = "", more: Files | None = None) -> None:
        files = {"opt/sound.conf": "default\n", "DEBIAN/conffiles": "/opt/sound.conf\n"}
        self.publish(PACKAGE, "1.2", {f"opt/lib/{SONAME}": library(SONAME), **files, **(more or {})}, fields)

    def install(self, name: str) -> None:
        self.succeed("sh", "-ec", f"apt-get update; apt-get install -y {name}")
