"""The prefix that the other tests rely on."""

from support.wine import ORIGINAL


def test_windows_python_imports_numpy(wine):
    done = wine.python(
        "-c", "import numpy, sys; print(sys.platform, sys.getwindowsversion().major, numpy.ones(3).sum())"
    )
    assert done.stdout == "win32 10 3.0\n", done.stderr


def test_a_change_stays_in_its_own_prefix(own_wine, wine):
    own_wine.write(own_wine.site / "numpy/version.py", "changed")
    own_wine.register({r"HKEY_LOCAL_MACHINE\Software\Trial": {"": r"C:\own"}})
    assert r"C:\own" in own_wine.run("reg", "query", r"HKLM\Software\Trial").stdout
    assert wine.run("reg", "query", r"HKLM\Software\Trial").returncode == 1
    own_wine.stop()
    assert (wine.site / "numpy/version.py").read_text() != "changed"
    assert "Trial" not in (ORIGINAL / "system.reg").read_text()
