/* Resolves paths as the kernel does, but inside the root and through the overlay (see host.h). */
#pragma once

#include "host/host.h"

#include <stdint.h>

/* The bits of a file's mode, with the numbers that every Unix uses. */
enum {
    MODE_TYPE = 0170000,
    MODE_LINK = 0120000,
    MODE_FILE = 0100000,
    MODE_FOLDER = 0040000,
    MODE_SETUID = 04000,
    MODE_SETGID = 02000,
    MODE_STICKY = 01000,
    MODE_OWNER_EXECUTE = 0100,
    MODE_GROUP_WRITE = 020,
    MODE_GROUP_EXECUTE = 010,
    MODE_OTHERS_READ = 04,
    MODE_OTHERS_WRITE = 02,
    MODE_OTHERS_EXECUTE = 01,
    MODE_ANY_EXECUTE = 0111,
};

enum { ACCESS_READ = 4, ACCESS_WRITE = 2, ACCESS_EXECUTE = 1 };

/* What lstat returns for one path. For a link, only the mode and the target are set. */
struct node {
    int error;
    unsigned mode;
    user_id uid;
    group_id gid;
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    uint64_t mount; /* a number of its own for each mount, or zero if the kernel does not tell */
    const char *link;
    const char *path;
    bool is_in_cloud; /* only its name is here, and Windows downloads it when it is read */
};

static inline bool node_is_file(const struct node *node)
{
    return (node->mode & MODE_TYPE) == MODE_FILE;
}

static inline bool node_is_folder(const struct node *node)
{
    return (node->mode & MODE_TYPE) == MODE_FOLDER;
}

struct found {
    int error;               /* a positive errno, as open would give it */
    const char *real_path;   /* after an error: how far the walk got */
    const struct node *node; /* null after an error */
    const char *link;        /* what the path's last part says, if that is a link */
};

/* The path from the current folder. On Windows it is folded too, and base/path.h then knows its style. */
const char *host_absolute(const struct host *host, const char *path);
struct found host_find(struct host *host, const char *path);
/* Null if there is none. */
const char *host_real_path(struct host *host, const char *path);
/* The path with its folder resolved and its last part left alone. */
const char *host_in_real_folder(struct host *host, const char *path);
bool host_exists(struct host *host, const char *path);
bool host_is_file(struct host *host, const char *path);
bool host_is_folder(struct host *host, const char *path);

/* access(2) for our own user, with ACCESS_ bits. */
bool host_allows(struct host *host, const char *path, int access_mode);
/* The errno with which access(2) refuses, or zero. */
int host_refusal(struct host *host, const char *path, int access_mode);
/* The first part of a real path whose mode bits keep another user from reading the file, or null. */
const char *host_barrier_for(struct host *host, const char *real_path, user_id uid, group_id gid);

/* These add to the overlay: they change what this host and its later forks see, and nothing on disk. */
void host_imagine_link(struct host *host, const char *path, const char *target);
void host_imagine_folder(struct host *host, const char *path);
/* It can be found, but not read. */
void host_imagine_copy(struct host *host, const char *path, const char *original);
void host_imagine_gone(struct host *host, const char *path);
