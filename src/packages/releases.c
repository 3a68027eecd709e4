#include "packages/releases.h"

#include "base/version.h"
#include "facts/tables.h"
#include "formats/python/pep440.h"
#include "packages/index.h"

const char *cuda_of_version(struct arena *arena, const char *version)
{
    const char *digits = version_prefix(arena, str_after(version ? strchr(version, '+') : NULL, "+cu"), 1);
    size_t length = digits ? strlen(digits) : 0;
    return length < 2 ? NULL : str_format(arena, "%s.%s", str_copy(arena, digits, length - 1), digits + length - 1);
}

static const char *without_dots(struct arena *arena, const char *version)
{
    string_list parts = str_words(arena, version_prefix(arena, version, 2), ".");
    return parts.count ? strings_join(arena, &parts, "") : NULL;
}

static table rows_of(struct arena *arena, const char *name)
{
    table all = table_load(arena, TABLE_TORCH_ADDONS);
    table newest_first = {0};
    for (size_t i = all.count; i-- > 0;)
        if (str_eq(row_get(all.items[i], "package"), name))
            list_add(arena, &newest_first, all.items[i]);
    return newest_first;
}

string_list torch_releases(struct arena *arena)
{
    string_list versions = {0};
    table rows = rows_of(arena, "torch");
    EACH (row, &rows)
        list_add(arena, &versions, row_get(row, "version"));
    return versions;
}

string_list addon_names(struct arena *arena)
{
    string_list names = {0};
    table rows = table_load(arena, TABLE_TORCH_ADDONS);
    table sources = table_load(arena, TABLE_SOURCE_BUILDS);
    list_add_all(arena, &rows, &sources);
    EACH (row, &rows)
        if (!str_eq(row_get(row, "package"), "torch"))
            strings_add_once(arena, &names, row_get(row, "package"));
    return names;
}

static bool is_built_for(struct arena *arena, const struct row *row, const char *torch)
{
    return pep440_fit(arena, torch, row_get(row, "torch")) == PEP440_FITS;
}

addon_release_list addon_releases(struct arena *arena, const char *name)
{
    addon_release_list releases = {0};
    table rows = rows_of(arena, name);
    EACH (row, &rows)
        list_add(arena, &releases,
                 NEW(arena, struct addon_release, .version = row_get(row, "version"), .torch = row_get(row, "torch")));
    return releases;
}

/* The table keeps only the last of several releases that are built alike. */
const char *torch_for_addon(struct arena *arena, const char *name, const char *version)
{
    const struct row *own = NULL;
    table rows = rows_of(arena, name);
    const struct pep440 *parsed = pep440_parse(arena, version);
    if (!parsed)
        return NULL;
    const struct pep440 public = pep440_public(parsed);
    EACH (row, &rows)
        if (version_compare(row_get(row, "version"), version) == 0 &&
            pep440_compare(pep440_parse(arena, row_get(row, "version")), &public) >= 0)
            own = row;
    string_list torches = torch_releases(arena);
    EACH (torch, &torches)
        if (own && is_built_for(arena, own, torch))
            return torch;
    return NULL;
}

enum cuda_fit { CUDA_OTHER, CUDA_USABLE, CUDA_SAME };

/* Of PyPI's wheel. */
static enum cuda_fit cuda_fit(struct arena *arena, const struct row *row, const char *cuda)
{
    const char *cell = row_get(row, "cuda");
    if (!cuda || !cell || str_has_word(cell, cuda))
        return CUDA_SAME;
    string_list builds = str_words(arena, cell, " ");
    EACH (build, &builds)
        if (version_same_major(build, cuda) || str_eq(build, "cpu"))
            return CUDA_USABLE;
    return CUDA_OTHER;
}

static const char *cuda_on_pypi(struct arena *arena, const char *torch)
{
    table rows = rows_of(arena, "torch");
    EACH (row, &rows)
        if (is_built_for(arena, row, torch))
            return row_get(row, "cuda");
    return NULL;
}

/* A torch that names no index came from PyPI, unless it is for another CUDA than the one there. */
static const char *index_for(struct arena *arena, const char *name, const struct torch_build *torch)
{
    if (str_eq(name, "triton")) /* one build serves every CUDA */
        return NULL;
    if (str_has(torch->version, "+") || !torch->cuda)
        return index_of_version(arena, name, torch->version);
    const char *usual = torch->on_windows ? "cpu" : cuda_on_pypi(arena, torch->version);
    if (!usual || version_within(usual, torch->cuda) || !str_has(torch->cuda, "."))
        return NULL;
    return index_of_version(arena, name, str_format(arena, "+cu%s", without_dots(arena, torch->cuda)));
}

static bool is_for_one_torch(const struct row *row)
{
    return str_starts(row_get(row, "torch"), "==");
}

/* The best fit to the CUDA; then one that was made for this very torch; then the newest. */
static const struct row *best_row(struct arena *arena, const table *rows, const struct torch_build *torch,
                                  bool has_index)
{
    const struct row *best = NULL;
    enum cuda_fit best_fit = CUDA_OTHER;
    EACH (row, rows) {
        enum cuda_fit fit = has_index ? CUDA_SAME : cuda_fit(arena, row, torch->cuda);
        const char *pythons = row_get(row, torch->on_windows ? "windows" : "python");
        bool has_wheel =
            pythons && (!torch->python || (str_ends(pythons, "-") ? version_at_least(torch->python, pythons)
                                                                  : version_in_range(torch->python, pythons)));
        bool is_better =
            fit > best_fit || (best && fit == best_fit && is_for_one_torch(row) && !is_for_one_torch(best));
        if (is_better && has_wheel && is_built_for(arena, row, torch->version)) {
            best = row;
            best_fit = fit;
        }
    }
    return best;
}

