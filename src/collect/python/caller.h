/* Where a live Python that asks about itself differs from one that has just started. */
#pragma once

#include "collect/target.h"

/* If this is the caller's interpreter, gives it the caller's module path. */
void python_take_callers_path(struct host *host, struct python *python);
/* The loader reuses a loaded library of the same soname, wherever a search would lead. This adds to the target's
 * companions each one of the caller's for which the load took another file, or none. Returns whether it added any. */
bool python_add_callers_libraries(const struct collector *collector, struct resolved_target *resolved,
                                  const struct load *load);
