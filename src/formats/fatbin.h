/* CUDA's fat binaries: a run of containers, one for each source file, with an entry for each GPU. Only headers are
 * read. */
#pragma once

#include "formats/elf_sections.h"
#include "formats/pe/pe.h"

struct fatbin_entry {
    bool starts_container;
    bool is_ptx;
    bool is_machine_code; /* an entry can be neither, such as code for link-time optimisation */
    uint32_t architecture;
    char variant; /* 'a', 'f' or zero */
    uint16_t ptx_major;
    uint16_t ptx_minor;
    uint64_t code_offset; /* in the file */
};

struct fatbin_walk {
    struct byte_source *source;
    uint64_t at;
    uint64_t container_end;
    uint64_t end;
    bool damaged; /* the walk stopped at something that is no fat binary */
};

struct fatbin_walk fatbin_start(const struct elf *elf);
struct fatbin_walk fatbin_start_in_pe(const struct pe *pe);
bool fatbin_next(struct fatbin_walk *walk, struct fatbin_entry *entry);
/* Also zero if it holds no GPU kernel: nvcc's device link adds an empty image for its default GPU to whatever it
 * links. */
uint64_t fatbin_size(struct fatbin_walk walk);
