"""Which libraries TensorFlow opens, from where, and what is said when they are not there."""

import pytest

from support.small_tensorflow import (
    CUDA,
    MACROS,
    PACKAGE,
    PARTS,
    PYTHON,
    SITE,
    TOOLKIT,
    SmallTensorFlow,
    install_cuda,
    install_driver,
)
from support.whyload import commands, evidence

TARGET = ["-m", "tensorflow", "--python", PYTHON]


def agree(world):
    report = world.check(*TARGET)
    assert report.verdict == ("ok" if world.run(PYTHON).ok else "broken"), report.findings
    return report


@pytest.fixture
def machine(world):
    install_driver(world)
    SmallTensorFlow().install(world)
    return world


def test_healthy(machine):
    install_cuda(machine, PACKAGE)
    report = agree(machine)
    assert report.findings == []
    assert [each["name"] for each in report.objects if each["dlopen"]][1:] == [
        CUDA[0],
        "libcuda.so.1",
        *CUDA[1:],
        *PARTS,
    ]
    assert report.object(CUDA[0])["needed_by"].endswith("/libtensorflow_framework.so.2")


def test_a_toolkit_off_the_path_is_one_finding_and_each_fix_works(machine):
    install_cuda(machine, TOOLKIT)
    finding = agree(machine).only("library-off-path")
    assert finding["title"].startswith("TensorFlow 2.14.0 will not use the GPU: 7 CUDA libraries")
    assert (finding["targets"], finding["libraries"]) == (["tensorflow"], CUDA)
    assert "opened by libtensorflow_framework.so.2" in evidence(finding)
    assert "searched its RUNPATH (2 folders), ld.so.cache" in evidence(finding)
    assert TOOLKIT in evidence(finding)
    assert all(part in finding["fixes"][0]["commands"][0] for part in PARTS)
    assert machine.follow(finding, run=PYTHON) == 3


def test_links_go_into_a_new_folder_where_the_package_does_not_search_its_own(machine):
    SmallTensorFlow(runpath="$ORIGIN/../../nvidia/cudnn/lib:$ORIGIN/../nvidia/cudnn/lib").install(machine)
    install_cuda(machine, TOOLKIT)
    finding = agree(machine).only("library-off-path")
    assert finding["fixes"][0]["commands"][0] == f"mkdir -p {SITE}/nvidia/cudnn/lib"
    assert machine.follow(finding, run=PYTHON) == 3


def test_the_environments_own_wheels_beat_a_fuller_folder_elsewhere(machine):
    install_cuda(machine, TOOLKIT)
    for name in CUDA:
        install_cuda(machine, f"{SITE}/nvidia/{name.split('.')[0]}/lib", [name])
    finding = agree(machine).only("library-off-path")
    assert TOOLKIT not in commands(finding)
    assert machine.follow(finding, run=PYTHON) == 2


def test_a_library_of_the_same_name_from_another_cuda_is_not_offered(machine):
    install_cuda(machine, PACKAGE, [name for name in CUDA if "cusolver" not in name])
    machine.library("/usr/local/cuda-12.3/lib64/libcusolver.so.11", needs=["libcublas.so.12"])
    machine.library("/usr/local/cuda-12.3/lib64/libcublas.so.12")
    finding = agree(machine).only("library-wrong-version")
    assert commands(finding) == f"{PYTHON} -m pip install nvidia-cusolver-cu11"


@pytest.mark.parametrize(
    ("records", "command"),
    [
        (
            [f"{SITE}/nvidia_cufft_cu11-10.9.0.58.dist-info/RECORD"],
            "pip install --no-deps --force-reinstall nvidia-cufft-cu11==10.9.0.58",
        ),
        (
            ["/env/conda-meta/cudatoolkit-11.8.0-h4ba93d1_13.json"],
            "-p /env --force-reinstall cudatoolkit=11.8.0=h4ba93d1_13",
        ),
        (
            ["/env/conda-meta/cudatoolkit-10.2.89-h1_1.json", f"{SITE}/tensorflow-2.14.0.dist-info/INSTALLER"],
            "-p /env cudatoolkit=11.8",
        ),
    ],
)
def test_the_install_command_suits_the_environment(machine, records, command):
    install_cuda(machine, PACKAGE, [name for name in CUDA if "cufft" not in name])
    for record in records:
        machine.write(record, "conda")
    assert commands(agree(machine).only("library-missing")).endswith(command)


def test_the_caller_is_the_first_object_that_has_the_dlopen_function(world):
    install_driver(world)
    install_cuda(world, f"{PACKAGE}/python")
    SmallTensorFlow().install(world)
    assert agree(world).verdict == "broken"
    SmallTensorFlow(extension_calls=True).install(world)
    assert agree(world).object(CUDA[0])["needed_by"].endswith("/_pywrap_tensorflow_internal.so")


def test_the_packages_own_files_outrank_the_tables(world):
    install_driver(world)
    SmallTensorFlow(macros=MACROS | {"CUDART": "99.1"}, getters=["CudaRuntime", "Curand", "Cudnn"]).install(world)
    assert world.check(*TARGET).only("library-missing")["libraries"] == [
        "libcudart.so.99.1",
        "libcurand.so.10",
        "libcudnn.so.8",
    ]


