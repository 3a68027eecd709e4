"""Runs under Wine, and makes the calls that loader_calls.c models. No DLL is unloaded, so names must not be reused."""

import ctypes
import os
import sys
from ctypes import c_uint, c_void_p, c_wchar_p

kernel = ctypes.WinDLL("kernel32", use_last_error=True)
kernel.AddDllDirectory.restype = kernel.LoadLibraryExW.restype = c_void_p
kernel.LoadLibraryExW.argtypes = [c_wchar_p, c_void_p, c_uint]


def modules():
    handles, size = (c_void_p * 20000)(), c_uint()
    kernel.K32EnumProcessModules(c_void_p(-1), handles, ctypes.sizeof(handles), ctypes.byref(size))
    return set(handles[: size.value // 8])


def path_of(handle):
    path = ctypes.create_unicode_buffer(1000)
    kernel.GetModuleFileNameW(c_void_p(handle), path, len(path))
    return path.value


def load_library(name, flags):
    before = modules()
    error = 0 if kernel.LoadLibraryExW(name, None, flags) else ctypes.get_last_error()
    print(error, *map(path_of, modules() - before), sep="\t")
    os.write(2, b"END OF CALL\n")


added = []
for line in sys.stdin:
    call, number, text = line.rstrip("\n").split("\t")
    if call == "start":
        os.chdir(text)
        kernel.SetDllDirectoryW(None)
        while added:
            kernel.RemoveDllDirectory(added.pop()[1])
    elif call == "path":
        kernel.SetEnvironmentVariableW("PATH", text)
    elif call == "add":
        added.append((text, c_void_p(kernel.AddDllDirectory(text))))
    elif call == "remove":
        kernel.RemoveDllDirectory(added.pop(max(at for at, each in enumerate(added) if each[0] == text))[1])
    elif call == "set":
        kernel.SetDllDirectoryW(text if int(number) else None)
    elif call == "default":
        kernel.SetDefaultDllDirectories(int(number))
    else:
        load_library(text, int(number))
