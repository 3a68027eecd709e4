#include "loader/elf/glibc.h"

static void prepare(struct process *process)
{
    process->elf->hwcaps = glibc_hwcaps(process);
    process->load.libc_version = process->elf->glibc->version;
    process->load.default_folders = process->elf->glibc->default_folders;
    EACH (folder, &process->elf->glibc->default_folders)
        search_list_add(process, &process->elf->default_folders, folder, NOT_EXCLUDED, NULL);
    process->elf->library_path = glibc_path_list(process, process->elf->program, process->load.library_path, ":;");
    EACH (folder, &process->elf->library_path) {
        if (process->load.secure) {
            folder->exclusion = OUTCOME_SECURE_MODE;
            folder->reason = "a privileged program ignores LD_LIBRARY_PATH";
        }
    }
    process->elf->executable_stack = str_eq(glibc_tunable(process, "glibc.rtld.execstack"), "2");
    process->load.dlopen_refuses_executable_stack = glibc_since(process, "2.41") && !process->elf->executable_stack;
    glibc_read_cache(process);
}

static void adopt(struct process *process, struct module *module)
{
    const struct elf *elf = module->image->elf;
    const struct request *request = module->object.request;
    module->folders = glibc_path_list(process, module, elf->runpath ? elf->runpath : elf->rpath, ":");
    /* What dlopen loads inherits nothing from its caller. */
    if (request->asked == ASKED_NEEDED || request->asked == ASKED_PRELOAD)
        module->parent = module_of(request->requester);
    if (module != process->elf->program)
        process_name(process, module, module->object.path);
    process_name(process, module, elf->soname);
    if (module != process->elf->interpreter)
        process->elf->executable_stack |= module->object.wants_executable_stack;
}

static void refuse_preload(struct process *process, const char *path)
{
    struct request *request = process_request(process, object_of(process->elf->program), path, ASKED_PRELOAD);
    request->need = NEED_WANTED;
    request->purpose = "LD_PRELOAD";
    probe_excluded(process, request, (struct attempt){.via = VIA_DIRECT, .path = path}, OUTCOME_SECURE_MODE,
                   "a privileged program ignores paths in LD_PRELOAD");
}

static void preload(struct process *process)
{
    string_list names = str_words(process->arena, host_getenv(process->host, "LD_PRELOAD"), " :");
    EACH (name, &names) {
        if (process->load.secure && strchr(name, '/'))
            refuse_preload(process, name);
        else
            closure_preload(process, name, "LD_PRELOAD");
    }
    const char *file = process->elf->glibc->preload_path;
    string_list lines = str_words(process->arena, host_read_text(process->host, file), "\n");
    EACH (line, &lines) {
        names = str_words(process->arena, str_until(process->arena, line, "#"), " \t:");
        EACH (name, &names)
            closure_preload(process, name, file);
    }
}

const struct libc_model glibc_model = {
    .name = "glibc", .prepare = prepare, .adopt = adopt, .preload = preload, .resolve = glibc_resolve};
