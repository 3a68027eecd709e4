/* Private to host/win32: the listings of folders, kept for as long as the host. */
#pragma once

#include "host/win32/win32.h"

struct entry {
    const char *name;
    DWORD attributes;
    DWORD reparse_tag;
    DWORD volume;
    uint64_t id;   /* zero if the file system gives none */
    uint64_t size; /* NTFS lets it lag while the file is being written, or was written through another hard link */
    bool has_namesake;
};

/* Returns whether the listing of its folder settles the name. Then a null entry means that it is absent. */
bool win32_find_entry(struct host *host, const char *real_path, const struct entry **entry);
