/* Checks a log against a machine. This is the only part of explain that needs the host. */
#include "base/limit.h"
#include "explain/explain.h"
#include "facts/soname.h"
#include "host/command.h"

static void add_target(struct arena *arena, struct analysis_request *request, const char *name, bool is_module)
{
    EACH (target, &request->targets)
        if (str_eq(target->name, name))
            return;
    if (!limit_reached(LIMIT_LOG_TARGETS, request->targets.count))
        list_add(arena, &request->targets, NEW(arena, struct named_target, .name = name, .is_module = is_module));
}

static bool is_answerable(struct host *host, const struct analysis_request *request, const char *name, bool is_module)
{
    struct analysis_request probe = {.python = request->python, .loader_only = true, .skip_symbols = true};
    add_target(host->arena, &probe, name, is_module);
    struct analysis analysis = analyse(host, &probe);
    return !analysis.problem && !analysis.facts.targets.items[0]->module_missing;
}

/* The log's program or framework, if it is here; and each module that it misses. */
static void add_askers(struct host *host, struct analysis_request *request, const struct facts *from_log)
{
    const struct target *target = from_log->targets.items[0];
    const struct log_match *started = log_match_tagged(from_log->log_context, "through", "program");
    if (target->framework && is_answerable(host, request, target->label, true))
        add_target(host->arena, request, target->label, true);
    if (started && is_answerable(host, request, started->other, false))
        add_target(host->arena, request, started->other, false);
    EACH (fault, &target->imports.faults)
        if (is_answerable(host, request, "sys", true))
            add_target(host->arena, request, fault->name, true);
    EACH (unbound, &target->load->unbound)
        if (!request->targets.count && unbound->needer->path && host_names_path(host, unbound->needer->path) &&
            is_answerable(host, request, unbound->needer->path, false))
            add_target(host->arena, request, unbound->needer->path, false);
}

struct analysis explain_log_here(struct host *host, const struct analysis_request *request, const struct log *log)
{
    struct facts from_log = log_facts(log, &(struct facts){0});
    struct analysis_request wider = *request;
    add_askers(host, &wider, &from_log);
    struct analysis analysis = analyse(host, &wider);
    size_t asked = wider.targets.count;
    EACH (load_request, &from_log.targets.items[0]->load->requests)
        if (request_failed(load_request) && load_request->need <= NEED_GPU && soname_is_plausible(load_request->name) &&
            !facts_ask_for(&analysis.facts, load_request->name))
            add_target(host->arena, &wider, load_request->name, false);
    if (wider.targets.count > asked && !analysis.problem)
        analysis = analyse(host, &wider);
    if (!analysis.problem)
        explain_join(host->arena, &analysis, log);
    return analysis;
}
