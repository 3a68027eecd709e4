"""Single parts of NVIDIA's stack, unpacked into the cache when first asked for. Nothing is installed."""

import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from setup.fetch_loaders import unpack_conda, unpack_debian
from setup.fetching import run
from support.loaders import CACHE


@dataclass(frozen=True)
class Part:
    registry: str
    package: str

    def folder(self) -> Path:
        folder = CACHE / "parts" / self.package.replace("=", "-")
        folder.parent.mkdir(parents=True, exist_ok=True)
        if folder.exists():
            return folder
        with tempfile.TemporaryDirectory(dir=folder.parent) as name:
            scratch = Path(name).resolve()
            if self.registry == "debian":
                unpack_debian(scratch, "bookworm", "amd64", [self.package], "non-free")
            elif self.registry in ("conda", "conda-whole"):
                unpack_conda(scratch, self.package, with_needs=self.registry == "conda-whole")
            else:
                pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-cache-dir"]
                run(*pip, "--target", scratch / "files", self.package)
            if not folder.exists():  # another worker may have been quicker
                shutil.move(scratch / "files", folder)
        return folder

    def file(self, pattern: str) -> Path:
        return next(path for path in sorted(self.folder().rglob(pattern)) if path.is_file())


DRIVER_470 = Part("debian", "libnvidia-tesla-470-cuda1")
DRIVER_535 = Part("debian", "libcuda1")
STUB = Part("conda", "cuda-driver-dev_linux-64=12.9")
COMPAT_575 = Part("conda", "cuda-compat-impl=575")
CUDART_11 = Part("pip", "nvidia-cuda-runtime-cu11==11.8.89")
CUDART_13 = Part("pip", "nvidia-cuda-runtime==13.0.96")
CUDNN_8_4 = Part("conda", "cudnn=8.4.1.50")
CUDNN_9_1 = Part("pip", "nvidia-cudnn-cu12==9.1.0.70")
NVJITLINK_12_1 = Part("pip", "nvidia-nvjitlink-cu12==12.1.105")
PTXAS_11_7 = Part("pip", "nvidia-cuda-nvcc-cu11==11.7.99")
COMPILER = Part("pip", "nvidia-cuda-nvcc==13.0.88")
CUOBJDUMP = Part("pip", "nvidia-cuda-cuobjdump==13.2.86")
