#include "facts/release_match.h"

#include "base/version.h"
#include "facts/kernels.h"
#include "facts/tables.h"

#include <stdlib.h>

enum { OLDEST_FOR_FRAMEWORKS = 35, OLDEST_FOR_NEW_CUDNN = 75, THOR = 110 };

const struct row *release_row(struct arena *arena, const char *module, const char *version)
{
    table rows = table_load(arena, TABLE_RELEASES);
    EACH (row, &rows)
        if (str_eq(row_get(row, "framework"), module) && version_within(version, row_get(row, "version")))
            return row;
    return NULL;
}

bool release_is_beyond_table(struct arena *arena, const char *module, const char *version)
{
    table rows = table_load(arena, TABLE_RELEASES);
    EACH (row, &rows)
        if (version && str_eq(row_get(row, "framework"), module) &&
            version_at_least(row_get(row, "version"), version_prefix(arena, version, 2)))
            return false;
    return true;
}

const struct known_failure *known_failure_of(struct arena *arena, const struct gpu_build *build, unsigned capability)
{
    table rows = table_load(arena, TABLE_RELEASES_FAILING);
    EACH (row, &rows) {
        const char *cuda = row_get(row, "cuda");
        if (!str_eq(row_get(row, "framework"), build->module) ||
            !version_in_range(build->version, row_get(row, "versions")) ||
            !str_has_word(row_get(row, "capabilities"), capability_text(arena, capability)) ||
            (cuda ? !version_in_range(build->cuda, cuda) : build->has_machine_code))
            continue;
        const char *outcome = row_get(row, "outcome");
        return NEW(arena, struct known_failure,
                   .outcome = str_eq(outcome, "doubt")    ? FAILS_PERHAPS
                              : str_eq(outcome, "partly") ? FAILS_PARTLY
                                                          : FAILS_EARLY,
                   .how = row_get(row, "how"), .source = row_get(row, "source"));
    }
    return NULL;
}

bool release_works(const struct release *release)
{
    return !release->obstacles.count && !release->doubts.count;
}

bool platform_is_arm(struct arena *arena, const struct target_platform *platform)
{
    EACH (device, &platform->devices)
        if (device_is_on_arm(arena, device))
            return true;
    return platform->is_arm;
}

static const struct row *arm_row(struct arena *arena, const struct release *release)
{
    table rows = table_load(arena, TABLE_RELEASES_ARM);
    EACH (row, &rows)
        if (str_eq(row_get(row, "framework"), release->framework->module) &&
            version_in_range(release->version, row_get(row, "versions")) && str_eq(row_get(row, "cuda"), release->cuda))
            return row;
    return NULL;
}

/* Reads a cell from the release's Arm row, where that differs. */
static const char *cell_for(struct arena *arena, const struct release *release, const struct target_platform *platform,
                            const char *column)
{
    const char *own = platform->is_arm ? row_get(arm_row(arena, release), column) : NULL;
    return own ? own : row_get(release->row, column);
}

static bool python_suits(struct arena *arena, const char *ranges, const char *python)
{
    string_list words = str_words(arena, ranges, " ");
    EACH (range, &words)
        if (version_in_range(python, range))
            return true;
    return false;
}

static code_list codes_of(struct arena *arena, const char *cell)
{
    code_list codes = {0};
    string_list words = str_words(arena, cell, " ");
    EACH (word, &words) {
        char *rest = NULL;
        unsigned architecture = (unsigned)strtoul(word, &rest, 10);
        list_add(
            arena, &codes,
            NEW(arena, struct gpu_code, .architecture = architecture, .variant = (char)(*rest == '+' ? 0 : *rest)));
        if (str_has(rest, "+PTX"))
            list_add(arena, &codes, NEW(arena, struct gpu_code, .architecture = architecture, .variant = 0, .ptx = ""));
    }
    return codes;
}

