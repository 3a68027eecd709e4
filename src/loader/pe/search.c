/* How Windows turns a name into a file, after Microsoft's "Dynamic-link library search order".
 *
 * A name is first tried as an API set, as a file of a side-by-side assembly, as a module that is loaded already, and as
 * a known DLL. Only then are folders searched. With a LOAD_LIBRARY_SEARCH flag these are just the folders that the
 * flags name. Without one it is the standard search, which ends with PATH and leaves out the folders of
 * AddDllDirectory. The flags of a call hold for every DLL that it brings in. */
#include "base/letter_case.h"
#include "base/path.h"
#include "loader/pe/model.h"

struct place {
    enum via via;
    const char *folder;
};

typedef LIST(struct place) place_list;

static void add_place(struct process *process, place_list *places, enum via via, const char *folder)
{
    if (!folder || !*folder)
        return;
    folder = windows_redirect(process, host_absolute(process->host, folder));
    list_add(process->arena, places, ((struct place){.via = via, .folder = folder}));
}

/* The last one first, as Wine has it. Microsoft gives them no order. */
static void add_added_places(struct process *process, place_list *places)
{
    const struct pe_process *state = process->pe;
    place_list added = {0};
    for (size_t i = state->added_folders.count; i-- > 0;)
        add_place(process, &added, VIA_ADDED_FOLDER, state->added_folders.items[i]);
    add_place(process, &added, VIA_ADDED_FOLDER, state->dll_directory);
    EACH (first, &process->options->first_folders)
        EACH (place, &added)
            if (path_equal(place.folder, first))
                list_add(process->arena, places, place);
    EACH (place, &added)
        list_add(process->arena, places, place);
}

static place_list flagged_places(struct process *process, struct dll_search search)
{
    const struct pe_process *state = process->pe;
    place_list places = {0};
    if (search.flags & DLL_SEARCH_LOAD_DIR)
        add_place(process, &places, VIA_DLL_FOLDER, search.folder);
    if (search.flags & (DLL_SEARCH_APPLICATION_DIR | DLL_SEARCH_DEFAULT_DIRS))
        add_place(process, &places, VIA_PROGRAM_FOLDER, state->program_folder);
    if (search.flags & (DLL_SEARCH_USER_DIRS | DLL_SEARCH_DEFAULT_DIRS))
        add_added_places(process, &places);
    if (search.flags & (DLL_SEARCH_SYSTEM32 | DLL_SEARCH_DEFAULT_DIRS))
        add_place(process, &places, VIA_SYSTEM_FOLDER, state->windows.system);
    return places;
}

static place_list standard_places(struct process *process, struct dll_search search)
{
    const struct pe_process *state = process->pe;
    const struct windows *windows = &state->windows;
    const char *current = state->dll_directory ? NULL : process->host->cwd;
    place_list places = {0};
    if ((search.flags & DLL_ALTERED_SEARCH_PATH) && search.folder)
        add_place(process, &places, VIA_DLL_FOLDER, search.folder);
    else
        add_place(process, &places, VIA_PROGRAM_FOLDER, state->program_folder);
    add_place(process, &places, VIA_ADDED_FOLDER, state->dll_directory);
    add_place(process, &places, VIA_CURRENT_FOLDER, windows->has_safe_search ? NULL : current);
    add_place(process, &places, VIA_SYSTEM_FOLDER, windows->system);
    add_place(process, &places, VIA_SYSTEM_FOLDER, path_join(process->arena, windows->folder, "System"));
    add_place(process, &places, VIA_SYSTEM_FOLDER, windows->folder);
    add_place(process, &places, VIA_CURRENT_FOLDER, windows->has_safe_search ? current : NULL);
    string_list path = host_getenv_list(process->host, "PATH");
    EACH (folder, &path)
        add_place(process, &places, VIA_PATH, folder);
    return places;
}

static const char *path_in(struct process *process, const char *folder, const char *name)
{
    return path_fold(process->arena, path_join(process->arena, folder, name));
}

static struct image *probe_in(struct process *process, struct request *request, struct place place, const char *name)
{
    return dll_probe(
        process, request,
        (struct attempt){.via = place.via, .folder = place.folder, .path = path_in(process, place.folder, name)});
}

