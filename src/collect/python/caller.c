#include "collect/python/caller.h"

#include "base/path.h"
#include "host/find.h"

#include <errno.h>

static bool is_caller(const struct host *host, const struct python *python)
{
    return host->caller && python && python->version && str_eq(python->program, host->caller->python);
}

void python_take_callers_path(struct host *host, struct python *python)
{
    if (!is_caller(host, python))
        return;
    struct arena *arena = host->arena;
    string_list counted = str_words(arena, host->caller->pythonpath, host->os->list_separator);
    string_list variable = str_words(arena, host_getenv(host, "PYTHONPATH"), host->os->list_separator);
    string_list entries = {0};
    EACH (entry, &variable)
        if (!strings_have(&counted, entry)) /* a simulated fix has added it */
            list_add(arena, &entries, entry);
    list_add_all(arena, &entries, &host->caller->path);
    python->path = (string_list){0};
    EACH (entry, &entries) {
        const char *folder = path_fold(arena, path_join(arena, host->cwd, entry));
        if (host_exists(host, folder) || host_find(host, folder).error == ENOTDIR) /* inside a zip file */
            strings_add_once(arena, &python->path, folder);
    }
}

bool python_add_callers_libraries(const struct collector *collector, struct resolved_target *resolved,
                                  const struct load *load)
{
    struct host *host = collector->host;
    if (!is_caller(host, resolved->facts.python))
        return false;
    const string_list *loaded = &host->caller->libraries;
    struct map by_soname = {0};
    EACH (path, loaded) {
        const struct image *image = catalog_image(collector->catalog, host, host_find(host, path));
        if (image && image->elf && image->elf->soname)
            map_put(collector->arena, &by_soname, image->elf->soname, (void *)path);
    }
    size_t count = resolved->companions.count;
    EACH (request, &load->requests) {
        const char *path = map_get(&by_soname, request->name);
        if (path && !(request->object && strings_have(loaded, request->object->real_path)))
            strings_add_once(collector->arena, &resolved->companions, path);
    }
    return resolved->companions.count > count;
}
