/* Messages that report a fault, against what the rules have found. */
#include "base/path.h"
#include "facts/symptom.h"
#include "facts/tables.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/log/cures.h"
#include "rules/log/log.h"
#include "rules/plans.h"

static bool explains(const struct finding *finding, const struct symptom *symptom)
{
    if (finding->severity == SEVERITY_NOTE || symptom->severity == SEVERITY_NOTE)
        return finding->kind == symptom->causes.items[0];
    bool is_named = kinds_have(&symptom->causes, finding->kind);
    if (finding_in_family(finding, FAMILY_LIBRARY) && !symptom->is_vague) /* it must be about the same library */
        return is_named && (finding->gpu_only || strings_have(&finding->libraries, "libcuda.so.1")) &&
               (finding->kind != FINDING_LIBRARY_OFF_PATH || strings_have(&finding->libraries, "libcuda.so.1"));
    bool is_same_part = finding->gpu_only == symptom->gpu_only || finding->libraries.count;
    return is_named || (symptom->is_vague && finding->severity == SEVERITY_ERROR && is_same_part);
}

static struct finding *explanation_of(const struct rule_context *context, const struct symptom *symptom)
{
    EACH (finding, &context->diagnosis->findings)
        if (explains(finding, symptom))
            return finding;
    return NULL;
}

/* In a container the driver comes from outside, so a missing driver means that the container was started wrongly. */
static bool container_explains(const struct rule_context *context, const struct symptom *symptom)
{
    const struct log_context *log_context = context->facts->log_context;
    bool is_open = !symptom->is_sure && !symptom->is_of_platform &&
                   (kinds_have(&symptom->causes, FINDING_CONTAINER_NO_GPU) || str_ends(symptom->match->kind, "-gpu"));
    bool lacks_compute = context->facts->gpu.container_capabilities &&
                         !str_has(context->facts->gpu.container_capabilities, "compute") &&
                         !str_has(context->facts->gpu.container_capabilities, "all");
    return is_open && (log_context->lacks_gpu_flag || lacks_compute || str_eq(symptom->match->kind, "no-driver")) &&
           explain_container(context, symptom->match->order, lacks_compute);
}

static const char *loss_of(const struct rule_context *context, const struct symptom *symptom)
{
    const char *stops = row_get(symptom->row, "stops");
    if (symptom->gpu_only)
        return context->target->framework
                   ? str_format(context->arena, "%s will not use the GPU", context->target->title)
               : symptom->is_of_platform ? "the GPU will not be used"
                                         : "CUDA will not work";
    if (str_eq(stops, "probe"))
        return "SystemTap cannot probe the kernel";
    return str_has(stops, "start") ? str_format(context->arena, "%s will not start", context->load->program->name)
                                   : NULL;
}

static void advise_by_row(const struct rule_context *context, struct finding *finding, const struct row *symptom,
                          const char *advice)
{
    table rows = table_load(context->arena, TABLE_SYMPTOM_PACKAGES);
    const char *when = row_get(symptom, "when");
    const char *requirement = NULL;
    EACH (row, &rows)
        if (str_eq(row_get(row, "kind"), row_get(symptom, "kind")) &&
            (when ? str_eq(row_get(row, "when"), when) : !row_get(row, "when")))
            requirement = row_get(row, "requirement");
    package_plan plan = plan_of(context->arena, ECOSYSTEM_PYPI, PACKAGE_UPGRADE, requirement);
    fix_add_plan(context, finding, advice, &plan);
}

static struct finding *raise_symptom(const struct rule_context *context, const struct symptom *symptom)
{
    struct arena *arena = context->arena;
    const char *advice = symptom_text(arena, symptom, "advice");
    struct finding *finding =
        finding_add(context, symptom->causes.items[0], symptom->severity, "%s",
                    text_for_match(context, symptom_text(arena, symptom, "title"), symptom->match));
    finding->loss = loss_of(context, symptom);
    finding->gpu_only = symptom->gpu_only;
    finding->order = symptom->match->order;
    offer_library_cures(context, finding, symptom->match);
    if (symptom->is_of_platform) {
        if (is_one_of_names(arena, "*.dll *.pyd *.dylib *.so *.so.*", symptom->match->subject))
            list_add(arena, &finding->libraries, path_name(symptom->match->subject));
        offer_cures(context, finding, row_get(symptom->row, "cures"), symptom->match);
        return finding;
    }
    if (symptom->match->subject && str_has(symptom->match->subject, ".so"))
        list_add(arena, &finding->libraries, symptom->match->subject);
    bool is_cured = offer_cures(context, finding, symptom->match->kind, symptom->match);
    if (!is_cured && context->target->kernel && finding->kind == FINDING_KERNEL_DEBUGINFO_MISMATCH)
        advise_kernel_package(context, finding, context->target->kernel, false);
    else if (!is_cured && advice)
        advise_by_row(context, finding, symptom->row, advice);
    bool has_command = finding->fixes.count && finding->fixes.items[0]->actions.count;
    if (kinds_have(&symptom->causes, FINDING_GPU_ARCH_UNSUPPORTED) && context->facts->gpu.devices.count && !has_command)
        offer_other_release(context, finding, false, NULL);
    return finding;
}

static void leave_open(const struct rule_context *context, struct finding *finding, const struct symptom *symptom)
{
    EACH (cause, &symptom->causes)
        add_candidate(context, finding, cause);
    const char *ask = symptom_text(context->arena, symptom, "ask");
    if (symptom->is_of_platform)
        finding->decider = command_for_match(context, ask, symptom->match);
    else if (platform_may_be_linux(facts_platform(context->facts)) ||
             (facts_on_windows(context->facts) && str_starts(ask, "whyload ") && !str_has(ask, ".so")))
        finding->decider = command_of(context->arena, ask, NULL);
}

void rule_symptoms(const struct rule_context *context)
{
    symptom_list symptoms = symptoms_in(context->arena, context->facts->log_context);
    EACH (symptom, &symptoms) {
        struct finding *finding = explanation_of(context, symptom);
        bool is_open = !finding && !symptom->is_sure;
        if (!finding && container_explains(context, symptom))
            finding = list_last(&context->diagnosis->findings);
        if (!finding) {
            finding = raise_symptom(context, symptom);
            if (!symptom->is_of_platform)
                offer_cures(context, finding, str_format(context->arena, "or-%s", symptom->match->kind),
                            symptom->match);
        }
        if (is_open)
            leave_open(context, finding, symptom);
        if (symptom->is_sure && finding->kind == symptom->causes.items[0])
            finding->basis = BASIS_OBSERVED;
        if (!symptom->is_vague && symptom->match->order < finding->order)
            finding->order = symptom->match->order;
        if (!symptom->is_vague && symptom->severity < finding->severity)
            finding->severity = symptom->severity;
        cite_match(context, &finding->evidence, symptom->match);
    }
}

void advise_as_for_symptom(const struct rule_context *context, struct finding *finding)
{
    table rows = table_load(context->arena, TABLE_SYMPTOMS);
    EACH (row, &rows) {
        const char *advice = row_get(row, "advice");
        if (advice && !str_has(advice, "{") && symptom_causes(context->arena, row).items[0] == finding->kind) {
            if (offer_cures(context, finding, row_get(row, "kind"), &(struct log_match){0}))
                return;
            advise_by_row(context, finding, row, advice);
            return;
        }
    }
}
