#include "loader/model.h"

struct process *process_new(struct catalog *catalog, struct host *host, const struct process_options *options)
{
    struct process *process =
        NEW(catalog->arena, struct process, .loader = host_is_windows(host) ? &pe_loader : &elf_loader,
            .arena = catalog->arena, .catalog = catalog, .host = host, .options = options);
    process->loader->create(process);
    return process;
}

struct load *process_facts(struct process *process)
{
    return &process->load;
}

struct image *process_image(const struct object *object)
{
    return *(struct image *const *)(object + 1);
}

struct request *process_request(struct process *process, const struct object *requester, const char *name,
                                enum asked asked)
{
    struct request *request = NEW(process->arena, struct request, .order = process->events++, .name = name,
                                  .asked = asked, .need = process->need, .cause = process->opening);
    list_add(process->arena, &process->load.requests, request);
    if (asked == ASKED_TARGET)
        process->load.target = request;
    if (requester) {
        request->requester = requester;
        list_add(process->arena, &((struct object *)requester)->requests, request);
    }
    return request;
}

struct attempt *probe_record(struct process *process, struct request *request, struct attempt attempt)
{
    list_add(process->arena, &request->attempts, arena_copy(process->arena, &attempt, sizeof attempt));
    return list_last(&request->attempts);
}

void probe_refuse(struct attempt *attempt, enum outcome outcome, const char *detail)
{
    attempt->outcome = outcome;
    attempt->detail = detail;
    attempt->fatal = true;
}

void process_cannot_tell(struct process *process, const char *what, const char *tool, const char *path)
{
    struct unknown *unknown = NEW(process->arena, struct unknown, .what = what, .decides = true);
    unknown->command = str_words(process->arena, tool, " ");
    list_add(process->arena, &unknown->command, path);
    list_add(process->arena, &process->load.unknowns, unknown);
}

bool process_exec(struct process *process, const char *name, const char *path)
{
    return process->loader->exec(process, name, path);
}

bool process_load_alone(struct process *process, const char *name)
{
    return process->loader->load_alone(process, name);
}

/* Marks the faults that were recorded between two events as harmless. */
static void dismiss(struct process *process, size_t from, size_t to)
{
    const request_list *requests = &process->load.requests;
    for (size_t i = requests->count; i-- > 0 && requests->items[i]->order >= from;)
        if (requests->items[i]->order < to)
            ((struct request *)requests->items[i])->need = NEED_NONE;
    EACH (unbound, &process->load.unbound)
        if (unbound->order >= from && unbound->order < to)
            ((struct unbound *)unbound)->need = NEED_NONE;
}

const struct object *process_dlopen(struct process *process, const struct object *caller,
                                    const struct dlopen_call *call)
{
    size_t start = process->events;
    size_t after_first = 0;
    process->need = call->need;
    EACH (name, &call->names) {
        struct request *request = process_request(process, caller, name, ASKED_DLOPEN);
        bool keep = call->need <= NEED_GPU && call->names.count == 1 && !call->may_fail;
        request->purpose = call->purpose;
        bool whole = process->loader->open(process, request, call, keep);
        if (call->is_target)
            process->load.target = request;
        if (whole || keep) {
            dismiss(process, start, request->order);
            return request->object;
        }
        after_first = after_first ? after_first : process->events;
    }
    dismiss(process, call->may_fail ? start : after_first, process->events); /* else the first choice is reported */
    return NULL;
}

const struct object *process_definer(struct process *process, const struct object *opened, const char *symbol)
{
    return process->loader->definer(process, opened, symbol);
}

void process_finish(struct process *process)
{
    if (process->loader->finish)
        process->loader->finish(process);
}
