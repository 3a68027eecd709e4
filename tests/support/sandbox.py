"""A real TensorFlow in a private mount namespace, where a test may break it and no system toolkit helps it."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from setup.real_builds import Build
from support.needs import need_tool
from support.whyload import CHECKOUT, WHYLOAD, Report, read_report

LIST_GPUS = "import tensorflow as tf; print('GPUs:', len(tf.config.experimental.list_physical_devices('GPU')))"
CUDA_LIBRARY = re.compile(r"lib(cudart|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn\w*|nvJitLink)\.so.*")


@dataclass
class Import:
    gpus: int | None  # None if the import itself failed
    log: str


class Sandbox:
    """The environment is a clone in hard links, mounted over the original: remove its files, but never edit one."""

    def __init__(self, build: Build, scratch: Path) -> None:
        self.prefix = build.prefix
        self.python = str(build.prefix / "bin/python")
        self.scratch = scratch
        self.clone = scratch / "environment"
        self.toolkit = f"/usr/local/cuda-{build.cuda}/lib64"
        self.setting = ""  # shell lines that come before every command
        for folder in ("driver", "home", "local/bin", "tmp"):
            (scratch / folder).mkdir(parents=True)
        subprocess.run(["cp", "-al", build.prefix, self.clone], check=True)
        subprocess.run(["cp", "-a", "/etc", scratch / "etc"], check=False, capture_output=True)
        (self.clone / "conda-meta/history").unlink(missing_ok=True)  # conda appends to it in place
        for source, soname in (("standin_libcuda.c", "libcuda.so.1"), ("standin_nvml.c", "libnvidia-ml.so.1")):
            output = scratch / "driver" / soname
            subprocess.run(
                ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{soname}", "-o", output, CHECKOUT / "tests/real" / source],
                check=True,
            )
        if micromamba := shutil.which("micromamba"):
            shutil.copy(micromamba, scratch / "local/bin")
        self.shell("ldconfig -X")

    def shell(self, script: str) -> subprocess.CompletedProcess[str]:
        mounts = {self.clone: self.prefix, self.scratch / "local": "/usr/local", self.scratch / "etc": "/etc"}
        command = [need_tool("bwrap", "bubblewrap"), "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/opt"]
        command += [
            "--tmpfs",
            "/var/cache",
            "--bind",
            str(self.scratch),
            str(self.scratch),
            "--chdir",
            str(self.scratch / "home"),
        ]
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

    def check(self, *options: str) -> Report:
        situation = options or ("--driver", "550.54.15")
        command = [str(WHYLOAD), "check", "--json", "-m", "tensorflow", "--python", self.python, *situation]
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
        folder = self.scratch / "local" / Path(self.toolkit).relative_to("/usr/local")
        folder.mkdir(parents=True)
        for path in self.files():
            path.rename(folder / path.name)
