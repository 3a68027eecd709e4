#include "collect/python/launcher.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "formats/python/launcher.h"

enum { LARGEST = 1 << 20 };

/* conda's recipes leave the line out, since the launcher then takes the environment's own Python. */
static const char *interpreter_near(struct host *host, const char *folder)
{
    const char *own = path_join(host->arena, folder, "python.exe");
    return host_is_file(host, own) ? own : path_join(host->arena, path_folder(host->arena, folder), "python.exe");
}

const struct script_launcher *script_launcher_read(struct host *host, const char *path)
{
    struct arena *arena = host->arena;
    struct found found = host_is_windows(host) && case_ends(path, ".exe") ? host_find(host, path) : (struct found){0};
    if (!found.node || found.node->size > LARGEST)
        return NULL;
    struct bytes file = host_read_bytes(host, path);
    struct bytes script = launcher_script(file);
    if (!script.size)
        script = host_read_bytes(host, str_format(arena, "%.*s-script.py", (int)(strlen(path) - strlen(".exe")), path));
    if (!script.size)
        return NULL;
    const char *python = launcher_interpreter(arena, file, script);
    const char *folder = path_folder(arena, found.real_path);
    python = python && strpbrk(python, "\\/") ? path_join(arena, folder, python) : interpreter_near(host, folder);
    return NEW(arena, struct script_launcher, .python = path_fold(arena, python), .script = script);
}
