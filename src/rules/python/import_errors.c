#include "rules/python/import_errors.h"
#include "rules/plans.h"
#include "rules/wording.h"

enum { SHOWN_AT_EACH_END = 3 };

void cite_chain(const struct rule_context *context, struct finding *finding, const string_list *chain)
{
    string_list shown = {0};
    for (size_t i = 0; i < chain->count; i++) {
        bool is_at_end = i < SHOWN_AT_EACH_END || chain->count - i <= SHOWN_AT_EACH_END;
        if (is_at_end || chain->count == 2 * SHOWN_AT_EACH_END + 1)
            list_add(context->arena, &shown, chain->items[i]);
        else if (i == SHOWN_AT_EACH_END)
            list_add(context->arena, &shown, "...");
    }
    if (shown.count > 1)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_IMPORTS, "%s",
                     strings_join(context->arena, &shown, " -> "));
}

static void cite_line(const struct rule_context *context, struct finding *finding, enum evidence_kind kind,
                      const char *start, const char *file, size_t line)
{
    if (!file)
        return;
    evidence_add_file(context, finding, file, kind, "%s %s, line %zu", start, file, line);
    list_last(&finding->evidence)->line = line;
}

void cite_route(const struct rule_context *context, struct finding *finding)
{
    EACH (route, &context->target->imports.routes) {
        if (finding->order >= route->first_order && finding->order <= route->last_order) {
            cite_chain(context, finding, &route->chain);
            cite_line(context, finding, EVIDENCE_ASKED, "by", route->file, route->line);
            return;
        }
    }
}

static const char *loss_of(const struct rule_context *context, const struct finding *finding)
{
    return str_format(context->arena, "%s will not %s", words_for_victim(context, finding),
                      context->target->is_module ? "import" : "start");
}

void explain_lacking_name(const struct rule_context *context, const struct import_fault *fault)
{
    struct arena *arena = context->arena;
    const char *dot = strrchr(fault->name, '.');
    const char *module = str_copy(arena, fault->name, dot ? (size_t)(dot - fault->name) : 0);
    const char *provider = str_until(arena, fault->name, ".");
    struct finding *finding = finding_add(context, FINDING_PACKAGE_MISMATCH, SEVERITY_ERROR, "%s has no %s", module,
                                          dot ? dot + 1 : fault->name);
    finding->loss = loss_of(context, finding);
    cite_line(context, finding, EVIDENCE_NEEDS, str_format(arena, "%s, imported by", fault->name), fault->importer,
              fault->line);
    cite_chain(context, finding, &fault->chain);
    evidence_add_file(context, finding, fault->lacking_in, EVIDENCE_FOUND, "%s, which does not define it",
                      fault->lacking_in);
    const char *asker = fault->chain.count ? str_until(arena, list_last(&fault->chain), ".") : NULL;
    if (asker && context->target->is_module && !str_eq(asker, provider))
        fix_add_advice(context, finding, "install releases of %s and %s that were made for each other", asker,
                       provider);
    else
        fix_add_advice(context, finding, "check the name, or install a release of %s that has it", provider);
}

static void explain_raise(const struct rule_context *context, const struct import_raise *raised)
{
    struct arena *arena = context->arena;
    const char *package = raised->chain.count ? list_last(&raised->chain) : context->target->label;
    struct finding *finding = raised->requirement ? finding_add(context, FINDING_PACKAGE_MISMATCH, SEVERITY_ERROR,
                                                                "%s was generated for an older %s", package,
                                                                str_until(arena, raised->requirement, "<=>"))
                                                  : finding_add(context, FINDING_LIBRARY_INIT_FAILED, SEVERITY_ERROR,
                                                                "%s raises %s as it starts", package, raised->class);
    finding->loss = loss_of(context, finding);
    if (raised->message && *raised->message)
        evidence_add(arena, &finding->evidence, EVIDENCE_SAYS, "%s", str_until(arena, raised->message, "\n"));
    cite_line(context, finding, EVIDENCE_RAISED, "by", raised->file, raised->line);
    cite_chain(context, finding, &raised->chain);
    if (raised->requirement) {
        fix_add_install(context, finding, "go back to a release that accepts it", ECOSYSTEM_PYPI, raised->requirement);
        fix_add_advice(context, finding, "generate the file again, or upgrade the package that holds it");
        return;
    }
    string_list command = str_words(arena, "whyload run --", " ");
    list_add(arena, &command, context->target->python->program);
    if (context->target->is_module)
        list_add(arena, &command, "-c");
    list_add(arena, &command,
             context->target->is_module ? str_format(arena, "import %s", context->target->label)
                                        : context->target->label);
    fix_add_command(context, finding, "read the package's whole message, and do as it says", command, false);
}

void rule_import_errors(const struct rule_context *context)
{
    const struct imports *imports = &context->target->imports;
    for (size_t i = context->diagnosis->findings.count; i-- > 0;) {
        struct finding *finding = context->diagnosis->findings.items[i];
        if (finding->targets.count != 1 || finding->targets.items[0] != context->target->label)
            break;
        cite_route(context, finding);
        advise_windows_wheels(context, finding);
    }
    if (context->target->python && context->target->python->base_is_gone)
        explain_lost_base(context);
    if (imports->raised && context->target->python && !strings_have(context->blamed, imports->raised->file))
        explain_raise(context, imports->raised);
}
