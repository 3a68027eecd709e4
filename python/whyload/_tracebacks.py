"""What an exception says about loading."""

import os
import re
import sys
import traceback
from typing import Iterator, Optional

# Only a sieve, which spares other errors a process: the binary decides what the message means. A test holds it to the
# exceptions in the log cases.
SIGNS = re.compile(
    r"""
      shared\ (object|librar) | \bdlopen\b | undefined\ symbol | symbol\ not\ found | Error\ relocating
    | (load|loading|find|locate)\b.{0,60}\blibrar(y|ies)\b | \blibrary\b.{0,60}\bnot\ (be\ )?(found|loaded)
    | \.(so[.\d]*|dll|pyd|dylib)\b.{0,40}(:|not\ found|is\ missing|dependencies)
    | \b(load|loading|find|locate|open)\b.{0,80}\.(so|dll|dylib)\b | WinError\ (126|127|182|193|1114|1455)\b
    | binary\ incompatibility | _ARRAY_API | operator\ \S+\ does\ not\ exist
    | (compiled|built)\ +(with|against|using|for|without)
    | \b(no|any)\ (\w+\ )?(GPU|NVIDIA\ driver|CUDA|kernel\ image) | \bdriver\b.{0,60}(old|insufficient|mismatch|stub)
    | invalid\ device\ (function|ordinal) | \bPTX\b | libdevice | ptxas | cudaGetDeviceCount | cuInit | \bNVML
    | (initiali[sz]\w+|load|setup|find)\b.{0,30}\b(cuda|cudnn|cublas|cusolver|cusparse|cufft|nccl|hip|rocm|backend)
    | (cuda|cudnn|cublas|dnn|nccl|hip|rocm).{0,30}(initiali[sz]|setup|version|not\ found|built\ in|unknown\ error|_HOME)
    | \bC(\+\+)?\ compiler | Descriptors\ cannot | Protobuf\ Gencode | is\ used\ but\ incompatible | \bKeras\ 3\b
    | module\ '(cv2|onnxruntime|torch|torchvision|numpy)\b[\w.]*'\ has\ no\ attribute | Numpy\ is\ not\ available
    | from\ the\ 'CUDA'\ backend | is_available\(\)\ is\ False | unsupported\ architecture | not\ linked\ with
    | \bhipError | ROCm-capable | kernel\ (image|file) | XPU\ device | ROCR_VISIBLE_DEVICES
    | build\ without | does\ not\ support\ Windows | 'where',\ 'cl' | C\+\+\ ops | JitCompil
    """,
    re.IGNORECASE | re.VERBOSE,
)
LONGEST_MESSAGE = 4000


def _chain(error: Optional[BaseException]) -> Iterator[BaseException]:
    """The exception, and then each that it was raised from. One that it merely followed is another matter."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__


def _imported(error: BaseException) -> Optional[str]:
    """The outermost module whose own code was running."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        name = frame.f_globals.get("__name__")
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__spec__") and name != "__main__":
            return str(name)
    return None


def _was_importing_a_package(error: BaseException) -> bool:
    """An installed package does not raise as it is imported, whatever the message, unless something is amiss."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(code.co_name == "<module>" and f"-packages{os.sep}" in code.co_filename for code in codes)


def _extension_module(path: str) -> Optional[str]:
    """An ImportError names an extension module without its package."""
    folders = [os.path.join(os.path.abspath(entry), "") for entry in sys.path if isinstance(entry, str)]
    below = [path[len(folder) :] for folder in folders if path.startswith(folder)]
    return min(below, key=len).partition(".")[0].replace(os.sep, ".") if below else None


def failed_module(error: BaseException) -> Optional[str]:
    """The module whose import raised it, if any."""
    for each in _chain(error):
        name = _imported(each)
        if not name and isinstance(each, ImportError):
            name = _extension_module(each.path) if each.path else each.name
        if name and all(part.isidentifier() for part in name.split(".")):
            return name
    return None


def may_be_about_loading(error: BaseException) -> bool:
    for each in _chain(error):
        is_about_data = isinstance(each, (SyntaxError, NameError, LookupError)) or getattr(each, "filename", None)
        if isinstance(each, ImportError):
            # `from json import nothing` is a slip of the cell's own; inside a package it is two releases that clash.
            if not str(each).startswith("cannot import name") or _imported(each):
                return True
        elif _was_importing_a_package(each) or (not is_about_data and SIGNS.search(str(each)[:LONGEST_MESSAGE])):
            return True
    return False


def as_text(error: BaseException) -> str:
    return "".join(traceback.format_exception(type(error), error, error.__traceback__))
