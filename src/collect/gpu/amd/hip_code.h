#pragma once

#include "facts/hip_code.h"
#include "loader/image.h"

/* The stores of the library at this path, as the loader has it. A store's list may end at the first code that runs on
 * the target, which saves reading the rest. */
code_store_list hip_code_read(struct catalog *catalog, struct host *host, const char *path, const char *target);
