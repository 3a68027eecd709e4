/* ROCm in AMD's wheels: the package rocm_sdk, with the libraries in _rocm_sdk_core and _rocm_sdk_libraries*. */
#pragma once

#include "collect/loader/dlopen.h"

/* Preloads what a package's _rocm_init.py names, as rocm_sdk.initialize_process does. */
void rocm_sdk_preload(const struct dlopen_context *dl, const char *rocm_init);
/* What a package's METADATA asks of those wheels, such as "rocm[libraries]==7.13.0". */
const char *rocm_sdk_requirement(struct arena *arena, const char *metadata);
