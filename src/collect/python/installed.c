/* The files that describe one installed distribution. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/find.h"
#include "collect/python/inventory.h"
#include "collect/python/packages.h"

#include <ctype.h>

const char *recorded_path(struct arena *arena, const char *path, const char *folder)
{
    const char *rest = path_below(path, folder);
    if (!rest || !*rest)
        return NULL;
    return path_is_windows(path) ? path_with_slashes(arena, path) + (rest - path) : rest;
}

const char *installed_relative_path(const struct installed *installed, const char *path)
{
    const char *relative = recorded_path(installed->arena, path, installed->site);
    return relative ? relative : recorded_path(installed->arena, path, installed->real_site);
}

static struct bytes map_info(const struct inventory *inventory, const struct installed *installed, const char *name)
{
    return host_map(inventory->host, path_join(inventory->arena, installed->info, name));
}

const char *installed_info(const struct inventory *inventory, const struct installed *installed, const char *name)
{
    return host_read_text(inventory->host, path_join(inventory->arena, installed->info, name));
}

const struct record *installed_record(const struct inventory *inventory, struct installed *installed)
{
    if (!installed->record) {
        struct record record = record_read(inventory->arena, map_info(inventory, installed, "RECORD"));
        installed->record = arena_copy(inventory->arena, &record, sizeof record);
    }
    return installed->record;
}

const struct record_row *installed_row(const struct inventory *inventory, struct installed *installed,
                                       const char *relative_path)
{
    if (!installed->rows.count)
        EACH (row, &installed_record(inventory, installed)->rows)
            map_put(inventory->arena, &installed->rows, row->path, (void *)row);
    return map_get(&installed->rows, relative_path);
}

const struct metadata *installed_metadata(const struct inventory *inventory, struct installed *installed)
{
    if (!installed->metadata) {
        struct bytes file =
            map_info(inventory, installed, str_ends(installed->info, ".egg-info") ? "PKG-INFO" : "METADATA");
        struct metadata metadata = metadata_read(inventory->arena, file);
        installed->metadata = arena_copy(inventory->arena, &metadata, sizeof metadata);
    }
    return installed->metadata;
}

static uint64_t weight_within(const struct inventory *inventory, struct installed *installed, int depth)
{
    if (installed->weight)
        return installed->weight;
    const struct node *record = host_find(inventory->host, path_join(inventory->arena, installed->info, "RECORD")).node;
    installed->weight = 1 + (record ? record->size : 0);
    EACH (text, &installed_metadata(inventory, installed)->requirements) {
        struct installed *other = depth && !str_has(text, "extra")
                                      ? inventory_find(inventory, str_until(inventory->arena, text, " <>=!~;[("))
                                      : NULL;
        uint64_t weight = other ? weight_within(inventory, other, depth - 1) : 0;
        installed->weight = weight > installed->weight ? weight : installed->weight;
    }
    return installed->weight;
}

uint64_t installed_weight(const struct inventory *inventory, struct installed *installed)
{
    enum { MOST_DEPTH = 16 };
    return weight_within(inventory, installed, MOST_DEPTH);
}

static bool is_installed_by(const struct inventory *inventory, const struct installed *installed, const char *tool)
{
    return str_starts(installed_info(inventory, installed, "INSTALLER"), tool);
}

enum package_source installed_source(const struct inventory *inventory, const struct installed *installed)
{
    if ((path_within(installed->real_site, "/usr/lib") || path_within(installed->real_site, "/usr/lib64")) &&
        !is_installed_by(inventory, installed, "pip") && !is_installed_by(inventory, installed, "uv"))
        return SOURCE_SYSTEM;
    const char *origin = installed_info(inventory, installed, "direct_url.json");
    return origin && !is_installed_by(inventory, installed, "conda") ? SOURCE_DIRECT : SOURCE_INDEX;
}

struct bytes conda_record_of(const struct inventory *inventory, const struct package *package)
{
    if (!package->conda_build)
        return (struct bytes){0};
    return host_map(inventory->host,
                    str_format(inventory->arena, "%s/conda-meta/%s-%s-%s.json", inventory->python->prefix,
                               package->name, package->version, package->conda_build));
}

const struct package *installed_by_conda(const struct inventory *inventory, const struct installed *installed,
                                         struct bytes *record)
{
    struct arena *arena = inventory->arena;
    const struct python *python = inventory->python;
    const char *info = python->conda ? recorded_path(arena, installed->info, python->prefix) : NULL;
    if (!info || (installed->has_record && !is_installed_by(inventory, installed, "conda")))
        return NULL;
    const char *marker = path_join(arena, info, str_ends(info, ".egg-info") ? "PKG-INFO" : "METADATA");
    package_list packages = packages_in(inventory->host, python, "");
    /* The names often differ, as pytorch and torch do. The versions seldom do, so those come first. */
    for (int same_version = 1; same_version >= 0; same_version--) {
        EACH (package, &packages) {
            if (!package->conda_build || str_starts(installed->package.version, package->version) != same_version)
                continue;
            *record = conda_record_of(inventory, package);
            if (conda_record_lists(arena, *record, marker))
                return package;
        }
    }
    return NULL;
}

const char *module_of_path(struct arena *arena, const char *relative_path)
{
    const char *suffix = strchr(path_name(relative_path), '.');
    if (!str_eq(suffix, ".py") && !str_eq(suffix, ".so") && !str_eq(suffix, ".pyd") && !suffix_is_tagged(suffix))
        return NULL;
    char *module = str_copy(arena, relative_path, (size_t)(suffix - relative_path));
    if (str_ends(module, "/__init__"))
        *strrchr(module, '/') = '\0';
    for (char *at = module; *at; at++) {
        bool is_first = at == module || at[-1] == '.';
        if (*at == '/' && !is_first)
            *at = '.';
        else if (*at != '_' && !(is_first ? isalpha((unsigned char)*at) : isalnum((unsigned char)*at)))
            return NULL;
    }
    return *module && !str_ends(module, ".") ? module : NULL;
}

static bool is_of_windows(const char *path)
{
    return case_ends(path, ".pyd") || case_ends(path, ".dll");
}

bool path_is_foreign(const struct host *host, const char *path)
{
    return host_is_windows(host) ? path_is_native(path) && !is_of_windows(path) : is_of_windows(path);
}

bool path_is_native(const char *path)
{
    const char *version = strstr(path_name(path), ".so.");
    return str_ends(path, ".so") || is_of_windows(path) || (version && isdigit((unsigned char)version[strlen(".so.")]));
}

bool path_is_dispensable(const char *relative_path)
{
    static const char *const folders[] = {"tests/", "test/",     "__pycache__/", "include/", "docs/",
                                          "doc/",   "examples/", "benchmarks/",  "../"};
    for (const char *part = relative_path; part; part = str_after(strchr(part, '/'), "/"))
        for (size_t i = 0; i < COUNT(folders); i++)
            if (*part == *folders[i] && str_starts(part, folders[i]))
                return true;
    return false;
}
