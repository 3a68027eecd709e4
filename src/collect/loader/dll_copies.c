#include "base/letter_case.h"
#include "base/path.h"
#include "collect/loader/copies.h"
#include "loader/pe/win32.h"

/* The length of a DLL's name without the version at its end: cublas64_12.dll and cublas64_11.dll share "cublas". */
static size_t family_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    while (length && strchr("0123456789_-.", name[length - 1]))
        length--;
    return length;
}

static bool is_of_family(struct arena *arena, const char *family, const char *file)
{
    return case_after(file, family) && case_eq(str_copy(arena, file, family_length(file)), family);
}

static void check_state(struct catalog *catalog, struct image *image, const struct load *load, struct copy *copy)
{
    copy->detail = image ? image_pe_damage(catalog, image) : "cannot be read";
    if (copy->detail) {
        copy->state = COPY_DAMAGED;
    } else if (!pe_suits_load(image->pe, load)) {
        copy->state = COPY_OTHER_MACHINE;
        copy->detail = str_format(catalog->arena, "is built for %s", pe_machine_words(image->pe->machine));
    }
}

copy_list dll_copies_find(struct catalog *catalog, struct host *host, const struct places *places,
                          const struct load *load, const char *name)
{
    struct arena *arena = host->arena;
    copy_list copies = {0};
    name = strchr(name, '.') ? name : str_format(arena, "%s.dll", name);
    const char *family = str_copy(arena, name, family_length(name));
    bool has_version = *family && name[strlen(family)] != '.';
    EACH (place, &places->with_libraries) {
        EACH (file, &place->libraries) {
            bool is_exact = case_eq(file, name);
            if (!is_exact && !(has_version && is_of_family(arena, family, file) && file[strlen(family)] != '.'))
                continue;
            const char *path = path_join(arena, place->folder, file);
            struct found found = host_find(host, path);
            struct copy *copy = NEW(arena, struct copy, .path = path, .folder = place->folder,
                                    .real_path = found.real_path, .match = is_exact ? COPY_EXACT : COPY_OTHER_VERSION,
                                    .on_search_path = place->on_search_path, .preferred = place->preferred);
            check_state(catalog, catalog_image(catalog, host, found), load, copy);
            list_add(arena, &copies, copy);
        }
    }
    return copies;
}
