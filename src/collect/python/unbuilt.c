/* Imports that fail because a package's compiled part was never made: in a checkout, or in an install without it. */
#include "base/path.h"
#include "collect/python/find.h"
#include "collect/python/involved.h"

static const char *first_existing(const struct involvement *involvement, const char *stem, const char *endings)
{
    string_list words = str_words(involvement->arena, endings, " ");
    EACH (ending, &words) {
        const char *path = str_format(involvement->arena, "%s%s", stem, ending);
        if (host_exists(involvement->host, path))
            return path;
    }
    return NULL;
}

/* The package lies at the top of its project, or one folder down, as in src/. */
static const char *project_of(const struct involvement *involvement, const char *folder)
{
    for (int level = 0; level < 2; level++) {
        folder = path_folder(involvement->arena, folder);
        if (!str_ends(folder, "-packages") && first_existing(involvement, folder, "/setup.py /pyproject.toml"))
            return folder;
    }
    return NULL;
}

static bool compiles(const struct involvement *involvement, const char *project)
{
    return first_existing(involvement, project, "/meson.build /CMakeLists.txt /Cargo.toml") ||
           str_has(host_read_text(involvement->host, path_join(involvement->arena, project, "setup.py")),
                   "ext_modules");
}

static bool lists_native_code(struct inventory *inventory, struct installed *installed)
{
    EACH (row, &installed_record(inventory, installed)->rows)
        if (path_is_native(row->path) && !path_is_foreign(inventory->host, row->path))
            return true;
    return false;
}

static struct installed *shadowed_by(const struct involvement *involvement, const char *folder)
{
    installed_list claimants = inventory_claimants(involvement->inventory, path_name(folder));
    EACH (installed, &claimants)
        if (!installed_relative_path(installed, folder) && lists_native_code(involvement->inventory, installed))
            return installed;
    return NULL;
}

static void add_unbuilt(struct involvement *involvement, const struct unbuilt *found, const char *name)
{
    struct unbuilt *unbuilt = NULL;
    EACH (earlier, &involvement->packages->unbuilt)
        unbuilt = str_eq(earlier->folder, found->folder) ? earlier : unbuilt;
    if (!unbuilt) {
        unbuilt = arena_copy(involvement->arena, found, sizeof *found);
        list_add(involvement->arena, &involvement->packages->unbuilt, unbuilt);
    }
    strings_add_once(involvement->arena, &unbuilt->wanted_as, name);
}

/* `stem` is the path that the missing module would have, without a suffix. `is_compiled` says that it is known to be.
 */
static void consider(struct involvement *involvement, const char *folder, const char *stem, const char *name,
                     bool is_compiled)
{
    struct inventory *inventory = involvement->inventory;
    struct installed *owner = inventory_owner(inventory, path_join(involvement->arena, folder, "__init__.py"));
    struct installed *shadowed = owner ? NULL : shadowed_by(involvement, folder);
    struct unbuilt unbuilt = {
        .folder = folder,
        .source = first_existing(involvement, stem, ".pyx .c .cc .cpp .cu .rs .pyx.in .pyx.tp"),
        .project = owner ? NULL : project_of(involvement, folder),
        .shadowed = shadowed ? &shadowed->package : NULL,
        .is_in_current_folder = str_eq(path_folder(involvement->arena, folder), involvement->host->cwd),
    };
    bool by_name = str_has_word("_C _ext", path_name(stem)) || first_existing(involvement, stem, ".pyi");
    bool lacks_build = owner ? (is_compiled || by_name) && !lists_native_code(inventory, owner)
                             : unbuilt.project && (is_compiled || by_name || *path_name(stem) == '_') &&
                                   compiles(involvement, unbuilt.project);
    if (!involvement_explains(involvement, name) && (shadowed || unbuilt.source || lacks_build))
        add_unbuilt(involvement, &unbuilt, name);
}

static const char *folder_of(const struct involvement *involvement, const char *module)
{
    struct spot spot =
        python_locate_top(involvement->host, involvement->target->python, str_until(involvement->arena, module, "."));
    return spot.kind == SPOT_SOURCE && spot.folders.count ? spot.folders.items[0] : NULL;
}

void find_unbuilt(struct involvement *involvement)
{
    struct arena *arena = involvement->arena;
    const struct target *target = involvement->target;
    EACH (fault, &target->imports.faults) {
        const char *folder = folder_of(involvement, fault->name);
        string_list parts = str_split(arena, str_after(strchr(fault->name, '.'), "."), ".");
        if (folder && parts.count && !fault->other_build)
            consider(involvement, folder, path_join(arena, folder, strings_join(arena, &parts, "/")), fault->name,
                     false);
    }
    const char *own = target->is_module ? folder_of(involvement, target->label) : NULL;
    EACH (request, &target->load->requests)
        if (own && request_failed(request) && request->need == NEED_START && path_within(request->name, own) &&
            !host_exists(involvement->host, request->name))
            consider(
                involvement, own,
                path_join(arena, path_folder(arena, request->name), str_until(arena, path_name(request->name), ".")),
                request->name, true);
}
