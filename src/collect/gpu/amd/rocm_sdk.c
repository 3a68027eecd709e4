#include "collect/gpu/amd/rocm_sdk.h"

#include "formats/text.h"

/* The words of LibraryEntry("amdhip64", "core", "libamdhip64.so*", "amdhip64*.dll"), which may end with a folder. */
static const char *library_of(const struct dlopen_context *dl, const string_list *entry)
{
    const char *folder = str_starts(list_last(entry), "lib/") ? list_last(entry) : "lib";
    return dlopen_on_python_path(
        dl, str_format(dl->arena, "_rocm_sdk_%s*/%s/%s", entry->items[1], folder, entry->items[2]));
}

/* A library that is absent is skipped here. Whatever links it reports it. */
void rocm_sdk_preload(const struct dlopen_context *dl, const char *rocm_init)
{
    static const char call[] = "\nLibraryEntry(";
    struct arena *arena = dl->arena;
    const char *list = strstr(rocm_init, "preload_shortnames");
    const char *path = list ? dlopen_on_python_path(dl, "rocm_sdk/_dist_info.py") : NULL;
    const char *source = path ? host_read_text(dl->host, path) : NULL;
    if (!source)
        return;
    struct map entries = {0};
    for (const char *at = strstr(source, call); at; at = strstr(at + 1, call)) {
        string_list words = text_quoted_words(arena, at, at + strcspn(at, ")"));
        if (words.count >= 3)
            map_put(arena, &entries, words.items[0], arena_copy(arena, &words, sizeof words));
    }
    string_list names = text_quoted_words(arena, list, strchr(list, ']'));
    EACH (name, &names) {
        const string_list *entry = map_get(&entries, name);
        const char *library = entry ? library_of(dl, entry) : NULL;
        if (library)
            dlopen_from_python(dl, library, (struct dlopen_call){.is_global = true});
    }
}

const char *rocm_sdk_requirement(struct arena *arena, const char *metadata)
{
    const char *line = strstr(metadata, "Requires-Dist: rocm[libraries]");
    return line ? str_trim(arena, str_until(arena, strchr(line, ' '), ";\n")) : "rocm[libraries]";
}
