/* NVIDIA's cuda.pathfinder, through which CuPy finds CUDA. What its releases differ in is read from its source. */
#pragma once

#include "collect/loader/dlopen.h"

/* Opens the builtins that it preloads beside an NVRTC that it has opened by its path. */
void pathfinder_preload_builtins(const struct dlopen_context *dl, const struct object *nvrtc);
/* Null if it finds the headers of the CUDA runtime. */
const struct missing_headers *pathfinder_miss_headers(const struct dlopen_context *dl);
