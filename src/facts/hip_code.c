#include "facts/hip_code.h"

#include "base/path.h"
#include "facts/amd_gpu.h"
#include "facts/tables.h"

/* LLVM's family targets. Their code runs on each member. */
static const struct {
    const char *name;
    const char *members;
} families[] = {
    {.name = "gfx9-generic", .members = "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {.name = "gfx9-4-generic", .members = "gfx940 gfx941 gfx942 gfx950"},
    {.name = "gfx10-1-generic", .members = "gfx1010 gfx1011 gfx1012 gfx1013"},
    {.name = "gfx10-3-generic", .members = "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {.name = "gfx11-generic", .members = "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {.name = "gfx12-generic", .members = "gfx1200 gfx1201"},
    {.name = "gfx12-5-generic", .members = "gfx1250"},
};

static bool names_processor(const char *code, const char *processor)
{
    const char *features = str_after(code, processor);
    return features && (!*features || *features == ':');
}

/* SPIR-V is compiled for the GPU as it loads. */
static bool is_for(const char *code, const char *target)
{
    for (size_t i = 0; i < COUNT(families); i++)
        if (names_processor(code, families[i].name))
            return str_has_word(families[i].members, target);
    return names_processor(code, target) || str_eq(code, "amdgcnspirv");
}

/* A feature that the code does not name may be on or off. */
enum code_fit code_store_fit(const struct code_store *store, const char *target, bool has_xnack)
{
    bool with_ecc = false;
    bool without_ecc = false;
    bool has_any = false;
    EACH (code, &store->targets) {
        if (!is_for(code, target))
            continue;
        has_any = true;
        if (str_has(code, has_xnack ? ":xnack-" : ":xnack+"))
            continue;
        with_ecc |= !str_has(code, ":sramecc-");
        without_ecc |= !str_has(code, ":sramecc+");
    }
    if (with_ecc && without_ecc)
        return CODE_RUNS;
    if (with_ecc || without_ecc || store->doubt)
        return CODE_MAY_RUN;
    return has_any ? CODE_OTHER_XNACK : CODE_ABSENT;
}

/* The table has more overrides, for GPUs that have fewer registers than their sibling, or on which it is a gamble. */
const char *proven_override(struct arena *arena, const char *target)
{
    static const char proven[] = "gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1101 gfx1151";
    return str_has_word(proven, target) ? row_get(amd_target_row(arena, target), "override") : NULL;
}

const struct row *hip_library_row(struct arena *arena, const char *name)
{
    table rows = table_load(arena, TABLE_ROCM_LIBRARIES);
    name = path_name(name);
    EACH (row, &rows) {
        const char *stem = row->cells.items[0]; /* by index, for speed */
        size_t length = strcspn(stem, "*");
        if (strncmp(name, stem, length) == 0 && (stem[length] || name[length] == '.'))
            return row;
    }
    return NULL;
}

bool soname_is_rocm(struct arena *arena, const char *name)
{
    return str_eq(row_get(hip_library_row(arena, name), "maker"), "rocm");
}
