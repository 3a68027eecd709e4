#include "collect/loader/places.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "collect/environment/environment.h"
#include "collect/loader/ld_so_conf.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "host/command.h"
#include "host/file.h"
#include "host/folder.h"

#include <stdlib.h>

enum { MOST_FOLDERS = 3000, MOST_CHOSEN_FOLDERS = 20000, CHOSEN_DEPTH = 12 };

struct search {
    struct host *host;
    struct arena *arena;
    const struct target *target;
    struct places *places;
    struct map seen;
    struct map configured; /* the real paths of ld.so.conf's folders */
    struct map misread;    /* real path -> why ldconfig misses it */
    size_t limit;
    bool in_chosen; /* below a folder that the user named */
};

static bool is_in_environment(const struct search *search, const char *folder)
{
    const struct target *target = search->target;
    if (!target->framework)
        return false;
    return path_within(folder, path_folder(search->arena, target->framework->folder)) ||
           str_eq(host_real_path(search->host, folder),
                  host_real_path(search->host, path_join(search->arena, target->python->prefix, "lib")));
}

/* Returns whether the limit allowed it. */
static bool visit(struct search *search, const char *folder)
{
    struct found found = host_find(search->host, folder);
    if (!found.node || !node_is_folder(found.node) || map_get(&search->seen, found.real_path))
        return true;
    if (search->places->searched >= search->limit)
        return false;
    search->places->searched++;
    bool tidy = path_is_absolute(folder) && str_eq(folder, path_fold(search->arena, folder));
    struct place *place =
        NEW(search->arena, struct place, .folder = tidy ? folder : found.real_path, .real_folder = found.real_path);
    map_put(search->arena, &search->seen, found.real_path, place);
    place->in_ld_so_conf = map_get(&search->configured, found.real_path) != NULL;
    place->misread_since = place->in_ld_so_conf ? NULL : map_get(&search->misread, found.real_path);
    place->preferred = search->in_chosen || is_in_environment(search, folder);
    EACH (name, &host_list(search->host, folder)->names)
        if (host_is_windows(search->host) ? case_ends(name, ".dll") : soname_is_plausible(name))
            list_add(search->arena, &place->libraries, name);
    if (place->libraries.count)
        list_add(search->arena, &search->places->with_libraries, place);
    return true;
}

