/* Finds the copies and other versions of a library in the places that were searched. */
#pragma once

#include "collect/loader/places.h"
#include "loader/image.h"

copy_list copies_find(struct catalog *catalog, struct host *host, const struct places *places,
                      const struct target *target, const char *name);
/* The same on Windows. */
copy_list dll_copies_find(struct catalog *catalog, struct host *host, const struct places *places,
                          const struct load *load, const char *name);
