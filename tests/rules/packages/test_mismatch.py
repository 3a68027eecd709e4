"""Packages that are built for another release of what they depend on. The oracle is the real import."""

import pytest

from support.wheels import extension, library
from support.whyload import commands, evidence

OLD, NEW = "_ZN3c103oldEv", "_ZN3c103newEv"
# What import_array() compiles to, with the headers of NumPy 1 and of NumPy 2.
IMPORT_ARRAY = """
void *PyImport_ImportModule(const char *), *PyCapsule_GetPointer(), *api = 0; void PyErr_Clear(void);
const char *names[] = {%s};
for (int i = 0; !api && i < sizeof names / sizeof *names; i++) { PyErr_Clear(); api = PyImport_ImportModule(names[i]); }
if (!api) return 0;
if (!module.name) PyCapsule_GetPointer();
"""
NUMPY_1 = IMPORT_ARRAY % '"numpy.core._multiarray_umath"'
NUMPY_2 = IMPORT_ARRAY % '"numpy._core._multiarray_umath", "numpy.core._multiarray_umath"'
# What `cimport numpy` compiles to with Cython 0.29 and NumPy 1, if the module never calls import_array().
CYTHON_NUMPY_1 = """
extern void *PyExc_ValueError; void PyErr_SetString(void *, const char *), PyTraceBack_Here(const char *);
if (!module.name) PyTraceBack_Here("numpy.core.umath failed to import");
PyErr_SetString(PyExc_ValueError, "numpy.dtype size changed, may indicate binary incompatibility");
return 0;
"""


def torch(venv, cuda="'12.8'", version="2.8.0", requires=()):
    files = {
        "torch/__init__.py": "from torch._C import *\n",
        "torch/version.py": f"__version__ = '{version}'\ncuda = {cuda}\n",
        "torch/_C.abi3.so": extension("_C", "", "libc10.so", "lib"),
        "torch/lib/libtorch_global_deps.so": library("libtorch_global_deps.so"),
        "torch/lib/libc10.so": library("libc10.so", f"void {NEW}(void) {{}} void aoti_torch_known(void) {{}}"),
    }
    return venv.publish("torch", version, files, requires)


def addon(venv, name, version, symbol, /, pin="torch", needs="", **more):
    files = {
        f"{name}/__init__.py": f"import torch\nimport {name}._C\n",
        f"{name}/_C.abi3.so": extension("_C", f"{symbol}();", f"libc10.so {needs}"),
    }
    return venv.publish(name, version, files | {f"{name}/{file}.py": text for file, text in more.items()}, [pin])


@pytest.mark.parametrize(
    ("name", "wrong", "right", "symbol"),
    [
        ("torchvision", "0.19.1", "0.23.0", OLD),
        ("torchaudio", "2.11.1", "2.8.0", "aoti_torch_later"),
        ("xformers", "0.0.28.post1", "0.0.32.post2", OLD),
        ("kernels", "1.0", "2.0", OLD),
    ],
)
def test_an_addon_for_another_torch(venv, name, wrong, right, symbol):
    addon(venv, name, right, NEW, "torch==2.8.0")
    addon(venv, name, "99", OLD, "torch==3.0")
    venv.install(torch(venv), addon(venv, name, wrong, symbol, "torch==2.4.1; sys_platform == 'linux'"))
    finding = venv.agree(name).only("package-mismatch")
    assert finding["title"] == f"{name} {wrong} is built for another PyTorch than 2.8.0"
    assert "torch==2.4.1" in evidence(finding)
    venv.cure(finding, name)


def test_the_installer_chooses_for_a_torch_that_is_newer_than_the_tables(venv):
    addon(venv, "torchvision", "0.98", NEW, "torch==2.98.0")
    addon(venv, "torchvision", "0.99", OLD, "torch==2.99.0")
    torch(venv, version="2.99.0")
    venv.install(torch(venv, version="2.98.0"), addon(venv, "torchvision", "0.23.0", OLD, "torch==2.8.0"))
    venv.cure(venv.agree("torchvision").only("package-mismatch"), "torchvision")
    assert venv.runs("import torch.version; assert torch.version.__version__ == '2.98.0'")


