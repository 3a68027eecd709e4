/* A file in /dev through which a GPU is reached, and whether this user may open it. */
#pragma once

#include <stdbool.h>

/* What refuses a device node: its mode bits, a device cgroup, or a security module such as SELinux. */
enum node_barrier { BARRIER_MODE, BARRIER_CGROUP, BARRIER_POLICY };

/* The group whose members may open a node. */
struct node_group {
    unsigned id;
    const char *name; /* null if /etc/group has none with that number */
    const char *user; /* the name of the user who is kept out, or null */
    bool has_user;    /* /etc/group lists that user, so the process is older than the entry */
};

struct device_node {
    const char *path;
    bool exists;
    bool denied;
    enum node_barrier barrier;      /* if it is denied */
    const struct node_group *group; /* if it is denied, and that group would be let in; or null */
};

/* As a scheduler or a container does with the GPUs of others. */
static inline bool node_is_withheld(const struct device_node *node)
{
    return !node->exists || (node->denied && node->barrier == BARRIER_CGROUP);
}
