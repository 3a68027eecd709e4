#include "report/match.h"

#include "base/escape.h"
#include "base/json.h"
#include "facts/gpu_vendor.h"
#include "facts/kernels.h"
#include "packages/resolve.h"
#include "report/commands.h"

static const char *install_line(struct arena *arena, enum shell_dialect shell, const struct release *release)
{
    string_list command = plan_as_plain_pip(arena, &release->plan);
    return command_line_in(arena, shell, &command);
}

static const char *title_of(struct arena *arena, const struct release_match *match)
{
    const struct target_platform *platform = &match->platform;
    string_list parts = {0};
    EACH (device, &platform->amd_devices)
        strings_add_once(arena, &parts, escape_for_terminal(arena, amd_device_in_words(arena, device)));
    if (platform->vendor > VENDOR_NVIDIA && !parts.count)
        list_add(arena, &parts, str_format(arena, "any %s GPU", gpu_vendor_name(platform->vendor)));
    if (platform->vendor <= VENDOR_NVIDIA)
        list_add(arena, &parts,
                 platform->driver.version ? str_format(arena, "driver %s", platform->driver.version) : "any driver");
    EACH (device, &platform->devices)
        strings_add_once(arena, &parts, escape_for_terminal(arena, device_in_words(arena, device)));
    if (!platform->devices.count && platform->vendor <= VENDOR_NVIDIA)
        list_add(arena, &parts, "any GPU");
    list_add(arena, &parts,
             platform->python
                 ? str_format(arena, "Python %s%s", platform->python, platform->is_free_threaded ? "t" : "")
                 : "any Python");
    if (platform->os == OS_WINDOWS)
        list_add(arena, &parts, "Windows");
    if (platform_is_arm(arena, platform))
        list_add(arena, &parts, "an Arm processor");
    if (platform->cuda)
        list_add(arena, &parts, str_format(arena, "CUDA %s", platform->cuda));
    return str_format(arena, "%s, for %s", framework_title(match->module), strings_phrase(arena, &parts, parts.count));
}

static const struct release_line *line_of(struct arena *arena, enum shell_dialect shell, const struct release *release)
{
    struct release_line *line = NEW(arena, struct release_line, .release = release->version);
    line->build = release->rocm ? str_format(arena, "ROCm %s", release->rocm)
                                : str_format(arena, "CUDA %s%s%s", release->cuda, release->cudnn ? ", cuDNN " : "",
                                             release->cudnn ? release->cudnn : "");
    if (release->obstacles.count) {
        const char *needs = strings_phrase(arena, &release->obstacles, release->obstacles.count);
        line->remark = str_format(arena, "needs %s", escape_for_terminal(arena, needs));
        return line;
    }
    string_list remarks = {0};
    EACH (doubt, &release->doubts)
        list_add(arena, &remarks, str_format(arena, "may fail: %s", escape_for_terminal(arena, doubt)));
    if (release->override)
        list_add(arena, &remarks, str_format(arena, "set %s=%s", amd_variable_name(AMD_OVERRIDE), release->override));
    if (!release->bundled && release->rocm)
        list_add(arena, &remarks, "install ROCm yourself");
    else if (!release->bundled)
        list_add(arena, &remarks,
                 release->toolkit ? str_format(arena, "uses your CUDA %s", release->toolkit) : "install CUDA yourself");
    if (release->by_ptx)
        list_add(arena, &remarks, "slow first start, from PTX");
    line->command = install_line(arena, shell, release);
    line->remark = remarks.count ? strings_join(arena, &remarks, "; ") : NULL;
    return line;
}

static void add_group(struct arena *arena, struct release_table *result, const char *heading,
                      const release_list *releases)
{
    if (!releases->count)
        return;
    struct release_group *group = release_table_add(arena, result, heading, 7);
    EACH (release, releases)
        list_add(arena, &group->lines, line_of(arena, result->shell, release));
}

static void add_for_intel(struct arena *arena, struct release_table *result, const char *module)
{
    struct release build = {.plan = plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, module)};
    build.plan.items[0]->index = framework_descriptor(module)->xpu_index;
    release_table_add(arena, result, "whyload has no table of releases for Intel's GPUs, so it cannot tell.", 0);
    if (build.plan.items[0]->index)
        release_table_add(arena, result,
                          str_format(arena, "The newest XPU build: %s", install_line(arena, result->shell, &build)), 0);
}

