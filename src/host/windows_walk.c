#include "host/windows_walk.h"

#include "base/path.h"
#include "host/system.h"
#include "host/workers.h"

#include <errno.h>

struct walker {
    struct arena *kept;
    struct host *reader; /* whose memory is freed after each folder */
    const struct walk_plan *plan;
    const char *folder;
    uint64_t device; /* of its top */
    string_list waiting;
    struct walk_result result;
};

static void add_entry(void *context, const char *name, enum entry_kind kind)
{
    struct walker *walker = context;
    bool is_wanted = walker->plan->test_for(name) == WALK_ALWAYS;
    if ((kind == ENTRY_OTHER && !is_wanted) || str_eq(name, ".") || str_eq(name, "..") ||
        strpbrk(name, NOT_IN_WINDOWS_NAMES))
        return;
    const char *path = path_join(walker->kept, walker->folder, name);
    const struct node *node = system_read_node(walker->reader, path);
    struct walk_result *result = &walker->result;
    if (node_is_folder(node)) {
        /* A folder that may not be opened does not show its volume. */
        bool is_mount = node->device && walker->device && node->device != walker->device;
        string_list *list = walker->plan->leaves_out(path) ? &result->left_out
                            : is_mount                     ? &result->mounts
                                                           : &walker->waiting;
        list_add(walker->kept, list, path);
    } else if (is_wanted && node->link) {
        list_add(walker->kept, &result->links, path);
    } else if (is_wanted && node->is_in_cloud) {
        list_add(walker->kept, &result->in_cloud, path);
    } else if (is_wanted && (node_is_file(node) || node->error == EACCES)) {
        list_add(walker->kept, &result->files, path);
    }
}

static void read_folder(struct host *host, struct walker *walker)
{
    struct arena scratch = {.exhausted = host->arena->exhausted};
    walker->reader = host_apart(host, &scratch);
    int error = system_list(walker->reader, walker->folder, add_entry, walker);
    walker->reader = NULL;
    arena_free(&scratch);
    if (error && error != ENOENT && error != ENOTDIR)
        list_add(host->arena, &walker->result.failures,
                 NEW(host->arena, struct walk_failure, .path = walker->folder, .error = error));
}

struct walk_result windows_walk(struct host *host, const struct walk_plan *plan)
{
    struct walker walker = {.kept = host->arena, .plan = plan};
    EACH (top, &plan->tops) {
        walker.device = host_find(host, top).node->device;
        walker.waiting = strings_of_one(host->arena, top);
        for (size_t i = 0; i < walker.waiting.count; i++) {
            walker.folder = walker.waiting.items[i];
            read_folder(host, &walker);
            plan->progress(plan->context, walker.result.files.count);
        }
    }
    strings_sort(&walker.result.files);
    strings_sort(&walker.result.links);
    strings_sort(&walker.result.left_out);
    strings_sort(&walker.result.mounts);
    strings_sort(&walker.result.in_cloud);
    return walker.result;
}
