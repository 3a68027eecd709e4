/* Which releases of a framework suit AMD's GPUs: data/rocm-releases.tsv. */
#include "base/version.h"
#include "facts/hip_code.h"
#include "facts/release_match.h"
#include "facts/tables.h"

static bool has_code(const struct row *row, const char *target)
{
    return str_has_word(row_get(row, "code"), str_after(target, "gfx"));
}

static void check_gpu(struct arena *arena, struct release *release, const struct amd_device *device)
{
    const char *override = proven_override(arena, device->target);
    const char *builds = row_get(amd_target_row(arena, device->target), "builds");
    bool is_compiled_here = !row_get(release->row, "code");
    if (has_code(release->row, device->target))
        return;
    if (is_compiled_here && !str_eq(builds, "dropped")) {
        if (builds || !amd_target_row(arena, device->target) ||
            row_get(amd_target_row(arena, device->target), "override"))
            strings_add_once(arena, &release->doubts, str_format(arena, "your ROCm must support %s", device->target));
    } else if (override && has_code(release->row, amd_override_target(arena, override))) {
        release->override = override;
    } else {
        strings_add_once(arena, &release->obstacles,
                         str_format(arena, "another GPU than %s", amd_device_in_words(arena, device)));
    }
}

/* An integrated GPU beside a card is not the one to compute on. */
static void check_gpus(struct arena *arena, struct release *release, const amd_device_list *devices)
{
    bool has_card = false;
    EACH (device, devices)
        has_card |= !device->is_integrated;
    EACH (device, devices)
        if (device->target && !(has_card && device->is_integrated))
            check_gpu(arena, release, device);
}

static const struct release *check_release(struct arena *arena, const struct row *row,
                                           const struct target_platform *platform)
{
    struct release *release = NEW(arena, struct release, .framework = framework_descriptor(row_get(row, "framework")),
                                  .row = row, .version = row_get(row, "version"), .rocm = row_get(row, "rocm"),
                                  .bundled = row_get(row, "bundled") != NULL);
    release->plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, row_get(row, "requirement"));
    release->plan.items[0]->index = row_get(row, "index");
    if (platform->python && !version_in_range(platform->python, row_get(row, "python")))
        list_add(arena, &release->obstacles, str_format(arena, "Python %s", row_get(row, "python")));
    if (platform->os == OS_WINDOWS)
        list_add(arena, &release->obstacles, "Linux");
    if (platform->is_arm)
        list_add(arena, &release->obstacles, "an x86-64 machine");
    if (platform->is_free_threaded)
        list_add(arena, &release->doubts, "it may have no wheel for a free-threaded Python");
    check_gpus(arena, release, &platform->amd_devices);
    return release;
}

release_list match_rocm_releases(struct arena *arena, const char *module, const struct target_platform *platform)
{
    release_list releases = {0};
    table rows = table_load(arena, TABLE_ROCM_RELEASES);
    for (size_t i = rows.count; i-- > 0;)
        if (str_eq(row_get(rows.items[i], "framework"), module))
            list_add(arena, &releases, check_release(arena, rows.items[i], platform));
    return releases;
}

const char *newest_rocm_index(struct arena *arena, const char *module)
{
    const char *index = NULL;
    table rows = table_load(arena, TABLE_ROCM_RELEASES);
    EACH (row, &rows)
        index = str_eq(row_get(row, "framework"), module) ? row_get(row, "index") : index;
    return index;
}

bool rocm_release_refuses(struct arena *arena, const char *module, const char *version, const char *target)
{
    table rows = table_load(arena, TABLE_ROCM_RELEASES);
    EACH (row, &rows)
        if (str_eq(row_get(row, "framework"), module) && str_eq(row_get(row, "version"), version))
            return str_has_word(row_get(row, "refuses"), str_after(target, "gfx"));
    return false;
}
