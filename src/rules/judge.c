#include "rules/judge.h"

#include "base/path.h"
#include "rules/wording.h"

static struct finding *add_finding(const struct judge *judge, const char *id, enum severity severity, const char *cause)
{
    struct finding *finding = NEW(judge->arena, struct finding, .id = id, .severity = severity, .cause = cause);
    EACH (target, &judge->facts->targets)
        if (!judge->target || target == judge->target)
            list_add(judge->arena, &finding->targets, target->label);
    list_add(judge->arena, &judge->diagnosis->findings, finding);
    return finding;
}

struct finding *judge_finding(const struct judge *judge, const char *id, enum severity severity, const char *format,
                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_finding(judge, id, severity, str_vformat(judge->arena, format, arguments));
    va_end(arguments);
    return finding;
}

static struct finding *add_failure(const struct judge *judge, const char *id, const struct request *request,
                                   const char *cause)
{
    struct finding *finding = add_finding(judge, id, severity_of_need(request->need), cause);
    finding->loss = str_format(judge->arena, "%s %s", judge->target->title, words_for_loss(judge, request));
    finding->order = request->order;
    finding->gpu_only = request->need == NEED_GPU;
    return finding;
}

struct finding *judge_failure(const struct judge *judge, const char *id, const struct request *request,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_failure(judge, id, request, str_vformat(judge->arena, format, arguments));
    va_end(arguments);
    return finding;
}

struct finding *judge_unbound(const struct judge *judge, const char *id, const struct unbound *unbound,
                              const char *format, ...)
{
    struct request loading = *unbound->needer->request;
    loading.cause = loading.cause ? loading.cause : unbound->needer->request;
    loading.need = unbound->need;
    loading.order = unbound->order;
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = add_failure(judge, id, &loading, str_vformat(judge->arena, format, arguments));
    va_end(arguments);
    finding->severity = severity_of_unbound(judge->load, unbound);
    if (!judge->load->program && unbound->kind == UNBOUND_SYMBOL)
        finding->loss = str_format(judge->arena, "%s is not complete by itself", judge->target->title);
    else if (unbound->lazy)
        finding->loss = str_format(judge->arena, "%s will die if it calls a missing function", judge->target->title);
    return finding;
}

void judge_unknown(const struct judge *judge, const char *what, string_list command, bool decides)
{
    EACH (unknown, &judge->diagnosis->unknowns)
        if (str_eq(unknown->what, what) && !decides)
            return;
    list_add(judge->arena, &judge->diagnosis->unknowns, NEW(judge->arena, struct unknown, what, command, decides));
}

void judge_offer(const struct judge *judge, struct finding *finding, const char *summary, action_list actions,
                 bool needs_root)
{
    if (judge->target && judge->facts->system.is_image && actions.count)
        summary = str_format(judge->arena, "inside the root, %s", summary);
    list_add(judge->arena, &finding->fixes, NEW(judge->arena, struct fix, summary, actions, needs_root));
}

void judge_advise(const struct judge *judge, struct finding *finding, const char *summary, string_list command,
                  bool needs_root)
{
    action_list actions = {0};
    if (command.count)
        action_add(judge->arena, &actions, ACTION_RUN, NULL, NULL)->values = command;
    judge_offer(judge, finding, summary, actions, needs_root);
}

void judge_suggest(const struct judge *judge, struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    judge_offer(judge, finding, str_vformat(judge->arena, format, arguments), (action_list){0}, false);
    va_end(arguments);
}

void judge_cite_file(const struct judge *judge, struct finding *finding, const char *file, const char *label,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    evidence_add(judge->arena, &finding->evidence, label, "%s", str_vformat(judge->arena, format, arguments))->file =
        file;
    va_end(arguments);
}

void judge_blame(const struct judge *judge, const struct object *object)
{
    strings_add_once(judge->arena, judge->blamed, object->real_path);
}

bool judge_is_blamed(const struct judge *judge, const struct object *object)
{
    return object && strings_have(judge->blamed, object->real_path);
}

bool judge_expects_gpu(const struct judge *judge)
{
    return judge->facts->gpu.sign || judge->facts->gpu.demanded;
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
    bool host_may_supply = unbound->kind == UNBOUND_SYMBOL && !load->program;
    bool may_go_uncalled = unbound->lazy && !unbound->needer->is_program;
    return severity == SEVERITY_ERROR && (host_may_supply || may_go_uncalled) ? SEVERITY_WARNING : severity;
}

copy_list judge_copies(const struct judge *judge, const char *name)
{
    return judge->target->inquiry->copies(judge->target->inquiry, path_name(name));
}
