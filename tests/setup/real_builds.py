"""Real installations of the frameworks, made in the cache when first asked for. Each takes 2 to 8 GB."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support.loaders import CACHE

CUDA_11_WHEELS = [f"nvidia-{name}-cu11" for name in ("cuda-runtime", "cufft", "curand", "cusolver", "cusparse")]


@dataclass(frozen=True)
class Build:
    name: str
    cuda: str
    conda: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    module: str = field(default="tensorflow", repr=False)

    @property
    def prefix(self) -> Path:
        return CACHE / "real" / self.name

    def install(self) -> None:
        stamp = self.prefix / "installed"
        if stamp.exists() and stamp.read_text() == repr(self):
            return
        shutil.rmtree(self.prefix, ignore_errors=True)
        if self.conda:
            env = os.environ | {"CONDA_OVERRIDE_CUDA": self.cuda, "MAMBA_ROOT_PREFIX": str(CACHE / "mamba")}
            env["HOME"] = str(CACHE)  # where micromamba registers the environment
            command = ["micromamba", "create", "-qy", "-p", str(self.prefix), "-c", "conda-forge", *self.conda]
            subprocess.run(command, env=env, check=True)
        else:
            subprocess.run(["/usr/bin/python3", "-m", "venv", self.prefix], check=True)
        if self.pip:
            subprocess.run(
                [self.prefix / "bin/python", "-m", "pip", "install", "-q", "--no-cache-dir", *self.pip], check=True
            )
        stamp.write_text(repr(self))


BUILDS = [
    Build(
        "pip-1.15",
        "10.0",
        ("python=3.7", "pip", "cudatoolkit=10.0", "cudnn=7"),
        ("tensorflow-gpu==1.15.*", "protobuf<3.21"),
    ),
    Build("conda-2.6", "11.2", ("tensorflow-base=2.6.2=cuda112py39*", "tensorflow-estimator=2.6.2")),
    Build("conda-2.14", "11.8", ("tensorflow-base=2.14.0=cuda118*", "numpy<2")),
    Build("pip-2.12", "11.8", pip=("tensorflow==2.12.*", "nvidia-cudnn-cu11==8.6.0.163", *CUDA_11_WHEELS)),
    Build("pip-newest", "12.5", pip=("tensorflow[and-cuda]",)),
]
FINDS_NO_GPU = Build("pip-2.16.1", "12.3", pip=("tensorflow[and-cuda]==2.16.1",))
TORCH = Build("torch", "13.0", pip=("torch", "numpy"), module="torch")
TORCH_2_5 = Build("torch-2.5", "12.4", pip=("torch==2.5.1", "numpy"), module="torch")
JAX = Build("jax", "12.9", pip=("jax[cuda12]",), module="jax")
CUPY = Build("cupy", "12.9", pip=("cupy-cuda12x[ctk]",), module="cupy")
ONNXRUNTIME = Build("onnxruntime", "12.9", pip=("onnxruntime-gpu[cuda,cudnn]",), module="onnxruntime")
SCIENCE = Build("science", "", pip=("numpy", "scipy", "pandas", "pillow", "opencv-python", "lxml", "jpype1"))
PYTHON_2 = Build("python-2.7", "", ("python=2.7", "numpy"))
