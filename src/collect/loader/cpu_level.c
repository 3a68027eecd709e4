#include "collect/loader/cpu_level.h"

#include "formats/notes.h"
#include "loader/process.h"

const struct cpu_shortfall *cpu_shortfall_of(const struct catalog *catalog, const struct load *load)
{
    struct arena *arena = catalog->arena;
    size_t own_level = cpu_level(arena, &catalog->cpu);
    const struct cpu_shortfall *worst = NULL;
    EACH (object, &load->objects) {
        const struct image *image = object->unloaded ? NULL : process_image(object);
        if (!image || !image->elf || image->elf->machine != EM_X86_64 || catalog->cpu.machine != EM_X86_64)
            continue;
        size_t level = elf_x86_level(arena, image->elf);
        if (level > own_level && object->request->need < (worst ? worst->need : NEED_NONE))
            worst = NEW(arena, struct cpu_shortfall, .path = object->tidy_path, .need = object->request->need,
                        .level = level, .own_level = own_level);
    }
    return worst;
}
