#include "host/find.h"

#include "base/path.h"
#include "host/system.h"
#include "host/windows_find.h"

#include <errno.h>

enum { MOST_LINKS = 40, LONGEST_PATH = 4096 }; /* as in Linux */

struct walk {
    struct host *host;
    char at[LONGEST_PATH]; /* a real path; empty at the root */
    size_t length;
    const struct node *node;
    const char *rest;
    unsigned links;
    const char *last_part_link;
};

const char *host_outer_path(const struct host *host, const char *real_path)
{
    if (host->root && host_is_windows(host))
        return windows_outer_path(host, real_path);
    return host->root ? str_format(host->arena, "%s%s", host->root, real_path) : real_path;
}

static const struct node *node_at(struct host *host, const char *real_path)
{
    struct node *node = map_get(&host->overlay, real_path);
    if (!node)
        node = map_get(&host->shared->nodes, real_path);
    if (!node) {
        node = system_read_node(host, real_path);
        map_put(host->arena, &host->shared->nodes, node->path, node);
    }
    return node;
}

static void cut_to(struct walk *walk, size_t length)
{
    walk->length = length;
    walk->at[length] = '\0';
    walk->node = node_at(walk->host, length ? walk->at : "/");
}

static void go_up(struct walk *walk)
{
    const char *slash = strrchr(walk->at, '/');
    cut_to(walk, slash ? (size_t)(slash - walk->at) : 0);
}

static int follow_link(struct walk *walk)
{
    const char *target = walk->node->link;
    if (!*walk->rest && !walk->last_part_link)
        walk->last_part_link = target;
    if (++walk->links > MOST_LINKS)
        return ELOOP;
    walk->rest = *walk->rest ? str_format(walk->host->arena, "%s%s", target, walk->rest) : target;
    if (target[0] == '/')
        cut_to(walk, 0);
    else
        go_up(walk);
    return 0;
}

static int take_step(struct walk *walk)
{
    if (!node_is_folder(walk->node))
        return walk->node->error ? walk->node->error : ENOTDIR;
    const char *name = walk->rest;
    while (*name == '/')
        name++;
    walk->rest = strchrnul(name, '/');
    size_t length = (size_t)(walk->rest - name);
    if (length <= 2 && strspn(name, ".") == length) {
        if (length == 2)
            go_up(walk);
        return 0;
    }
    if (walk->length + 1 + length >= sizeof walk->at)
        return ENAMETOOLONG;
    walk->at[walk->length] = '/';
    memcpy(walk->at + walk->length + 1, name, length);
    cut_to(walk, walk->length + 1 + length);
    return walk->node->link ? follow_link(walk) : walk->node->error;
}

/* Where a walk ended. Paths below it go on from there. */
struct end {
    struct found found;
    unsigned links;
};

static struct end walk_from(struct host *host, const struct end *start, const char *rest)
{
    struct walk walk;
    walk.host = host;
    walk.rest = rest;
    walk.links = start ? start->links : 0;
    walk.last_part_link = NULL;
    walk.length = start && start->found.real_path[1] ? strlen(start->found.real_path) : 0;
    memcpy(walk.at, start ? start->found.real_path : "", walk.length);
    walk.at[walk.length] = '\0';
    walk.node = start ? start->found.node : node_at(host, "/");
    int error = 0;
    while (!error && *walk.rest)
        error = take_step(&walk);
    return (struct end){.found = {.error = error,
                                  .real_path = walk.node->path,
                                  .node = error ? NULL : walk.node,
                                  .link = walk.last_part_link},
                        .links = walk.links};
}

static struct map *ends_of(struct host *host)
{
    struct host_shared *shared = host->shared;
    if (host->overlay.count && host->overlay.slots != shared->imagined_for) {
        shared->imagined_ends = (struct map){0};
        shared->imagined_for = host->overlay.slots;
    }
    return host->overlay.count ? &shared->imagined_ends : &shared->ends;
}

static const struct end *remember(struct host *host, const char *path, struct end end)
{
    struct end *kept = arena_copy(host->arena, &end, sizeof end);
    map_put(host->arena, ends_of(host), str_copy(host->arena, path, strlen(path)), kept);
    return kept;
}

