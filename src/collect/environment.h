/* The variables that bear on loading. */
#pragma once

#include "facts/facts.h"
#include "host/host.h"

struct environment *environment_collect(struct host *host);
/* As NAME=value. */
string_list environment_misspelt(const struct host *host);
