/* Private to host/. */
#pragma once

#include "host/host.h"

/* Makes a new host the machine whose files are in this folder, with that machine's usual variables. A folder that holds
 * Windows\System32 is drive C: of a Windows machine. `real_root` is the folder's absolute path, or null if it is known
 * to be Linux. */
void host_enter_root(struct host *host, const char *root, const char *real_root);
