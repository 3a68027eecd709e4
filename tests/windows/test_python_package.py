"""The Python package on Windows Python, as pip lays it out there."""

import json

from support import wheels
from support.whyload import CHECKOUT
from support.wine import WHYLOAD_EXE

SCRIPT = r"""
import json, sys, whyload
said = {"binary": whyload.binary(), "before": whyload.check("helper").verdict}
sys.path.append("C:\\bibliothèque")
said["after"] = whyload.require("helper", "json", strict=True).verdict
try:
    import numpy
except ImportError as error:
    report = whyload.explain(error, here=True)
    said["numpy"] = [[each.id for each in report.findings], str(report), report._repr_html_()]
print(json.dumps(said))
"""


def test_it_finds_its_binary_and_checks_its_own_process(own_wine, tmp_path):
    files = {f"whyload/{path.name}": path.read_bytes() for path in (CHECKOUT / "python/whyload").glob("*.py")}
    files["whyload-1.data/scripts/whyload.exe"] = WHYLOAD_EXE.read_bytes()
    wheel = wheels.write_wheel(tmp_path, "whyload", "1", files)
    done = own_wine.python("-m", "pip", "install", "--disable-pip-version-check", "--no-index", "--no-compile", wheel)
    assert done.returncode == 0, done.stderr
    own_wine.write(own_wine.drive / "bibliothèque/helper.py", "")
    next(own_wine.site.glob("numpy.libs/*openblas*")).unlink()

    done = own_wine.python(own_wine.write(own_wine.drive / "script.py", SCRIPT))
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout)
    assert (said["binary"], said["before"], said["after"]) == (r"C:\Python311\Scripts\whyload.exe", "broken", "ok")
    ids, text, page = said["numpy"]
    assert (ids, "openblas" in text, "\r" in text, "openblas" in page) == (["package-damaged"], True, False, True)
    done = own_wine.python("-m", "whyload", "-m", "numpy")
    assert (done.returncode, done.stdout.startswith("error[package-damaged]")) == (1, True)
