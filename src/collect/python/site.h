/* sys.path as `python -c` has it: PYTHONPATH, the standard library, site folders and their .pth files. */
#pragma once

#include "facts/facts.h"
#include "host/host.h"

struct python_layout {
    const char *base;
    const char *standard_library;
    const char *venv; /* null outside one */
    bool isolated;    /* the venv hides the user's and the system's packages */
    /* These are for Windows. */
    const char *program_folder; /* of the base's python.exe */
    const char *path_file;      /* a ._pth file, whose lines are all of the path; or null */
};

/* The text of the pyvenv.cfg that rules this interpreter, or null. Fills in the layout's venv. */
const char *python_read_venv(struct host *host, const char *program, struct python_layout *layout);
/* What site.getuserbase() gives, or null. */
const char *python_user_base(struct host *host);
/* The user's site-packages, whether or not it exists or is used; or null. */
const char *python_user_site(struct host *host, const struct python *python);

void python_build_path(struct host *host, const struct python_layout *layout, struct python *python);
