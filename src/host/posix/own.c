#include "host/own.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

const enum os own_os = OS_LINUX;

const char *own_variable(const char *name)
{
    return getenv(name);
}

string_list own_environment(void)
{
    string_list environment = {.items = (const char **)environ};
    while (environ && environ[environment.count])
        environment.count++;
    return environment;
}

const char *own_host_name(struct arena *arena)
{
    struct utsname names;
    return uname(&names) == 0 && *names.nodename ? str_format(arena, "%s", names.nodename) : NULL;
}

bool own_user_is_root(void)
{
    return geteuid() == 0;
}
