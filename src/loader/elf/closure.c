#include "loader/elf/model.h"

static void resolve(struct process *process, struct request *request, struct module *requester)
{
    process->elf->libc->resolve(process, request, requester);
    request->assumed = !request->object && strings_have(&process->options->assumed, request->name);
}

static bool visit(struct process *process, struct module *module)
{
    bool first = module->visit != process->elf->walks;
    module->visit = process->elf->walks;
    return first;
}

static void ask_for_dependencies(struct process *process, struct module *module, module_list *filtees)
{
    module->expanded = true;
    EACH (dependency, &module->image->elf->dependencies) {
        if (dependency->kind != ELF_NEEDED && process->elf->libc == &musl_model)
            continue;
        struct request *request = process_request(process, object_of(module), dependency->name, ASKED_NEEDED);
        resolve(process, request, module);
        if (request->object)
            list_add(process->arena, &module->dependencies, module_of(request->object));
        if (request->object && dependency->kind != ELF_NEEDED)
            list_add(process->arena, filtees, module_of(request->object));
        if (!request->object && dependency->kind == ELF_AUXILIARY)
            request->need = NEED_NONE;
        module->has_assumed_dependency |= strings_have(&process->options->assumed, request->name);
        module->lacks_dependency |= request_failed(request) && dependency->kind != ELF_AUXILIARY;
    }
}

/* A filter library's target goes before it in the scope, and its dependencies load next. */
static void move_before(struct process *process, module_list *scope, size_t place, struct module *filtee)
{
    if (visit(process, filtee))
        list_add(process->arena, scope, filtee);
    for (size_t i = scope->count; i-- > place + 1;) {
        if (scope->items[i] == filtee) {
            scope->items[i] = scope->items[i - 1];
            scope->items[i - 1] = filtee;
        }
    }
}

/* Breadth first from the roots, loading whatever is not yet there. */
static module_list load_closure(struct process *process, const module_list *roots)
{
    module_list scope = {0};
    process->elf->walks++;
    EACH (root, roots)
        if (visit(process, root))
            list_add(process->arena, &scope, root);
    for (size_t at = 0; at < scope.count;) {
        struct module *module = scope.items[at];
        module_list filtees = {0};
        if (!module->expanded)
            ask_for_dependencies(process, module, &filtees);
        EACH (dependency, &module->dependencies)
            if (visit(process, dependency))
                list_add(process->arena, &scope, dependency);
        for (size_t i = filtees.count; i-- > 0;)
            move_before(process, &scope, at, filtees.items[i]);
        at += filtees.count == 0;
    }
    return scope;
}

void closure_preload(struct process *process, const char *name, const char *source)
{
    struct request *request = process_request(process, object_of(process->elf->program), name, ASKED_PRELOAD);
    request->need = NEED_WANTED;
    request->purpose = source;
    resolve(process, request, process->elf->program);
    if (request->object)
        list_add(process->arena, &process->elf->global_scope, module_of(request->object));
}

void closure_start(struct process *process, struct module *first)
{
    list_add(process->arena, &process->elf->global_scope, first);
    process->elf->libc->preload(process);
    EACH (path, &process->options->companions)
        closure_preload(process, path, "its host");
    process->elf->global_scope = load_closure(process, &process->elf->global_scope);
    if (process->elf->libc == &musl_model && visit(process, process->elf->interpreter)) /* musl is its own C library */
        list_add(process->arena, &process->elf->global_scope, process->elf->interpreter);
    const char *bind_now = host_getenv(process->host, "LD_BIND_NOW");
    bind_modules(process, &process->elf->global_scope, &process->elf->global_scope,
                 process->elf->libc == &musl_model || (bind_now && *bind_now));
    process->elf->started = true;
}

static void mark_as_target(const struct request *request)
{
    if (request->object && strchr(request->name, '/'))
        module_of(request->object)->object.via = VIA_TARGET;
}

void closure_start_alone(struct process *process, struct request *request)
{
    resolve(process, request, NULL);
    mark_as_target(request);
    if (request->object)
        closure_start(process, module_of(request->object));
}

/* A dlopen's symbols are sought in the global scope, and then among its own dependencies. */
static module_list scope_of(struct process *process, struct module *opened)
{
    module_list roots = {.items = &opened, .count = 1};
    module_list own = load_closure(process, &roots);
    module_list scope = {0};
    process->elf->walks++;
    EACH (module, &process->elf->global_scope)
        if (visit(process, module))
            list_add(process->arena, &scope, module);
    EACH (module, &own)
        if (visit(process, module))
            list_add(process->arena, &scope, module);
    return scope;
}

static bool load_and_bind(struct process *process, struct module *opened, size_t first_fresh, bool now)
{
    module_list scope = scope_of(process, opened);
    module_list fresh = {.items = process->elf->modules.items + first_fresh,
                         .count = process->elf->modules.count - first_fresh};
    const char *bind_now = host_getenv(process->host, "LD_BIND_NOW");
    bool whole = bind_modules(process, &fresh, &scope, now || (process->elf->glibc && bind_now && *bind_now));
    EACH (module, &fresh)
        whole = whole && !module->lacks_dependency;
    return whole;
}

bool closure_open(struct process *process, struct request *request, const struct dlopen_call *call, bool keep)
{
    size_t first_fresh = process->elf->modules.count;
    resolve(process, request, module_of(request->requester));
    if (call->is_target)
        mark_as_target(request);
    if (!request->object)
        return request->assumed;
    process->opening = request;
    bool whole = load_and_bind(process, module_of(request->object), first_fresh, call->binds_now);
    process->opening = NULL;
    for (size_t i = first_fresh; i < process->elf->modules.count; i++)
        process->elf->modules.items[i]->object.unloaded = !whole && !keep;
    if (call->is_global && (whole || keep))
        process->elf->global_scope = scope_of(process, module_of(request->object));
    return whole;
}

const struct object *closure_definer(struct process *process, const struct object *opened, const char *symbol)
{
    module_list scope = scope_of(process, module_of(opened));
    EACH (module, &scope)
        if (elf_defines(image_symbols(process->catalog, module->image), symbol))
            return &module->object;
    return NULL;
}
