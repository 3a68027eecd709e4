"""Runs cells on a real Jupyter kernel. This file is also the client, which runs in a process of its own."""

import importlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from support.python_package import Project


@dataclass
class Cell:
    outputs: list[dict[str, Any]]

    @property
    def kinds(self) -> list[str]:
        return [each["kind"] for each in self.outputs]

    @property
    def printed(self) -> str:
        return "".join(each["text"] for each in self.outputs if each["kind"] == "stream")

    @property
    def errors(self) -> list[str]:
        return [each["ename"] for each in self.outputs if each["kind"] == "error"]

    def shown(self, form: str = "text/plain") -> str:
        return "".join(each["data"][form] for each in self.outputs if "data" in each)


def add_kernel(project: "Project") -> Path:
    """Returns its kernel.json."""
    import pytest

    from setup.fetch_pythons import JUPYTER

    if not JUPYTER.exists():
        pytest.skip("needs Jupyter: run make tools")
    (project.site / "jupyter.pth").write_text(f"{JUPYTER}\n")
    file = project.home / ".local/share/jupyter/kernels/lab/kernel.json"
    file.parent.mkdir(parents=True)
    argv = [str(project.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    file.write_text(json.dumps({"argv": argv, "display_name": "Lab", "language": "python"}, indent=1))
    return file


def run_cells(project: "Project", *cells: str) -> list[Cell]:
    """On a new kernel."""
    done = project.run(project.python, "-I", __file__, *cells)
    assert done.returncode == 0, done.stderr
    return [Cell(each) for each in json.loads(done.stdout.splitlines()[-1])]


def assert_diagnoses_and_repairs_a_kernel(project: "Project") -> None:
    file = add_kernel(project)
    before = file.read_bytes()
    _, failed = run_cells(project, "%load_ext whyload", "import cam")
    assert (failed.kinds, failed.errors) == (["error", "display_data"], ["ImportError"])
    assert "libcam.so.1" in failed.shown().splitlines()[0]

    fixed = project.run(project.binary, "fix", "--yes", "--kernel", "lab", "-m", "cam", "--search", project.libraries)
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    assert json.loads(file.read_text())["env"]["LD_LIBRARY_PATH"].startswith(str(project.libraries))
    cured, undone = run_cells(project, "%load_ext whyload\nimport cam\nprint('loaded')", "%whyload undo --yes")
    assert (cured.errors, cured.printed) == ([], "loaded\n")

    assert file.read_bytes() == before, undone.printed
    assert run_cells(project, "import cam")[0].kinds == ["error"]  # and an installed wheel hooks nothing


def _outputs_of(client: Any, cell: str) -> list[dict[str, Any]]:
    outputs = []

    def keep(message: dict[str, Any]) -> None:
        if message["msg_type"] not in ("status", "execute_input"):
            outputs.append({"kind": message["msg_type"], **message["content"]})

    client.execute_interactive(cell, output_hook=keep, stop_on_error=False, timeout=120)
    return outputs


def main() -> None:
    """The kernel listens on sockets in the current folder, and on no port of its own choice."""
    manager = importlib.import_module("jupyter_client").KernelManager(kernel_name="lab", transport="ipc", ip="kernel")
    manager.start_kernel()
    try:
        client = manager.client()
        client.start_channels()
        client.wait_for_ready(timeout=120)
        print(json.dumps([_outputs_of(client, cell) for cell in sys.argv[1:]]))
    finally:
        manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    main()