def test_a_package_that_is_built_for_each_torch(venv):
    venv.install(torch(venv), addon(venv, "flash_attn", "2.7.3", OLD))
    rebuild, wheel = venv.agree("flash_attn").only("package-mismatch")["fixes"]
    assert rebuild["commands"][0].endswith(
        "--no-build-isolation --no-cache-dir --no-binary flash-attn flash-attn==2.7.3"
    )
    assert "cu12torch2.8cxx11abiTRUE-cp311" in wheel["summary"]


def test_a_package_for_cuda_is_rebuilt_with_the_compiler_of_rocm(venv):
    for_cuda = addon(venv, "flash_attn", "2.7.3", NEW, needs="libc10_cuda.so")
    venv.install(torch(venv, "None", "2.8.0+rocm6.4"), for_cuda)
    (rebuild,) = venv.agree("flash_attn").only("package-mismatch")["fixes"]
    assert "hipcc" in rebuild["summary"]


@pytest.mark.parametrize("module", ["torchvision", "torch"])
def test_a_torch_for_the_gpu_that_one_for_the_cpu_has_replaced(venv, module):
    vision = addon(venv, "torchvision", "0.22.1+cu126", NEW, "torch==2.7.1", needs="libc10_cuda.so")
    venv.install(torch(venv, "None", "2.8.0+cpu"), vision)
    report = venv.check("-m", module, "--gpu", "A100", "--driver", "570")
    first = next(each for each in report.findings if each["id"] in ("package-mismatch", "cpu-only-build"))["fixes"][0]
    assert first["commands"][0].endswith(
        "install torch==2.7.1+cu126 --index-url https://download.pytorch.org/whl/cu126"
    )


def test_match_takes_the_torch_that_is_installed(venv):
    venv.install(torch(venv))
    assert "pip install torchvision==0.23.0 torch==2.8.0\n" in venv.whyload("match", "torchvision").stdout


def test_a_violated_pin_alone_is_no_fault(venv):
    venv.install(torch(venv), addon(venv, "torchvision", "0.29.0", "aoti_torch_known", "torch==2.4.1"))
    assert venv.agree("torchvision").ids() == venv.check().ids() == []


@pytest.mark.parametrize(
    ("cuda", "needs", "words"),
    [("'13.2'", "libcudart.so.12", "CUDA 12, but PyTorch 2.8.0 for CUDA 13.2"), ("None", "libc10_cuda.so", "has none")],
)
def test_an_addon_for_another_cuda(venv, cuda, needs, words):
    venv.install(torch(venv, cuda), addon(venv, "kernels", "1.0", NEW, needs=needs))
    assert words in venv.agree("kernels").only("package-mismatch")["title"]


@pytest.mark.parametrize(
    ("cuda", "parts", "verdict"), [("126", 2, "broken"), ("126", 1, "ok"), ("118", 1, "broken"), ("128", 2, "ok")]
)
def test_an_addon_that_compares_its_cuda_with_torchs(venv, cuda, parts, verdict):
    guard = f"""import torch.version
def check(own):
    if own[:{parts}] != torch.version.cuda.split(".")[:{parts}]:
        raise RuntimeError("were compiled with different CUDA {"major " * (parts == 1)}versions")
check(list(map(str, divmod({cuda}, 10))))
"""
    more = {"version": f"__version__ = '2.8.0+cu{cuda}'\n", "extension": guard}
    more["__init__"] = "import torch, torchaudio._C, torchaudio.extension\n"
    venv.install(torch(venv), addon(venv, "torchaudio", "2.8.0", NEW, **more))
    report = venv.agree("torchaudio")
    assert (report.verdict, report.ids()) == (verdict, ["package-mismatch"] * (verdict == "broken"))


@pytest.mark.parametrize(("symbol", "ids"), [(OLD, ["package-mismatch"]), (NEW, [])])
def test_kernels_that_load_at_first_use(venv, symbol, ids):
    venv.install(torch(venv), addon(venv, "lazy", "1.0", symbol, __init__="import torch\n"))
    assert venv.runs("import lazy._C") == (not ids)
    assert venv.agree("lazy").ids("warning") == ids


@pytest.mark.parametrize(("symbol", "ids"), [(OLD, ["package-mismatch"]), (NEW, [])])
def test_a_bare_extension_is_judged_after_torch(venv, symbol, ids):
    files = {"awq_ext.abi3.so": extension("awq_ext", f"{symbol}();", "libc10.so")}
    venv.install(torch(venv), venv.publish("awq-kernels", "0.9", files))
    assert venv.runs("import torch, awq_ext") == (not ids)
    assert venv.check().ids() == ids
    assert venv.agree("awq_ext").verdict == "broken"


