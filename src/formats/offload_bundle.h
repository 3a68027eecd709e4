/* HIP's GPU code: the section .hip_fatbin holds one of clang's offload bundles for each source file, with zeros between
 * them. Only their headers are read. Numbers are little-endian.
 *
 *   plain        "__CLANG_OFFLOAD_BUNDLE__", u64 count, then for each entry: u64 offset, u64 size, u64 length, and an
 * ID of that length, such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-" compressed   "CCOB", u16 version, u16 method, the
 * total size, the unpacked size, a u64 hash, then a plain bundle in a zstd frame. The sizes are u32 in version 2, and
 * u64 in version 3
 *
 * A split build has no code there. Its section .rocm_kpack_ref names archives beside the library, one for each target.
 */
#pragma once

#include "formats/elf_sections.h"

/* Why a walk stopped before the end of the section. */
enum bundle_obstacle {
    BUNDLE_READ,
    BUNDLE_MALFORMED, /* or of a kind that whyload does not know */
    BUNDLE_NEEDS_ZSTD,
};

struct bundle_walk {
    struct byte_source *source;
    uint64_t at;
    uint64_t end;
    size_t count;
    enum bundle_obstacle obstacle;
};

struct bundle_walk bundle_start(const struct elf *elf);
/* Adds the next bundle's targets that the list lacks: "gfx90a:xnack-", "gfx11-generic" or "amdgcnspirv". */
bool bundle_next(struct arena *arena, struct bundle_walk *walk, string_list *targets);

#define KPACK_TARGET "@GFXARCH@"

/* Whether it is a split build. Adds the archives' paths, relative to the library: "../.kpack/blas_@GFXARCH@.kpack". */
bool kpack_paths_read(struct arena *arena, const struct elf *elf, string_list *paths);
