#include "collect/gpu/device_node.h"

#include "collect/installers.h"
#include "host/find.h"

#include <errno.h>

enum { OPEN_TO_ALL = 0666, OPEN_TO_GROUP = 0060 };

static const struct node_group *read_group(struct host *host, group_id id)
{
    struct arena *arena = host->arena;
    string_list user = account_with(host, "/etc/passwd", 2, str_format(arena, "%u", host->uid));
    string_list entry = account_with(host, "/etc/group", 2, str_format(arena, "%u", id));
    string_list members = str_words(arena, entry.count ? entry.items[3] : NULL, ",");
    return NEW(arena, struct node_group, .id = id, .name = entry.count ? entry.items[0] : NULL,
               .user = user.count ? user.items[0] : NULL,
               .has_user = user.count && strings_have(&members, user.items[0]));
}

/* The mode bits and security modules refuse with EACCES, and a device cgroup with EPERM. */
const struct device_node *device_node_read(struct host *host, const char *path)
{
    const struct node *file = host_find(host, path).node;
    /* An image's modes say nothing about the user who will run it. */
    int refusal = file && !host->root ? host_refusal(host, path, ACCESS_READ | ACCESS_WRITE) : 0;
    refusal = refusal == EACCES && host->is_elevated ? 0 : refusal;
    struct device_node *node =
        NEW(host->arena, struct device_node, .path = path, .exists = file != NULL, .denied = refusal != 0);
    if (refusal == EPERM)
        node->barrier = BARRIER_CGROUP;
    else if (refusal == EACCES && (file->mode & OPEN_TO_ALL) == OPEN_TO_ALL)
        node->barrier = BARRIER_POLICY;
    else if (refusal == EACCES && (file->mode & OPEN_TO_GROUP) == OPEN_TO_GROUP)
        node->group = read_group(host, file->gid);
    return node;
}
