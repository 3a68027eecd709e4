/* Windows folds ".." as text before it follows any link, and ignores letter case. So the caches and the overlay go by
 * path_key, and a node's path has the spelling on disk. */
#include "host/windows_find.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "host/folder.h"
#include "host/system.h"

#include <errno.h>

enum { MOST_LINKS = 63, LONGEST_PATH = 32767 }; /* as in Windows */

const char *windows_outer_path(const struct host *host, const char *real_path)
{
    const char *rest = path_below(path_with_slashes(host->arena, real_path), ROOTS_DRIVE);
    /* The dot follows a root that is a link. */
    return rest ? path_join(host->arena, host->root, *rest ? rest : ".") : "";
}

/* The file system that holds a root may heed case. Of two names that differ only in it, the first is taken. */
static const char *name_on_disk(struct host *host, const char *folder, const char *name)
{
    struct arena *arena = host->arena;
    struct map *spellings = map_get(&host->shared->spellings, folder);
    if (!spellings) {
        spellings = arena_alloc(arena, sizeof *spellings);
        EACH (entry, &host_list_real(host, folder)->names) {
            const char *key = case_fold(arena, entry);
            if (!map_get(spellings, key))
                map_put(arena, spellings, key, (void *)entry);
        }
        map_put(arena, &host->shared->spellings, folder, spellings);
    }
    const char *spelling = map_get(spellings, case_fold(arena, name));
    return spelling ? spelling : name;
}

/* A drive or a share has no folder. */
static const struct node *node_in(struct host *host, const struct node *folder, const char *name)
{
    struct arena *arena = host->arena;
    const char *path = folder ? path_join(arena, folder->path, name) : name;
    const char *key = path_key(arena, path);
    struct node *node = map_get(&host->overlay, key);
    if (!node)
        node = map_get(&host->shared->nodes, key);
    if (!node) {
        if (folder && host->root)
            path = path_join(arena, folder->path, name_on_disk(host, folder->path, name));
        node = system_read_node(host, path);
        map_put(arena, &host->shared->nodes, key, node);
    }
    return node;
}

/* Linux shows a junction as a link to where the drive is mounted. */
static const char *link_target(struct host *host, const struct node *link)
{
    const char *on_drive = path_below(link->link, host->root);
    if (on_drive)
        return path_join(host->arena, ROOTS_DRIVE, on_drive);
    return path_join(host->arena, path_folder(host->arena, link->path), link->link);
}

/* Windows lets everyone pass through a folder that they may not even look at, such as the top of a share of homes. */
static bool may_pass(const struct host *host, const struct node *node)
{
    return node_is_folder(node) || (node->error == EACCES && !host->root);
}

/* Many paths share a folder. The walk starts there if it was reached before, with no link on the way. */
static const struct node *start_of_walk(struct host *host, const char *path, const char **rest)
{
    const char *folder = path_folder(host->arena, path);
    const struct node *node = host->overlay.count ? NULL : map_get(&host->shared->nodes, path_key(host->arena, folder));
    const char *start = node ? folder : path_root(host->arena, path);
    *rest = path + strlen(start);
    *rest += **rest == '\\';
    return node ? node : node_in(host, NULL, start);
}

/* Stops at a link or an error. Leaves the parts after it in *rest. */
static const struct node *walk(struct host *host, const char *path, const char **rest)
{
    const struct node *node = start_of_walk(host, path, rest);
    while (**rest && may_pass(host, node)) {
        const char *name = str_until(host->arena, *rest, "\\");
        *rest += strlen(name);
        *rest += **rest == '\\';
        if (strpbrk(name, NOT_IN_WINDOWS_NAMES))
            return NEW(host->arena, struct node, .error = ENOENT, .path = node->path);
        node = node_in(host, node, name);
    }
    return node;
}

struct found windows_find(struct host *host, const char *path)
{
    struct found found = {.error = ELOOP, .real_path = path_root(host->arena, host->cwd)};
    if (!*path || strlen(path) > LONGEST_PATH)
        return (struct found){.error = *path ? ENAMETOOLONG : ENOENT, .real_path = found.real_path};
    path = host_absolute(host, path);
    for (unsigned links = 0; links <= MOST_LINKS; links++) {
        const char *rest = NULL;
        const struct node *node = walk(host, path, &rest);
        found.real_path = node->path;
        if (!node->link) {
            found.error = node->error ? node->error : *rest ? ENOTDIR : 0;
            found.node = found.error ? NULL : node;
            break;
        }
        if (!*rest && !found.link)
            found.link = node->link;
        path = path_fold(host->arena, str_format(host->arena, "%s\\%s", link_target(host, node), rest));
    }
    return found;
}
