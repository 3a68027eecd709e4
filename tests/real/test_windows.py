"""Real wheels for Windows: whyload's verdict against the real import under Wine, and each cure that Wine can run."""

import csv
import shutil
from pathlib import Path

import pytest

from support.whyload import evidence
from support.windows_python import WindowsPython
from support.windows_sites import cached, lay_over, pip_alone, site_of, site_without_requirements
from support.wine import private_prefix

LINES = Path(__file__).with_name("windows.tsv").read_text().splitlines()
CASES = list(csv.DictReader((line for line in LINES if not line.startswith("#")), delimiter="\t"))
POPULAR = {
    "scipy": ("scipy.linalg", "scipy.libs/libscipy_openblas*"),
    "pandas": ("pandas", "pandas/_libs/interval.*.pyd"),
    "pillow": ("PIL.Image", "PIL/_imaging.*.pyd"),
    "opencv-python": ("cv2", "cv2/cv2.pyd"),
    "pyarrow": ("pyarrow", "pyarrow/arrow.dll"),
    "scikit-learn": ("sklearn", "sklearn/.libs/vcomp140.dll"),
    "h5py": ("h5py", "h5py*/hdf5_hl*.dll"),
    "shapely": ("shapely", "shapely.libs/geos_c*"),
    "soundfile": ("soundfile", "_soundfile_data/*.dll"),
    "pywin32": ("pythoncom", "pywin32_system32/pywintypes*"),
    "llvmlite": ("llvmlite.binding", "llvmlite/binding/llvmlite.dll"),
}


@pytest.fixture
def python():
    """Without conda-meta, since there is no conda to run a cure."""
    with private_prefix() as wine:
        for folder in [*wine.site.glob("numpy*"), wine.site / "bin", wine.site.parents[1] / "conda-meta"]:
            shutil.rmtree(folder)
        (wine.drive / "scratch").mkdir()
        yield WindowsPython(wine, wine.drive / "scratch")


def old_runtime(python):
    return (python.site / "PyQt5/Qt5/bin/msvcp140.dll").read_bytes()


def remove_runtime(python):
    (python.wine.system32 / "msvcp140.dll").unlink()


def age_runtime(python):
    python.wine.write(python.wine.system32 / "msvcp140.dll", old_runtime(python))


def put_old_runtime_beside_python(python):
    python.wine.write(python.site.parents[1] / "msvcp140.dll", old_runtime(python))


def move_numpy_libraries(python):
    python.env["PATH"] = python.wine.path((python.site / "numpy.libs").rename(python.scratch / "moved"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_a_case(python, case):
    lay_over(python.site, site_of(case["wheels"]))
    if case["over"] != "-":
        lay_over(python.site, site_without_requirements(case["over"]))
    if case["damage"] != "-":
        globals()[case["damage"]](python)
    python.wine.start()
    report = python.agree(case["modules"])
    if case["finding"] == "-":
        assert (report.verdict, report.ids()) == ("ok", [])
        return
    finding = report.only(case["finding"])
    assert case["words"] in finding["title"] + evidence(finding)
    if case["cure"] != "-":
        wheels = None if case["cure"] == "paste" else cached("wheels", case["cure"], pip_alone("download", ["--dest"]))
        python.cure(finding, case["modules"], wheels)


@pytest.mark.parametrize(("recorded", "words"), [("14.44.35208", "ren "), ("14.34.31931", "conda install ")])
def test_an_old_runtime_in_a_conda_environment(python, recorded, words):
    """If conda's record is of a new release, the DLL was overwritten, and a plain install may change nothing."""
    (case,) = (case for case in CASES if case["damage"] == put_old_runtime_beside_python.__name__)
    lay_over(python.site, site_of(case["wheels"]))
    put_old_runtime_beside_python(python)
    for name in ("history", f"vc14_runtime-{recorded}-h0_0.json"):
        python.wine.write(python.site.parents[1] / "conda-meta" / name, "{}")
    finding = python.check("-m", "torch").only(case["finding"])
    assert finding["fixes"][0]["commands"][0].startswith(words)


def test_popular_wheels_healthy_and_with_a_file_removed(python):
    lay_over(python.site, site_of(" ".join(POPULAR)))
    python.wine.start()
    assert python.agree(",".join(module for module, _ in POPULAR.values())).verdict == "ok"
    assert python.check().verdict == "ok"
    for package, (module, pattern) in POPULAR.items():
        (file,) = python.site.glob(pattern)
        aside = file.rename(python.scratch / "aside")
        report = python.agree(module)
        aside.rename(file)
        assert report.ids() == ["package-damaged"], package
        assert report.findings[0]["title"].startswith(package)