struct release_table report_match_table(struct arena *arena, const struct release_match *match)
{
    release_list working = {0};
    release_list doubtful = {0};
    release_list failing = {0};
    EACH (release, &match->releases) {
        release_list *group = release_works(release) ? &working : release->obstacles.count ? &failing : &doubtful;
        list_add(arena, group, release);
    }
    struct release_table result = {.title = title_of(arena, match), .shell = match->platform.shell};
    if (match->other_vendor)
        release_table_add(arena, &result,
                          str_format(arena, "You asked for a build for %s, but the GPU is %s's.",
                                     gpu_vendor_api(match->other_vendor), gpu_vendor_name(match->platform.vendor)),
                          0);
    if (match->platform.vendor == VENDOR_INTEL) {
        add_for_intel(arena, &result, match->module);
        return result;
    }
    add_group(arena, &result, "The release that you named:", &match->named);
    if (match->asked && !match->named.count)
        release_table_add_unlisted(arena, &result, match->asked);
    add_group(arena, &result, "These work, newest first:", &working);
    if (!working.count)
        release_table_add(arena, &result,
                          str_format(arena, "No release that whyload knows %s with all of these.",
                                     doubtful.count ? "is sure to work" : "works"),
                          0);
    add_group(arena, &result, "Could not tell whether these work:", &doubtful);
    if (match->lists_all || !working.count)
        add_group(arena, &result, "These do not:", &failing);
    if (match->platform.vendor == VENDOR_AMD)
        release_table_add(arena, &result, "AMD's own indexes have more builds, which whyload does not list.", 0);
    return result;
}

void report_match_text(const struct release_match *match, struct buffer *out)
{
    const struct release_table result = report_match_table(out->arena, match);
    release_table_text(&result, out);
}

static void add_release_json(struct arena *arena, enum shell_dialect shell, struct json *list,
                             const struct release *release)
{
    struct json *item = json_add(arena, list, NULL, json_new(arena, JSON_OBJECT));
    json_add_text(arena, item, "version", release->version);
    json_add_text(arena, item, "cuda", release->cuda);
    json_add_text(arena, item, "cudnn", release->cudnn);
    if (release->rocm) {
        json_add_text(arena, item, "rocm", release->rocm);
        json_add(arena, item, "brings_rocm", json_boolean(arena, release->bundled));
        json_add_text(arena, item, "gfx_override", release->override);
    }
    json_add(arena, item, "works", json_boolean(arena, release_works(release)));
    json_add(arena, item, "needs", json_strings(arena, &release->obstacles));
    json_add(arena, item, "doubts", json_strings(arena, &release->doubts));
    json_add(arena, item, "compiles_ptx", json_boolean(arena, release->by_ptx));
    json_add(arena, item, "brings_cuda", json_boolean(arena, release->bundled && release->cuda));
    json_add_text(arena, item, "toolkit", release->toolkit);
    json_add_text(arena, item, "command", install_line(arena, shell, release));
}

static bool is_named(const struct release_match *match, const struct release *release)
{
    EACH (named, &match->named)
        if (named == release)
            return true;
    return false;
}

void report_match_json(const struct release_match *match, struct buffer *out)
{
    struct arena *arena = out->arena;
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "schema", json_integer(arena, 1));
    json_add_text(arena, top, "framework", match->module);
    json_add_text(arena, top, "driver", match->platform.driver.version);
    struct json *gpus = json_add(arena, top, "gpus", json_new(arena, JSON_ARRAY));
    EACH (device, &match->platform.devices) {
        struct json *item = json_add(arena, gpus, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "name", device->name);
        json_add_text(arena, item, "capability",
                      device->capability ? capability_text(arena, device->capability) : NULL);
    }
    EACH (device, &match->platform.amd_devices) {
        struct json *item = json_add(arena, gpus, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "name", device->name);
        json_add_text(arena, item, "capability", NULL);
        json_add_text(arena, item, "target", device->target);
    }
    json_add_text(arena, top, "python", match->platform.python);
    json_add(arena, top, "arm", json_boolean(arena, platform_is_arm(arena, &match->platform)));
    json_add_text(arena, top, "cuda", match->platform.cuda);
    struct json *list = json_add(arena, top, "releases", json_new(arena, JSON_ARRAY));
    EACH (release, &match->releases)
        if (match->lists_all || !release->obstacles.count || is_named(match, release))
            add_release_json(arena, match->platform.shell, list, release);
    json_print(out, top);
}
