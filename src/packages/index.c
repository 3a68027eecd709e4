#include "packages/index.h"

#include "base/version.h"
#include "facts/tables.h"

/* What a row's final "*" stands for in the text: a number, or nothing for a row without one. Null if they differ. */
static const char *number_in(struct arena *arena, const char *pattern, const char *text)
{
    const char *rest = pattern ? str_after(text, str_until(arena, pattern, "*")) : NULL;
    return rest && (str_ends(pattern, "*") ? version_is_valid(rest) : !*rest) ? rest : NULL;
}

static const char *filled(struct arena *arena, const char *pattern, const char *number)
{
    return str_format(arena, "%s%s", str_until(arena, pattern, "*"), str_ends(pattern, "*") ? number : "");
}

const struct package_index *index_find(struct arena *arena, const char *name)
{
    table rows = table_load(arena, TABLE_PACKAGE_INDEXES);
    EACH (row, &rows) {
        const char *number = number_in(arena, row_get(row, "name"), name);
        if (number)
            return NEW(arena, struct package_index, .name = name, .url = filled(arena, row_get(row, "url"), number),
                       .is_page = str_eq(row_get(row, "kind"), "page"));
    }
    return NULL;
}

const char *index_of_version(struct arena *arena, const char *package, const char *version)
{
    const char *local = version ? str_after(strchr(version, '+'), "+") : NULL;
    if (!local)
        return NULL;
    local = str_until(arena, local, str_starts(local, "rocm") ? "-" : "-."); /* "cpu.cxx11.abi", but "rocm6.2" */
    const char *rocm = str_after(local, "rocm");
    bool is_amds = rocm && version_at_least(rocm, "7") && str_words(arena, rocm, ".").count > 2; /* as in 7.13.0 */
    table rows = table_load(arena, TABLE_PACKAGE_INDEXES);
    EACH (row, &rows) {
        const char *number = number_in(arena, row_get(row, "local"), local);
        if (number && is_amds == str_starts(row_get(row, "name"), "amd-") &&
            str_has_word(row_get(row, "packages"), package))
            return filled(arena, row_get(row, "name"), number);
    }
    return NULL;
}
