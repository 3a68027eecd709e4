#include "rules/proof.h"

#include "base/path.h"
#include "facts/soname.h"
#include "rules/wording.h"

struct goal goal_of_requests(const struct rule_context *context, const request_list *requests)
{
    struct goal goal = {.need = NEED_START};
    EACH (request, requests) {
        list_add(context->arena, &goal.libraries, request->name);
        goal.need = request->need > goal.need ? request->need : goal.need;
    }
    return goal;
}

struct simulation proof_try(const struct rule_context *context, const action_list *actions)
{
    action_list all = context->given;
    EACH (action, actions)
        list_add(context->arena, &all, action);
    return context->target->queries->simulation(context->target->queries, &all);
}

static bool fails_today(const struct rule_context *context, const char *name)
{
    EACH (request, &context->load->requests)
        if (request_failed(request) && request->need != NEED_NONE && str_eq(request->name, name))
            return true;
    return false;
}

static bool same_or_both_null(const char *a, const char *b)
{
    return a == b || str_eq(a, b);
}

static bool is_among(const unbound_list *list, const struct unbound *unbound)
{
    EACH (other, list)
        if (other->kind == unbound->kind && same_or_both_null(other->symbol, unbound->symbol) &&
            same_or_both_null(other->version, unbound->version) && str_eq(other->needer->name, unbound->needer->name))
            return true;
    return false;
}

static bool request_spoils(const struct rule_context *context, const struct goal *goal, const struct request *request)
{
    if (!request_failed(request) || request->need == NEED_NONE)
        return false;
    if (strings_have(&goal->libraries, request->name))
        return true;
    bool worked = load_find(context->load, request->name) && request->need <= NEED_WANTED;
    /* The driver and cuDNN's plain names have findings of their own, and no copy is to blame for them. */
    bool is_apart =
        request->need == NEED_GPU && (soname_is_driver(request->name) || str_eq(request->name, "libcuda.so") ||
                                      str_eq(request->name, "libnvrtc.so"));
    bool revealed = request->need <= goal->need && !is_apart;
    return (worked || revealed) && !fails_today(context, request->name);
}

static bool unbound_spoils(const struct rule_context *context, const struct goal *goal, const struct load *after,
                           const struct unbound *unbound)
{
    if (is_among(&goal->unbound, unbound))
        return true;
    bool loads_today = load_find_file(context->load, unbound->needer->real_path);
    if (!unbound_is_fault(unbound) || unbound->need > (loads_today ? NEED_WANTED : goal->need))
        return false;
    /* Unbound symbols in a newly added library do not count against the change. New ones in a library that loads today
     * do. */
    bool serious =
        severity_of_unbound(after, unbound) <= severity_of_need(unbound->need) || (loads_today && after->program);
    return serious && !is_among(&context->load->unbound, unbound);
}

struct fault proof_first_fault(const struct rule_context *context, const struct goal *goal, const struct load *after)
{
    EACH (request, &after->requests)
        if (request_spoils(context, goal, request))
            return (struct fault){.request = request};
    EACH (unbound, &after->unbound)
        if (unbound_spoils(context, goal, after, unbound))
            return (struct fault){.unbound = unbound};
    return (struct fault){0};
}

const char *wanted_name(const struct object *winner)
{
    return path_name(winner->name) != winner->name && winner->soname ? winner->soname : winner->name;
}

static bool grants(const struct rule_context *context, const struct replacement *replacement, const struct load *after)
{
    const struct object *object = load_find(after, wanted_name(replacement->winner));
    EACH (other, &after->objects)
        if (!object && !other->unloaded && str_eq(other->soname, wanted_name(replacement->winner)))
            object = other;
    if (object)
        return replacement->suits(context, replacement, object->real_path);
    return soname_is_driver(replacement->winner->soname) && context->facts->gpu.assumed_driver;
}

bool proof_holds(const struct rule_context *context, const struct goal *goal, struct simulation simulation)
{
    if (!simulation.load || simulation.load->unknowns.count > context->load->unknowns.count)
        return false;
    struct fault fault = proof_first_fault(context, goal, simulation.load);
    return !fault.request && !fault.unbound &&
           (!goal->replacement || grants(context, goal->replacement, simulation.load));
}

bool proof_offer(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                 const char *summary, action_list actions)
{
    struct simulation simulation = proof_try(context, &actions);
    if (!proof_holds(context, goal, simulation))
        return false;
    fix_add(context, finding, summary, actions, simulation.needs_root);
    return true;
}

action_list without_entry(const struct rule_context *context, const char *variable, const char *entry)
{
    string_list entries = facts_on_windows(context->facts)
                              ? os_split_list(context->arena, facts_os(context->facts), context->load->library_path)
                          : str_eq(variable, "LD_PRELOAD")
                              ? str_words(context->arena, context->facts->system.preload, ": ")
                              : str_split(context->arena, context->load->library_path, ":;");
    action_list actions = {0};
    struct action *setting = action_add(context->arena, &actions, ACTION_SET, variable, NULL);
    EACH (other, &entries)
        if (!path_equal(path_without_end_slashes(context->arena, other), entry))
            list_add(context->arena, &setting->values, other);
    return actions;
}

const char *fault_in_words(struct arena *arena, struct fault fault)
{
    if (fault.unbound && fault.unbound->kind == UNBOUND_OLD_RUNTIME)
        return str_format(arena, "%s would be too old for %s", fault.unbound->provider->path,
                          words_for_object(fault.unbound->needer));
    if (fault.unbound)
        return str_format(arena, "%s would lack %s %s", words_for_object(fault.unbound->needer),
                          fault.unbound->symbol ? "the symbol" : "version",
                          fault.unbound->symbol ? fault.unbound->symbol : fault.unbound->version);
    const struct attempt *refusal = request_refusal(fault.request);
    if (refusal)
        return str_format(arena, "%s %s", refusal->path, refusal->detail);
    if (!fault.request->requester)
        return str_format(arena, "%s would not be found", fault.request->name);
    return str_format(arena, "%s needs %s, which would not be found", words_for_object(fault.request->requester),
                      fault.request->name);
}
