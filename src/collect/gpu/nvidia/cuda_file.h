/* Reads a CUDA library's version and its code for GPUs from the file. */
#pragma once

#include "facts/cuda_file.h"
#include "facts/kernels.h"
#include "loader/image.h"

/* Never null. For a file that cannot be read, every member is unknown. */
const struct cuda_file *cuda_file_read(struct catalog *catalog, struct host *host, const char *path);
kernel_groups cuda_kernels_read(struct catalog *catalog, struct host *host, const char *path,
                                const struct gpu_kind *until);
/* The release in the banner of NVIDIA's compiler, which ptxas and the driver hold: "12.2.149". Or null. */
const char *cuda_compiler_version(struct arena *arena, const struct elf *elf);
