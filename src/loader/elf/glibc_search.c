#include "base/path.h"
#include "loader/elf/glibc.h"

#include <errno.h>

struct search {
    struct process *process;
    struct request *request;
    struct module *requester;
    const char *name;
    bool over; /* it loaded, or the loader gave up */
};

/* In secure mode, a preload that is named without a path must be setuid itself. */
static bool wants_setuid_file(const struct search *search)
{
    return search->process->load.secure && search->request->asked == ASKED_PRELOAD && !strchr(search->name, '/');
}

/* Returns the errno of an open that failed. */
static int try_path(struct search *search, struct attempt place)
{
    struct process *process = search->process;
    struct attempt *attempt = probe_record(process, search->request, place);
    int error = 0;
    struct image *image = probe_open(process, attempt, &error);
    if (image && glibc_verify(process, search->request, image, attempt)) {
        if (wants_setuid_file(search) && !(image->node->mode & MODE_SETUID)) {
            attempt->outcome = OUTCOME_SECURE_MODE;
            attempt->detail = "is there, but a privileged program preloads only setuid libraries";
            return 0;
        }
        process_name(process, process_accept(process, search->request, attempt, image), search->name);
    }
    search->over = search->request->object || attempt->fatal;
    return error;
}

static void examine(struct process *process, struct search_folder *folder)
{
    if (folder->examined)
        return;
    folder->examined = true;
    if (!host_is_folder(process->host, *folder->path ? folder->path : "."))
        return;
    folder->exists = true;
    EACH (subfolder, &process->elf->hwcaps.subfolders) {
        const char *path = path_join(process->arena, folder->path, subfolder);
        if (host_is_folder(process->host, path))
            list_add(process->arena, &folder->subfolders, path);
    }
}

/* Returns whether the loader goes on to the next folder of the list. */
static bool try_folder(struct search *search, struct search_folder *folder, struct attempt place)
{
    struct process *process = search->process;
    examine(process, folder);
    EACH (subfolder, &folder->subfolders) {
        struct attempt within = place;
        within.path = path_join(process->arena, subfolder, search->name);
        try_path(search, within);
        if (search->over)
            return false;
    }
    int error = try_path(search, place);
    bool tolerated = !error || error == ENOENT || error == EACCES || (error == ENOTDIR && glibc_since(process, "2.39"));
    /* An absolute entry that is not a folder is dropped, but a relative one always counts as existing. */
    bool ends_list = !tolerated && (folder->exists || folder->path[0] != '/');
    list_last(&search->request->attempts)->ends_list = ends_list;
    return !ends_list;
}

static void try_list(struct search *search, const search_list *list, enum via via, const struct module *owner,
                     const char *excluded_because)
{
    EACH (folder, list) {
        if (search->over)
            return;
        struct attempt place = {.via = via,
                                .owner = owner ? &owner->object : NULL,
                                .folder = folder->path,
                                .path = path_join(search->process->arena, folder->path, search->name)};
        if (folder->exclusion)
            probe_excluded(search->process, search->request, place, folder->exclusion, folder->reason);
        else if (excluded_because)
            probe_excluded(search->process, search->request, place, OUTCOME_PASSED_OVER, excluded_because);
        else if (!try_folder(search, folder, place))
            excluded_because = "an earlier entry made the loader drop the rest of this list";
    }
}

static void try_inherited_rpaths(struct search *search)
{
    const struct module *program = search->process->elf->program;
    for (const struct module *owner = search->requester; owner; owner = owner->parent) {
        if (!owner->object.has_runpath)
            try_list(search, &owner->folders, VIA_RPATH, owner, NULL);
        if (owner == program)
            return;
    }
    if (program && !program->object.has_runpath)
        try_list(search, &program->folders, VIA_RPATH, program, NULL);
}

static void try_cache(struct search *search, const char *no_defaults)
{
    struct process *process = search->process;
    struct attempt place = {.via = VIA_CACHE, .path = glibc_cache_answer(process, search->name)};
    if (!place.path) {
        place.outcome = OUTCOME_ABSENT;
        place.detail = process->elf->cache_problem ? process->elf->cache_problem : "has no entry for it";
        probe_record(process, search->request, place);
    } else if (no_defaults && glibc_in_default_folder(process, place.path)) {
        probe_excluded(process, search->request, place, OUTCOME_PASSED_OVER, no_defaults);
    } else {
        try_path(search, place);
    }
}

static void search_by_name(struct search *search)
{
    struct process *process = search->process;
    const struct module *requester = search->requester;
    bool has_runpath = requester && requester->object.has_runpath;
    const char *no_defaults = NULL;
    if (requester && (elf_tag(requester->image->elf, DT_FLAGS_1) & DF_1_NODEFLIB))
        no_defaults = "what asks for it was linked with -z nodefaultlib";
    if (!has_runpath)
        try_inherited_rpaths(search);
    try_list(search, &process->elf->library_path, VIA_ENV, NULL, NULL);
    if (has_runpath)
        try_list(search, &requester->folders, VIA_RUNPATH, requester, NULL);
    if (!search->over && !wants_setuid_file(search))
        try_cache(search, no_defaults);
    try_list(search, &process->elf->default_folders, VIA_DEFAULT, NULL, no_defaults);
}

/* Returns whether the name can be used. */
static bool expand_name(struct search *search)
{
    struct process *process = search->process;
    bool is_dependency = search->request->asked == ASKED_NEEDED;
    if (!glibc_has_token(search->name) || !search->requester || (!is_dependency && !strchr(search->name, '/')))
        return true;
    struct search_folder expanded = glibc_expand(process, search->requester, search->name);
    search->name = expanded.path;
    if (process->load.secure && is_dependency) {
        expanded.exclusion = OUTCOME_SECURE_MODE;
        expanded.reason = "a privileged program may not need a name with a $ token in it";
    }
    if (expanded.exclusion)
        probe_excluded(process, search->request, (struct attempt){.via = VIA_DIRECT, .path = search->name},
                       expanded.exclusion, expanded.reason);
    return !expanded.exclusion;
}

void glibc_resolve(struct process *process, struct request *request, struct module *requester)
{
    struct search search = {
        .process = process, .request = request, .requester = requester, .name = request->name, .over = false};
    if (!expand_name(&search))
        return;
    const struct module *loaded = process_named(process, search.name);
    if (loaded)
        process_reuse(request, loaded);
    else if (strchr(search.name, '/'))
        try_path(&search, (struct attempt){.via = VIA_DIRECT, .path = search.name});
    else
        search_by_name(&search);
}
