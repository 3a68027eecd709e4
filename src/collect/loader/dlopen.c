#include "collect/loader/dlopen.h"

#include "base/path.h"
#include "base/version.h"
#include "collect/python/find.h"
#include "facts/tables.h"
#include "host/folder.h"
#include "loader/pe/win32.h"

const struct object *dlopen_open(const struct dlopen_context *dl, const struct object *caller, const char *name,
                                 struct dlopen_call call)
{
    list_add(dl->arena, &call.names, name);
    return process_dlopen(dl->process, caller, &call);
}

unsigned dlopen_import_flags(const struct dlopen_context *dl)
{
    return version_at_least(dl->python->version, "3.8") ? DLL_SEARCH_DEFAULT_DIRS | DLL_SEARCH_LOAD_DIR
                                                        : DLL_ALTERED_SEARCH_PATH;
}

const struct object *dlopen_from_python(const struct dlopen_context *dl, const char *name, struct dlopen_call call)
{
    if (path_is_windows(name) && dl->python)
        call.flags = dlopen_import_flags(dl);
    call.binds_now = true;
    return dlopen_open(dl, process_facts(dl->process)->program, name, call);
}

const char *dlopen_extension(const struct dlopen_context *dl, const char *folder, const char *module)
{
    struct arena *arena = dl->arena;
    const char *stem = path_join(arena, folder, module);
    const char *place = path_folder(arena, stem);
    if (dl->python->windows_tag) {
        const char *plain = str_format(arena, "%s.pyd", stem);
        const char *tagged = str_format(arena, "%s%s", stem, python_own_suffix(arena, dl->python));
        return host_exists(dl->host, plain) && !host_exists(dl->host, tagged) ? plain : tagged;
    }
    string_list digits = str_split(arena, dl->python->version, ".");
    const char *own = str_format(arena, "%s.cpython-%s", path_name(stem), strings_join(arena, &digits, ""));
    const char *found = NULL;
    EACH (name, &host_list(dl->host, place)->names)
        if (str_starts(str_after(name, path_name(stem)), ".") && str_ends(name, ".so") &&
            (!found || str_starts(name, own)))
            found = path_join(arena, place, name);
    return found ? found : str_format(arena, "%s.so", stem);
}

const char *dlopen_on_python_path(const struct dlopen_context *dl, const char *pattern)
{
    EACH (folder, &dl->python->path) {
        string_list matches = host_glob(dl->host, path_join(dl->arena, folder, pattern));
        if (matches.count)
            return matches.items[0];
    }
    return NULL;
}

const char *dlopen_wheel_library(const struct dlopen_context *dl, const char *folder, const char *cuda,
                                 const char *pattern)
{
    struct arena *arena = dl->arena;
    const char *path = dlopen_on_python_path(dl, str_format(arena, "nvidia/%s/lib/%s", folder, pattern));
    if (!path && cuda)
        path =
            dlopen_on_python_path(dl, str_format(arena, "nvidia/cu%s/lib/%s", version_prefix(arena, cuda, 1), pattern));
    return path;
}

const char *cuda_soname(struct arena *arena, const char *library, const char *cuda)
{
    const char *version = NULL;
    table rows = table_load(arena, TABLE_CUDA_SONAMES);
    EACH (row, &rows)
        if (version_same_major(cuda, row_get(row, "cuda")) &&
            (!version || version_at_least(cuda, row_get(row, "cuda"))))
            version = row_get(row, library);
    return version ? str_format(arena, "lib%s.so.%s", library, version) : NULL;
}

const struct unknown *unknown_to_python(struct arena *arena, const char *what, const char *program, const char *code)
{
    struct unknown *unknown = NEW(arena, struct unknown, .what = what, .decides = true);
    list_add(arena, &unknown->command, program);
    list_add(arena, &unknown->command, "-c");
    list_add(arena, &unknown->command, code);
    return unknown;
}

void dlopen_cannot_tell(const struct dlopen_context *dl, const char *what, const char *python_code)
{
    struct load *load = process_facts(dl->process);
    list_add(dl->arena, &load->unknowns, unknown_to_python(dl->arena, what, load->program->path, python_code));
}
