#include "base/path.h"
#include "loader/pe/model.h"

int process_last_error(const struct process *process)
{
    return process->pe ? process->pe->last_error : 0;
}

bool process_add_dll_directory(struct process *process, const char *folder)
{
    if (!process->pe || !path_is_absolute(folder) || !host_exists(process->host, folder))
        return false;
    list_add(process->arena, &process->pe->added_folders, host_absolute(process->host, folder));
    return true;
}

/* A folder that was added twice stays once. */
void process_remove_dll_directory(struct process *process, const char *folder)
{
    string_list *folders = process->pe ? &process->pe->added_folders : &(string_list){0};
    for (size_t i = folders->count; i-- > 0;) {
        if (path_equal(folders->items[i], host_absolute(process->host, folder))) {
            for (; i + 1 < folders->count; i++)
                folders->items[i] = folders->items[i + 1];
            list_truncate(folders, i);
            return;
        }
    }
}

void process_set_dll_directory(struct process *process, const char *folder)
{
    if (process->pe)
        process->pe->dll_directory = folder;
}

void process_set_default_dll_directories(struct process *process, unsigned flags)
{
    if (process->pe && flags && !(flags & ~(unsigned)(DLL_SEARCH_ANY - DLL_SEARCH_LOAD_DIR)))
        process->pe->default_flags = flags;
}

void process_setenv(struct process *process, const char *name, const char *value)
{
    if (!process->pe)
        return;
    if (!process->pe->has_own_host)
        process->host = host_fork(process->host);
    process->pe->has_own_host = true;
    host_setenv(process->host, name, value);
}

const struct object *process_module_handle(struct process *process, const char *name)
{
    const struct dll *dll = process->pe ? dll_named(process, dll_file_name(process->arena, name)) : NULL;
    return dll ? &dll->object : NULL;
}

dll_rival_list process_dll_rivals(const struct process *process)
{
    return process->pe ? process->pe->rivals : (dll_rival_list){0};
}

const char *process_getenv(const struct process *process, const char *name)
{
    return host_getenv(process->host, name);
}
