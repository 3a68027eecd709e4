/* The files of data/, compiled in. */
#pragma once

#include "base/table.h"

enum table_id {
    TABLE_AMD_GPUS,
    TABLE_ADDON_MODULES,
    TABLE_ARCHITECTURES,
    TABLE_CUDA_PACKAGES,
    TABLE_CUDA_RELEASES,
    TABLE_CUDA_SONAMES,
    TABLE_CURES,
    TABLE_CURES_PACKAGES,
    TABLE_DISTRIBUTIONS,
    TABLE_EXTRAS_FAILING,
    TABLE_GPUS,
    TABLE_IMAGES,
    TABLE_LIBSTDCXX,
    TABLE_NUMPY2_RELEASES,
    TABLE_PACKAGE_INDEXES,
    TABLE_MODULE_PACKAGES,
    TABLE_PLACES,
    TABLE_PLACES_WINDOWS,
    TABLE_PROFILERS,
    TABLE_RELEASES,
    TABLE_RELEASES_ARM,
    TABLE_RELEASES_FAILING,
    TABLE_ROCM_LIBRARIES,
    TABLE_ROCM_RELEASES,
    TABLE_RUNTIME_NEEDS,
    TABLE_SOURCE_BUILDS,
    TABLE_SYMPTOMS,
    TABLE_SYMPTOMS_PACKAGES,
    TABLE_SYMPTOMS_PLATFORMS,
    TABLE_SYMPTOM_PACKAGES,
    TABLE_SYSTEM_PACKAGES,
    TABLE_TENSORFLOW_LIBRARIES,
    TABLE_TORCH_ADDONS,
    TABLE_WHEEL_ALTERNATIVES,
    TABLE_XLA_ROOTS,
};

/* Parsed once for each arena. */
table table_load(struct arena *arena, enum table_id id);
/* The rows of two tables that have the same columns. */
table table_load_both(struct arena *arena, enum table_id first, enum table_id second);
/* Only the rows that hold this number; all for an empty one. */
table table_of_gpus_with(struct arena *arena, const char *number);
/* Each finding's help: a line "## ID", a line that sums it up, and the explanation. */
const char *findings_help_text(void);
