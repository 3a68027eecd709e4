"""The IPython extension, from the wheel, on a real Jupyter kernel."""

import re

from support.notebook import add_kernel, assert_diagnoses_and_repairs_a_kernel, run_cells

COUNT_PROCESSES = """
import sys
started = []
sys.addaudithook(lambda event, _: started.append(event) if event == "subprocess.Popen" else None)
"""
OTHER_ERRORS = [
    "1 / 0",
    "{}['libcudnn.so.8: cannot open shared object file']",
    "open('/absent/libx.so.1')",
    "from json import nothing",
    "raise RuntimeError('CUDA out of memory. Tried to allocate 2.00 GiB')",
    "raise RuntimeError('Expected all tensors to be on the same device, but found cuda:0 and cpu')",
    "try: import cam\nexcept ImportError: int('x')",
    "def (",
]


def test_a_kernel_fails_is_repaired_and_is_restored(project):
    assert_diagnoses_and_repairs_a_kernel(project)


def test_only_a_failed_load_is_diagnosed(project):
    add_kernel(project)
    (project.home / "lib").symlink_to(project.libraries)
    cells = {
        "start": f"%load_ext whyload\n%reload_ext whyload\n{COUNT_PROCESSES}",
        **{code: code for code in OTHER_ERRORS},
        "count": "print(started)",
        "late": f"import os; os.environ['LD_LIBRARY_PATH'] = '{project.libraries}'\nimport cam",
        "last": "print(type(sys.last_value).__name__)",
        "missing": "import cv2",
        "ctypes": "import ctypes; ctypes.CDLL('libabsent.so.3')",
        "wrapped": "try: import cam\nexcept ImportError as error: raise ValueError('no camera') from error",
        "required": "import whyload; whyload.require('cam')",
        "value": "whyload.check('json')",
        "magic": "%whyload -m cam --search ~/vendor",
        "wrong": "%whyload check --no-such",
        "unasked": "%whyload fix -m cam --search ~/vendor",
        "input": "%%whyload explain\nOSError: libq.so.3: cannot open shared object file",
        "unload": "%unload_ext whyload",
        "after": "import cam",
        "gone": "%whyload --version",
    }
    ran = dict(zip(cells, run_cells(project, *cells.values()), strict=True))
    assert [ran[code].kinds for code in OTHER_ERRORS] == [["error"]] * len(OTHER_ERRORS)
    assert ran["count"].printed == "[]\n"
    for name in ("late", "missing", "ctypes", "wrapped"):
        assert ran[name].kinds == ["error", "display_data"], name
    assert "LD_LIBRARY_PATH was changed in os.environ" in ran["late"].shown("text/html")
    assert ran["last"].printed == "ImportError\n"
    assert re.search(rf"{re.escape(str(project.python))} .*opencv-python", ran["missing"].shown())
    assert "libabsent.so.3" in ran["ctypes"].shown()
    assert (ran["required"].kinds, ran["required"].errors) == (["error"], ["RequirementError"])
    assert "ok: " in ran["value"].shown("text/html")
    assert ran["magic"].printed.startswith("error[library-off-path]")
    assert ran["wrong"].printed.startswith("whyload: there is no option --no-such")
    assert "--yes" in ran["unasked"].printed
    assert "libq.so.3" in ran["input"].printed
    assert ran["after"].kinds == ["error"]
    assert "not found" in ran["gone"].printed


def test_a_failure_of_whyload_leaves_the_users_exception(project):
    add_kernel(project)
    project.replace_binary(". ./behaviour")
    behaviours = ["kill -SEGV $$", "echo '{'", "echo '[]'", "exec sleep 600", "kill -INT $PPID; exec sleep 600"]
    cells = [f"open('behaviour', 'w').write({each!r})\nimport cam" for each in behaviours]
    cells[3] = f"whyload._notebook.TIMEOUT = 0.2\n{cells[3]}"
    cells[4] = f"whyload._notebook.TIMEOUT = 60\n{cells[4]}"
    cells.append(f"os.remove('{project.binary}')\nimport cam")
    last = "print(type(sys.last_value).__name__, open(f'/proc/self/task/{os.getpid()}/children').read())"
    _, *failed, after = run_cells(project, "%load_ext whyload\nimport os, sys, whyload", *cells, last)
    assert [(each.errors, each.shown()) for each in failed] == [(["ImportError"], "")] * 6
    assert [each.printed.count("whyload has no diagnosis") for each in failed] == [1, 1, 1, 1, 0, 1]
    assert "no answer within 0.2 seconds" in failed[3].printed
    assert after.printed.split() == ["ImportError"]
