/* What a dynamic loader's own file tells about how it was built. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

struct glibc_build {
    const char *version; /* null before 2.33 or so, where only libc.so.6 states it */
    string_list default_folders;
    const char *lib_token; /* what $LIB stands for */
    const char *cache_path;
    const char *preload_path;
    bool from_debian; /* or from a distribution that carries Debian's patches */
    /* Distributions backport these, or build without assertions, so the version does not tell. Its messages do. */
    bool has_hwcaps_levels;      /* upstream from 2.33 */
    bool refuses_pie;            /* from 2.30 */
    bool stops_at_named_library; /* before 2.30: a versioned symbol is not sought beyond the library that it names */
    bool asserts_version_table;  /* before 2.41 */
};

/* Null if the file is not glibc's loader. */
struct glibc_build *glibc_build_read(struct arena *arena, struct bytes loader);
/* The version in the banner of glibc's loader or libc.so.6, or null. */
const char *glibc_banner_version(struct arena *arena, struct bytes file);
bool is_musl_loader(struct bytes loader);
