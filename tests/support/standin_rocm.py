"""Stand-ins for ROCm's libraries. They define what the real wheels import, and have no GPU code."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROCM_LIBRARY = re.compile(r"lib(amd|hip|hsa|roc|rccl|MIOpen|migraphx)")
ROCM_SYMBOL = re.compile(r"(_ZN?K?\d+|_*)(amd|hip|hsa|roc|nccl|miopen|migraphx|rsmi|drm|numa_)")
OPENED = ["libamdhip64.so", "librocblas.so", "libMIOpen.so", "libhipfft.so", "librocrand.so"]  # by TensorFlow
TARGETS = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"]


def _readelf(*words: str | Path) -> str:
    return subprocess.run(["readelf", "-W", *words], capture_output=True, text=True, check=False).stdout


def hip_users(prefix: Path) -> list[Path]:
    files = [path for path in prefix.glob("lib/*/site-packages/**/*.so*") if path.is_file() and not path.is_symlink()]
    return [path for path in files if re.search(r"NEEDED.*\[" + ROCM_LIBRARY.pattern, _readelf("-d", path))]


def _imports(files: list[Path]) -> dict[str, dict[str, set[str]]]:
    """The symbols of each library, by version. One without a version is put in the first that its user needs."""
    libraries: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for file in files:
        needed = [name for name in re.findall(r"NEEDED.*\[(.*)\]", _readelf("-d", file)) if ROCM_LIBRARY.match(name)]
        owners = {
            version: library
            for library, rest in re.findall(r"File: (\S+).*((?:\n.*Name: .*)+)", _readelf("-V", file))
            for version in re.findall(r"Name: (\S+)", rest)
        }
        for name in needed:
            libraries[name][""] |= set()
        for symbol, version in re.findall(r" UND (\w+)@?(\S*)", _readelf("--dyn-syms", file)):
            if owners.get(version) in needed or (not version and ROCM_SYMBOL.match(symbol)):
                libraries[owners.get(version, needed[0])][version].add(symbol)
    return libraries


def make(prefix: Path, folder: Path) -> None:
    libraries = _imports(hip_users(prefix))
    for name in OPENED:
        if not any(each.startswith(name) for each in libraries):
            libraries[name] = {}
    (folder / "rocblas/library").mkdir(parents=True)
    for target in TARGETS:
        (folder / f"rocblas/library/TensileLibrary_lazy_{target}.dat").touch()
    for name, versions in libraries.items():
        source = "".join(f"int {symbol}(void) {{ return 0; }}\n" for symbol in set().union(*versions.values()))
        script = "".join(f"{key} {{ {'; '.join(symbols)}; }};\n" for key, symbols in versions.items() if key)
        (folder / "versions").write_text(script or "{ *; };")
        options = [f"-Wl,-soname,{name},--version-script={folder}/versions", "-o", str(folder / name)]
        subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-", *options], input=source, text=True, check=True)
        plain = folder / f"{name.split('.so')[0]}.so"
        if not plain.exists():
            plain.symlink_to(name)