@pytest.mark.parametrize(
    ("version", "names"),
    [
        ("1.15.5", "cudart.10.0 cublas.10.0 cufft.10.0 curand.10.0 cusolver.10.0 cusparse.10.0 cudnn.7"),
        ("2.1.0", "cudart.10.1 cublas.10 cufft.10 curand.10 cusolver.10 cusparse.10 cudnn.7"),
        ("2.4.0", "cudart.11.0 cublas.11 cublasLt.11 cufft.10 curand.10 cusolver.10 cusparse.11 cudnn.8"),
        ("2.16.1", "cudart.12 cublas.12 cublasLt.12 cufft.11 cusolver.11 cusparse.12 cudnn.8"),
        ("2.20.0", "cudart.12 cublas.12 cublasLt.12 cufft.11 cusolver.11 cusparse.12 cudnn.9"),
    ],
)
def test_the_tables_give_the_names_that_the_real_wheels_open(world, version, names):
    install_driver(world)
    package = f"{PACKAGE}_core" if version in ("1.15.5", "2.1.0") else PACKAGE
    SmallTensorFlow(version, macros={}, getters=[], build_info="is_cuda_build = True", package=package).install(world)
    expected = [f"lib{name.replace('.', '.so.', 1)}" for name in names.split()]
    assert world.check(*TARGET).only("library-missing")["libraries"] == expected


def test_a_release_beyond_its_files_and_the_tables_is_unknown(world):
    install_driver(world)
    SmallTensorFlow("3.0.0", macros={}).install(world)
    report = world.check(*TARGET)
    assert (report.verdict, report.ids()) == ("unknown", [])


def test_a_missing_part_of_cudnn(machine):
    install_cuda(machine, PACKAGE)
    machine.outer(f"{PACKAGE}/libcudnn_cnn_infer.so.8").unlink()
    finding = machine.check(*TARGET).only("library-missing")
    assert "will fail on the GPU when a convolution runs" in finding["title"]
    assert "opened by libcudnn.so.8" in evidence(finding)


def test_tensorrt_and_cupti_are_optional(machine):
    install_cuda(machine, PACKAGE)
    SmallTensorFlow(build_info="{'is_cuda_build': True, 'is_tensorrt_build': True}").install(machine)
    assert agree(machine).ids("error", "warning", "note") == ["noise-tensorrt"]
    machine.library(f"{PACKAGE}/libcupti.so.11.8", needs=["libgone.so"])
    assert agree(machine).ids() == []


def test_one_of_its_own_files_is_lost(machine):
    install_cuda(machine, PACKAGE)
    machine.outer(f"{PACKAGE}/libtensorflow_framework.so.2").unlink()
    finding = agree(machine).only("library-missing")
    assert "will not import" in finding["title"]
    assert commands(finding).endswith("--force-reinstall tensorflow==2.14.0")


def test_a_build_for_the_cpu_is_an_error_only_if_it_is_named(machine):
    SmallTensorFlow(build_info="is_cuda_build = False").install(machine)
    machine.check(*TARGET).only("cpu-only-build")
    assert machine.check("--python", PYTHON).ids("error", "warning", "note") == ["cpu-only-build"]
    assert machine.check("--python", PYTHON).verdict == "ok"


def test_tree_shows_the_loaders_work_alone_unless_asked_why(machine):
    assert machine.whyload("tree", *TARGET).returncode == 0
    why = machine.whyload("tree", "--why", "libcudnn.so.8", *TARGET)
    assert why.returncode == 1
    assert "/nvidia/cudnn/lib/libcudnn.so.8 is in a folder that does not exist" in why.stdout


def test_cudnn_9_finds_a_part_by_its_whole_version(machine):
    machine.library("/lib/libcudnn.so.9.19.0", soname="libcudnn.so.9", source='char part[] = "libcudnn_graph.so";')
    front = machine.link("/lib/libcudnn.so.9", "libcudnn.so.9.19.0")
    assert machine.check(front).only("library-missing")["libraries"] == ["libcudnn_graph.so.9"]
    machine.library("/lib/libcudnn_graph.so.9.19.0", soname="libcudnn_graph.so.9")
    assert machine.check(front).findings == []


@pytest.mark.parametrize(
    ("tag", "ids"), [("cp311-cp311", []), ("cp39-abi3", []), ("cp37-cp37m", ["python-abi-mismatch"])]
)
def test_a_build_for_another_python(machine, tag, ids):
    install_cuda(machine, PACKAGE)
    machine.write(f"{SITE}/tensorflow-2.14.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}-linux_x86_64\n")
    assert machine.check(*TARGET).ids() == ids


def test_copies_in_another_environment_come_with_the_command_to_get_its_own(machine):
    machine.mkdir("/opt/conda/conda-meta")
    install_cuda(machine, "/opt/conda/lib")
    links, install = agree(machine).only("library-off-path")["fixes"]
    assert machine.follow({"fixes": [links]}, run=PYTHON) == 1
    assert install["commands"][0].startswith(f"{PYTHON} -m pip install nvidia-cuda-runtime-cu11 nvidia-cublas-cu11 ")


def test_the_environments_own_lib_is_its_own_however_an_rpath_spells_it(machine):
    machine.mkdir("/env/conda-meta")
    machine.program(PYTHON, rpath="$ORIGIN/../lib")
    install_cuda(machine, "/env/lib")
    finding = machine.check(*TARGET).only("library-off-path")
    assert "another environment" not in evidence(finding)
    assert "install" not in commands(finding)
