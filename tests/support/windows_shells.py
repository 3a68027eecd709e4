"""Words that PowerShell or cmd would like to act on, and the lines that whyload writes for them."""

import json
import subprocess

from support.whyload import WHYLOAD

NAMES = [
    "a b",
    "R&D",
    "$HOME",
    "$(calc)",
    "it's",
    "it\u2019s $x",
    "\u201cq\u201d",
    "a`n",
    "a^b",
    "(x86)",
    "[1]",
    "a,b=c",
    "@x",
    "#x",
]
NAMES += ["{x}", "hi!", "50%", "%OS%", "%OS:W=x% & y", "%%"]
WORDS = [*NAMES, "numpy<2", "torch>=2,<3", "jax[cuda12]==0.4.*", "a|b", "a;b", "-Da.b=c", "C:\\a b\\", "C:\\a\\%OS%\\"]
QUOTED = ['print("a & b")', 'a\\"b', '"', ""]


def lines_for(shell: str, kind: str, subject: str, *values: str) -> list[str]:
    command = [str(WHYLOAD.with_name("parse")), "windows-action", shell, kind, subject, *values]
    lines: list[str] = json.loads(subprocess.run(command, input=b"", capture_output=True, check=True).stdout)
    return lines