static bool has_windows_wheels(const table *rows)
{
    EACH (row, rows)
        if (row_get(row, "windows"))
            return true;
    return false;
}

/* Null if the template needs what is not known. */
static const char *tag_of(struct arena *arena, const char *template, const struct torch_build *torch)
{
    /* PyTorch moved to the C++11 ABI in 2.7, and a release earlier for CUDA 12.6. */
    bool has_new_abi = version_at_least(torch->version, version_at_least(torch->cuda, "12.6") ? "2.6" : "2.7");
    const char *const values[][2] = {
        {"TORCH", version_prefix(arena, torch->version, 2)},
        {"PT", without_dots(arena, torch->version)},
        {"MAJOR", version_prefix(arena, torch->cuda, 1)},
        {"CU", without_dots(arena, torch->cuda)},
        {"ABI", has_new_abi ? "TRUE" : "FALSE"},
        {"CP", without_dots(arena, torch->python)},
    };
    string_list parts = str_words(arena, template, "{}");
    string_list filled = {0};
    EACH (part, &parts) {
        const char *text = part;
        for (size_t i = 0; i < COUNT(values); i++)
            text = str_eq(part, values[i][0]) ? values[i][1] : text;
        if (!text)
            return NULL;
        list_add(arena, &filled, text);
    }
    return filled.count ? strings_join(arena, &filled, "") : NULL;
}

static struct package_step *add_step(struct arena *arena, struct addon_choice *choice, enum package_verb verb,
                                     const char *name, const char *torch)
{
    struct package_step *step = plan_add(arena, &choice->plan, ECOSYSTEM_PYPI, verb);
    step_add(arena, step, name, choice->version ? str_format(arena, "==%s", choice->version) : NULL);
    step_hold(arena, step, "torch", torch);
    return step;
}

struct addon_choice addon_for_torch(struct arena *arena, const char *name, const struct torch_build *given,
                                    bool is_installed)
{
    struct torch_build torch = *given;
    torch.cuda = torch.cuda ? version_prefix(arena, torch.cuda, 2) : cuda_of_version(arena, torch.version);
    const struct pep440 *version = pep440_parse(arena, torch.version);
    table sources = table_load(arena, TABLE_SOURCE_BUILDS);
    const struct row *source = table_find(&sources, "package", name);
    table rows = rows_of(arena, name);
    if (!version || str_eq(name, "torch") || (!source && !rows.count))
        return (struct addon_choice){.answer = ADDON_UNLISTED};
    struct addon_choice choice = {.answer = ADDON_NONE};
    if (source) {
        bool is_stated = torch.cuda || str_has(torch.version, "+") || torch.on_windows;
        torch.cuda = is_stated ? torch.cuda : cuda_on_pypi(arena, torch.version);
        const char *tag = row_get(source, "tag");
        bool is_linux_only = torch.on_windows && str_has(tag, "cxx11abi");
        choice = (struct addon_choice){.answer = ADDON_FROM_SOURCE,
                                       .tag = is_linux_only ? NULL : tag_of(arena, tag, &torch)};
        add_step(arena, &choice, PACKAGE_REBUILD, name, torch.version);
        return choice;
    }
    const char *index = index_for(arena, name, &torch);
    bool is_for_other_gpu = str_has(torch.version, "+rocm") || str_has(torch.version, "+xpu");
    bool has_own_builds = index || str_eq(name, "bitsandbytes"); /* whose wheel serves every maker's GPU */
    if (version->dev || version->phase != PEP440_FINAL || (is_for_other_gpu && !has_own_builds) ||
        (torch.on_windows && !has_windows_wheels(&rows)))
        return choice;
    string_list known = torch_releases(arena);
    if (known.count && version_compare(torch.version, known.items[0]) > 0) {
        choice.answer = ADDON_BEYOND_TABLE;
        add_step(arena, &choice, PACKAGE_UPGRADE, name, torch.version)->index = index;
        return choice;
    }
    const struct row *row = best_row(arena, &rows, &torch, index != NULL);
    if (!row)
        return choice;
    choice = (struct addon_choice){.answer = ADDON_EXACT, .version = row_get(row, "version")};
    /* The same version may be there already, for another CUDA. vllm's releases differ in what else they need. */
    bool replaces = is_installed && !str_eq(name, "vllm");
    struct package_step *step =
        add_step(arena, &choice, replaces ? PACKAGE_REPLACE : PACKAGE_INSTALL, name, torch.version);
    step->index = row_get(row, "cuda") ? index : NULL;
    if (step->index && !is_for_one_torch(row)) /* the index of an older CUDA ends before the newest release */
        step->packages.items[0]->constraint = str_format(arena, "<=%s", choice.version);
    return choice;
}

/* Only a version with its local part makes an installer drop the build that is there. */
package_plan plan_gpu_torch(struct arena *arena, const char *version, const char *cuda)
{
    table rows = table_load(arena, TABLE_RELEASES);
    EACH (row, &rows)
        if (str_eq(row_get(row, "framework"), "torch") && version_within(version, row_get(row, "version")) &&
            version_within(cuda, row_get(row, "cuda")))
            return plan_of(
                arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL,
                str_format(arena, "torch==%s+cu%s", version_prefix(arena, version, 3), without_dots(arena, cuda)));
    return (package_plan){0};
}

const char *first_release_for_numpy_2(struct arena *arena, const char *name)
{
    table rows = table_load(arena, TABLE_NUMPY2_RELEASES);
    return row_get(table_find(&rows, "package", name), "version");
}