/* Large trees that hold no libraries to load, or only a package manager's cache of them. */
static bool is_barren(const char *name)
{
    static const char *const names[] = {"include", "share",        "doc",          "docs",        "man",
                                        "src",     "samples",      "node_modules", "__pycache__", "pkgs",
                                        "debug",   "glibc-hwcaps", "sysroot",      "proc",        "sys"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (str_eq(name, names[i]))
            return true;
    return name[0] == '.';
}

static void add_subfolders(struct search *search, const char *folder, string_list *next)
{
    const char *only = NULL; /* of an environment's thousands of folders, only NVIDIA's wheels are worth the walk */
    if (str_starts(path_name(folder), "python"))
        only = "site-packages";
    else if (str_eq(path_name(folder), "site-packages"))
        only = "nvidia";
    EACH (name, &host_list(search->host, folder)->subfolders)
        if (only && !search->in_chosen ? str_eq(name, only) : !is_barren(name))
            list_add(search->arena, next, path_join(search->arena, folder, name));
}

/* Level by level, so that the limit cuts off only the deepest folders. */
static void walk(struct search *search, const char *top, long depth)
{
    string_list level = {0};
    list_add(search->arena, &level, top);
    for (; level.count; depth--) {
        string_list next = {0};
        EACH (folder, &level) {
            if (!visit(search, folder)) {
                search->places->stopped_at = search->places->stopped_at ? search->places->stopped_at : top;
                return;
            }
            if (depth > 0)
                add_subfolders(search, folder, &next);
        }
        level = next;
    }
}

static void visit_all(struct search *search, const string_list *folders)
{
    EACH (folder, folders)
        walk(search, folder, 0);
}

static void visit_searched(struct search *search, const char *folder)
{
    walk(search, folder, 0);
    struct place *place = map_get(&search->seen, host_find(search->host, folder).real_path);
    if (place)
        place->on_search_path = true;
}

static void visit_tree(struct search *search, const struct load *load)
{
    EACH (request, &load->requests)
        EACH (attempt, &request->attempts)
            if (attempt->path && attempt->outcome != OUTCOME_NO_FOLDER && !request->object)
                visit_searched(search, path_folder(search->arena, attempt->path));
    EACH (object, &load->objects) {
        walk(search, path_folder(search->arena, object->path), 0);
        walk(search, path_folder(search->arena, object->real_path), 0);
        visit_all(search, &object->named_folders);
    }
}

/* Corrects common mistakes: quotes that the shell keeps, a file in place of its folder, and a prefix in place of its
 * lib. */
static void visit_as_meant(struct search *search, const char *entry)
{
    struct arena *arena = search->arena;
    const char *home = host_getenv(search->host, "HOME");
    const char *meant = str_trim(arena, entry);
    if (!host_exists(search->host, meant)) {
        string_list unquoted = str_words(arena, meant, "\"'“”‘’");
        meant = strings_join(arena, &unquoted, "");
    }
    if (home && str_starts(meant, "~/"))
        meant = path_join(arena, home, meant + 2);
    walk(search, host_is_file(search->host, meant) ? path_folder(arena, meant) : meant, 0);
    walk(search, path_join(arena, meant, "lib64"), 0);
    walk(search, path_join(arena, meant, "lib"), 0);
}

static void visit_variables(struct search *search)
{
    string_list names = environment_misspelt(search->host);
    list_add(search->arena, &names, "LD_LIBRARY_PATH");
    list_add(search->arena, &names, "LIBRARY_PATH");
    EACH (name, &names) {
        string_list entries =
            str_words(search->arena, host_getenv(search->host, str_until(search->arena, name, "=")), ":;");
        EACH (entry, &entries)
            visit_as_meant(search, entry);
    }
    visit_all(search, &search->host->folders_meant);
    for (const struct host *origin = search->host->origin; origin; origin = origin->origin) {
        string_list entries = str_words(search->arena, host_getenv(origin, "LD_LIBRARY_PATH"), ":;");
        visit_all(search, &entries);
    }
}

/* The folders of PATH, which Python does not search, and then those of the DLLs that have loaded. */
static void visit_windows_load(struct search *search, const struct load *load)
{
    string_list path = host_getenv_list(search->host, "PATH");
    EACH (folder, &path)
        visit_searched(search, folder);
    EACH (object, &load->objects)
        walk(search, path_folder(search->arena, object->real_path), 0);
}

/* Each CUDA toolkit for Windows sets a variable such as CUDA_PATH_V12_4. */
static string_list cuda_paths(struct host *host)
{
    string_list values = {0};
    EACH (assignment, &host->environment)
        if (case_after(assignment, "CUDA_PATH") && strchr(assignment, '=') && strchr(assignment, '=')[1])
            list_add(host->arena, &values, strchr(assignment, '=') + 1);
    return values;
}

static string_list conda_environments(struct host *host)
{
    const char *home = host_getenv(host, host->os->home_variable);
    const char *list = home ? host_read_text(host, path_join(host->arena, home, ".conda/environments.txt")) : NULL;
    return str_words(host->arena, list, "\r\n");
}

/* Of the target, and of its interpreter or host. */
static string_list program_folders(const struct search *search)
{
    const struct load *load = search->target->load;
    const struct object *objects[] = {load->target->object, load->program};
    string_list folders = {0};
    for (size_t i = 0; i < COUNT(objects); i++)
        if (objects[i] && !search->target->is_module)
            strings_add_once(search->arena, &folders, path_folder(search->arena, objects[i]->real_path));
    return folders;
}

static string_list values_of(struct search *search, const char *variable)
{
    const struct target *target = search->target;
    const char *value = host_getenv(search->host, variable);
    if (str_eq(variable, "CONDA_ENVIRONMENT"))
        return conda_environments(search->host);
    if (str_eq(variable, "CUDA_PATH") && host_is_windows(search->host))
        return cuda_paths(search->host);
    if (str_eq(variable, "SITE"))
        return target->python ? target->python->path : (string_list){0};
    if (str_eq(variable, "PROGRAM_FOLDER"))
        return program_folders(search);
    if (str_eq(variable, "PYTHON_PREFIX")) {
        value = target->python ? target->python->prefix : NULL;
    } else if (str_eq(variable, "NVCC_PREFIX")) {
        const char *nvcc = host_which(search->host, "nvcc");
        value = nvcc ? path_folder(search->arena, path_folder(search->arena, nvcc)) : NULL;
    }
    string_list values = {0};
    if (value && *value)
        list_add(search->arena, &values, value);
    return values;
}

static void visit_pattern(struct search *search, const char *pattern, long depth)
{
    string_list starts = {0};
    const char *rest = pattern;
    if (pattern[0] == '$') {
        starts = values_of(search, str_until(search->arena, pattern + 1, "/"));
        rest += strcspn(pattern, "/");
    } else {
        list_add(search->arena, &starts, "");
    }
    EACH (start, &starts) {
        string_list matches = host_glob(search->host, str_format(search->arena, "%s%s", start, rest));
        EACH (match, &matches)
            walk(search, match, depth);
    }
}

/* Returns the folders that ld.so.conf names, whether ldconfig reads them or not. */
static string_list read_configured(struct search *search)
{
    struct ld_so_conf conf = ld_so_conf_read(search->host);
    EACH (folder, &conf.folders)
        if (host_real_path(search->host, folder))
            map_add(search->arena, &search->configured, host_real_path(search->host, folder));
    EACH (misread, &conf.misread) {
        const char *real_path = host_real_path(search->host, misread->folder);
        if (real_path)
            map_put(search->arena, &search->misread, real_path, (void *)misread->reason);
        list_add(search->arena, &conf.folders, misread->folder);
    }
    return conf.folders;
}

struct places *places_search(struct host *host, const struct target *target, const string_list *chosen)
{
    struct arena *arena = host->arena;
    struct search search = {
        .host = host, .arena = arena, .target = target, .places = arena_alloc(arena, sizeof(struct places))};
    bool is_windows = host_is_windows(host);
    string_list configured = is_windows ? (string_list){0} : read_configured(&search);
    search.in_chosen = true;
    EACH (folder, chosen) {
        search.limit = search.places->searched + MOST_CHOSEN_FOLDERS;
        walk(&search, folder, CHOSEN_DEPTH);
    }
    search.limit = search.places->searched + MOST_FOLDERS;
    search.in_chosen = false;
    if (is_windows) {
        visit_windows_load(&search, target->load);
    } else {
        visit_tree(&search, target->load);
        visit_variables(&search);
    }
    visit_all(&search, &configured);
    visit_all(&search, &target->load->default_folders);
    walk(&search, host->cwd, 0);
    table patterns = table_load(arena, is_windows ? TABLE_PLACES_WINDOWS : TABLE_PLACES);
    EACH (row, &patterns)
        visit_pattern(&search, row_get(row, "pattern"), strtol(row_get(row, "depth"), NULL, 10));
    return search.places;
}
