/* A different size is not damage by itself: people strip, patch and edit files, and conda rewrites them. */
#include "collect/python/changes.h"

#include "base/path.h"
#include "base/windows_words.h"
#include "collect/python/find.h"
#include "collect/python/native_file.h"

#include <errno.h>

/* False for files that only a compiler, a type checker or a reader needs. */
static bool is_needed_to_run(const struct record_row *row)
{
    const char *suffix = strrchr(path_name(row->path), '.');
    if (str_ends(row->path, "/__init__.py") && row->has_size && !row->size) /* a namespace takes its place */
        return false;
    return !path_is_absolute(row->path) && !path_is_dispensable(row->path) && !str_has(row->path, ".dist-info/") &&
           !(suffix &&
             str_has_word(".pyc .pyi .pyx .pxd .pxi .h .hpp .cuh .c .cpp .a .lib .pdb .md .rst .typed .cmake", suffix));
}

static const struct package *find_winner(struct inventory *inventory, const struct installed *loser,
                                         const struct record_row *row, uint64_t size)
{
    installed_list claimants = inventory_claimants(inventory, row->path);
    EACH (other, &claimants) {
        const struct record_row *rival =
            other != loser && other->site == loser->site ? installed_row(inventory, other, row->path) : NULL;
        if (rival && rival->has_size && rival->size == size)
            return &other->package;
    }
    return NULL;
}

/* An editor ends a file with a newline. A full disk or a killed installer does not. */
static bool is_cut_short(struct host *host, const char *path)
{
    int error = 0;
    struct host_file *file = host_open_file(host, path, &error);
    if (!file || !file->source.size)
        return file != NULL;
    if (path_is_native(path))
        return native_is_cut_short(host, &file->source);
    return str_ends(path, ".py") && !bytes_start_with(file->source.read(&file->source, file->source.size - 1, 1), "\n");
}

/* Cython and mypyc leave the source beside the extension module, and either will do. */
static bool has_stand_in(const struct inventory *inventory, const char *path)
{
    string_list folder = strings_of_one(inventory->arena, path_folder(inventory->arena, path));
    const char *name = str_until(inventory->arena, path_name(path), ".");
    return python_locate(inventory->host, inventory->python, &folder, name).kind >= SPOT_SOURCE;
}

static struct changed_file *change_of(struct inventory *inventory, const struct installed *installed,
                                      const struct record_row *row)
{
    struct arena *arena = inventory->arena;
    const char *path = path_join(arena, installed->site, row->path);
    struct found found = host_find(inventory->host, path);
    if (found.node ? !row->has_size || found.node->size == row->size : found.error != ENOENT && found.error != ENOTDIR)
        return NULL;
    bool is_source = str_ends(path, ".py");
    bool is_library = str_starts(path_name(path), "lib") && str_eq(strchr(path_name(path), '.'), ".so");
    struct changed_file file = {
        .path = path, .recorded_size = row->size, .is_module = !is_library && module_of_path(arena, row->path)};
    if (!found.node) {
        file.change = FILE_LOST;
        file.is_module = file.is_module && !has_stand_in(inventory, path);
        file.fails_silently = file.is_module && str_eq(path_name(path), "__init__.py");
        bool is_compiled = is_source && host_exists(inventory->host, str_format(arena, "%sc", path));
        /* One cure on Windows renames a package's copy of a DLL, so that a newer one is taken. */
        bool is_set_aside =
            host_is_windows(inventory->host) && host_exists(inventory->host, windows_unused_path(arena, path));
        return is_compiled || is_set_aside ? NULL : arena_copy(arena, &file, sizeof file);
    }
    file.size = found.node->size;
    file.winner = find_winner(inventory, installed, row, file.size);
    file.change = file.winner ? FILE_OVERWRITTEN : FILE_CUT_SHORT;
    file.fails_silently = is_source && !file.winner;
    bool counts = file.winner ? path_is_native(path) : file.size < row->size && is_cut_short(inventory->host, path);
    return counts ? arena_copy(arena, &file, sizeof file) : NULL;
}

/* conda's recipes drop and edit files after pip has written RECORD. */
static changed_file_list confirmed_by_conda(const struct inventory *inventory, const struct installed *installed,
                                            changed_file_list changes)
{
    struct bytes record = {0};
    if (!changes.count || !installed_by_conda(inventory, installed, &record))
        return changes;
    changed_file_list confirmed = {0};
    struct conda_record sizes = {0};
    bool is_parsed = false;
    EACH (file, &changes) {
        const char *path = recorded_path(inventory->arena, file->path, inventory->python->prefix);
        bool may_be_edited = file->change == FILE_CUT_SHORT && file->fails_silently;
        if (may_be_edited && !is_parsed)
            sizes = conda_record_parse(inventory->arena, record);
        is_parsed |= may_be_edited;
        const struct conda_file *own = may_be_edited && path ? map_get(&sizes.files, path) : NULL;
        bool is_whole = own && (file->size >= own->size || (own->is_rewritten && file->size));
        if (!is_whole && conda_record_lists(inventory->arena, record, path))
            list_add(inventory->arena, &confirmed, file);
    }
    return confirmed;
}

const changed_file_list *installed_changes(struct inventory *inventory, struct installed *installed)
{
    if (installed->changes)
        return installed->changes;
    changed_file_list changes = {0};
    /* A system's packager renames files and splits packages, and leaves RECORD as it was. */
    if (installed_source(inventory, installed) != SOURCE_SYSTEM) {
        EACH (row, &installed_record(inventory, installed)->rows) {
            bool counts = is_needed_to_run(row) && !path_is_foreign(inventory->host, row->path);
            struct changed_file *file = counts ? change_of(inventory, installed, row) : NULL;
            if (file)
                list_add(inventory->arena, &changes, file);
        }
    }
    changes = confirmed_by_conda(inventory, installed, changes);
    installed->changes = arena_copy(inventory->arena, &changes, sizeof changes);
    return installed->changes;
}
