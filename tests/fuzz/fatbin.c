/* The fat binaries in an ELF or a PE file. */
#include "formats/fatbin.h"
#include "harness.h"

void fuzz(struct arena *arena, struct bytes input)
{
    struct byte_source *source = source_of(arena, input);
    const struct pe *pe = pe_read(arena, source);
    struct fatbin_walk walk = pe ? fatbin_start_in_pe(pe) : fatbin_start(elf_read(arena, source));
    require(fatbin_size(walk) <= input.size, "a fat binary is no larger than its file");
    for (struct fatbin_entry entry; fatbin_next(&walk, &entry);)
        require(entry.code_offset <= input.size, "an entry's code starts in the file");
}
