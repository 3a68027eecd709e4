#include "host/find.h"

#include "base/path.h"
#include "host/shared.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct walk {
    struct host *host;
    char at[PATH_MAX]; /* a real path; empty at the root */
    size_t length;
    const struct node *node;
    const char *rest;
    unsigned links;
    const char *last_part_link;
};

const char *host_outer_path(const struct host *host, const char *real_path)
{
    return host->root ? str_format(host->arena, "%s%s", host->root, real_path) : real_path;
}

static struct node *read_node(struct host *host, const char *real_path)
{
    const char *outer = host_outer_path(host, real_path);
    struct stat status;
    if (lstat(outer, &status) != 0)
        return NEW(host->arena, struct node, .error = errno);
    struct node *node =
        NEW(host->arena, struct node, .mode = status.st_mode, .uid = status.st_uid, .gid = status.st_gid,
            .device = status.st_dev, .inode = status.st_ino, .size = (uint64_t)status.st_size);
    if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX];
        ssize_t length = readlink(outer, target, sizeof target);
        node->error = length < 0 ? errno : 0;
        node->link = length < 0 ? NULL : str_copy(host->arena, target, (size_t)length);
    }
    return node;
}

static const struct node *node_at(struct host *host, const char *real_path)
{
    struct node *node = map_get(&host->overlay, real_path);
    if (!node)
        node = map_get(&host->shared->nodes, real_path);
    if (!node) {
        node = read_node(host, real_path);
        map_put(host->arena, &host->shared->nodes, str_copy(host->arena, real_path, strlen(real_path)), node);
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
    if (!S_ISDIR(walk->node->mode))
        return walk->node->error ? walk->node->error : ENOTDIR;
    const char *name = walk->rest + strspn(walk->rest, "/");
    size_t length = strcspn(name, "/");
    walk->rest = name + length;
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

struct found host_find(struct host *host, const char *path)
{
    struct walk walk;
    walk.host = host;
    walk.rest = path_join(host->arena, host->cwd, path);
    walk.links = 0;
    walk.last_part_link = NULL;
    cut_to(&walk, 0);
    int error = *path ? 0 : ENOENT;
    while (!error && *walk.rest)
        error = take_step(&walk);
    const char *real_path = walk.length ? str_copy(host->arena, walk.at, walk.length) : "/";
    return (struct found){error, real_path, error ? NULL : walk.node, walk.last_part_link};
}

const char *host_real_path(struct host *host, const char *path)
{
    struct found found = host_find(host, path);
    return found.error ? NULL : found.real_path;
}

const char *host_in_real_folder(struct host *host, const char *path)
{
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
    return node && S_ISREG(node->mode);
}

bool host_is_folder(struct host *host, const char *path)
{
    const struct node *node = host_find(host, path).node;
    return node && S_ISDIR(node->mode);
}

bool host_allows(struct host *host, const char *path, int access_mode)
{
    struct found found = host_find(host, path);
    if (!found.node)
        return false;
    if (host->root && access_mode == X_OK) /* access would count our own noexec mounts */
        return found.node->mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    return map_get(&host->overlay, found.real_path) || access(host_outer_path(host, found.real_path), access_mode) == 0;
}

static bool mode_allows(const struct node *node, uid_t uid, gid_t gid, mode_t for_others)
{
    if (node->uid == uid)
        return node->mode & for_others << 6;
    return node->mode & (node->gid == gid ? for_others << 3 : for_others);
}

const char *host_barrier_for(struct host *host, const char *real_path, uid_t uid, gid_t gid)
{
    const char *barrier = NULL;
    for (const char *part = real_path; uid != 0 && !str_eq(part, "/"); part = path_folder(host->arena, part))
        if (!mode_allows(node_at(host, part), uid, gid, part == real_path ? S_IROTH : S_IXOTH))
            barrier = part;
    return barrier;
}

static void imagine(struct host *host, const char *path, struct node node)
{
    node.uid = host->uid;
    node.gid = host->gid;
    map_put(host->arena, &host->overlay, host_in_real_folder(host, path), arena_copy(host->arena, &node, sizeof node));
}

void host_imagine_link(struct host *host, const char *path, const char *target)
{
    imagine(host, path, (struct node){.mode = S_IFLNK | 0777, .link = target});
}

void host_imagine_folder(struct host *host, const char *path)
{
    if (host_exists(host, path) || str_eq(path, "/") || str_eq(path, "."))
        return;
    host_imagine_folder(host, path_folder(host->arena, path));
    imagine(host, path, (struct node){.mode = S_IFDIR | 0755});
}

void host_imagine_gone(struct host *host, const char *path)
{
    imagine(host, path, (struct node){.error = ENOENT});
}
