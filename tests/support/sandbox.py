"""A real framework in a private mount namespace, where a test may break it and no system toolkit helps it."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from setup.real_builds import Build
from support.needs import need_tool
from support.whyload import CHECKOUT, WHYLOAD, Json, Report, read_report

LIST_GPUS = "import tensorflow as tf; print('GPUs:', len(tf.config.experimental.list_physical_devices('GPU')))"
CUDA_LIBRARY = re.compile(r"lib(cudart|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn\w*|nvJitLink)\.so.*")


def root_mounts() -> list[str]:
    """For bwrap: this machine, read-only, without the marks of a container and with a /dev of its own."""
    mounts = ["--dev", "/dev"]
    for path in Path("/").iterdir():
        if path.is_symlink():
            mounts += ["--symlink", os.readlink(path), str(path)]
        elif not path.name.startswith(".") and path.name not in ("dev", "run"):
            mounts += ["--ro-bind", str(path), str(path)]
    return mounts


@dataclass
class Import:
    gpus: int | None  # None if the import itself failed
    log: str


class Sandbox:
    """The environment is a clone in hard links, mounted over the original: remove its files, but never edit one."""

    def __init__(self, build: Build, scratch: Path) -> None:
        self.prefix = build.prefix
        self.python = str(build.prefix / "bin/python")
        self.module = build.module
        self.scratch = scratch
        self.clone = scratch / "environment"
        self.toolkit = f"/usr/local/cuda-{build.cuda}/lib64"
        self.setting = ""  # shell lines that come before every command
        self.devices = ["nvidiactl", "nvidia0"]  # empty files in /dev
        for folder in ("driver", "home", "local/bin", "tmp"):
            (scratch / folder).mkdir(parents=True)
        subprocess.run(["cp", "-al", build.prefix, self.clone], check=True)
        subprocess.run(["cp", "-a", "/etc", scratch / "etc"], check=False, capture_output=True)
        (self.clone / "conda-meta/history").unlink(missing_ok=True)  # conda appends to it in place
        for source, soname in (("standin_libcuda.c", "libcuda.so.1"), ("standin_nvml.c", "libnvidia-ml.so.1")):
            output = scratch / "driver" / soname
            command = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{soname}", *self._aliases(soname)]
            subprocess.run([*command, "-o", output, CHECKOUT / "tests/real" / source], check=True)
        (scratch / "driver/libcuda.so").symlink_to("libcuda.so.1")
        if micromamba := shutil.which("micromamba"):
            shutil.copy(micromamba, scratch / "local/bin")
        self.shell("ldconfig -X")

    def _aliases(self, soname: str) -> list[str]:
        """ONNX Runtime links the driver, so the stand-in must have each function that it names."""
        providers = [*self.clone.glob("lib/python3*/site-packages/onnxruntime/capi/*_providers_cuda.so")]
        if soname != "libcuda.so.1" or not providers:
            return []
        names = subprocess.run(["nm", "-Du", *providers], capture_output=True, text=True, check=True).stdout
        return [f"-Wl,--defsym={name}=standin_refuses" for name in re.findall(r"U (cu[A-Z]\w+)$", names, re.MULTILINE)]

    def shell(self, script: str) -> subprocess.CompletedProcess[str]:
        mounts = {self.clone: self.prefix, self.scratch / "local": "/usr/local", self.scratch / "etc": "/etc"}
        command = [need_tool("bwrap", "bubblewrap"), *root_mounts(), "--tmpfs", "/opt"]
        command += [
            "--tmpfs",
            "/var/cache",
            "--bind",
            str(self.scratch),
            str(self.scratch),
            "--chdir",
            str(self.scratch / "home"),
        ]
        for name in self.devices:
            command += ["--dev-bind", "/dev/null", f"/dev/{name}"]
        for source, target in mounts.items():
            command += ["--bind", str(source), str(target)]
        env = {
            name: value
            for name, value in os.environ.items()
            if re.search("PROXY|CERT|CA_BUNDLE|INDEX_URL", name.upper())
        }
        env |= {
            "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
            "HOME": str(self.scratch / "home"),
            "TMPDIR": str(self.scratch / "tmp"),
            "LD_LIBRARY_PATH": str(self.scratch / "driver"),
            "MAMBA_ALWAYS_YES": "true",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        command += ["sh", "-ec", f"{self.setting}\n{script}"]
        return subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)

    def run_tensorflow(self, variables: str = "", then: str = "") -> Import:
        done = self.shell(f"{variables} {shlex.join([self.python, '-c', f'{LIST_GPUS}; {then}'])}")
        counted = re.search(r"^GPUs: (\d+)", done.stdout, re.MULTILINE)
        return Import(int(counted[1]) if counted else None, done.stdout + done.stderr)

    def run_python(self, code: str, variables: str = "") -> subprocess.CompletedProcess[str]:
        return self.shell(f"{variables} {shlex.join([self.python, '-c', code])} 2>&1")

    def follow(self, fix: Json) -> None:
        """Runs its commands, and keeps its settings."""
        done = self.shell("\n".join(fix["commands"]))
        assert done.returncode == 0, done.stdout + done.stderr
        settings = [command for command in fix["commands"] if command.startswith(("export ", "unset "))]
        self.setting = "\n".join([self.setting, *settings])

    def repair(self) -> None:
        """Takes the first fix of each error, as often as the report says to run whyload again."""
        for _ in range(3):
            for finding in self.check().findings:
                if finding["severity"] == "error":
                    self.follow(finding["fixes"][0])

    def check(self, *options: str) -> Report:
        situation = options or ("--driver", "580.95.05")
        command = [str(WHYLOAD), "check", "--json", "-m", self.module, "--python", self.python, *situation]
        return read_report(self.shell(shlex.join(command)))

    def files(self, pattern: re.Pattern[str] = CUDA_LIBRARY) -> list[Path]:
        folders = [self.clone / "lib", *self.clone.glob("lib/python3*/site-packages/nvidia/*/lib")]
        return sorted(
            {
                folder.resolve() / path.name
                for folder in folders
                for path in folder.iterdir()
                if pattern.fullmatch(path.name)
            }
        )

    def hide(self, stem: str) -> list[Path]:
        """Takes a library and its links out of the environment."""
        files = self.files(re.compile(rf"{stem}\.so.*"))
        for path in files:
            path.rename(self.scratch / "tmp" / path.name)
        return files

    def restore(self, files: list[Path]) -> None:
        for path in files:
            (self.scratch / "tmp" / path.name).rename(path)

    def move_to_toolkit(self) -> None:
        """The packages that had the libraries are no longer listed, or they would count as damaged."""
        folder = self.scratch / "local" / Path(self.toolkit).relative_to("/usr/local")
        folder.mkdir(parents=True)
        moved = re.compile("|".join(re.escape(f"lib/{path.name}") for path in self.files()))
        for path in self.files():
            path.rename(folder / path.name)
        for record in self.clone.glob("conda-meta/*.json"):
            if moved.search(record.read_text()):
                record.unlink()
        for record in {path.resolve() for path in self.clone.glob("lib/python3*/site-packages/nvidia_*/RECORD")}:
            if moved.search(record.read_text()):
                shutil.rmtree(record.parent)


def for_builds(*builds: Build) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("build", builds, indirect=True, ids=lambda build: build.name)
