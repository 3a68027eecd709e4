/* The one place where another program is started. */
#pragma once

#include "host/host.h"

/* What the command prints, in this environment or with null in ours. Null if it fails, outlasts the limit, or the host
 * is a root. */
const char *host_ask(const struct host *host, const string_list *command, const string_list *environment,
                     int limit_in_seconds);
