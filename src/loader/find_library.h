/* What Python's ctypes asks of a process, beyond dlopen. */
#pragma once

#include "loader/process.h"

/* What ctypes.util.find_library gives for a stem such as "zbar": a soname, or null. */
const char *process_find_library(struct process *process, const char *stem);
/* Records that it gave none, as a request for libSTEM.so that fails. */
void process_note_failed_search(struct process *process, const char *stem, enum need need, const char *purpose);
/* Whether dlsym finds the symbol through this object's handle. */
bool process_defines(struct process *process, const struct object *opened, const char *symbol);
