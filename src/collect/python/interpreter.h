/* A Python interpreter's module path, worked out from its files as it would work it out itself. */
#pragma once

#include "facts/facts.h"
#include "loader/image.h"

enum python_search { PYTHON_FOUND, PYTHON_ABSENT, PYTHON_NOT_PYTHON, PYTHON_OPAQUE, PYTHON_STORE_ALIAS };

/* The name is a program or an environment's folder; null means python3, else python, on PATH. An opaque one is a
 * wrapper script or a shim, or has an unknown layout. python->program is set unless it is absent. */
enum python_search python_find(struct catalog *catalog, struct host *host, const char *name, struct python *python);
bool python_is_interpreter(struct catalog *catalog, struct image *image);

/* What platform.machine() gives in a process for this machine, or null. */
const char *python_machine_name(const char *machine, bool is_windows);
/* The modules that are compiled into the interpreter that this process runs. None if they cannot be read. */
string_list python_builtins(struct catalog *catalog, const struct load *load);
/* Runs the interpreter, and asks it for its path and for these top-level names. Returns whether it answered. */
bool python_ask(struct host *host, struct python *python, const string_list *names);
