/* Private to host/. */
#pragma once

#include "host/walk.h"

/* host_walk for a Windows host. It lists the files whose test is WALK_ALWAYS, and uses one thread. */
struct walk_result windows_walk(struct host *host, const struct walk_plan *plan);
