/* What a library's name tells. */
#pragma once

#include "base/table.h"

bool soname_is_plausible(const char *name);
/* A library of Windows or macOS. */
bool soname_is_foreign(const char *name);
/* "libcudart" for "libcudart.so.11.0". */
const char *soname_stem(struct arena *arena, const char *name);
/* "11.0" for "libcudart.so.11.0", or null. */
const char *soname_version(const char *name);
/* The same library whatever its version, also where that stands before ".so", as in "libhdf5-1.10.so". */
bool soname_same_family(const char *name, const char *other);
/* Whether the file's own soname shows that it is another version than the requested name. The soname may be null. */
bool soname_poses(const char *name, const char *own);
/* "libcudart.so.10.1" for CUDA's "cudart64_101.dll". Any other name stays as it is. */
const char *soname_of_dll(struct arena *arena, const char *name);
/* Whether only NVIDIA's driver can supply it. */
bool soname_is_driver(const char *name);
/* Any library that only NVIDIA's driver supplies. */
bool soname_is_part_of_driver(const char *name);
/* The CUDA releases that include this soname, oldest first. */
string_list soname_cuda_releases(struct arena *arena, const char *name);
/* The name on Windows of a CUDA library: cudart64_110.dll for libcudart.so.11.0. Null for null. */
const char *dll_of_soname(struct arena *arena, const char *soname);
/* Its row of data/cuda-packages.tsv, or null if it is no CUDA library. */
const struct row *soname_cuda_package(struct arena *arena, const char *name);
/* libcuda.so.1, or Windows' nvcuda.dll in any case. */
bool soname_is_cuda_driver(const char *name);
