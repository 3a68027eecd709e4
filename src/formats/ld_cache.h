/* ld.so.cache: the old format, the new one, and the new one behind the old. */
#pragma once

#include "base/bytes.h"

struct ld_cache {
    bool valid;
    bool old_format;
    uint32_t count;
    uint32_t entry_size;
    struct bytes entries;
    struct bytes strings;
    struct bytes subfolder_names; /* offsets of the glibc-hwcaps names */
};

struct ld_cache_entry {
    uint32_t flags; /* the kind of machine */
    const char *name;
    const char *path;
    bool in_hwcaps_folder;
    const char *hwcaps_folder;
    uint64_t legacy_hwcaps; /* the CPU features that it needs, where it is not in a glibc-hwcaps folder */
};

struct ld_cache ld_cache_read(struct bytes file);
/* Name and path are null where the file is damaged. */
struct ld_cache_entry ld_cache_at(const struct ld_cache *cache, uint32_t index);
/* The entries for a name are those from *first up to the result. Digits compare as numbers. */
uint32_t ld_cache_find(const struct ld_cache *cache, const char *name, uint32_t *first);
