/* The user, folder, environment and privileges that a host starts with. */
#include "host/root.h"
#include "host/shared.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int enter_root(struct host *host, const char *root)
{
    struct stat status;
    /* The slash makes a link to a folder, such as /proc/PID/root, count as that folder. */
    if (!*root || stat(str_format(host->arena, "%s/.", root), &status) != 0)
        return *root ? -errno : -ENOENT;
    host_enter_root(host, root);
    /* A drive's links name their targets by the real path outside. */
    char real[PATH_MAX];
    if (host_is_windows(host) && realpath(root, real))
        host->root = str_format(host->arena, "%s", real);
    return 0;
}

int host_open(struct host *host, struct arena *arena, const char *root)
{
    *host = (struct host){.arena = arena, .os = os_descriptor(OS_LINUX), .uid = getuid(), .gid = getgid()};
    host->shared = NEW(arena, struct host_shared, .descriptor = -1);
    if (root)
        return enter_root(host, root);
    char cwd[PATH_MAX];
    /* In a folder that was deleted, no relative path finds anything. */
    host->cwd = getcwd(cwd, sizeof cwd) && cwd[0] == '/' ? str_format(arena, "%s", cwd) : "/(deleted)";
    for (char **assignment = environ; assignment && *assignment; assignment++)
        list_add(arena, &host->environment, *assignment);
    return 0;
}

bool host_is_administrator(void)
{
    enum { VERSION_3 = 0x20080522, SYS_ADMIN = 21 };
    uint32_t header[2] = {VERSION_3, 0};
    uint32_t sets[6] = {0}; /* effective, permitted and inheritable, twice */
    return syscall(SYS_capget, header, sets) != 0 || (sets[0] >> SYS_ADMIN & 1);
}

bool host_forbids_new_privileges(const struct host *host)
{
    return !host->root && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
}
