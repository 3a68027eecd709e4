/* Private to host/. */
#pragma once

#include "host/file.h"

struct host_shared {
    struct map nodes;    /* real path -> struct node */
    struct map listings; /* real path -> listing */
    LIST(const struct bytes *) mappings;
    struct host_file *open_file; /* one at a time, so that any number of libraries fit */
    int descriptor;
};

/* The path to give the kernel. */
const char *host_outer_path(const struct host *host, const char *real_path);
void host_close_files(struct host *host);