static enum fit fit_of_release(struct arena *arena, const struct release *release,
                               const struct target_platform *platform, unsigned capability)
{
    const struct row *architecture = capability_row(arena, capability);
    const char *first = row_get(architecture, "first_cuda");
    const char *last = row_get(architecture, "last_cuda");
    /* PTX does not help where CUDA's libraries are a generation behind. */
    if ((last && !version_at_least(last, release->cuda)) ||
        (first && !version_at_least(release->cuda, version_prefix(arena, first, 1))))
        return FIT_NONE;
    code_list codes = codes_of(arena, cell_for(arena, release, platform, "code"));
    const char *ptx = NULL;
    if (codes.count)
        return codes_fit(&codes, gpu_kind_of(arena, capability, release->cuda), &ptx);
    const char *family_since = row_get(capability_row(arena, capability / 10 * 10), "first_cuda");
    bool accepts_newer = release->framework->takes_newer_cuda;
    bool is_known = family_since && (accepts_newer ? !platform->cuda || version_at_least(platform->cuda, family_since)
                                                   : version_at_least(release->cuda, family_since));
    return capability >= OLDEST_FOR_FRAMEWORKS && is_known ? FIT_NATIVE : FIT_NONE;
}

static void add_known_failure(struct arena *arena, struct release *release, const struct target_platform *platform,
                              const struct device *device, enum fit fit)
{
    bool is_exact = version_within(platform->exact, release->version);
    const struct gpu_build build = {
        .module = release->framework->module,
        /* The command installs the last version of a series. */
        .version = is_exact ? platform->exact : str_format(arena, "%s.999", release->version),
        .cuda = release->framework->takes_newer_cuda ? (str_has(platform->cuda, ".") ? platform->cuda : NULL)
                                                     : release->cuda,
        .has_machine_code = fit == FIT_NATIVE};
    const struct known_failure *failure = known_failure_of(arena, &build, device->capability);
    if (!failure)
        return;
    const char *gpu = device_in_words(arena, device);
    if (failure->outcome == FAILS_PERHAPS)
        strings_add_once(arena, &release->doubts, str_format(arena, "on %s, %s", gpu, failure->how));
    else
        strings_add_once(arena, &release->obstacles,
                         str_format(arena, "another GPU than %s, on which %s", gpu, failure->how));
}

static void check_device(struct arena *arena, struct release *release, const struct target_platform *platform,
                         const struct device *device)
{
    enum fit fit = fit_of_release(arena, release, platform, device->capability);
    const char *last = driver_past_gpu(arena, &platform->driver, device->capability);
    const char *first = driver_before_gpu(arena, &platform->driver, device->capability);
    if (last || first)
        strings_add_once(
            arena, &release->obstacles,
            str_format(arena, "driver %s or %s for this GPU", last ? last : first, last ? "older" : "newer"));
    /* From CUDA 13 on, Thor runs the builds for Arm servers. */
    bool runs_on_thor = device->capability == THOR && fit != FIT_NONE && arm_row(arena, release);
    if (row_get(capability_row(arena, device->capability), "jetson") && !runs_on_thor)
        strings_add_once(arena, &release->obstacles, "NVIDIA's own build for JetPack");
    else if (fit == FIT_NONE)
        strings_add_once(arena, &release->obstacles,
                         str_format(arena, "another GPU than %s", device_in_words(arena, device)));
    else
        add_known_failure(arena, release, platform, device, fit);
    if (fit == FIT_BY_PTX && driver_reaches(arena, &platform->driver, release->cuda) == ANSWER_NO)
        strings_add_once(arena, &release->obstacles,
                         str_format(arena, "a driver for CUDA %s, to compile its PTX", release->cuda));
    release->by_ptx |= fit == FIT_BY_PTX;
    /* Without a constraint, pip installs the newest cuDNN, which no longer supports the older GPUs. */
    bool floats = !release->framework->pins_cuda && version_same_major(release->cudnn, "9");
    if (device->capability < OLDEST_FOR_NEW_CUDNN && floats && release->bundled)
        step_add_requirement(arena, release->plan.items[0], "nvidia-cudnn-cu12<9.11");
}

static const char *cusolver_of(struct arena *arena, const char *cuda)
{
    table sonames = table_load(arena, TABLE_CUDA_SONAMES);
    return row_get(table_find(&sonames, "cuda", cuda), "cusolver");
}

