#include "collect/python/entry.h"

#include "base/path.h"
#include "collect/python/find.h"
#include "facts/release_match.h"
#include "formats/python/pep508.h"
#include "host/folder.h"

#include <strings.h>

enum { DEEPEST_LOADER = 3, DEEPEST_WALK = 4, MOST_WALKED = 20000, LONGEST_SOURCE = 128 << 10 };

static size_t depth_of(const char *text, char separator)
{
    size_t depth = 1;
    for (; *text; text++)
        depth += *text == separator;
    return depth;
}

struct own_file {
    const char *relative;
    const char *site;
    uint64_t size; /* zero if it is not known */
};

typedef LIST(const struct own_file *) own_file_list;

static void add_folder(const struct inventory *inventory, const char *site, const char *folder, own_file_list *files)
{
    struct arena *arena = inventory->arena;
    const struct listing *listing = host_list(inventory->host, path_join(arena, site, folder));
    EACH (name, &listing->names)
        if (!path_is_foreign(inventory->host, name))
            list_add(arena, files,
                     NEW(arena, struct own_file, .relative = path_join(arena, folder, name), .site = site));
    EACH (name, &listing->subfolders) {
        const char *below = path_join(arena, folder, name);
        if (depth_of(below, '/') < DEEPEST_WALK && files->count < MOST_WALKED &&
            !path_is_dispensable(str_format(arena, "%s/", below)))
            add_folder(inventory, site, below, files);
    }
}

/* With no RECORD, or that of an editable install, they are whatever its modules' folders hold. */
static own_file_list files_of(const struct inventory *inventory, struct installed *installed)
{
    struct arena *arena = inventory->arena;
    own_file_list files = {0};
    EACH (row, &installed_record(inventory, installed)->rows)
        if (!path_is_dispensable(row->path) && !str_starts(row->path, "__") &&
            !path_is_foreign(inventory->host, row->path) && (str_ends(row->path, ".py") || path_is_native(row->path)))
            list_add(arena, &files,
                     NEW(arena, struct own_file, .relative = row->path, .site = installed->site, .size = row->size));
    if (files.count && !installed->record->is_malformed)
        return files;
    EACH (top, &installed->tops) {
        struct spot spot = python_locate_top(inventory->host, inventory->python, top);
        const char *path = spot.folders.count ? spot.folders.items[0] : spot.file;
        if (spot.folders.count)
            add_folder(inventory, path_folder(arena, path), path_name(path), &files);
        else if (path)
            list_add(arena, &files,
                     NEW(arena, struct own_file, .relative = path_name(path), .site = path_folder(arena, path)));
    }
    return files;
}

static bool loads_native_code(const struct inventory *inventory, const struct own_file *file)
{
    static const char *const calls[] = {"CDLL", "cdll", "WinDLL", "find_library(", "dlopen(", "load_library("};
    if (!str_ends(file->relative, ".py") || depth_of(file->relative, '/') > DEEPEST_LOADER)
        return false;
    int error = 0;
    struct host_file *opened =
        host_open_file(inventory->host, path_join(inventory->arena, file->site, file->relative), &error);
    uint8_t block[LONGEST_SOURCE / 4];
    for (uint64_t at = 0; opened && at < opened->source.size && at < LONGEST_SOURCE; at += sizeof block - 16) {
        struct bytes source = opened->source.peek(&opened->source, at, block, sizeof block);
        for (size_t i = 0; i < COUNT(calls); i++)
            if (bytes_find(source, calls[i]).size)
                return true;
    }
    return false;
}

static const char *squeezed(struct arena *arena, const char *name)
{
    string_list words = str_words(arena, pep508_name(arena, name), "-");
    return strings_join(arena, &words, "");
}

/* Higher is better: the module that is named like the distribution, then a public one, then the one with most files. */
static size_t rank_of(const struct inventory *inventory, const struct installed *installed, const char *module,
                      size_t files)
{
    const char *name = squeezed(inventory->arena, installed->package.name);
    const char *own = squeezed(inventory->arena, module);
    size_t likeness = str_eq(name, own) ? 2 : str_has(name, own);
    return ((*module == '_' ? 0U : 3U) + likeness) * MOST_WALKED + (files < MOST_WALKED ? files : MOST_WALKED - 1);
}

