#include "host/identity.h"

#include "host/own.h"
#include "host/system.h"

#include <ctype.h>

const char *host_name(struct arena *arena)
{
    const char *own = own_host_name(arena);
    char *name = str_format(arena, "%s", own ? own : "unnamed");
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '.')
            *at = '-';
    return name;
}

bool host_glance(struct host *host, const char *path)
{
    return host->root || host_is_windows(host) ? host_exists(host, path) : system_access(path, 0) == 0;
}
