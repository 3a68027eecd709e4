/* Queries: what a rule may ask for beyond the collected facts. The analysis answers them. */
#pragma once

#include "facts/action.h"
#include "facts/cuda_file.h"
#include "facts/hip_code.h"
#include "facts/kernels.h"
#include "facts/load.h"
#include "facts/log_context.h"

enum copy_match {
    COPY_EXACT,
    COPY_UNLINKED, /* the wanted library, in a file of another name */
    COPY_OTHER_VERSION,
};

enum copy_state { COPY_USABLE, COPY_OTHER_MACHINE, COPY_BROKEN_LINK, COPY_DAMAGED, COPY_STUB };

/* A file that is, or looks like, a wanted library. */
struct copy {
    const char *path;
    const char *folder;
    const char *real_path;
    const char *soname;
    enum copy_match match;
    enum copy_state state;
    const char *detail;  /* why it is not usable */
    const char *release; /* its version, where that is why it counts as another one */
    bool on_search_path; /* the loader looked in its folder, for this or another library that failed. On Windows: it is
                            on PATH */
    bool in_ld_so_conf;
    const char *misread_since; /* why ldconfig misses its folder, though ld.so.conf means it; or null */
    bool preferred;            /* in the target's own Python environment, or where --search points */
    bool in_conda;             /* such a folder holds its own copies of many system libraries */
    bool unfit_for_all;        /* its folder is not root's alone, or holds a name that a default folder has too */
    bool is_presumed;          /* a log implies it, but gives no path */
    const struct log_match *from_log; /* the line of a text that shows it, or null */
};

typedef LIST(const struct copy *) copy_list;

struct simulation {
    const struct load *load; /* null if the change cannot be made */
    bool needs_root;
    const struct xla_tools *xla;
};

struct queries {
    /* Likeliest first. */
    copy_list (*copies)(struct queries *queries, const char *name);
    /* Whether the file has this symbol, or this version; either may be null. */
    bool (*defines)(struct queries *queries, const char *path, const char *symbol, const char *version);
    /* Whether the library loads with no help from the target, as a preload must in every other program. */
    bool (*loads_alone)(struct queries *queries, const char *path);
    /* Never null. */
    const struct cuda_file *(*cuda_file)(struct queries *queries, const char *path);
    /* None if they cannot be read. With `until`, it stops at the first machine code that serves that GPU. */
    kernel_groups (*kernels)(struct queries *queries, const char *path, const struct gpu_kind *until);
    /* For AMD. A store's list may end at the first code that runs on the target. Not for a log. */
    code_store_list (*hip_code)(struct queries *queries, const char *path, const char *target);
    /* Runs the model again with these actions applied in memory. */
    struct simulation (*simulation)(struct queries *queries, const action_list *actions);
    size_t folders_searched;
    const char *search_stopped_at; /* where the search for copies hit its limit, or null */
};
