#include "collect/gpu/amd/hsa_file.h"

#include "base/path.h"
#include "formats/elf_sections.h"
#include "loader/process.h"

#include <ctype.h>

enum { LONGEST_TARGET = sizeof "gfx1030" - 1, MOST_TARGETS = 256 };

/* A compiler may turn short texts into instructions. Then the GPUs that every release knows are missing too. */
static string_list targets_in(struct arena *arena, struct bytes texts)
{
    string_list targets = {0};
    while ((texts = bytes_find(texts, "gfx")).size && targets.count < MOST_TARGETS) {
        size_t length = strlen("gfx");
        while (length < texts.size && length < LONGEST_TARGET && isxdigit(texts.data[length]))
            length++;
        const char *target = str_copy(arena, (const char *)texts.data, length);
        if (amd_target_version(arena, target))
            strings_add_once(arena, &targets, target);
        texts = bytes_slice(texts, length, texts.size - length);
    }
    string_list usual = str_words(arena, "gfx900 gfx904 gfx909 gfx90c gfx1011 gfx1031 gfx1032", " ");
    EACH (target, &usual)
        if (!strings_have(&targets, target))
            return (string_list){0};
    strings_sort(&targets);
    return targets;
}

static bool links_wsl(const struct object *object)
{
    EACH (request, &object->requests)
        if (str_has(request->name, "dxcore") || str_has(request->name, "dxg"))
            return true;
    return false;
}

const struct hsa_file *hsa_file_read(struct arena *arena, const struct load *load)
{
    EACH (object, &load->objects) {
        const struct image *image =
            !object->unloaded && str_starts(path_name(object->name), "libhsa-runtime64") ? process_image(object) : NULL;
        struct bytes texts = image && image->elf ? elf_section_bytes(image->elf, ".rodata") : (struct bytes){0};
        string_list targets = targets_in(arena, texts);
        if (targets.count)
            return NEW(arena, struct hsa_file, .targets = targets,
                       .is_before_6_2 = !bytes_find(texts, "HSA_OVERRIDE_GFX_VERSION_").size,
                       .lacks_wsl = !links_wsl(object) && !bytes_find(texts, "/dev/dxg").size &&
                                    !bytes_find(texts, "librocdxg").size && !bytes_find(texts, "libdxcore").size);
    }
    return NULL;
}
