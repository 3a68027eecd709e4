#include "collect/python/inventory.h"

#include "base/path.h"
#include "collect/python/find.h"
#include "formats/python/pep508.h"
#include "host/folder.h"

static bool has_recorded_size(const struct inventory *inventory, const struct installed *installed,
                              const struct record_row *row)
{
    const struct node *node = host_find(inventory->host, path_join(inventory->arena, installed->site, row->path)).node;
    return node && (!row->has_size || node->size == row->size);
}

static size_t count_differences(const struct inventory *inventory, struct installed *installed)
{
    size_t count = 0;
    EACH (row, &installed_record(inventory, installed)->rows)
        count += row->has_size && !has_recorded_size(inventory, installed, row);
    return installed->record->rows.count ? count : SIZE_MAX;
}

/* name-version.dist-info, name-version-py3.7.egg-info or name.egg-info. pip renames what it is removing to "~ame". */
static struct installed *read_folder_name(const struct inventory *inventory, const char *site, const char *name)
{
    struct arena *arena = inventory->arena;
    if ((!str_ends(name, ".dist-info") && !str_ends(name, ".egg-info")) || strchr("~-.", *name))
        return NULL;
    string_list parts = str_split(arena, str_copy(arena, name, (size_t)(strrchr(name, '.') - name)), "-");
    struct installed *installed =
        NEW(arena, struct installed, .arena = arena, .package.name = pep508_name(arena, parts.items[0]), .site = site,
            .real_site = host_real_path(inventory->host, site), .info = path_join(arena, site, name));
    installed->has_record = host_exists(inventory->host, path_join(arena, installed->info, "RECORD"));
    installed->package.version = parts.count > 1 ? parts.items[1] : installed_metadata(inventory, installed)->version;
    return installed->package.version ? installed : NULL;
}

/* An upgrade can leave the old .dist-info behind. The one that describes the files is the current one. */
static void add_installed(struct inventory *inventory, struct installed *installed)
{
    struct installed *earlier = map_get(&inventory->by_name, installed->package.name);
    if (earlier && earlier->site == installed->site) {
        if (count_differences(inventory, installed) < count_differences(inventory, earlier))
            *earlier = *installed;
        return;
    }
    installed->is_shadowed = earlier != NULL;
    if (!inventory->all.count || list_last(&inventory->all)->site != installed->site)
        list_add(inventory->arena, &inventory->first_of_each_site, installed);
    list_add(inventory->arena, &inventory->all, installed);
    if (!earlier)
        map_put(inventory->arena, &inventory->by_name, installed->package.name, installed);
}

static void add_site(struct inventory *inventory, const char *site)
{
    const string_list *names = &host_list(inventory->host, site)->names;
    bool is_checkout = strings_have(names, "setup.py") || strings_have(names, "pyproject.toml");
    if (is_checkout && !str_ends(site, "-packages")) /* its .egg-info is left from a build */
        return;
    EACH (name, names) {
        struct installed *installed = read_folder_name(inventory, site, name);
        if (installed)
            add_installed(inventory, installed);
    }
}

static string_list read_tops(const struct inventory *inventory, const struct installed *installed)
{
    struct arena *arena = inventory->arena;
    string_list tops = record_tops(arena, host_map(inventory->host, path_join(arena, installed->info, "RECORD")));
    string_list own = {0};
    EACH (top, &tops)
        if (!strpbrk(top, "- ") || path_is_native(top))
            if (*top != '.' && !str_starts(top, "__") && !str_ends(top, ".pth"))
                list_add(arena, &own, top);
    if (own.count)
        return own;
    own = str_words(arena, installed_info(inventory, installed, "top_level.txt"), "\r\n");
    string_list words = str_split(arena, installed->package.name, "-");
    return own.count ? own : strings_of_one(arena, strings_join(arena, &words, "_"));
}

static void add_claims(struct inventory *inventory, struct installed *installed)
{
    struct arena *arena = inventory->arena;
    string_list tops = read_tops(inventory, installed);
    EACH (file, &tops) {
        const char *top = str_until(arena, file, "./");
        installed_list *claimants = map_get(&inventory->by_top, top);
        if (!claimants) {
            claimants = arena_alloc(arena, sizeof *claimants);
            map_put(arena, &inventory->by_top, top, claimants);
        }
        if (!claimants->count || list_last(claimants) != installed) {
            list_add(arena, claimants, installed);
            list_add(arena, &installed->tops, top);
        }
    }
}

