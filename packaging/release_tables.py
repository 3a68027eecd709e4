"""Writes data/torch-addons.tsv and data/numpy2-releases.tsv from PyPI. With a table's name, only that one."""

import bisect
import re
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pypi import Release, Wheel, releases

DATA = Path(__file__).parents[1] / "data"
SINCE = "2022-10"  # PyTorch 1.13
STABLE_ABI = Version("2.10")  # before it, a build served one PyTorch, whatever its pin says
ADDONS = "torchvision torchaudio torchcodec torchao xformers bitsandbytes vllm"
NUMPY_USERS = """astropy bottleneck cftime faiss-cpu gensim h5py matplotlib ml-dtypes netcdf4 numba numexpr onnxruntime
onnxruntime-gpu opencv-contrib-python opencv-contrib-python-headless opencv-python opencv-python-headless pandas pyarrow
pycocotools pywavelets rasterio scikit-image scikit-learn scipy shapely spacy statsmodels tables thinc torch"""

ADDONS_HEAD = """\
# The releases that are built for each PyTorch, oldest first. packaging/release_tables.py writes this from PyPI.
# torch: from the wheel's pin or its own table. If it has neither, the newest PyTorch on the day of its release.
# cuda: what PyPI's wheel for Linux on x86-64 is built for. With "-" it has no code for a GPU that is tied to one.
# python, windows: the Pythons for which PyPI has a wheel, on Linux and on Windows.
package\tversion\ttorch\tcuda\tpython\twindows
"""
NUMPY_HEAD = """\
# The first release that is built for NumPy 2, or "-" if there is none. packaging/release_tables.py writes this.
package\tversion
"""


@dataclass
class Row:
    package: str
    version: str
    torch: str
    cuda: str
    python: str
    windows: str


@dataclass
class Torch:
    version: Version
    date: str
    cuda: str
    triton: str | None


def row_of(release: Release, torch: str, cuda: str) -> Row:
    return Row(release.name, str(release.version), torch, cuda, release.pythons(), release.pythons(on_windows=True))


def dotted(digits: str) -> str:
    return f"{digits[:-1]}.{digits[-1]}"


def built_cuda(wheel: Wheel) -> str | None:
    found = re.search(r"\+(cpu|cu(\d+))", wheel.text(r"[a-z]+/version\.py|xformers/cpp_lib\.json"))
    return found and (dotted(found[2]) if found[2] else "cpu")


def read_torch(release: Release) -> Torch:
    wheel = release.wheel()
    triton = wheel.requirements().get("triton")
    return Torch(release.version, release.date, built_cuda(wheel) or "cpu", str(triton.specifier) if triton else None)


def stated_torch(release: Release, wheel: Wheel, readme: str) -> str | None:
    """torchcodec has a table in its README, and torchao a check as it is imported."""
    pin = wheel.requirements().get("torch")
    if pin and pin.specifier:
        return ",".join(sorted(map(str, pin.specifier), reverse=True))
    series = rf"{release.version.major}\.{release.version.minor}"
    if found := re.search(rf"^\| `(?:{series}|{re.escape(str(release.version))})` +\| `(>=)?([\d.]+)`", readme, re.M):
        return f">={found[2]}" if found[1] else f"=={found[2]}.*"
    found = re.search(r'min_torch_version = _parse_version\("([\d.]+)"', wheel.text(rf"{release.name}/__init__\.py"))
    return found and f">={found[1]}"


def read_addon(release: Release, torches: list[Torch], readme: str) -> Row | None:
    wheel = release.wheel()
    names = "\n".join(wheel.namelist())
    of_its_day = [torch for torch in torches if torch.date <= release.date] or torches[:1]
    torch = stated_torch(release, wheel, readme)
    is_native = re.search(r"\.so$", names, re.M)
    if not torch and (not is_native or release.name == "bitsandbytes" or release.date < torches[0].date):
        return None
    is_too_hopeful = torch and torch.startswith(">=") and of_its_day[-1].version < STABLE_ABI
    if not torch or (is_too_hopeful and release.name != "bitsandbytes"):  # which does not link torch
        torch = f"=={of_its_day[-1].version}"
    builder = next((each for each in torches if torch == f"=={each.version}"), of_its_day[-1])
    each_cuda = sorted({*re.findall(r"libbitsandbytes_cuda(\d+)\.so", names)})
    default = "cpu" if release.name == "torchcodec" else builder.cuda
    cuda = " ".join(map(dotted, each_cuda)) or built_cuda(wheel) or default
    return row_of(release, torch, cuda if is_native else "-")


def newest_of_each_kind(rows: Iterable[Row | None]) -> list[Row]:
    kept = {(row.torch, row.cuda, row.python): row for row in rows if row}
    return sorted(kept.values(), key=lambda row: Version(row.version))


def triton_rows(torches: list[Torch]) -> Iterator[Row]:
    tritons = releases("triton", SINCE)
    for torch in torches:
        fitting = [each for each in tritons if torch.triton and each.version in SpecifierSet(torch.triton)]
        if fitting:
            yield row_of(fitting[-1], f"=={torch.version}", "-")


def torch_addons(pool: ThreadPoolExecutor) -> str:
    all_torches = releases("torch", SINCE)
    torches = [*pool.map(read_torch, all_torches)]
    rows = [
        row_of(release, f"=={torch.version}", torch.cuda) for torch, release in zip(torches, all_torches, strict=True)
    ]
    rows += triton_rows(torches)
    for name in ADDONS.split():
        each = releases(name, SINCE)
        readme = str(each[-1].wheel().metadata().get_payload())
        rows += newest_of_each_kind(pool.map(partial(read_addon, torches=torches, readme=readme), each))
    return ADDONS_HEAD + "".join("\t".join(astuple(row)) + "\n" for row in rows)


def is_for_numpy_2(release: Release) -> bool:
    """NumPy's headers compile in the module's name. Those of NumPy 2 add a new one. The smallest such file tells."""
    wheel = release.wheel()
    native = [each for each in wheel.infolist() if each.filename.endswith(".so") and ".libs/" not in each.filename]
    knows_new_package = False  # all that pybind11 shows
    for file in sorted(native, key=lambda each: each.compress_size):
        content = wheel.read(file)
        if b"numpy.core._multiarray_umath" in content or b"numpy._core._multiarray_umath" in content:
            return b"numpy._core._multiarray_umath" in content
        knows_new_package |= b"numpy._core" in content
    return knows_new_package


def first_for_numpy_2(name: str) -> str:
    each = releases(name, "2024-03")  # no earlier one can be
    first = bisect.bisect_left(each, True, key=is_for_numpy_2)
    return f"{name}\t{each[first].version if first < len(each) else '-'}\n"


def numpy2_releases(pool: ThreadPoolExecutor) -> str:
    return NUMPY_HEAD + "".join(pool.map(first_for_numpy_2, NUMPY_USERS.split()))


def main() -> None:
    tables = {"torch-addons": torch_addons, "numpy2-releases": numpy2_releases}
    if not set(sys.argv[1:]) <= set(tables):
        sys.exit(f"usage: {sys.argv[0]} [{' | '.join(tables)}]")
    with ThreadPoolExecutor(8) as pool:
        for name in sys.argv[1:] or tables:
            (DATA / f"{name}.tsv").write_text(tables[name](pool))


if __name__ == "__main__":
    main()
