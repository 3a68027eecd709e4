/* The offload bundles and the kpack marker in an ELF file. */
#include "formats/offload_bundle.h"
#include "harness.h"

void fuzz(struct arena *arena, struct bytes input)
{
    const struct elf *elf = elf_read(arena, source_of(arena, input));
    struct bundle_walk walk = bundle_start(elf);
    string_list texts = {0};
    while (bundle_next(arena, &walk, &texts))
        require(walk.at <= walk.end && walk.end <= input.size, "a bundle ends in its section");
    require(walk.obstacle || walk.at == walk.end, "a walk that stops early says why");
    EACH (target, &texts)
        require(str_starts(target, "gfx") || str_eq(target, "amdgcnspirv"), "each target is AMD's");
    kpack_paths_read(arena, elf, &texts);
    use_texts(&texts);
}
