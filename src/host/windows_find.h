/* Private to host/: paths on a Windows host. */
#pragma once

#include "host/find.h"

struct found windows_find(struct host *host, const char *path);
/* Where the root's folder has a path of its drive. */
const char *windows_outer_path(const struct host *host, const char *real_path);
