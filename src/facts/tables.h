/* The files of data/, compiled in. */
#pragma once

#include "base/table.h"

enum table_id {
    TABLE_CUDA_PACKAGES,
    TABLE_CUDA_SONAMES,
    TABLE_DISTRIBUTIONS,
    TABLE_LIBSTDCXX,
    TABLE_PLACES,
    TABLE_RUNTIME_NEEDS,
    TABLE_SYSTEM_PACKAGES,
    TABLE_TENSORFLOW,
    TABLE_TENSORFLOW_LIBRARIES,
};

table table_load(struct arena *arena, enum table_id id);
/* Each finding's help: a line "## ID", a line that sums it up, and the explanation. */
const char *findings_help_text(void);
/* The pages of --help, each after a line "## NAME". */
const char *usage_text(void);
