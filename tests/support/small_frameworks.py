"""A few kilobytes with the layout of pip's PyTorch, JAX, CuPy and ONNX Runtime. tests/real has the real ones."""

from support import small_cuda
from support.small_tensorflow import PYTHON, SITE
from support.world import World

ABI = "cpython-311-x86_64-linux-gnu.so"
WHEELS = {
    "libcudart.so.12": "cuda_runtime",
    "libcublas.so.12": "cublas",
    "libcublasLt.so.12": "cublas",
    "libcufft.so.11": "cufft",
    "libcurand.so.10": "curand",
    "libcusolver.so.11": "cusolver",
    "libcusparse.so.12": "cusparse",
    "libcupti.so.12": "cuda_cupti",
    "libnvrtc.so.12": "cuda_nvrtc",
}
TORCH_NEEDS = ["libcublas.so.12", "libcudart.so.12", "libcudnn.so.9"]


def wheel(name: str) -> str:
    return f"{SITE}/nvidia/{WHEELS.get(name, 'cudnn')}/lib/{name}"


def install_python(world: World) -> None:
    """With NVIDIA's wheels for CUDA 12."""
    world.program(PYTHON)
    world.link("/env/bin/python3", "python3.11")
    world.write("/env/lib/python3.11/os.py", "")
    for name in WHEELS:
        world.library(wheel(name))
    small_cuda.cudnn(world, f"{SITE}/nvidia/cudnn/lib", "9.8.0", cuda=12080)
    small_cuda.compiler(world, f"{SITE}/nvidia/cuda_nvcc", "12.9.86")


def _record(world: World, name: str, version: str, *lines: str) -> None:
    world.write(f"{SITE}/{name}-{version}.dist-info/METADATA", "".join(f"{line}\n" for line in lines))


def install_torch(world: World, cuda: str | None = "12.8", finds_wheels: bool = True, after_success: str = "") -> None:
    pairs = "".join(
        f'  ("{WHEELS.get(name, "cudnn")}", "{name.split(".")[0]}.so.*[0-9]"),  # it\'s needed\n'
        for name in TORCH_NEEDS
    )
    source = f"cuda_libs: list = [\n{pairs}]\nif name in err.args[0]: pass\n"
    if after_success:
        source += f'_maps = read()\nif "libcudart.so" not in _maps: return\n{after_success}\nexcept Exception: pass\n'
    world.write(f"{SITE}/torch/__init__.py", source)
    world.write(f"{SITE}/torch/version.py", f"__version__ = '2.8.0'\ncuda: Optional[str] = {cuda!r}\nhip = None\n")
    _record(
        world,
        "torch",
        "2.8.0",
        *(["Requires-Dist: nvidia-cudnn-cu12==9.8.0.87", "Requires-Dist: nvidia-cublas-cu12"] if cuda else []),
    )
    needs = TORCH_NEEDS if cuda else []
    runpath = ":".join(wheel(name).rsplit("/", 1)[0] for name in needs) if finds_wheels else "$ORIGIN"
    world.library(f"{SITE}/torch/lib/libtorch_global_deps.so", needs=needs[:2], runpath=runpath)
    world.library(
        f"{SITE}/torch/lib/libtorch_cuda.so", needs=needs, runpath=runpath, source=small_cuda.kernels("70 80 90")
    )
    world.library(f"{SITE}/torch/_C.{ABI}", needs=["libtorch_cuda.so"] if cuda else [], runpath="$ORIGIN/lib")


def install_jax(world: World, plugin: str | None = "0.10.2", version: str = "0.10.2") -> None:
    for path in ("jax/__init__.py", "jax/_src/core.py", "jaxlib/__init__.py"):
        world.write(f"{SITE}/{path}", "")
    world.library(f"{SITE}/jaxlib/_jax.so")
    _record(world, "jax", version)
    _record(world, "jaxlib", version)
    if not plugin:
        return
    world.library("/lib/libnvidia-ml.so.1")
    wanted = ["nvidia-cudnn-cu12<10.0,>=9.8", "nvidia-cuda-runtime-cu12>=12.1.105", "nvidia-cufft-cu12>=11.0.2.54"]
    _record(world, "jax_cuda12_plugin", plugin, *(f"Requires-Dist: {each}; extra == 'with-cuda'" for each in wanted))
    calls = "".join(f'  _load("{WHEELS.get(name, "cudnn")}", ["{name}"])\n' for name in [*WHEELS, "libcudnn.so.9"])
    world.write(
        f"{SITE}/jax_plugins/xla_cuda12/__init__.py", f"def _load_nvidia_libraries():\n{calls}\ndef check(): pass\n"
    )
    world.library(f"{SITE}/jax_plugins/xla_cuda12/xla_cuda_plugin.so", source=small_cuda.kernels("60 70 80 ptx80:8.8"))


def install_cupy(world: World, version: str = "14.0.1") -> None:
    world.write(f"{SITE}/cupy/__init__.py", "")
    world.write(f"{SITE}/cupy/.data/_wheel.json", '{"cuda": "12.x", "packaging": "pip"}')
    world.write(f"{SITE}/cupy_backends/cuda/libs/__init__.py", "from cuda import pathfinder" if version > "14" else "")
    _record(world, "cupy_cuda12x", version, *(["Provides-Extra: ctk"] if version > "14" else []))
    for path in ("cupy/_core/core", "cupy_backends/cuda/api/runtime"):
        world.library(f"{SITE}/{path}.{ABI}")


def install_onnxruntime(world: World, can_preload: bool = True, last_written_by: str = "onnxruntime-gpu") -> None:
    capi = f"{SITE}/onnxruntime/capi"
    world.write(f"{SITE}/onnxruntime/__init__.py", "def preload_dlls(): pass" if can_preload else "")
    world.write(f"{capi}/build_and_package_info.py", f"package_name = '{last_written_by}'\ncuda_version = '12.2'\n")
    _record(world, "onnxruntime_gpu", "1.22.0", "Provides-Extra: cudnn", "Requires-Dist: nvidia-cudnn-cu12~=9.0")
    world.library(f"{capi}/onnxruntime_pybind11_state.{ABI}", rpath="$ORIGIN")
    world.library(f"{capi}/libonnxruntime_providers_shared.so", defines=["Provider_GetHost"])
    world.library(f"{capi}/libonnxruntime_providers_cuda.so", needs=TORCH_NEEDS, imports=["Provider_GetHost"])
