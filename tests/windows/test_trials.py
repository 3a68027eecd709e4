"""The script with which users compare whyload with a real Windows."""

from pathlib import Path

from support.wine import WHYLOAD_EXE


def test_under_wine_it_shows_just_where_wine_is_not_windows(wine):
    done = wine.python("-B", Path(__file__).with_name("trials.py"), WHYLOAD_EXE)
    print(done.stdout, done.stderr)
    results = [(line[:8].strip(), line[8:].partition(":")[0]) for line in done.stdout.splitlines()]
    assert [name for mark, name in results if mark == "DIFFERS"] == [
        "a missing name",
        "a missing ordinal",
        "a forwarder to nothing",
        "DependentLoadFlags",
    ]
    assert [name for mark, name in results if mark == "open"] == ["a 32-bit DLL before a good one", "two added folders"]
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "whyload and Windows disagree in 4 of 22 trials")
