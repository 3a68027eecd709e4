"""GPUs, drivers and requirements, as vendors and pip write them."""

import json

import pytest
from packaging.specifiers import SpecifierSet

from support.whyload import run_whyload


@pytest.mark.parametrize(
    ("capability", "names"),
    [
        ("5.3", "Jetson Nano"),
        ("6.1", "Tesla P4|nvidia-tesla-p4|P40 24GB|GTX 1080 Ti Founders Edition"),
        ("7.0", "V100-32GB|V100 32GB|Tesla V100 SXM2 32 GB"),
        ("7.2", "Jetson Xavier NX"),
        ("7.5", "NVIDIA T4G|T4 16GB|T4 x2|GRID T4-16Q|RTX 2070 Super with Max-Q Design"),
        ("8.0", "A100 40GB|A100 PCIe 80GB|nvidia-a100-80gb|8xA100|A100 80G|A100-SXM4-40GB MIG 1g.5gb|DGX A100"),
        ("8.6", "RTX 3060 12GB|A10G 24GB|NVIDIA A10-24Q|NVIDIA Corporation GA102 [GeForce RTX 3090] (rev a1)"),
        ("8.7", "Jetson AGX Orin|Orin Nano|Jetson Orin Nano Super Developer Kit|Jetson AGX Orin 64GB"),
        ("8.9", "RTX 4090 Mobile|L40S 48GB|NVIDIA L4 Tensor Core GPU|RTX 4000 Ada"),
        ("9.0", "H100 SXM|H100 SXM5|8 x H100 SXM5 80GB|H200 141GB HBM3e|GH200 96GB|NVIDIA-H100-80GB-HBM3"),
        ("10.0", "GB200 NVL72|HGX B200|B200 180GB"),
        ("11.0", "Jetson AGX Thor"),
        ("12.0", "RTX PRO 6000 Blackwell 96GB|RTX 5060 Ti 16GB"),
        ("12.1", "DGX Spark|NVIDIA GB10 Superchip"),
    ],
)
def test_a_gpu_by_the_names_that_it_is_sold_under(capability, names):
    for name in names.split("|"):
        done = run_whyload("match", "torch", "--json", "--gpu", name)
        assert done.stdout, done.stderr
        assert json.loads(done.stdout)["gpus"][0]["capability"] == capability, name


@pytest.mark.parametrize(
    "name", ["Radeon 780 8GB", "RTX 6000 48GB", "RTX 2000 Blackwell", "RTX 9090 24GB", "24GB", "SXM 8x", "GPU", "["]
)
def test_a_name_that_leaves_the_chip_open_is_refused(name):
    done = run_whyload("match", "torch", "--gpu", name)
    assert (done.returncode, "does not name one GPU" in done.stderr) == (2, True)


def named(requirement):
    """The version and the CUDA of each release that the requirement is taken to mean."""
    done = run_whyload("match", requirement, "--python-version", "3.11")
    assert not done.stderr
    lines = done.stdout.partition("that you named:\n")[2].partition("\n\n")[0].splitlines()
    return [(line.split()[0], line.split()[2].rstrip(",")) for line in lines]


@pytest.mark.parametrize(
    ("requirement", "releases"),
    [
        ("torch==2.1.0+cu118", [("2.1", "11.8")]),
        ("torch-2.1.0+cu121", [("2.1", "12.1")]),
        ("PyTorch 2.0.1", [("2.0", "11.8"), ("2.0", "11.7")]),
        ("pytorch=1.13", [("1.13", "11.7"), ("1.13", "11.6")]),
        ("torch==1.7.1+cu92", [("1.7", "9.2")]),
        ("tensorflow==2.14.*", [("2.14", "11.8")]),
        ("tensorflow==2.15.0.post1", [("2.15", "12.2")]),
        ("tensorflow[and-cuda] == 2.16.0rc0 ; sys_platform == 'linux'", [("2.16", "12.3")]),
        ("tensorflow_gpu (==1.15.5)", [("1.15", "10.0")]),
        ("jax[cuda13]==0.7.2", [("0.7.2", "13.0")]),
        ("jaxlib==0.4.25+cuda11.cudnn86", [("0.4.25", "11.8")]),
        ("cupy-cuda11x", [("13.6", "11.2"), ("12.3", "11.2"), ("11.6", "11.2")]),
        ("onnxruntime-gpu[cuda,cudnn]==1.23.2", [("1.23", "12.2")]),
        ("ONNX Runtime 1.18", [("1.18", "11.8")]),
    ],
)
def test_a_requirement_as_pip_writes_it(requirement, releases):
    assert named(requirement) == releases


@pytest.mark.parametrize(
    "specifier",
    [
        ">=2.16",
        ">2.16",
        "<2.10",
        "<=2.10",
        "<2.10.1",
        ">=2.9.1,<2.12",
        "~=2.15",
        "~=2.15.0",
        "!=2.14.*,>=2.13",
        "==1.*",
    ],
)
def test_a_range_means_what_it_does_to_pip(specifier):
    series = [version for version, _ in named("tensorflow>=0")]
    admitted = [each for each in series if any(f"{each}.{patch}" in SpecifierSet(specifier) for patch in range(4))]
    assert 0 < len(admitted) < len(series)
    assert [version for version, _ in named(f"tensorflow{specifier}")] == admitted


@pytest.mark.parametrize(
    ("requirement", "words"),
    [
        ("torch==2.1.0+cpu", "+cpu is not one of them"),
        ("torch=>2.1", "not a version"),
        ("torch==2.x", "not a version"),
        ("torch[gpu", "not a version"),
        ("torchmetrics==0.11", "no framework 'torchmetrics'"),
        ("tensorflow-cpu", "no framework 'tensorflow-cpu'"),
    ],
)
def test_a_requirement_of_something_else_is_refused(requirement, words):
    done = run_whyload("match", requirement)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_build_for_rocm_that_is_not_in_the_tables():
    done = run_whyload("match", "torch==2.1.0+rocm5.6")
    assert (done.returncode, "2.1.0+rocm5.6 is not in whyload's tables" in done.stdout) == (3, True)


@pytest.mark.parametrize(("target", "is_refused"), [("gfx1400", False), ("gfx9803", True)])
def test_a_target_past_the_table_must_be_one_that_rocm_could_name(target, is_refused):
    assert (run_whyload("match", "torch", "--gpu", target).returncode == 2) == is_refused
