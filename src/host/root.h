/* Private to host/. */
#pragma once

#include "host/host.h"

/* Makes a new host the machine whose files are in this folder, with that machine's usual variables. A folder that holds
 * Windows\System32 is drive C: of a Windows machine. */
void host_enter_root(struct host *host, const char *root);
