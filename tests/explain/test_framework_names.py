"""A framework's name in a path counts only as a package's folder."""

import json

import pytest

from support.whyload import run_whyload

STUB = "RuntimeError: CUDA driver is a stub library\n"
SITE = "lib/python3.12/site-packages"


def title_after(*paths):
    frames = "".join(f'  File "{path}", line 8, in start\n' for path in paths)
    return json.loads(run_whyload("explain", "--json", input=frames + STUB).stdout)["findings"][0]["title"]


@pytest.mark.parametrize("folder", ["/x/torch", "torch", "/x/pytorch-2", "/x/tensorflow", "/x/onnxruntime", "/x/jax"])
@pytest.mark.parametrize(("package", "title"), [("jax", "JAX"), ("cupy", "CuPy"), ("torch", "PyTorch"), ("a", "CUDA")])
def test_the_folder_of_an_environment_names_no_framework(folder, package, title):
    assert title_after(f"{folder}/.venv/{SITE}/{package}/start.py").startswith(f"{title} will not")


def test_the_folder_of_a_script_names_no_framework():
    assert title_after("/x/torch/train.py", "/usr/lib/python3/dist-packages/jax/a.py").startswith("JAX will not")


@pytest.mark.parametrize("path", [".../torch/a.py", "torch/a.py", "/build/pytorch/c10/cuda/CUDAFunctions.cpp"])
def test_a_shortened_path_and_a_path_of_the_sources_do(path):
    assert title_after(path).startswith("PyTorch will not")