/* Many paths share a folder, whose walk is done once. */
static struct end walk_by_folder(struct host *host, const char *path)
{
    char folder[LONGEST_PATH];
    size_t length = (size_t)(strrchr(path, '/') - path);
    if (length >= sizeof folder)
        return walk_from(host, NULL, path);
    memcpy(folder, path, length);
    folder[length] = '\0';
    const struct end *start = map_get(ends_of(host), folder);
    if (!start)
        start = remember(host, folder, walk_from(host, NULL, folder));
    if (start->found.error)
        return (struct end){.found = {.error = start->found.error, .real_path = start->found.real_path}};
    return walk_from(host, start, path + length);
}

const char *host_absolute(const struct host *host, const char *path)
{
    path = path_join(host->arena, host->cwd, path);
    return host_is_windows(host) ? path_fold(host->arena, path) : path;
}

struct found host_find(struct host *host, const char *path)
{
    if (host_is_windows(host))
        return windows_find(host, path);
    if (!*path)
        return (struct found){.error = ENOENT, .real_path = "/"};
    path = path_join(host->arena, host->cwd, path);
    return walk_by_folder(host, path).found;
}

const char *host_real_path(struct host *host, const char *path)
{
    struct found found = host_find(host, path);
    return found.error ? NULL : found.real_path;
}

const char *host_in_real_folder(struct host *host, const char *path)
{
    if (host_is_windows(host))
        path = host_absolute(host, path);
    const char *folder = host_real_path(host, path_folder(host->arena, path));
    return folder ? path_join(host->arena, folder, path_name(path)) : path;
}

bool host_exists(struct host *host, const char *path)
{
    return host_find(host, path).node != NULL;
}

bool host_is_file(struct host *host, const char *path)
{
    const struct node *node = host_find(host, path).node;
    return node && node_is_file(node);
}

bool host_is_folder(struct host *host, const char *path)
{
    const struct node *node = host_find(host, path).node;
    return node && node_is_folder(node);
}

int host_refusal(struct host *host, const char *path, int access_mode)
{
    struct found found = host_find(host, path);
    if (!found.node)
        return found.error;
    if (host_is_windows(host) && access_mode == ACCESS_EXECUTE) /* there is no such bit */
        return 0;
    if (host->root && access_mode == ACCESS_EXECUTE) /* access would count our own noexec mounts */
        return found.node->mode & MODE_ANY_EXECUTE ? 0 : EACCES;
    if (map_get(&host->overlay, path_key(host->arena, found.real_path)))
        return 0;
    return system_access(host_outer_path(host, found.real_path), access_mode);
}

bool host_allows(struct host *host, const char *path, int access_mode)
{
    return host_refusal(host, path, access_mode) == 0;
}

static bool mode_allows(const struct node *node, user_id uid, group_id gid, unsigned for_others)
{
    if (node->uid == uid)
        return node->mode & for_others << 6;
    return node->mode & (node->gid == gid ? for_others << 3 : for_others);
}

const char *host_barrier_for(struct host *host, const char *real_path, user_id uid, group_id gid)
{
    if (host_is_windows(host))
        return NULL;
    const char *barrier = NULL;
    for (const char *part = real_path; uid != 0 && !str_eq(part, "/"); part = path_folder(host->arena, part))
        if (!mode_allows(node_at(host, part), uid, gid, part == real_path ? MODE_OTHERS_READ : MODE_OTHERS_EXECUTE))
            barrier = part;
    return barrier;
}

static void imagine(struct host *host, const char *path, struct node node)
{
    node.uid = host->uid;
    node.gid = host->gid;
    node.path = host_in_real_folder(host, path);
    map_put(host->arena, &host->overlay, path_key(host->arena, node.path), arena_copy(host->arena, &node, sizeof node));
    host->shared->imagined_for = NULL;
}

void host_imagine_link(struct host *host, const char *path, const char *target)
{
    imagine(host, path, (struct node){.mode = MODE_LINK | 0777, .link = target});
}

void host_imagine_folder(struct host *host, const char *path)
{
    if (host_is_windows(host))
        path = host_absolute(host, path);
    if (host_exists(host, path) || path_is_root(path) || str_eq(path, "."))
        return;
    host_imagine_folder(host, path_folder(host->arena, path));
    imagine(host, path, (struct node){.mode = MODE_FOLDER | 0755});
}

void host_imagine_copy(struct host *host, const char *path, const char *original)
{
    const struct node *node = host_find(host, original).node;
    if (node)
        imagine(host, path, *node);
}

void host_imagine_gone(struct host *host, const char *path)
{
    imagine(host, path, (struct node){.error = ENOENT});
}