struct inventory *inventory_of(struct collector *collector, const struct python *python)
{
    struct arena *arena = collector->arena;
    struct inventory *inventory = collector->inventory;
    if (inventory && inventory->host == collector->host &&
        str_eq(strings_join(arena, &inventory->python->path, ":"), strings_join(arena, &python->path, ":")))
        return inventory;
    inventory = NEW(arena, struct inventory, .arena = arena, .host = collector->host, .python = python);
    string_list seen = {0};
    EACH (site, &python->path) {
        const char *real = host_real_path(collector->host, site);
        if (real && !strings_have(&seen, real))
            add_site(inventory, site);
        list_add(arena, &seen, real);
    }
    EACH (installed, &inventory->all)
        add_claims(inventory, installed);
    collector->inventory = inventory;
    return inventory;
}

struct installed *inventory_find(const struct inventory *inventory, const char *name)
{
    return map_get(&inventory->by_name, pep508_name(inventory->arena, name));
}

installed_list inventory_claimants(const struct inventory *inventory, const char *name)
{
    const installed_list *claimants = map_get(&inventory->by_top, str_until(inventory->arena, name, "./"));
    return claimants ? *claimants : (installed_list){0};
}

static struct installed *owner_among(struct inventory *inventory, const char *path, const char *relative)
{
    installed_list claimants = inventory_claimants(inventory, relative);
    struct installed *owner = NULL;
    EACH (installed, &claimants) {
        if (!str_eq(installed_relative_path(installed, path), relative))
            continue;
        const struct record_row *row = claimants.count > 1 ? installed_row(inventory, installed, relative) : NULL;
        if (row && has_recorded_size(inventory, installed, row))
            return installed;
        if (row || (!owner && (claimants.count == 1 || !installed->has_record)))
            owner = installed;
    }
    return owner;
}

struct installed *inventory_owner(struct inventory *inventory, const char *path)
{
    path = path_fold(inventory->arena, path_join(inventory->arena, inventory->host->cwd, path));
    EACH (installed, &inventory->first_of_each_site) {
        const char *relative = installed_relative_path(installed, path);
        struct installed *owner = relative ? owner_among(inventory, path, relative) : NULL;
        if (owner)
            return owner;
    }
    return NULL;
}

/* An empty __init__.py is shared by all that fill a namespace, and marks no owner. */
static bool lists_module(const struct inventory *inventory, struct installed *installed, const char *module)
{
    string_list parts = str_split(inventory->arena, module, ".");
    const char *stem = strings_join(inventory->arena, &parts, "/");
    EACH (row, &installed_record(inventory, installed)->rows) {
        const char *rest = str_after(row->path, stem);
        if ((str_starts(rest, ".") || str_starts(rest, "/__init__.")) && (row->size || !row->has_size) &&
            str_eq(module_of_path(inventory->arena, row->path), module))
            return true;
    }
    return false;
}

static bool is_taken_from(const struct inventory *inventory, const struct installed *installed, struct spot spot)
{
    return spot.kind < SPOT_SOURCE || installed_relative_path(installed, spot.file) ||
           (!installed->is_shadowed && !str_eq(spot.entry, inventory->host->cwd) &&
            installed_source(inventory, installed) == SOURCE_DIRECT);
}

struct installed *inventory_owner_of_module(struct inventory *inventory, const char *module)
{
    struct arena *arena = inventory->arena;
    struct spot spot = python_locate_top(inventory->host, inventory->python, str_until(arena, module, "."));
    installed_list all = inventory_claimants(inventory, module);
    installed_list claimants = {0};
    EACH (installed, &all)
        if (is_taken_from(inventory, installed, spot) && (spot.kind || installed->has_record))
            list_add(arena, &claimants, installed);
    if (claimants.count == 1)
        return claimants.items[0];
    for (const char *name = module; name;
         name = strchr(name, '.') ? str_copy(arena, name, (size_t)(strrchr(name, '.') - name)) : NULL) {
        struct installed *owner = NULL;
        EACH (installed, &claimants)
            if (lists_module(inventory, installed, name) &&
                (!owner || count_differences(inventory, installed) < count_differences(inventory, owner)))
                owner = installed;
        if (owner)
            return owner;
    }
    return NULL;
}
