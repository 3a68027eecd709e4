#include "rules/context.h"

#include "base/path.h"
#include "rules/wording.h"

static struct finding *add_finding(const struct rule_context *context, enum finding_kind kind, enum severity severity,
                                   const char *cause)
{
    struct finding *finding = NEW(context->arena, struct finding, .kind = kind, .severity = severity, .cause = cause);
    EACH (target, &context->facts->targets)
        if (!context->target || target == context->target)
            list_add(context->arena, &finding->targets, target->label);
    list_add(context->arena, &context->diagnosis->findings, finding);
    return finding;
}

struct finding *finding_add(const struct rule_context *context, enum finding_kind kind, enum severity severity,
                            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_finding(context, kind, severity, str_vformat(context->arena, format, arguments));
    va_end(arguments);
    return finding;
}

static struct finding *add_failure(const struct rule_context *context, enum finding_kind kind,
                                   const struct request *request, const char *cause)
{
    struct finding *finding = add_finding(context, kind, severity_of_need(request->need), cause);
    finding->order = request->order;
    finding->gpu_only = request->need == NEED_GPU;
    finding->loss =
        str_format(context->arena, "%s %s", words_for_victim(context, finding), words_for_loss(context, request));
    finding->loss_kind = loss_kind_of(request);
    return finding;
}

struct finding *finding_add_failure(const struct rule_context *context, enum finding_kind kind,
                                    const struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_failure(context, kind, request, str_vformat(context->arena, format, arguments));
    va_end(arguments);
    return finding;
}

struct finding *finding_add_unbound(const struct rule_context *context, enum finding_kind kind,
                                    const struct unbound *unbound, const char *format, ...)
{
    struct request loading = *unbound->needer->request;
    loading.cause = loading.cause ? loading.cause : unbound->needer->request;
    loading.need = unbound->need;
    loading.order = unbound->order;
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_failure(context, kind, &loading, str_vformat(context->arena, format, arguments));
    va_end(arguments);
    finding->severity = severity_of_unbound(context->load, unbound);
    if (load_host_may_supply(context->load, unbound))
        finding_set_loss(
            finding, str_format(context->arena, "%s is not complete by itself", words_for_victim(context, finding)));
    else if (unbound->lazy)
        finding_set_loss(finding, str_format(context->arena, "%s will crash if it calls a missing function",
                                             words_for_victim(context, finding)));
    return finding;
}

void finding_blame_target(const struct rule_context *context, struct finding *finding)
{
    finding->predicate = finding->cause;
    finding->cause = str_format(context->arena, "it %s", finding->predicate);
}

void unknown_add(const struct rule_context *context, const char *what, string_list command, bool decides)
{
    EACH (unknown, &context->diagnosis->unknowns)
        if (str_eq(unknown->what, what) && !decides)
            return;
    list_add(context->arena, &context->diagnosis->unknowns,
             NEW(context->arena, struct unknown, .what = what, .command = command, .decides = decides));
}

void fix_add(const struct rule_context *context, struct finding *finding, const char *summary, action_list actions,
             bool needs_root)
{
    if (context->target && context->facts->system.is_image && actions.count)
        summary = str_format(context->arena, "inside the root, %s", summary);
    list_add(context->arena, &finding->fixes,
             NEW(context->arena, struct fix, .summary = summary, .actions = actions, .needs_root = needs_root));
}

static action_list one_command(struct arena *arena, enum action_kind kind, string_list command)
{
    action_list actions = {0};
    if (command.count)
        action_add_command(arena, &actions, kind, command);
    return actions;
}

void fix_add_command(const struct rule_context *context, struct finding *finding, const char *summary,
                     string_list command, bool needs_root)
{
    fix_add(context, finding, summary, one_command(context->arena, ACTION_RUN, command), needs_root);
}

void fix_add_question(const struct rule_context *context, struct finding *finding, const char *summary,
                      string_list command)
{
    fix_add(context, finding, summary, one_command(context->arena, ACTION_ASK, command), false);
}

void fix_add_advice(const struct rule_context *context, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fix_add(context, finding, str_vformat(context->arena, format, arguments), (action_list){0}, false);
    va_end(arguments);
}

void evidence_add_file(const struct rule_context *context, struct finding *finding, const char *file,
                       enum evidence_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    evidence_add(context->arena, &finding->evidence, kind, "%s", str_vformat(context->arena, format, arguments))->file =
        file;
    va_end(arguments);
}

void context_blame(const struct rule_context *context, const struct object *object)
{
    strings_add_once(context->arena, context->blamed, object->real_path);
}

bool context_is_blamed(const struct rule_context *context, const struct object *object)
{
    return object && strings_have(context->blamed, object->real_path);
}

enum severity severity_of_need(enum need need)
{
    if (need <= NEED_GPU)
        return SEVERITY_ERROR;
    return need == NEED_WANTED ? SEVERITY_WARNING : SEVERITY_NOTE;
}

enum severity severity_of_unbound(const struct load *load, const struct unbound *unbound)
{
    if (unbound->kind == UNBOUND_NO_VERSIONS)
        return SEVERITY_NOTE;
    enum severity severity = severity_of_need(unbound->need);
    bool may_go_uncalled = unbound->lazy && !unbound->needer->is_program;
    return severity == SEVERITY_ERROR && (load_host_may_supply(load, unbound) || may_go_uncalled) ? SEVERITY_WARNING
                                                                                                  : severity;
}

copy_list query_copies(const struct rule_context *context, const char *name)
{
    return context->target->queries->copies(context->target->queries, path_name(name));
}

void fix_add_setting(const struct rule_context *context, struct finding *finding, const char *summary,
                     const char *variable, const char *value)
{
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_SET, variable, value);
    fix_add(context, finding, summary, actions, false);
}
