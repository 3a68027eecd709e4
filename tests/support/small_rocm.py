"""A few kilobytes with the layout of ROCm and of the frameworks' builds for it. tests/real has the real ones."""

import hashlib
import os
import struct
import subprocess

from support.needs import need_tool
from support.small_cuda import section
from support.small_frameworks import ABI
from support.small_tensorflow import PYTHON, SITE
from support.world import World

USUAL = "gfx90a gfx942 gfx1030 gfx1100"
HIP = "libamdhip64.so.7"
TORCH_LIB = f"{SITE}/torch/lib"


def bundle(targets: str) -> bytes:
    ids = ["host-x86_64-unknown-linux-gnu-"]
    ids += [
        f"hip-spirv64-amd-amdhsa--{target}" if target == "amdgcnspirv" else f"hipv4-amdgcn-amd-amdhsa--{target}"
        for target in targets.split()
    ]
    start = 32 + sum(24 + len(each) for each in ids)
    entries = b"".join(struct.pack("<3Q", start + 4 * at, 4, len(each)) + each.encode() for at, each in enumerate(ids))
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids)) + entries + b"code" * len(ids)


def compressed(plain: bytes, version: int = 3) -> bytes:
    frame = subprocess.run([need_tool("zstd", "zstd"), "-c"], input=plain, capture_output=True, check=True).stdout
    sizes = "<HHII" if version == 2 else "<HHQQ"
    total = 4 + struct.calcsize(sizes) + 8 + len(frame)
    digest = hashlib.md5(plain, usedforsecurity=False).digest()[:8]
    return b"CCOB" + struct.pack(sizes, version, 1, total, len(plain)) + digest + frame


def code(content: str | bytes) -> str:
    """C source of a library with code for these targets, or with this section."""
    return section(".hip_fatbin", bundle(content) if isinstance(content, str) else content)


def split(name: str) -> str:
    """C source of a library whose code is in ../.kpack."""
    path = f"../.kpack/{name}_@GFXARCH@.kpack".encode()
    return section(".rocm_kpack_ref", b"\x82\xb2kpack_search_paths\x91\xd9%c%s\xabkernel_name\xa1k" % (len(path), path))


def tensile(world: World, folder: str, targets: str) -> None:
    for target in targets.split():
        world.write(f"{folder}/library/TensileLibrary_lazy_{target}.dat", "")
    world.write(f"{folder}/library/TensileLibrary_Type_HH_fallback_gfx1010.hsaco", "")


def install_rocm(world: World, folder: str = "/opt/rocm/lib", hip: str = HIP, targets: str = USUAL) -> None:
    world.link(f"{folder}/libamdhip64.so", os.path.basename(world.library(f"{folder}/{hip}")))
    world.library(f"{folder}/librocblas.so.5", needs=[hip], runpath="$ORIGIN", source=code(targets))
    tensile(world, f"{folder}/rocblas", targets)


def install_python(world: World) -> None:
    world.program(PYTHON)
    world.link("/env/bin/python3", "python3.11")
    world.write("/env/lib/python3.11/os.py", "")
    world.env["PATH"] = "/env/bin:/bin"


def record(world: World, name: str, version: str, *lines: str) -> None:
    world.write(f"{SITE}/{name}-{version}.dist-info/METADATA", "".join(f"{line}\n" for line in lines))


def _torch(world: World, version: str, build: str, library: str, needs: list[str], source: str, *lines: str) -> None:
    world.write(f"{SITE}/torch/__init__.py", "")
    world.write(f"{SITE}/torch/version.py", f"__version__ = '{version}'\ncuda: Optional[str] = None\n{build}\n")
    record(world, "torch", version, *lines)
    world.library(f"{TORCH_LIB}/libtorch_global_deps.so", needs=needs, rpath="$ORIGIN")
    world.library(f"{TORCH_LIB}/{library}", needs=needs, rpath="$ORIGIN", source=source)
    world.library(f"{SITE}/torch/_C.{ABI}", needs=[library], rpath="$ORIGIN/lib")


def install_torch(world: World, own: str | bytes = USUAL, blas: str = USUAL) -> None:
    """As on PyTorch's index: with ROCm inside, and two libraries that it uses only on some GPUs."""
    hip = "libamdhip64.so"
    world.library(f"{TORCH_LIB}/{hip}", soname=HIP)
    libraries = {"librocblas.so": blas, "libhipblaslt.so": "gfx942", "libhipsparselt.so": "gfx942"}
    for name, targets in libraries.items():
        world.library(f"{TORCH_LIB}/{name}", needs=[hip], rpath="$ORIGIN", source=code(targets))
    tensile(world, f"{TORCH_LIB}/rocblas", blas)
    tensile(world, f"{TORCH_LIB}/hipblaslt", "gfx942")
    _torch(world, "2.10.0+rocm7.1", "hip: Optional[str] = '7.1.25424'", "libtorch_hip.so", [hip, *libraries], code(own))


