"""A few kilobytes with the layout, symbols and dlopen calls of TensorFlow, for a scratch root.

tests/real holds the same rules to the real builds. Here the real loader still decides: the "python" is a program that
opens the extension and lists GPUs, and exits 0 only if every library opened.
"""

from dataclasses import dataclass, field

from support import small_cuda
from support.world import World

PYTHON = "/env/bin/python3.11"
SITE = "/env/lib/python3.11/site-packages"
PACKAGE = f"{SITE}/tensorflow"
TOOLKIT = "/usr/local/cuda-11.8/lib64"
OPENER = "_ZN3tsl8internal18LoadDynamicLibraryEPKcPPv"
GETTERS = {
    "libcudart.so.11.0": "CudaRuntime",
    "libcuda.so.1": "CudaDriver",
    "libcublas.so.11": "Cublas",
    "libcublasLt.so.11": "CublasLt",
    "libcufft.so.10": "Cufft",
    "libcusolver.so.11": "Cusolver",
    "libcusparse.so.11": "Cusparse",
    "libcudnn.so.8": "Cudnn",
}
CUDA = [name for name in GETTERS if name != "libcuda.so.1"]
PARTS = [f"libcudnn_{kind}_{use}.so.8" for kind in ("ops", "cnn", "adv") for use in ("infer", "train")]
MACROS = {
    "CUDA": "11.8",
    "CUDART": "11.0",
    "CUPTI": "11.8",
    "CUBLAS": "11",
    "CUSOLVER": "11",
    "CURAND": "10",
    "CUFFT": "10",
    "CUSPARSE": "11",
    "CUDNN": "8",
}


def _getter(name: str) -> str:
    return f"_ZN3tsl8internal9DsoLoader{len(name) + 12}Get{name}DsoHandleEv"


@dataclass
class SmallTensorFlow:
    version: str = "2.14.0"
    opens: list[str] = field(default_factory=lambda: [*GETTERS])
    getters: list[str] = field(default_factory=lambda: [*GETTERS.values(), "Cupti", "NvInfer"])
    macros: dict[str, str] = field(default_factory=lambda: dict(MACROS))
    build_info: str = "build_info = collections.OrderedDict([('is_cuda_build', True), ('is_tensorrt_build', False)])"
    extension_calls: bool = False
    package: str = PACKAGE
    runpath: str = "$ORIGIN:$ORIGIN/../nvidia/cudnn/lib"
    code: str = ""  # for GPUs, as small_cuda.fat_binary takes it
    has_compiler: bool = True

    def install(self, world: World) -> None:
        extension = f"{self.package}/python/_pywrap_tensorflow_internal.so"
        world.write("/env/lib/python3.11/os.py", "")
        world.write(f"{PACKAGE}/__init__.py", "")
        extra = "" if self.version.startswith("1.") else "Provides-Extra: and-cuda\n"
        world.write(f"{SITE}/tensorflow-{self.version}.dist-info/METADATA", extra)
        world.write(f"{self.package}/python/platform/build_info.py", self.build_info)
        if self.macros:
            header = "".join(f'#define TF_{name}_VERSION "{value}"\n' for name, value in self.macros.items())
            world.write(f"{self.package}/include/external/local_config_cuda/cuda/cuda/cuda_config.h", header)
        exported = [OPENER, *map(_getter, self.getters)] if self.getters else []
        world.library(
            f"{self.package}/libtensorflow_framework.so.2",
            runpath=self.runpath,
            defines=exported,
            opens=self.opens,
            declares=False,
            source=small_cuda.kernels(self.code) if self.code else "",
        )
        if self.has_compiler:
            small_cuda.compiler(world, "/usr/local/cuda")
        calls = {"defines": exported, "opens": self.opens, "declares": False} if self.extension_calls else {}
        world.library(
            extension, None, soname=None, needs=["libtensorflow_framework.so.2"], runpath="$ORIGIN:$ORIGIN/..", **calls
        )
        listing = (
            f'void open_later(void) {{ ((void (*)(void))dlsym(must(dlopen("{extension}", 2)), "open_later"))(); }}'
        )
        world.program(PYTHON, source=listing)


def install_cuda(world: World, folder: str, names: list[str] = CUDA) -> None:
    for name in names:
        if name != "libcudnn.so.8":
            world.library(f"{folder}/{name}")
            continue
        world.library(f"{folder}/{name}", runpath="$ORIGIN", source=f'const char parts[] = "{" ".join(PARTS)}";')
        for part in PARTS:
            world.library(f"{folder}/{part}", needs=[] if part == PARTS[0] else PARTS[:1])


def install_driver(world: World) -> None:
    world.library("/lib/libcuda.so.1")
    world.write("/dev/nvidiactl", "")
