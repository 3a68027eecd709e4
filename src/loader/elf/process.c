#include "base/path.h"
#include "loader/elf/model.h"

static enum via via_of(const struct request *request, const struct attempt *attempt)
{
    if (request->asked == ASKED_PRELOAD)
        return VIA_PRELOAD;
    return attempt->via;
}

static bool is_untidy(const char *path)
{
    for (path = strchr(path, '/'); path; path = strchr(path + 1, '/'))
        if (path[1] == '/' || (path[1] == '.' && (path[2] == '/' || (path[2] == '.' && path[3] == '/'))))
            return true;
    return false;
}

struct module *process_add_module(struct process *process, struct request *request, const struct attempt *attempt,
                                  struct image *image)
{
    struct module *module = NEW(process->arena, struct module, .image = image);
    struct object *object = &module->object;
    *object = (struct object){
        .name = request->name, .path = attempt->path, .via = via_of(request, attempt), .request = request};
    object->tidy_path = is_untidy(attempt->path) ? host_in_real_folder(process->host, attempt->path) : attempt->path;
    object->real_path = image ? image->real_path : host_real_path(process->host, attempt->path);
    if (image) {
        object->soname = image->elf->soname;
        object->has_runpath = image->elf->runpath != NULL;
        object->built_for_libc = image_libc(image);
        object->wants_executable_stack = elf_wants_executable_stack(image->elf);
        list_add(process->arena, &process->elf->modules, module);
        if (!process->options->skip_symbols) /* while the file is still open */
            image_symbols(process->catalog, image);
    }
    request->object = object;
    list_add(process->arena, &process->load.objects, object);
    return module;
}

struct module *process_accept(struct process *process, struct request *request, const struct attempt *attempt,
                              struct image *image)
{
    struct module *module = map_get(&process->elf->by_identity, image->identity);
    if (module && !module->object.unloaded) {
        process_reuse(request, module);
        return module;
    }
    module = process_add_module(process, request, attempt, image);
    map_put(process->arena, &process->elf->by_identity, image->identity, module);
    process_adopt(process, module);
    return module;
}

const char *process_origin(const struct process *process, const struct module *module)
{
    if (module == process->elf->interpreter)
        return NULL;
    if (module != process->elf->program)
        return path_folder(process->arena, path_join(process->arena, process->host->cwd, module->object.path));
    bool has_proc = process->host->root || host_find(process->host, "/proc/self/exe").link;
    return has_proc ? path_folder(process->arena, module->object.real_path) : NULL;
}

void process_adopt(struct process *process, struct module *module)
{
    process->elf->libc->adopt(process, module);
    EACH (folder, &module->folders)
        list_add(process->arena, &module->object.named_folders, folder->path);
}

void process_reuse(struct request *request, const struct module *module)
{
    request->object = &module->object;
    request->reused = true;
}

struct module *process_named(const struct process *process, const char *name)
{
    struct module *module = map_get(&process->elf->by_name, name);
    return module && !module->object.unloaded ? module : NULL;
}

void process_name(struct process *process, struct module *module, const char *name)
{
    if (name && !process_named(process, name))
        map_put(process->arena, &process->elf->by_name, name, module);
}

static void create(struct process *process)
{
    const struct host *host = process->host;
    process->elf = NEW(process->arena, struct elf_process, .uid = host->is_elevated ? 0 : host->uid,
                       .gid = host->is_elevated ? 0 : host->gid);
}

const struct loader_model elf_loader = {.create = create,
                                        .exec = exec_program,
                                        .load_alone = start_alone,
                                        .open = closure_open,
                                        .definer = closure_definer};
