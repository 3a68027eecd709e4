/* Files as the loader sees them, each parsed once however many processes are modelled. */
#pragma once

#include "facts/load.h"
#include "formats/elf_symbols.h"
#include "formats/ld_so.h"
#include "formats/pe/pe.h"
#include "host/cpu.h"
#include "host/file.h"

struct image {
    const char *real_path;
    const struct node *node;
    const char *identity; /* device and inode */
    int error;            /* why it cannot be read; file and elf are then null */
    struct host_file *file;
    struct elf *elf;
    struct pe *pe; /* see image_pe */
    struct elf_symbols *symbols;
    struct glibc_build *glibc;
    struct cuda_file *cuda_file;
    struct hip_sections *hip_sections;
    const string_list *python_builtins;
    const struct hwcaps *hwcaps;       /* of a loader, where no variable changes them */
    const struct binding_proof *proof; /* from the last time that all of its symbols were found */
    size_t scope;                      /* the last one that held it */
};

struct catalog {
    struct arena *arena;
    struct map images;                     /* by real path */
    struct map caches;                     /* real path -> struct ld_cache */
    struct python_sources *python_sources; /* null until an import is followed */
    struct catalog *helper;                /* for the next thread, or null */
    struct cpu cpu;
    size_t scopes;
};

struct catalog *catalog_new(struct arena *arena);
/* Null if the path leads nowhere. */
struct image *catalog_image(struct catalog *catalog, struct host *host, struct found found);
/* Null unless the path leads to an ELF file without damage. */
struct image *catalog_sound_image(struct catalog *catalog, struct host *host, const char *path);
struct elf_symbols *image_symbols(struct catalog *catalog, struct image *image);
/* Null unless the file has a PE header. The image may be null. */
struct pe *image_pe(struct catalog *catalog, struct image *image);
/* Null unless the path leads to a PE file without damage. */
struct pe *catalog_sound_pe(struct catalog *catalog, struct host *host, const char *path);

/* As image_damage, for the loader of Windows. */
const char *image_pe_damage(struct catalog *catalog, struct image *image);
/* What the file is, if no loader would take it, as in "is a text file"; else null. */
const char *image_damage(struct arena *arena, const struct image *image);
enum content image_content(const struct image *image);
/* Whether the file is not ELF, but is valid for something else: linking, macOS or Windows. */
bool image_is_of_other_kind(const struct image *image);
/* "glibc" or "musl", from the name under which it needs the C library; or null. */
const char *image_libc(const struct image *image);
