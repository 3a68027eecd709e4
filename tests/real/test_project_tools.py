"""The printed commands, run by the real uv, Poetry, pixi, conda and micromamba, and by a Python that Debian manages."""

import os
import subprocess

import pytest

from setup import python_roots
from support.needs import need_tool
from support.whyload import whyload

PYTHON = "/usr/bin/python3"
PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = []\n'
# With a map of its own, pixi does not fetch the one between conda's names and PyPI's.
WORKSPACE = """[workspace]
channels = ["conda-forge"]
platforms = ["linux-64"]
conda-pypi-map = { conda-forge = "names.json" }
[dependencies]
python = "3.11.*"
"""


@pytest.fixture(scope="module")
def tools():
    names = ["pixi", "poetry", "uv"]
    micromamba = need_tool("micromamba", "micromamba")

    def make(prefix):
        python_roots.run(micromamba, "create", "-y", "-c", "conda-forge", "-p", prefix / "all", *names)
        for name in names:
            (prefix / name).symlink_to(prefix / "all/bin" / name)
        (prefix / "micromamba").symlink_to(micromamba)

    return python_roots.made_once("project-tools", names, make)


class Shell:
    def __init__(self, folder, tools):
        self.folder = folder
        self.env = {"PATH": f"{tools}:/usr/bin:/bin"}
        caches = {"UV_CACHE_DIR": "uv", "PIXI_CACHE_DIR": "pixi", "POETRY_CACHE_DIR": "poetry"}
        self.caches = {name: str(python_roots.HOME / cache) for name, cache in caches.items()}

    def succeeds(self, script):
        env = os.environ | self.caches | self.env | {"POETRY_VIRTUALENVS_IN_PROJECT": "1"}
        return subprocess.run(["sh", "-ec", script], env=env, cwd=self.folder, check=False).returncode == 0

    def paste(self, python, module, start):
        """Runs the advice from outside the project."""
        assert not self.succeeds(f"{python} -c 'import {module}'")
        report = whyload("check", "-m", module, "--ask-python", "--python", self.folder / python, env=self.env)
        fixes = [each["commands"] for each in report.findings[0]["fixes"] if start in "".join(each["commands"])]
        assert self.succeeds("\n".join(["cd elsewhere", *fixes[0]]))


@pytest.fixture
def shell(tmp_path, tools):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "app").mkdir()
    return Shell(tmp_path, tools)


@pytest.mark.parametrize(
    ("tool", "setup", "prefix"),
    [
        ("uv", f"uv sync --python {PYTHON}", ".venv"),
        ("poetry", f"poetry env use {PYTHON}; poetry install --no-root", ".venv"),
        ("pixi", "rm pyproject.toml; pixi install", ".pixi/envs/default"),
    ],
)
def test_a_project_gets_the_package_and_its_lock_file_follows(shell, tool, setup, prefix):
    (shell.folder / "app/pyproject.toml").write_text(PROJECT)
    (shell.folder / "app/pixi.toml").write_text(WORKSPACE)
    (shell.folder / "app/names.json").write_text("{}")
    python = f"app/{prefix}/bin/python"
    assert shell.succeeds(f"cd app; {setup}")
    shell.paste(python, "yaml", f"{tool} ")
    assert shell.succeeds(f"{python} -c 'import yaml'; grep -qi pyyaml app/{tool}.lock")


def test_conda_forge_supplies_a_wheels_library_without_root(shell):
    assert shell.succeeds(
        "micromamba create -qy -c conda-forge -p $PWD/env python=3.11 pip; env/bin/pip install pyzbar"
    )
    shell.paste("env/bin/python", "pyzbar.pyzbar", "micromamba install")
    assert shell.succeeds("env/bin/python -c 'import pyzbar.pyzbar'")


def test_conda_reinstalls_a_package_that_it_runs_on(shell):
    assert shell.succeeds("micromamba create -qy -c conda-forge -p $PWD/base python=3.11 conda")
    shell.env |= {"PATH": f"{shell.folder}/base/bin:/usr/bin:/bin", "HOME": str(shell.folder)}
    (shell.folder / "base/lib/python3.11/site-packages/requests/help.py").unlink()
    shell.paste("base/bin/python", "requests.help", "conda ")
    assert shell.succeeds("base/bin/python -c 'import requests.help'; conda --version")


@pytest.mark.parametrize("tool", ["conda", "micromamba", "pixi"])
def test_a_file_that_is_cut_short_in_the_installers_cache_too(shell, tool):
    shell.env |= {"HOME": str(shell.folder), "MAMBA_ROOT_PREFIX": str(shell.folder / "mamba")}
    shell.caches["PIXI_CACHE_DIR"] = str(shell.folder / "pixi")
    (shell.folder / "app/pixi.toml").write_text(WORKSPACE + 'pyyaml = "*"\n')
    (shell.folder / "app/names.json").write_text("{}")
    if tool == "conda":
        assert shell.succeeds("micromamba create -qy -c conda-forge -p $PWD/base python=3.11 conda")
        shell.env["PATH"] = f"{shell.folder}/base/condabin:/usr/bin:/bin"
    prefix = "app/.pixi/envs/default" if tool == "pixi" else "env"
    create = f"{tool} create -qy -c conda-forge -p $PWD/env python=3.11 pyyaml"
    assert shell.succeeds("cd app; pixi install" if tool == "pixi" else create)
    (extension,) = (shell.folder / prefix).glob("lib/python3.11/site-packages/yaml/_yaml*.so")
    assert extension.stat().st_nlink > 1
    os.truncate(extension, 900)
    shell.paste(f"{prefix}/bin/python", "yaml._yaml", f"{tool} ")
    assert shell.succeeds(f"{prefix}/bin/python -c 'import yaml._yaml'")
    assert tool == "pixi" or list(shell.folder.glob("**/pkgs/**/python-3.11*/bin/python3.11"))


def test_an_environment_without_pip_gets_it_first(shell):
    shell.env["PATH"] = "/usr/bin:/bin"
    assert shell.succeeds(f"{PYTHON} -m venv --without-pip env")
    shell.paste("env/bin/python", "einops", "ensurepip")
    assert shell.succeeds("env/bin/python -c 'import einops'")


def test_a_python_that_debian_manages_is_left_alone(shell):
    shell.paste(PYTHON, "einops", "whyload-env")
    assert shell.succeeds(f"elsewhere/whyload-env/bin/python -c 'import einops'; ! {PYTHON} -c 'import einops'")
