"""Finds the binary that was installed with this package. Another on PATH may be of another version."""

import csv
import glob
import os
from typing import Iterator, Tuple

from ._errors import Error

SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _recorded() -> Iterator[Tuple[str, str]]:
    """The binary's path and size, as the installer wrote them down."""
    for record in glob.glob(os.path.join(glob.escape(SITE), "whyload-*.dist-info", "RECORD")):
        with open(record, encoding="utf-8", newline="") as file:
            for row in csv.reader(file):
                if len(row) == 3 and row[0].split("/")[-2:] in (["bin", "whyload"], ["Scripts", "whyload.exe"]):
                    yield row[0], row[2]


def binary() -> str:
    """The path of this package's own whyload binary. Raises Error if it is gone or has been replaced."""
    for recorded, size in _recorded():
        # `pip install --target` moves the scripts' folder in beside the package after it has written the record.
        moved = os.path.join(SITE, *recorded.split("/")[-2:])
        for path in (moved, os.path.normpath(os.path.join(SITE, recorded)), os.path.join(SITE, recorded)):
            if os.path.isfile(path) and str(os.path.getsize(path)) == size:
                return path
    raise Error(f"the binary of the whyload package in {SITE} is gone or has been replaced; install whyload again")
