/* The variables that affect loading. */
#pragma once

#include "facts/facts.h"
#include "loader/image.h"

struct environment *environment_collect(struct catalog *catalog, struct host *host);
/* As NAME=value. */
string_list environment_misspelt(const struct host *host);