/* The outermost module of each file is a candidate. A namespace such as `google` is not. */
static const char *main_module(const struct inventory *inventory, const struct installed *installed,
                               const string_list *modules)
{
    struct arena *arena = inventory->arena;
    struct map known = {0};
    EACH (module, modules)
        map_put(arena, &known, module, arena_alloc(arena, sizeof(size_t)));
    string_list roots = {0};
    EACH (module, modules) {
        size_t *files = NULL;
        const char *root = NULL;
        for (const char *end = module; !files; files = map_get(&known, root)) {
            end += strcspn(end + 1, ".") + 1;
            root = str_copy(arena, module, (size_t)(end - module));
        }
        if (!(*files)++)
            list_add(arena, &roots, root);
    }
    const char *best = NULL;
    size_t best_rank = 0;
    EACH (root, &roots) {
        size_t rank = rank_of(inventory, installed, root, *(size_t *)map_get(&known, root));
        best = rank > best_rank ? root : best;
        best_rank = rank > best_rank ? rank : best_rank;
    }
    return best;
}

/* The outermost extension module, and of those the largest. Qt has one for each library, and all its users need the
 * widgets. Other packages keep their code in a module with the package's name. */
static const char *inner_module(struct arena *arena, const own_file_list *files, const char *outer)
{
    const struct own_file *best = NULL;
    const char *twin = NULL;
    EACH (file, files) {
        const char *module = module_of_path(arena, file->relative);
        const char *rest = str_after(str_after(module, outer), ".");
        if (str_eq(rest, "QtWidgets"))
            return module;
        twin = str_eq(rest, outer) ? module : twin;
        if (!rest || !(suffix_is_tagged(strchr(path_name(file->relative), '.')) || str_ends(file->relative, ".pyd")))
            continue;
        size_t depth = depth_of(file->relative, '/');
        if (!best || depth < depth_of(best->relative, '/') ||
            (depth == depth_of(best->relative, '/') && file->size > best->size))
            best = file;
    }
    return twin ? twin : best ? module_of_path(arena, best->relative) : NULL;
}

/* A plain NAME.so may be a library as well as a module, unless it stands at the top. */
static string_list modules_among(struct arena *arena, const own_file_list *files)
{
    string_list modules = {0};
    EACH (file, files) {
        const char *module = module_of_path(arena, file->relative);
        const char *name = path_name(file->relative);
        bool is_library = str_eq(strchr(name, '.'), ".so") && (name != file->relative || str_starts(name, "lib"));
        if (module && !is_library && !str_has_word("setup conftest", module))
            list_add(arena, &modules, module);
    }
    return modules;
}

/* A tree that a finder puts in the place of another package's works only under that other name. */
static const char *name_in_use(const struct inventory *inventory, const char *module)
{
    const char *rest = module ? str_after(strchr(module, '.'), ".") : NULL;
    for (const char *dot = rest ? strchr(rest, '.') : NULL; dot; dot = strchr(dot + 1, '.'))
        if (map_get(&inventory->python->redirected, str_copy(inventory->arena, rest, (size_t)(dot - rest))))
            return rest;
    return module;
}

struct entry installed_entry(struct inventory *inventory, struct installed *installed)
{
    struct arena *arena = inventory->arena;
    own_file_list files = files_of(inventory, installed);
    string_list modules = modules_among(arena, &files);
    struct entry entry = {.module = main_module(inventory, installed, &modules)};
    entry.inner = entry.module ? name_in_use(inventory, inner_module(arena, &files, entry.module)) : NULL;
    EACH (file, &files)
        entry.is_native |= path_is_native(file->relative) || str_ends(file->relative, ".pyx");
    EACH (file, &files)
        entry.is_native = entry.is_native || loads_native_code(inventory, file);
    return entry;
}

const char *module_meant_by(struct inventory *inventory, const char *name)
{
    struct installed *named = inventory_find(inventory, name);
    const char *module = named ? installed_entry(inventory, named).module : NULL;
    if (module)
        return module;
    string_list frameworks = framework_modules(inventory->arena);
    EACH (framework, &frameworks)
        if (strcasecmp(framework_title(framework), name) == 0)
            return framework;
    EACH (installed, &inventory->all)
        EACH (top, &installed->tops)
            if (strcasecmp(top, name) == 0 && python_locate_top(inventory->host, inventory->python, top).kind)
                return top;
    return NULL;
}
