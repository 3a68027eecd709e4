/* An ELF file's dynamic relocations. */
#pragma once

#include "formats/elf.h"

enum elf_use { ELF_USE_CALL = 1, ELF_USE_ADDRESS = 2, ELF_USE_DATA = 4, ELF_USE_COPY = 8 };

struct elf_relocation {
    uint64_t symbol;
    uint64_t type;
};

/* Walks all but the relative ones that the linker has sorted to the front, which can number millions. */
struct elf_relocations {
    const struct elf *elf;
    size_t tables_opened;
    struct bytes rest;
    uint64_t entry_size;
};

struct elf_relocations elf_relocations_start(const struct elf *elf);
bool elf_relocations_next(struct elf_relocations *walk, struct elf_relocation *relocation);
enum elf_use elf_relocation_use(uint64_t type);
/* Whether a loader for this machine knows every type in the file. */
bool elf_relocations_suit(const struct elf *elf, uint16_t machine);