def test_torchcodec_takes_the_distributions_ffmpeg_whatever_its_release(venv):
    files = {"torchcodec/__init__.py": "import ctypes\nctypes.CDLL(__path__[0] + '/libtorchcodec_core9.so')\n"}
    files["torchcodec/libtorchcodec_core9.so"] = library("libtorchcodec_core9.so", "", "libavutil.so.99")
    venv.install(venv.publish("torchcodec", "0.7.0", files))
    assert commands(venv.agree("torchcodec").only("library-missing")).endswith(" ffmpeg")


def numpy(venv, version, core):
    return venv.publish("numpy", version, {"numpy/__init__.py": "", f"numpy/{core}/_multiarray_umath.py": ""})


@pytest.mark.parametrize(
    ("name", "fix", "wanted"),
    [
        ("pandas", 0, "'pandas>=2.2.2,<3' numpy==2.2.6"),
        ("pandas", 1, "'numpy<2'"),
        ("frames", 0, "'frames>2.0' numpy==2.2.6"),
    ],
)
def test_a_numpy_1_build_under_numpy_2(venv, name, fix, wanted):
    def frames(version, body):
        files = {"frames/__init__.py": "import frames.fast\n", "frames/fast.abi3.so": extension("fast", body)}
        return venv.publish(name, version, files, ["numpy"])

    frames("2.2.3", NUMPY_2)
    numpy(venv, "1.26.4", "core")
    venv.install(numpy(venv, "2.2.6", "_core"), frames("2.0", NUMPY_1))
    finding = venv.agree("frames").only("package-mismatch")
    assert finding["title"] == f"{name} 2.0 is built for NumPy 1, but NumPy 2.2.6 is installed"
    assert finding["fixes"][fix]["commands"][0].endswith(f"install {wanted}")
    venv.cure(finding, "frames", fix)


def test_a_numpy_1_build_that_the_import_can_do_without(venv):
    venv.install(
        numpy(venv, "2.2.6", "_core"),
        venv.publish("fast", "1.0", {"fast.abi3.so": extension("fast", NUMPY_1)}),
        venv.publish("frames", "2.2", {"frames.py": "try:\n    import fast\nexcept ImportError:\n    pass\n"}),
    )
    assert venv.agree("frames").ids("warning") == venv.agree("fast").ids("error") == ["package-mismatch"]


@pytest.mark.parametrize(("caught", "severity"), [("ImportError", "error"), ("Exception", "warning")])
def test_a_cython_module_that_only_uses_the_types_of_numpy_1(venv, caught, severity):
    venv.install(
        numpy(venv, "2.2.6", "_core"),
        venv.publish("fast", "1.0", {"fast.abi3.so": extension("fast", CYTHON_NUMPY_1)}, ["numpy"]),
        venv.publish("frames", "2.2", {"frames.py": f"try:\n    import fast\nexcept {caught}:\n    pass\n"}),
    )
    assert venv.agree("frames").ids(severity) == venv.agree("fast").ids("error") == ["package-mismatch"]


@pytest.mark.parametrize("version", ["0.4.30", "0.5.0"])
def test_jax_against_jaxlib(venv, version):
    def jaxlib(version):
        files = {"jaxlib/__init__.py": f"version = '{version}'\n", "jaxlib/_jax.abi3.so": extension("_jax")}
        return venv.publish("jaxlib", version, files)

    files = {
        "jax/__init__.py": "import jaxlib._jax\nassert '0.4.36' <= jaxlib.version <= '0.4.38'\n",
        "jax/version.py": '_minimum_jaxlib_version = "0.4.36"\n',
        "jax/_src/__init__.py": "",
    }
    jaxlib("0.4.38")
    venv.publish("jax-cuda12-plugin", "0.4.38", {"jax_cuda12_plugin/__init__.py": ""})
    plugin = venv.publish("jax-cuda12-plugin", version, {"jax_cuda12_plugin/__init__.py": ""})
    venv.install(venv.publish("jax", "0.4.38", files), jaxlib(version), plugin)
    venv.cure(venv.agree("jax").only("package-mismatch"), "jax")
    venv.install(venv.publish("jax-cuda12-plugin", "0.4.30", {"jax_cuda12_plugin/__init__.py": ""}))
    report = venv.check("-m", "jax")
    assert "jax-cuda12-plugin==0.4.38" in commands(report.only("package-mismatch", "warning"))
    assert report.verdict == "unknown"


