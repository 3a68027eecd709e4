/* An ELF file's named sections. The loader ignores them, but NVIDIA's tools keep GPU code and notes there. */
#pragma once

#include "formats/elf.h"

struct elf_section {
    uint64_t offset;
    uint64_t size; /* zero if there is no such section in the file */
};

/* 64-bit files only, as CUDA has no others. */
struct elf_section elf_section(const struct elf *elf, const char *name);
struct bytes elf_section_bytes(const struct elf *elf, const char *name);
