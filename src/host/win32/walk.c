#include "host/windows_walk.h"

struct walk_result host_walk(struct host *host, const struct walk_plan *plan)
{
    return windows_walk(host, plan);
}

bool host_is_kernel_folder(struct host *host, const char *real_path)
{
    (void)host;
    (void)real_path;
    return false;
}
