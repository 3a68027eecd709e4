/* ctypes.util.find_library is not the loader's search. It takes the first line of `ldconfig -p` that has "libSTEM.".
 * Failing that, it has gcc and then ld link with -lSTEM, which needs libSTEM.so, and asks objdump for that file's
 * soname. Only ld is given LD_LIBRARY_PATH, and a slim image has none of the three. */
#include "loader/find_library.h"

#include "base/path.h"
#include "host/command.h"
#include "host/folder.h"
#include "loader/elf/glibc.h"

static const char *in_folders(struct process *process, const string_list *folders, const char *start)
{
    EACH (folder, folders)
        EACH (name, &host_list(process->host, folder)->names)
            if (str_starts(name, start) && (!process->elf->glibc || glibc_cache_answer(process, name)))
                return name;
    return NULL;
}

static const char *in_cache(struct process *process, const char *start)
{
    string_list defaults = process->load.default_folders;
    if (!process->elf->glibc) /* Alpine's Python looks in the folders instead */
        return in_folders(process, &defaults, start);
    if (!host_is_file(process->host, "/sbin/ldconfig"))
        return NULL;
    if (process->options->ldconfig) {
        const char *name = in_folders(process, process->options->ldconfig, start);
        return name ? name : in_folders(process, &defaults, start);
    }
    for (uint32_t at = 0; process->elf->cache.valid && at < process->elf->cache.count; at++) {
        const char *name = ld_cache_at(&process->elf->cache, at).name;
        if (str_starts(name, start) && glibc_cache_answer(process, name))
            return name;
    }
    return NULL;
}

static const char *by_linking(struct process *process, const char *variable, const char *file)
{
    string_list folders = str_words(process->arena, host_getenv(process->host, variable), ":");
    list_add_all(process->arena, &folders, &process->load.default_folders);
    list_add(process->arena, &folders, "/usr/local/lib");
    EACH (folder, &folders) {
        const struct image *image =
            catalog_sound_image(process->catalog, process->host, path_join(process->arena, folder, file));
        if (image && elf_same_machine(image->elf, process->elf->program->image->elf))
            return image->elf->soname;
    }
    return NULL;
}

const char *process_find_library(struct process *process, const char *stem)
{
    struct host *host = process->host;
    if (!process->elf || strchr(stem, '/'))
        return NULL;
    const char *found = in_cache(process, str_format(process->arena, "lib%s.", stem));
    if (found || !host_which(host, "objdump"))
        return found;
    const char *file = str_format(process->arena, "lib%s.so", stem);
    if (host_which(host, "gcc") || host_which(host, "cc"))
        found = by_linking(process, "LIBRARY_PATH", file);
    return !found && host_which(host, "ld") ? by_linking(process, "LD_LIBRARY_PATH", file) : found;
}

void process_note_failed_search(struct process *process, const char *stem, enum need need, const char *purpose)
{
    struct request *request =
        process_request(process, process->load.program, str_format(process->arena, "lib%s.so", stem), ASKED_DLOPEN);
    request->need = need;
    request->purpose = purpose;
    request->stem = stem;
}

static bool defines_within(struct process *process, struct module *module, const char *symbol)
{
    if (module->visit == process->elf->walks)
        return false;
    module->visit = process->elf->walks;
    if (elf_defines(image_symbols(process->catalog, module->image), symbol))
        return true;
    EACH (dependency, &module->dependencies)
        if (defines_within(process, dependency, symbol))
            return true;
    return false;
}

bool process_defines(struct process *process, const struct object *opened, const char *symbol)
{
    if (process->pe)
        return process_definer(process, opened, symbol) != NULL;
    process->elf->walks++;
    if (!opened->is_program)
        return defines_within(process, module_of(opened), symbol);
    EACH (module, &process->elf->global_scope)
        if (defines_within(process, module, symbol))
            return true;
    return false;
}
