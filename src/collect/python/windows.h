/* Python as Windows has it. Private to collect/python/. */
#pragma once

#include "collect/python/interpreter.h"
#include "collect/python/site.h"

/* windows_programs.c */
/* The python.exe that a name means: a command, a path, a folder, "py" or "py -3.11". Null means the usual one. */
const char *windows_python_program(struct host *host, const char *name);
/* Each python.exe that the registry lists, or that lies where an installer puts it. */
string_list windows_python_programs(struct host *host);
bool windows_is_store_alias(const char *program);
/* Such an alias is there even with no Python behind it, and then only opens the Store. */
bool windows_is_empty_alias(struct host *host, const char *program);

/* windows_layout.c */
/* Fills in what the files of python->program show. */
enum python_search windows_python_read(struct catalog *catalog, struct host *host, struct python_layout *layout,
                                       struct python *python);
/* The pythonXY.dll that a program or an extension module links, or null. */
const char *windows_python_library(struct catalog *catalog, struct image *image);
/* "3.11" for python311.dll, python311_d.dll and python311t.dll; else null. */
const char *windows_library_version(struct arena *arena, const char *name);