def test_a_wheel_of_libraries_that_is_older_than_asked_for(venv):
    def nccl(version, source):
        return venv.publish("nvidia-nccl-cu12", version, {"nvidia/libnccl.so.2": library("libnccl.so.2", source)})

    files = {"trainer.abi3.so": extension("trainer", "ncclSplit();", "libnccl.so.2", "nvidia")}
    nccl("2.27.3", "void ncclSplit(void) {}")
    venv.install(venv.publish("trainer", "1.0", files, ["nvidia-nccl-cu12==2.27.3"]), nccl("2.20.5", ""))
    finding = venv.agree("trainer").only("package-mismatch")
    assert finding["title"] == "nvidia-nccl-cu12 2.20.5 is too old for trainer 1.0"
    venv.cure(finding, "trainer")


@pytest.mark.parametrize("through", ["", "cuda-toolkit"])
def test_an_absent_wheel_of_nvidias_is_installed_as_pinned_and_not_borrowed(venv, through):
    name, pin = "libcufft.so.11", "nvidia-cufft-cu12==11.3.3.83"
    for version in ("11.3.3.83", "11.4.1"):
        venv.publish("nvidia-cufft-cu12", version, {f"nvidia/{name}": library(name)})
    venv.install(venv.publish("other", "1.0", {f"other/lib/{name}": library(name)}))
    if through:
        venv.install(venv.publish(through, "12.8.1", {}, [f"{pin}; extra == 'cufft'"]))
    files = {"trainer.abi3.so": extension("trainer", "", name, "nvidia")}
    venv.install(venv.publish("trainer", "1.0", files, [f"{through}[cufft]" if through else pin]))
    finding = venv.agree("trainer").only("library-missing")
    assert [fix["commands"][0].split()[-1] for fix in finding["fixes"] if "pip" in fix["commands"][0]] == [pin]
    assert "LD_" not in commands(finding)
    venv.cure(finding, "trainer")


@pytest.mark.parametrize("code", ["import engine.ops", "from engine import Kind"])
def test_what_the_installed_release_never_had(venv, code):
    venv.publish("engine", "2.0", {"engine/__init__.py": "Kind = 1", "engine/ops.py": ""})
    venv.install(
        venv.publish("engine", "3.0", {"engine/__init__.py": ""}),
        venv.publish("user", "1.0", {"user.py": code}, ["engine<3"]),
    )
    finding = venv.agree("user").only("package-mismatch")
    assert finding["title"] == "user 1.0 needs another release of engine than 3.0"
    venv.cure(finding, "user")


@pytest.mark.parametrize(
    ("built", "source", "ids"),
    [
        ("128", "", []),
        ("126", "", ["package-mismatch"]),
        ("126", "def _find_cuda_libs(): pass\n", []),
        ("118", "def _find_cuda_libs(): pass\n", ["package-mismatch"]),
    ],
)
def test_bitsandbytes_needs_a_binary_for_torchs_cuda(venv, built, source, ids):
    name = f"libbitsandbytes_cuda{built}.so"
    files = {"__init__.py": "import torch\n", "cextension.py": source, name: library(name)}
    venv.install(
        torch(venv),
        venv.publish("bitsandbytes", "0.47", {f"bitsandbytes/{path}": text for path, text in files.items()}),
    )
    assert venv.agree("bitsandbytes").ids("warning") == ids


@pytest.mark.parametrize(("installed", "ids"), [("9.10", ["package-mismatch"]), ("8.9", [])])
def test_the_bundled_front_of_another_cudnn(venv, installed, ids):
    name = "libcudnn-463fd6d5.so.8.9.7"
    files = {"ct2.abi3.so": extension("ct2", "", name, "ct2.libs"), f"ct2.libs/{name}": library(name)}
    venv.install(venv.publish("ct2", "4.4", files), venv.publish("nvidia-cudnn-cu12", installed, {"nvidia/a": ""}))
    assert venv.agree("ct2").ids("warning") == ids
