#include "host/host.h"

#include "host/shared.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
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
    host->root = root;
    host->cwd = "/";
    host_setenv(host, "PATH", ROOTS_PATH);
    return 0;
}

int host_open(struct host *host, struct arena *arena, const char *root)
{
    *host = (struct host){.arena = arena, .uid = getuid(), .gid = getgid()};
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

void host_close(struct host *host)
{
    host_close_files(host);
}

struct host *host_fork(const struct host *host)
{
    struct host *fork = arena_copy(host->arena, host, sizeof *host);
    fork->environment.capacity = fork->environment.count; /* so that adding to it copies it */
    fork->overlay = map_copy(host->arena, &host->overlay);
    return fork;
}

static const char *value_in(const char *assignment, const char *name)
{
    return str_after(str_after(assignment, name), "=");
}

const char *host_getenv(const struct host *host, const char *name)
{
    EACH (assignment, &host->environment)
        if (value_in(assignment, name))
            return value_in(assignment, name);
    return NULL;
}

void host_setenv(struct host *host, const char *name, const char *value)
{
    string_list kept = {0};
    EACH (assignment, &host->environment)
        if (!value_in(assignment, name))
            list_add(host->arena, &kept, assignment);
    if (value)
        list_add(host->arena, &kept, str_format(host->arena, "%s=%s", name, value));
    host->environment = kept;
}

void host_putenv(struct host *host, const char *assignment)
{
    const char *name = str_until(host->arena, assignment, "=");
    host_setenv(host, name, value_in(assignment, name));
}

void host_put_all(struct host *host, const string_list *assignments)
{
    struct arena *arena = host->arena;
    struct map last = {0};
    for (size_t i = 0; i < assignments->count; i++)
        map_put(arena, &last, str_until(arena, assignments->items[i], "="), (void *)&assignments->items[i]);
    string_list kept = {0};
    EACH (assignment, &host->environment)
        if (!map_get(&last, str_until(arena, assignment, "=")))
            list_add(arena, &kept, assignment);
    for (size_t i = 0; i < assignments->count; i++)
        if (map_get(&last, str_until(arena, assignments->items[i], "=")) == &assignments->items[i])
            list_add(arena, &kept, assignments->items[i]);
    host->environment = kept;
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
