"""`whyload run` round real TensorFlow 2.14, which does not say what it misses. Only the driver is a stand-in."""

import shlex

from setup.real_builds import BUILDS
from support.sandbox import LIST_GPUS, for_builds
from support.watched import Watched, read_report_file
from support.whyload import WHYLOAD, evidence

pytestmark = for_builds(*(build for build in BUILDS if build.name == "conda-2.14"))


def watch(sandbox):
    path = sandbox.scratch / "tmp/report"
    options = ["--driver", "580.95.05", "--json", "--output", str(path)]
    done = sandbox.shell(shlex.join([str(WHYLOAD), "run", *options, "--", sandbox.python, "-c", LIST_GPUS]))
    assert done.returncode == 0, done.stderr
    return Watched(done, read_report_file(path))


def test_the_healthy_one_raises_no_error(new_sandbox):
    sandbox = new_sandbox()
    seen = watch(sandbox)
    assert "GPUs: 1" in seen.done.stdout
    assert seen.report.verdict == "ok", seen.report.findings
    assert set(seen.report.ids()) == {"libdevice-missing", "ptxas-missing"}  # conda's has no compiler for XLA
    cudnn = seen.report.object("libcudnn.so.8")
    assert cudnn["needed_by"].endswith("/libtensorflow_framework.so.2")
    assert cudnn["real_path"].startswith(f"{sandbox.prefix}/lib/")


def test_it_names_the_libraries_that_tensorflow_does_not(new_sandbox):
    sandbox = new_sandbox()
    sandbox.hide("libcusolver")
    sandbox.hide("libcufft")
    seen = watch(sandbox)
    assert "GPUs: 0" in seen.done.stdout
    assert "libcusolver" not in seen.done.stderr
    finding = seen.report.only("package-damaged")
    assert (finding["basis"], finding["libraries"]) == ("observed", ["libcufft.so.10", "libcusolver.so.11"])
    assert "stops the use of the GPU" in evidence(finding)


def test_its_fix_brings_the_gpu_back(new_sandbox):
    sandbox = new_sandbox()
    sandbox.move_to_toolkit()
    finding = watch(sandbox).report.only("library-off-path")
    assert len(finding["libraries"]) >= 7
    sandbox.follow(finding["fixes"][0])
    seen = watch(sandbox)
    assert ("GPUs: 1" in seen.done.stdout, seen.report.verdict) == (True, "ok")
