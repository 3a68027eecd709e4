/* The code for AMD's GPUs that a library has, and which GPUs that code runs on. */
#pragma once

#include "base/table.h"

enum store_kind {
    STORE_BUNDLES,  /* in the library itself */
    STORE_ARCHIVES, /* of a split build, which come in a package for each target */
    STORE_FILES,    /* Tensile's, in a folder beside rocBLAS or hipBLASLt */
};

/* Why a store may have more targets than are listed. */
enum store_doubt { STORE_SURE, STORE_MALFORMED, STORE_NEEDS_ZSTD, STORE_ELSEWHERE };

/* One place that holds code. A library needs code for the GPU in each of its stores. */
struct code_store {
    enum store_kind kind;
    const char *path;
    string_list targets; /* "gfx1030", "gfx90a:xnack-", "gfx11-generic" */
    enum store_doubt doubt;
};

typedef LIST(const struct code_store *) code_store_list;

/* Best first. */
enum code_fit {
    CODE_RUNS,
    CODE_MAY_RUN,     /* it is for one setting of the GPU's SRAM ECC, or the store is in doubt */
    CODE_OTHER_XNACK, /* it is for the other setting of HSA_XNACK */
    CODE_ABSENT,
};

/* The GPU's target is plain, as in "gfx90a". */
enum code_fit code_store_fit(const struct code_store *store, const char *target, bool has_xnack);
/* The value of HSA_OVERRIDE_GFX_VERSION that is known to work for this target, or null. */
const char *proven_override(struct arena *arena, const char *target);

/* The row of data/rocm-libraries.tsv for a soname or a path, or null. */
const struct row *hip_library_row(struct arena *arena, const char *name);
bool soname_is_rocm(struct arena *arena, const char *name);
