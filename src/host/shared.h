/* Private to host/. */
#pragma once

#include "host/file.h"

/* A colon would name a drive or a stream, and some are patterns to the system. Linux can put any in a root. */
#define NOT_IN_WINDOWS_NAMES "\\:*?\"<>|"

struct host_shared {
    struct map nodes;         /* path_key -> struct node */
    struct map ends;          /* folder -> where its walk ended, without an overlay */
    struct map imagined_ends; /* the same for the last overlay that was used, which has these slots */
    const struct map_slot *imagined_for;
    struct map listings;  /* real path -> listing */
    struct map spellings; /* real path -> a map from folded names to those on disk; for a Windows root */
    struct map entries;   /* real path -> what Windows itself tells in that folder's listing */
    LIST(const struct bytes *) mappings;
    uint64_t newly_mapped; /* bytes, since pages were last released */
    uint64_t last_mount;   /* of the last file that was opened */
    unsigned last_mount_flags;
    bool lacks_statx;
    struct host_file *open_file; /* one at a time, so that any number of libraries fit */
    int descriptor;
    struct host *helper; /* for the next thread, or null */
};

/* The path as the kernel sees it, outside the root. */
const char *host_outer_path(const struct host *host, const char *real_path);
const struct listing *host_list_real(struct host *host, const char *real_path);
void host_close_files(struct host *host);
