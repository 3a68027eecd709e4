/* What a target's copy of ROCm's HSA runtime can do. Its version does not tell: wheels bundle it without one. */
#pragma once

#include "facts/amd_gpu.h"
#include "facts/load.h"

/* Null if it loads none, or the file does not show. */
const struct hsa_file *hsa_file_read(struct arena *arena, const struct load *load);
