/* Which release of a package goes with the PyTorch or the NumPy that is installed. Names are in lower case, with
 * dashes. What is not known may be null, and then rules nothing out. */
#pragma once

#include "facts/package_plan.h"

struct torch_build {
    const char *version; /* "2.8.0", or "2.8.0+cu126" */
    const char *cuda;    /* "12.6"; the version's local part may stand in for it */
    const char *python;  /* "3.11" */
    bool on_windows;
};

enum addon_answer {
    ADDON_UNLISTED,     /* the tables do not have the package */
    ADDON_EXACT,        /* one release is built for this PyTorch */
    ADDON_BEYOND_TABLE, /* this PyTorch is newer than the tables, so the installer has to choose */
    ADDON_FROM_SOURCE,  /* it is compiled for each PyTorch */
    ADDON_NONE,         /* no release is built for this one, as for a nightly build */
};

struct addon_choice {
    enum addon_answer answer;
    const char *version; /* of an exact answer */
    const char *tag;     /* what a ready-made wheel of a source package has in its name, or null */
    package_plan plan;   /* it leaves torch as it is. Empty if there is no release. */
};

struct addon_release {
    const char *version;
    const char *torch; /* specifiers, such as "==2.8.0" */
};

typedef LIST(const struct addon_release *) addon_release_list;

/* With `is_installed`, the plan replaces the build that is there. Without, it brings the dependencies too. */
struct addon_choice addon_for_torch(struct arena *arena, const char *name, const struct torch_build *given,
                                    bool is_installed);
/* All that the tables have, wheels first. */
string_list addon_names(struct arena *arena);
/* Newest first. Of several that are built alike, the tables have only the last. */
addon_release_list addon_releases(struct arena *arena, const char *name);
/* The releases of PyTorch that the tables cover, newest first. */
string_list torch_releases(struct arena *arena);
/* The newest of those that this release of an add-on is built for, or null. */
const char *torch_for_addon(struct arena *arena, const char *name, const char *version);
/* Installs this release's build for that CUDA, in the place of a build for the CPU. Empty if there is no such build. */
package_plan plan_gpu_torch(struct arena *arena, const char *version, const char *cuda);
/* "12.6" for "2.8.0+cu126", or null. */
const char *cuda_of_version(struct arena *arena, const char *version);

/* The package's first release that is built for NumPy 2, or null if none is known. */
const char *first_release_for_numpy_2(struct arena *arena, const char *name);