/* From CUDA 11 on, a later toolkit of the family has the same sonames, except for cuSOLVER's after 11.0. */
static bool toolkit_serves(struct arena *arena, const char *toolkit, const char *cuda)
{
    if (!strchr(toolkit, '.'))
        return version_same_major(toolkit, cuda);
    if (!version_at_least(cuda, "11"))
        return version_within(toolkit, cuda);
    const char *cusolver = cusolver_of(arena, version_prefix(arena, toolkit, 2));
    return version_same_major(toolkit, cuda) && version_at_least(toolkit, cuda) &&
           (!cusolver || str_eq(cusolver, cusolver_of(arena, cuda)));
}

bool extra_is_failing(struct arena *arena, const char *requirement, const char *python)
{
    table rows = table_load(arena, TABLE_EXTRAS_FAILING);
    const char *range = row_get(table_find(&rows, "requirement", requirement), "python");
    return range && version_in_range(python ? python : "3", range);
}

const char *release_cuda_index(struct arena *arena, const struct release *release)
{
    string_list parts = str_words(arena, release->cuda, ".");
    return str_format(arena, "%s%s", release->framework->cuda_index, strings_join(arena, &parts, ""));
}

/* The table is of the builds for Linux. */
static void check_on_windows(struct arena *arena, struct release *release, const struct target_platform *platform)
{
    const struct framework_descriptor *framework = release->framework;
    const char *last = framework->last_windows_gpu;
    if (framework->lacks_windows_gpu || (last && !version_at_least(last, release->version)))
        list_add(arena, &release->obstacles, "Linux or WSL 2");
    if (platform->is_arm)
        strings_add_once(arena, &release->obstacles, "an x86-64 machine");
    if (!framework->cuda_index)
        return;
    release->plan.items[0]->index = release_cuda_index(arena, release);
    if (!version_at_least(release->cuda, "11"))
        list_add(arena, &release->doubts, "not every build for a CUDA before 11 was made for Windows");
}

static struct release *check_release(struct arena *arena, const struct row *row, const struct target_platform *platform)
{
    struct release *release = NEW(arena, struct release, .framework = framework_descriptor(row_get(row, "framework")),
                                  .row = row, .version = row_get(row, "version"), .cuda = row_get(row, "cuda"),
                                  .cudnn = row_get(row, "cudnn"), .bundled = row_get(row, "bundled") != NULL);
    release->plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, row_get(row, "requirement"));
    release->plan.items[0]->index = cell_for(arena, release, platform, "index");
    if (extra_is_failing(arena, row_get(row, "requirement"), platform->python)) {
        release->plan.items[0]->packages.items[0]->extras = NULL;
        release->bundled = false;
    }
    if (driver_runs(arena, &platform->driver, release->cuda) == ANSWER_NO)
        list_add(arena, &release->obstacles,
                 str_format(arena, "driver %s or newer",
                            cuda_least_driver(arena, release->cuda, platform->driver.is_windows)));
    if (platform->python && !python_suits(arena, row_get(row, "python"), platform->python))
        list_add(arena, &release->obstacles, str_format(arena, "Python %s", row_get(row, "python")));
    if (platform->is_free_threaded && !python_suits(arena, row_get(row, "free_threaded"), platform->python))
        list_add(arena, &release->obstacles, "a Python that is not free-threaded");
    if (platform->is_arm && !arm_row(arena, release))
        list_add(arena, &release->obstacles, "an x86-64 machine");
    if (platform->os == OS_WINDOWS)
        check_on_windows(arena, release, platform);
    if (platform->cuda && !toolkit_serves(arena, platform->cuda, release->cuda))
        list_add(arena, &release->obstacles, str_format(arena, "another toolkit than CUDA %s", platform->cuda));
    EACH (device, &platform->devices)
        if (device->capability)
            check_device(arena, release, platform, device);
    EACH (toolkit, &platform->toolkits)
        if (toolkit_serves(arena, toolkit, release->cuda))
            release->toolkit = toolkit;
    return release;
}

release_list match_releases(struct arena *arena, const char *module, const struct target_platform *platform)
{
    release_list releases = {0};
    struct target_platform implied = *platform;
    implied.is_arm = platform_is_arm(arena, platform);
    table rows = table_load(arena, TABLE_RELEASES);
    for (size_t i = rows.count; i-- > 0;)
        if (str_eq(row_get(rows.items[i], "framework"), module))
            list_add(arena, &releases, check_release(arena, rows.items[i], &implied));
    return releases;
}
