/* The one place where another program is started. */
#pragma once

#include "host/host.h"

/* What the command prints, in our own environment. Null if it fails, outlasts the limit, or the host is a root. */
const char *host_ask(const struct host *host, const string_list *command, int limit_in_seconds);
