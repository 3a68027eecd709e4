/* Where an import of one name leads, as Python's path finder decides it. */
#pragma once

#include "facts/facts.h"
#include "host/host.h"

enum { PYTHON_LONGEST_NAME = 1000 };

enum spot_kind { SPOT_ABSENT, SPOT_OTHER_PYTHON, SPOT_NAMESPACE, SPOT_SOURCE, SPOT_BYTECODE, SPOT_EXTENSION, SPOT_ZIP };

struct spot {
    enum spot_kind kind;
    const char *file;    /* of a package, its __init__ */
    const char *entry;   /* the folder of the search in which it lies */
    string_list folders; /* where its submodules are; none unless it is a package */
};

static inline bool spot_is_in_site(struct spot spot)
{
    return str_has(spot.file, "-packages/") || str_has(spot.file, "-packages\\");
}

struct spot python_locate(struct host *host, const struct python *python, const string_list *folders, const char *name);
/* On Python's path, or where an editable install or the interpreter itself says. */
struct spot python_locate_top(struct host *host, const struct python *python, const char *name);
/* The package folder or the file that importing a top-level name would take, or null. */
const char *python_find_module(struct host *host, const struct python *python, const char *name);
/* ".cp311-win_amd64.pyd", for a Python on Windows. */
const char *python_own_suffix(struct arena *arena, const struct python *python);
/* Whether it is that of an extension module, and names a Python or its stable ABI. */
bool suffix_is_tagged(const char *suffix);
/* "3.8" for "name.cpython-38-x86_64-linux-gnu.so" and "name.cp38-win32.pyd", or null. */
const char *python_of_extension(struct arena *arena, const char *path);
