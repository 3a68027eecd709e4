"""scan, snapshot, diff, env and match of whyload.exe, beside the Linux build's view of the same drive."""

import json

from support.whyload import run_whyload, whyload
from support.wine import PYTHON


def test_a_healthy_python_passes_a_scan_from_both_sides(wine):
    inside = wine.whyload("scan", "c:/python311")
    outside = whyload("scan", r"C:\Python311", "--root", wine.drive)
    assert (inside.verdict, inside.findings) == (outside.verdict, outside.findings) == ("ok", [])
    assert inside.raw["scan"] == outside.raw["scan"]
    assert inside.raw["scan"]["packages"] > 0


def test_a_scan_names_the_package_that_has_lost_a_dll(still_wine):
    lost = next(still_wine.site.glob("numpy.libs/libscipy_openblas*"))
    lost.unlink()
    report = whyload("scan", "--root", still_wine.drive)
    errors = [each for each in report.findings if each["severity"] == "error"]
    assert [each["targets"] for each in errors] == [[r"C:\Python311\Lib\site-packages\numpy"]]
    assert lost.name in json.dumps(errors)


def test_snapshots_travel_between_the_systems(wine, folder):
    target = ("-m", "numpy", "--python", PYTHON)
    assert wine.run_whyload("snapshot", *target, "--output", folder / "windows").returncode == 0
    assert run_whyload("check", "--snapshot", folder / "windows").stdout == wine.run_whyload("check", *target).stdout
    assert run_whyload("snapshot", "libnone.so.1", "--output", folder / "linux").returncode == 0
    assert (
        wine.run_whyload("check", "--snapshot", folder / "linux").stdout == run_whyload("check", "libnone.so.1").stdout
    )
    assert wine.run_whyload("diff", folder / "windows", folder / "linux").returncode == 1


def test_a_redacted_snapshot_does_not_name_the_user(wine):
    env = {"PYTHONPATH": r"C:\Users\Zoë Quill\code"}
    text = wine.run_whyload("snapshot", "--redact", "-m", "json", "--python", PYTHON, env=env).stdout
    assert any(each.startswith(r"PYTHONPATH=C:\Users\user") for each in json.loads(text)["variables"])
    assert "Quill" not in text


def test_env_and_match_are_for_windows(wine):
    assert 'CUDA_PATH="C:\\\\CUDA"\n' in wine.run_whyload("env", env={"Cuda_Path": r"C:\CUDA"}).stdout
    assert '"torch==2.5.*" --index-url' in wine.run_whyload("match", "torch==2.5", "--cuda", "12.4").stdout
