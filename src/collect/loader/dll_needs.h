/* The DLLs of CUDA that well-known software on Windows loads by name, after its start. */
#pragma once

#include "collect/loader/dlopen.h"

void dll_needs_open(const struct dlopen_context *dl);
/* Returns whether it is there, or is assumed to be. */
bool dll_open_driver(const struct dlopen_context *dl, const struct object *caller);
/* The folder in which one of NVIDIA's wheels has this DLL, or null. */
const char *dll_wheel_folder(const struct dlopen_context *dl, const char *name);
