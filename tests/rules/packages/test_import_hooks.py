"""Code that changes how modules are found: .pth files, finders and packages. The oracle is the real import."""

import pytest

from support.wheels import extension, library
from support.whyload import evidence, read_report

HOOK = "import os; os.environ.setdefault('CERTIFICATES', 'here')\n"
PROBE = "import importlib.util\nhas = importlib.util.find_spec('gone') is not None\n"
REDIRECTOR = """
import importlib.machinery, os, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name == '{}':
            return importlib.machinery.PathFinder.find_spec(name, [os.path.dirname(__file__) + '/{}'])
sys.meta_path.insert(0, Finder())
"""
MPI_FINDER = """
import ctypes, importlib.util, os, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name == 'mpi4py.MPI':
            build = os.environ.get('MPI4PY_MPIABI') or eval('ctypes.CDLL(sys.prefix + "/lib/libmpi.so.12") and "mpich"')
            return importlib.util.spec_from_file_location(name, f'{path[0]}/MPI.{build}.abi3.so')
sys.meta_path.append(Finder())
"""


def install(venv, files, name="kit"):
    venv.install(venv.publish(name, "1.0", files))


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        (PROBE + "if has:\n    import gone", "ok"),
        ("try:\n    import gone\nexcept ImportError:\n    pass", "ok"),
        ("import gone", "unknown"),
        (PROBE + "if not has:\n    raise RuntimeError('install it')", "unknown"),
        (PROBE + "if not has:\n    raise ImportError('install it')", "unknown"),
        (PROBE + "import kit.absent", "broken"),
    ],
)
def test_start_up_code_is_a_doubt_only_where_the_module_is_needed(venv, source, verdict):
    install(venv, {"kit/__init__.py": source, "site.pth": HOOK})
    assert (venv.check("-m", "kit").verdict, venv.runs("import kit")) == (verdict, verdict == "ok")


@pytest.mark.parametrize("source", ["import base.part.new", "from base.part import new", "from base.part import name"])
def test_what_an_unfamiliar_finder_may_supply_is_no_error(venv, source):
    files = {
        "base/__init__.py": "",
        "base/part/__init__.py": "",
        "other/part/__init__.py": "name = 1",
        "other/part/new.py": "",
        "kit.py": source,
        "redirect.py": REDIRECTOR.format("base.part", "other"),
        "redirect.pth": "import redirect\n",
    }
    install(venv, files)
    report = venv.check("-m", "kit")
    assert (report.verdict, venv.runs("import kit")) == ("unknown", True)
    assert "redirect.py runs code" in report.unknowns[0]["what"]
    (venv.site / "redirect.pth").unlink()
    assert venv.agree("kit").verdict == "broken"


def test_numba_cudas_tree_is_checked_under_the_name_that_its_finder_gives_it(venv):
    install(venv, {"numba/__init__.py": "", "numba/cuda/__init__.py": ""}, "numba")
    files = {
        "numba_cuda/__init__.py": "",
        "numba_cuda/numba/cuda/__init__.py": "from numba.cuda.core import name\nassert __name__ == 'numba.cuda'",
        "numba_cuda/numba/cuda/core.py": "name = 1",
        "numba_cuda/numba/cuda/_native.abi3.so": extension("_native"),
        "_numba_cuda_redirector.py": REDIRECTOR.format("numba.cuda", "numba_cuda/numba"),
        "_numba_cuda_redirector.pth": "import _numba_cuda_redirector\n",
    }
    install(venv, files, "numba-cuda")
    assert (venv.agree("numba.cuda._native").verdict, venv.check().verdict) == ("ok", "ok")
    (venv.site / "numba_cuda/numba/cuda/core.py").write_text("import gone")
    assert venv.agree("numba.cuda").verdict == "broken"
    assert venv.check().only("python-module-missing")["targets"] == ["numba.cuda._native"]


def test_mpi4pys_build_is_named_and_needs_its_library(venv):
    files = {
        "mpi4py/__init__.py": MPI_FINDER,
        "mpi4py/MPI.mpich.abi3.so": extension("MPI", "", "libmpi_of_test.so.12"),
    }
    install(venv, files, "mpi4py")
    assert "libmpi_of_test.so.12" in evidence(venv.agree("mpi4py.MPI").only("library-missing"))
    (venv.prefix / "lib/libmpi.so.12").write_bytes(library("libmpi_of_test.so.12"))
    assert venv.agree("mpi4py.MPI").verdict == "ok"
    assert "MPI.mpich.abi3.so, for" in venv.whyload("-m", "mpi4py.MPI").stdout
    venv.env["MPI4PY_MPIABI"] = "openmpi"
    assert (venv.check("-m", "mpi4py.MPI").verdict, venv.runs("import mpi4py.MPI")) == ("unknown", False)


def test_a_package_that_takes_over_a_subpackages_globals_has_its_path(venv):
    source = (
        "import importlib\nglobals().update(importlib.import_module('.new', __package__).__dict__)\nimport kit.part"
    )
    install(venv, {"kit/__init__.py": source, "kit/new/__init__.py": "", "kit/new/part.py": ""})
    assert venv.agree("kit").verdict == "ok"
    (venv.site / "kit/new/part.py").write_text("import gone")
    assert venv.agree("kit").verdict == "broken"


def test_a_table_that_the_standard_library_fills_by_calls_is_not_empty(venv):
    install(venv, {"kit.py": "import dis\nassert dis.opmap.get('JUMP_FORWARD')"})
    assert venv.agree("kit").verdict == "ok"


def test_a_doubt_that_several_packages_meet_is_given_once(venv):
    install(venv, {"shared.py": "import gone", "site.pth": HOOK}, "shared")
    for name in ("one", "two"):
        install(venv, {f"{name}/__init__.py": "import shared", f"{name}/_core.abi3.so": extension("_core")}, name)
    for report in (venv.check(), read_report(venv.whyload("scan", "--json", venv.prefix))):
        assert [each["what"].split(":")[0] for each in report.unknowns] == ["whether gone is found"]
