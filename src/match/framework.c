/* `match` for a framework. */
#include "match/match.h"

#include "base/suggestion.h"
#include "base/version.h"

#include <strings.h>

/* The package may be named after its build: tensorflow-gpu, cupy-cuda12x, jax-cuda12-plugin, jaxlib. */
static const char *module_of(struct arena *arena, const char *name)
{
    const char *build = strstr(name, "-cuda");
    build = build ? build : strstr(name, "-rocm");
    build = build ? build : strstr(name, "-migraphx");
    build = build ? build : str_ends(name, "-gpu") ? strrchr(name, '-') : name + strlen(name);
    string_list words = str_words(arena, str_copy(arena, name, (size_t)(build - name)), "-");
    const char *stem = strings_join(arena, &words, " ");
    string_list modules = framework_modules(arena);
    EACH (module, &modules)
        if (str_eq(stem, module) || strcasecmp(stem, framework_title(module)) == 0 ||
            str_eq(stem, framework_descriptor(module)->native_package))
            return module;
    return NULL;
}

/* 11.8 for "+cu118", and 12 for "cupy-cuda12x" or "[cuda12]". Null if none is named. */
static const char *cuda_named(struct arena *arena, const struct release_query *query)
{
    string_list words = str_words(arena, query->name, "-");
    list_add_all(arena, &words, &query->extras);
    list_add(arena, &words, query->local);
    EACH (word, &words) {
        const char *digits = version_prefix(arena, str_after(word, str_starts(word, "cuda") ? "cuda" : "cu"), 1);
        if (!digits)
            continue;
        int major = *digits == '1' ? 2 : 1;
        return strlen(digits) > (size_t)major ? str_format(arena, "%.*s.%s", major, digits, digits + major) : digits;
    }
    return NULL;
}

static bool names_rocm(const struct release_query *query)
{
    bool is_named =
        str_has(query->name, "-rocm") || str_has(query->name, "-migraphx") || str_starts(query->local, "rocm");
    EACH (extra, &query->extras)
        is_named |= str_starts(extra, "rocm");
    return is_named;
}

static const char *mistake_in(struct arena *arena, const struct release_query *query, const char *module)
{
    string_list modules = framework_modules(arena);
    string_list names = addon_names(arena);
    list_add_all(arena, &names, &modules);
    const char *hint = module ? "" : suggestion(arena, query->name, &names);
    if (!module)
        return str_format(arena, "whyload knows no framework '%s'%s", query->name,
                          *hint ? hint
                                : str_format(arena, "; there are %s", strings_phrase(arena, &modules, modules.count)));
    if (query->unread)
        return str_format(arena, "'%s' is not a version, as in %s==2.5", query->unread, module);
    if (query->local && !cuda_named(arena, query) && !names_rocm(query))
        return str_format(arena, "match knows only the usual builds for CUDA and ROCm, and +%s is not one of them",
                          query->local);
    return NULL;
}

/* The version of "==1.23.0", or null. */
static const char *exact_version(struct arena *arena, const struct release_query *query)
{
    EACH (clause, &query->clauses)
        if (str_eq(clause->comparison, "==") && !clause->is_wildcard &&
            str_words(arena, clause->version, ".").count > 2)
            return clause->version;
    return NULL;
}

static void find_named(struct arena *arena, const struct release_query *query, struct release_match *match)
{
    const char *cuda = cuda_named(arena, query);
    if (!query->clauses.count && !cuda)
        return;
    match->asked =
        *query->specifier ? query->specifier + strspn(query->specifier, "=") : str_format(arena, "for CUDA %s", cuda);
    const char *rocm = version_prefix(arena, str_after(query->local, "rocm"), 2);
    EACH (release, &match->releases)
        if (release_query_admits(arena, query, release->version) && (!rocm || str_eq(release->rocm, rocm)) &&
            (!cuda || version_within(release->cuda, cuda)))
            list_add(arena, &match->named, release);
}

static enum verdict verdict_of(const struct release_match *match)
{
    const release_list *releases = match->asked ? &match->named : &match->releases;
    enum verdict verdict = releases->count ? VERDICT_BROKEN : VERDICT_UNKNOWN;
    EACH (release, releases) {
        if (release_works(release))
            return VERDICT_OK;
        if (!release->obstacles.count)
            verdict = VERDICT_UNKNOWN;
    }
    return verdict;
}

const char *match_begin(struct arena *arena, const struct release_query *query, const char *torch,
                        struct release_match *match)
{
    match->module = module_of(arena, query->name);
    if (torch && match->module)
        return "--torch is for a package that is built for PyTorch, such as torchvision";
    match->platform.exact = exact_version(arena, query);
    return mistake_in(arena, query, match->module);
}

enum verdict match_finish(struct arena *arena, const struct release_query *query, struct release_match *match)
{
    struct target_platform *platform = &match->platform;
    enum gpu_vendor here = platform->vendor;
    enum gpu_vendor asked = names_rocm(query)                            ? VENDOR_AMD
                            : cuda_named(arena, query) || platform->cuda ? VENDOR_NVIDIA
                                                                         : here;
    bool has_that = asked == here || here == VENDOR_UNKNOWN || (asked == VENDOR_AMD && platform->amd_devices.count);
    platform->vendor = has_that ? asked : here;
    if (platform->vendor == VENDOR_AMD) {
        platform->devices = (device_list){0};
        platform->driver = (struct driver){0};
    } else {
        platform->amd_devices = (amd_device_list){0};
    }
    if (platform->vendor != VENDOR_INTEL)
        match->releases =
            (platform->vendor == VENDOR_AMD ? match_rocm_releases : match_releases)(arena, match->module, platform);
    if (!has_that) {
        match->other_vendor = asked;
        return VERDICT_BROKEN;
    }
    find_named(arena, query, match);
    return verdict_of(match);
}
