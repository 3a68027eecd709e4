/* On one thread, and for PE files in place of ELF. No file has a bit that makes it executable. */
#include "host/walk.h"

#include "base/path.h"
#include "host/win32/win32.h"

struct walk {
    struct host *host;
    const struct walk_plan *plan;
    const char *folder;
    string_list folders; /* all that have been found */
    struct walk_result result;
};

/* Reading a file that is only in the cloud would download it. */
static bool is_program(const struct walk *walk, const char *path, const WIN32_FIND_DATAW *entry)
{
    enum { NOT_ON_DISK = FILE_ATTRIBUTE_OFFLINE | 0x400000 /* FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS */ };
    if (entry->dwFileAttributes & NOT_ON_DISK)
        return false;
    char magic[2];
    CLOSED_AT_END HANDLE file = win32_open(host_outer_path(walk->host, path), GENERIC_READ, 0);
    return system_read_at(descriptor_of(file), magic, sizeof magic, 0) == sizeof magic && !memcmp(magic, "MZ", 2);
}

static void add_entry(void *context, const char *name, const WIN32_FIND_DATAW *entry)
{
    struct walk *walk = context;
    struct arena *arena = walk->host->arena;
    const char *path = path_join(arena, walk->folder, name);
    enum walk_test test = walk->plan->test_for(name);
    if (win32_is_link(entry->dwFileAttributes, entry->dwReserved0)) {
        if (test == WALK_ALWAYS)
            list_add(arena, &walk->result.links, path);
    } else if (entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
        list_add(arena, walk->plan->leaves_out(path) ? &walk->result.left_out : &walk->folders, path);
    } else if (test == WALK_ALWAYS || (test == WALK_IF_ELF && is_program(walk, path, entry))) {
        list_add(arena, &walk->result.files, path);
    }
}

struct walk_result host_walk(struct host *host, const struct walk_plan *plan)
{
    struct walk walk = {.host = host, .plan = plan, .folders = plan->tops};
    for (size_t i = 0; i < walk.folders.count; i++) {
        walk.folder = walk.folders.items[i];
        int error = win32_list(host_outer_path(host, walk.folder), add_entry, &walk);
        if (error && error != ENOENT && error != ENOTDIR)
            list_add(host->arena, &walk.result.failures,
                     NEW(host->arena, struct walk_failure, .path = walk.folder, .error = error));
        plan->progress(plan->context, walk.result.files.count);
    }
    strings_sort(&walk.result.files);
    strings_sort(&walk.result.links);
    strings_sort(&walk.result.left_out);
    return walk.result;
}

bool host_is_kernel_folder(struct host *host, const char *real_path)
{
    (void)host;
    (void)real_path;
    return false;
}