def install_split_torch(world: World, *devices: str, rocm: str = "7.13.0") -> None:
    """As on AMD's index: ROCm is in other wheels, and the code for each GPU in yet others."""
    core, libraries = f"{SITE}/_rocm_sdk_core", f"{SITE}/_rocm_sdk_libraries"
    needs = [HIP, "librocblas.so.5"]
    requirement = f"Requires-Dist: rocm[libraries]=={rocm}"
    build = f"hip = '7.13.26162'\nrocm = '{rocm}'"
    _torch(world, f"2.11.0+rocm{rocm}", build, "libtorch_hip.so", needs, split("torch"), requirement)
    record(world, "rocm", rocm)
    world.write(f"{SITE}/torch/_rocm_init.py", "initialize_process(preload_shortnames=['amdhip64', 'rocblas'])\n")
    world.write(
        f"{SITE}/rocm_sdk/_dist_info.py",
        '\nLibraryEntry("amdhip64", "core", "libamdhip64.so*", "amdhip64*.dll")'
        '\nLibraryEntry(\n    "rocblas",\n    "libraries",\n    "librocblas.so*",\n    "",\n)\n',
    )
    world.library(f"{core}/lib/{HIP}")
    world.library(f"{libraries}/lib/librocblas.so.5", needs=[HIP], source=split("blas_lib"))
    for target in devices:
        world.write(f"{SITE}/torch/.kpack/torch_{target}.kpack", "")
        world.write(f"{libraries}/.kpack/blas_lib_{target}.kpack", "")
        tensile(world, f"{libraries}/lib/rocblas", target)


def install_xpu_torch(world: World) -> None:
    _torch(world, "2.11.0+xpu", "hip = None\nxpu: Optional[str] = '20250303'", "libtorch_xpu.so", [], "")


def _user(world: World, path: str, source: str = "") -> None:
    world.library(f"{SITE}/{path}", needs=[HIP, "librocblas.so.5"], runpath="/opt/rocm/lib", source=source)


def install_jax(world: World) -> None:
    for path in ("jax/__init__.py", "jax/_src/core.py", "jaxlib/__init__.py"):
        world.write(f"{SITE}/{path}", "")
    world.library(f"{SITE}/jaxlib/_jax.so")
    for name in ("jax", "jaxlib", "jax_rocm7_pjrt", "jax_rocm7_plugin"):
        record(world, name, "0.10.2", "Summary: JAX Plugin for AMD GPUs (ROCm:7.2.1)")
    _user(world, "jax_plugins/xla_rocm7/xla_rocm_plugin.so", code(compressed(bundle(USUAL))))


def install_cupy(world: World) -> None:
    source = "from cupy_backends.cuda.api import runtime\nif not runtime.is_hip:\n    import cuda\n"
    world.write(f"{SITE}/cupy/__init__.py", source)
    world.write(f"{SITE}/cupy/.data/_wheel.json", '{"cuda": "rocm-7.0", "packaging": "pip"}')
    record(world, "cupy_rocm_7_0", "14.2.0")
    world.library(f"{SITE}/cupy/_core/core.{ABI}")
    _user(world, f"cupy_backends/cuda/api/runtime.{ABI}")


def install_onnxruntime(world: World) -> None:
    capi = f"{SITE}/onnxruntime/capi"
    world.write(f"{SITE}/onnxruntime/__init__.py", "")
    world.write(f"{capi}/build_and_package_info.py", "package_name = 'onnxruntime-rocm'\n")
    record(world, "onnxruntime_rocm", "1.22.2.post3")
    world.library(f"{capi}/onnxruntime_pybind11_state.so")
    world.library(f"{capi}/libonnxruntime_providers_shared.so")
    _user(world, "onnxruntime/capi/libonnxruntime_providers_rocm.so", code(USUAL))


def install_tensorflow(world: World, version: str = "2.19.0") -> None:
    world.write(f"{SITE}/tensorflow/__init__.py", "")
    world.write(
        f"{SITE}/tensorflow/python/platform/build_info.py",
        "build_info = OrderedDict([('is_cuda_build', False), ('is_rocm_build', True)])",
    )
    world.write(
        f"{SITE}/tensorflow/include/external/local_config_rocm/rocm/rocm/rocm_config.h",
        '#define TF_ROCM_VERSION 70100\n#define TF_ROCBLAS_SOVERSION "5"\n',
    )
    record(world, "tensorflow_rocm", version, "Provides-Extra: and-cuda")
    _user(world, "tensorflow/python/_pywrap_tensorflow_internal.so", code(USUAL))
    for name in ("libMIOpen.so", "libhipfft.so", "librocrand.so"):
        world.library(f"/opt/rocm/lib/{name}")
