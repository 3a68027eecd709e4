/* Which releases of a framework suit a driver, GPUs, a Python and a toolkit. What is not given rules nothing out. */
#pragma once

#include "facts/cuda_release.h"
#include "facts/gpu.h"

struct setting {
    struct driver driver;
    device_list devices;
    const char *python;
    const char *cuda;     /* the toolkit that the release must use, or null */
    string_list toolkits; /* those that are installed */
};

struct release {
    const struct row *row; /* of data/releases.tsv */
    const char *version;
    const char *cuda;
    const char *cudnn;     /* or null */
    bool bundled;          /* pip brings CUDA along */
    bool by_ptx;           /* a GPU has to compile its code first */
    const char *toolkit;   /* an installed one that serves it, or null */
    string_list obstacles; /* why it does not work, as in "driver 410.48 or newer" */
    string_list pip_words; /* what follows `pip install` */
};

typedef LIST(const struct release *) release_list;

/* Every release of the framework, newest first. */
release_list match_releases(struct arena *arena, const char *module, const struct setting *setting);
/* The row of an installed release, by the parts of the version that the table has; or null. */
const struct row *release_row(struct arena *arena, const char *module, const char *version);
bool release_is_beyond_table(struct arena *arena, const char *module, const char *version);

/* The modules of the frameworks that whyload knows. */
string_list framework_modules(struct arena *arena);
/* "PyTorch" for "torch". */
const char *framework_title(const char *module);
