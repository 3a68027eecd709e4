/* The programs and libraries below some folders. No link is followed, and no other file system entered. */
#pragma once

#include "host/host.h"

/* The test that a file must pass to be listed, from cheapest to costliest. */
enum walk_test { WALK_ALWAYS, WALK_IF_EXECUTABLE_ELF, WALK_IF_ELF };

struct walk_plan {
    string_list tops; /* real paths of folders */
    size_t jobs;
    enum walk_test (*test_for)(const char *name);
    bool (*leaves_out)(const char *folder);
    void (*progress)(void *context, size_t files); /* called on the caller's thread */
    void *context;
};

struct walk_failure {
    const char *path;
    int error;
};

/* Real paths, sorted. A file that disappears during the walk is in no list. */
struct walk_result {
    string_list files;
    string_list links; /* those with a name that is always listed */
    string_list left_out;
    string_list mounts;
    string_list in_cloud;                       /* files that reading would download */
    LIST(const struct walk_failure *) failures; /* folders that cannot be read */
};

struct walk_result host_walk(struct host *host, const struct walk_plan *plan);
/* Whether the folder is a view of the kernel, as /proc and /sys are. Reading a file there may act, or block. */
bool host_is_kernel_folder(struct host *host, const char *real_path);