/* Notes where the outcome may hang on what Microsoft leaves open. */
static void note_doubts(struct process *process, const struct request *request, const place_list *places,
                        const char *name)
{
    struct arena *arena = process->arena;
    const struct attempt *last = list_last(&request->attempts);
    const struct attempt *foreign = request_attempt(request, OUTCOME_OTHER_MACHINE);
    if (foreign && last->outcome == OUTCOME_LOADED)
        dll_cannot_tell(process, str_format(arena, "whether Windows stops at %s, which %s, or goes on to %s",
                                            foreign->path, foreign->detail, last->path));
    EACH (place, places) {
        if (place.via != VIA_ADDED_FOLDER || last->via != VIA_ADDED_FOLDER || !request->ignores_path)
            continue;
        const char *rival = path_in(process, place.folder, name);
        if (host_is_file(process->host, rival))
            list_add(arena, &process->pe->rivals,
                     ((struct dll_rival){.folder = place.folder, .path = rival, .taken = last->path}));
    }
}

/* Under a root that holds only a part of Windows, what every Windows has is taken to be there. */
static bool take_from_system(struct process *process, struct request *request, enum via via, const char *name)
{
    const struct windows *windows = &process->pe->windows;
    if (!host_is_file(process->host, path_in(process, windows->system, name)))
        return request->assumed = !windows->machine;
    request->attempts.count = 0;
    struct image *image = probe_in(process, request, (struct place){.via = via, .folder = windows->system}, name);
    if (image)
        dll_accept(process, request, image);
    return true;
}

static bool is_dependency_of_known(struct process *process, const struct attempt *attempt, const char *name)
{
    const char *own = path_in(process, process->pe->windows.system, name);
    return attempt->real_path && !path_equal(attempt->path, own) && host_is_file(process->host, own) &&
           windows_known_dll_needs(process, name);
}

static void search_folders(struct process *process, struct request *request, struct dll_search search, const char *name)
{
    place_list places = (request->ignores_path ? flagged_places : standard_places)(process, search);
    EACH (place, &places) {
        struct image *image = probe_in(process, request, place, name);
        /* Asked this late because the answer takes the reading of many files, and seldom matters. */
        if (is_dependency_of_known(process, list_last(&request->attempts), name) &&
            take_from_system(process, request, VIA_KNOWN_DLL, name))
            return;
        if (image)
            dll_accept(process, request, image);
        if (request->assumed)
            return;
        if (image || request_refusal(request)) {
            note_doubts(process, request, &places, name);
            return;
        }
    }
}

static bool resolve_api_set(struct process *process, struct request *request, const char *name)
{
    struct pe_process *state = process->pe;
    const struct request *earlier = map_get(&state->api_sets, name);
    const char *host = earlier && !earlier->object->unloaded
                           ? earlier->object->soname
                           : pe_api_set_host(process->arena, state->windows.api_schema, name);
    if (host && dll_named(process, host))
        dll_reuse(request, dll_named(process, host));
    else if (host ? !take_from_system(process, request, VIA_API_SET, host) : !state->windows.api_schema.size)
        request->assumed = true;
    if (request->object)
        map_put(process->arena, &state->api_sets, name, request);
    return host || request->assumed;
}

/* Windows can extend its schema, and Wine's is incomplete, so a set that is not listed may still load. */
static void doubt_api_set(struct process *process, struct request *request)
{
    request->assumed = true;
    dll_cannot_tell(process,
                    str_format(process->arena, "whether this Windows has the API set %s: its schema does not list it",
                               request->name));
}

static void resolve_path(struct process *process, struct request *request, const char *path)
{
    struct attempt attempt = {.via = VIA_DIRECT, .path = windows_redirect(process, host_absolute(process->host, path))};
    struct image *image = dll_probe(process, request, attempt);
    if (image)
        dll_accept(process, request, image);
}

void dll_resolve(struct process *process, struct request *request, struct dll_search search)
{
    const char *name = dll_file_name(process->arena, request->name);
    bool is_bare = !strchr(name, '\\');
    request->ignores_path = search.flags & DLL_SEARCH_ANY;
    if ((is_bare && pe_is_api_set(name) && resolve_api_set(process, request, name)) ||
        side_by_side_resolve(process, request, name))
        return;
    if (is_bare && dll_named(process, name))
        dll_reuse(request, dll_named(process, name));
    else if (path_is_absolute(name) || *name == '\\')
        resolve_path(process, request, name);
    else if (!is_bare || !windows_knows(process, name) || !take_from_system(process, request, VIA_KNOWN_DLL, name))
        search_folders(process, request, search, name);
    if (!request_failed(request) || request_refusal(request) || !is_bare)
        return;
    if (pe_is_api_set(name))
        doubt_api_set(process, request);
    else
        request->assumed = strings_have(&process->options->assumed, case_fold(process->arena, name)) ||
                           side_by_side_may_supply(process, request, name);
}
