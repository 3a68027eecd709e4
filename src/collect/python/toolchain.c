/* Triton builds its launcher with $CC, else gcc or clang from PATH, against the interpreter's own headers. */
#include "base/path.h"
#include "collect/python/involved.h"
#include "host/command.h"

static const char *missing_compiler(struct host *host)
{
    const char *chosen = host_getenv(host, "CC");
    if (chosen)
        return (strchr(chosen, '/') ? host_is_file(host, chosen) : host_which(host, chosen) != NULL) ? NULL : chosen;
    return host_which(host, "gcc") || host_which(host, "clang") ? NULL : "gcc or clang";
}

void find_toolchain(struct involvement *involvement)
{
    struct arena *arena = involvement->arena;
    const char *library = involvement->target->python->standard_library;
    bool has_triton = false;
    EACH (object, &involvement->target->load->objects)
        has_triton |= !object->unloaded && str_starts(path_name(object->path), "libtriton.");
    if (!library || !has_triton || host_is_windows(involvement->host)) /* its port there brings a compiler */
        return;
    const char *header = str_format(arena, "%s/include/%s/Python.h", path_folder(arena, path_folder(arena, library)),
                                    path_name(library));
    involvement->packages->toolchain =
        NEW(arena, struct toolchain, .missing_compiler = missing_compiler(involvement->host),
            .missing_header = host_exists(involvement->host, header) ? NULL : header);
}
