#include "rules/rules.h"

#include "base/letter_case.h"
#include "base/map.h"
#include "base/path.h"
#include "rules/context.h"
#include "rules/environment/launch.h"
#include "rules/gpu/builds.h"
#include "rules/loader/stale_links.h"
#include "rules/loader/windows/dlls.h"
#include "rules/log/cures.h"
#include "rules/log/log.h"
#include "rules/python/packages.h"
#include "rules/supply.h"

static const char *key_of(const struct rule_context *context, const char *name)
{
    return context->load->is_windows ? case_fold(context->arena, path_name(name)) : path_name(name);
}

/* One request for each name that fails: the one that costs the most, and of those the first. Some names are left out.
 */
static request_list failed_requests(const struct rule_context *context, string_list names)
{
    request_list failed = {0};
    struct map known = {0};
    EACH (name, &names)
        map_add(context->arena, &known, key_of(context, name));
    for (enum need need = NEED_START; need < NEED_NONE; need++) {
        EACH (request, &context->load->requests) {
            if (request->need == need && request_failed(request) &&
                map_add(context->arena, &known, key_of(context, request->name)))
                list_add(context->arena, &failed, request);
        }
    }
    return failed;
}

static void report_unseen(const struct rule_context *context, const struct request *request,
                          const struct attempt *attempt)
{
    const char *what = str_format(context->arena, "whether %s loads: it %s", attempt->path, attempt->detail);
    unknown_add(context, what, command_of(context->arena, "sudo whyload check", context->target->label),
                request->need == NEED_START);
    if (request == context->load->target)
        finding_add(context, FINDING_ACCESS_DENIED, SEVERITY_WARNING, "%s %s, so it cannot be checked", attempt->path,
                    attempt->detail);
}

static void judge_requests(const struct rule_context *context, string_list judged)
{
    request_list failed = failed_requests(context, judged);
    if (context->load->is_windows) {
        rule_dlls_failed(context, &failed);
        return;
    }
    request_list not_found = {0};
    EACH (request, &failed) {
        const struct attempt *unseen = request_attempt(request, OUTCOME_UNSEEN);
        bool before_loader = request->asked == ASKED_INTERPRETER || !context->load->libc;
        if (unseen)
            report_unseen(context, request, unseen);
        else if (request->asked == ASKED_INTERPRETER && !request_refusal(request) &&
                 !request_attempt(request, OUTCOME_DENIED))
            rule_interpreter(context, request);
        else if (request_refusal(request) || (before_loader && request->attempts.count))
            rule_refused(context, request);
        else if (!before_loader)
            list_add(context->arena, &not_found, request);
    }
    rule_not_found(context, &not_found);
}

/* Libraries that are only off the path may have faults of their own. Check what the fix would load, so that one run
 * finds those too. */
static void judge_stack_ahead(const struct rule_context *context)
{
    struct rule_context ahead = *context;
    ahead.load = context->lookahead->load;
    ahead.given = context->lookahead->actions;
    string_list judged = {0};
    EACH (request, &context->load->requests)
        if (request_failed(request))
            list_add(context->arena, &judged, path_name(request->name));
    finding_list *findings = &context->diagnosis->findings;
    size_t first = findings->count;
    judge_requests(&ahead, judged);
    for (size_t i = first; i < findings->count; i++)
        evidence_add(context->arena, &findings->items[i]->evidence, EVIDENCE_NOTE,
                     "this shows once the libraries above are found; its fixes follow the first one there");
    rule_stack(&ahead);
}

static void judge_libraries(const struct rule_context *context)
{
    string_list judged = rule_packages(context);
    rule_wrong_vendor(context, &judged);
    judge_requests(context, judged);
}

static void judge_stack(const struct rule_context *context)
{
    const struct load *ahead = context->lookahead->load;
    (ahead && ahead != context->load ? judge_stack_ahead : rule_stack)(context);
}

static void judge_symbols(const struct rule_context *context)
{
    if (context->load->is_windows) {
        rule_dll_imports(context);
    } else {
        rule_versions(context);
        rule_symbols(context);
    }
}

/* The rules about one target, in order, for machines and logs alike. A rule does nothing without its facts. */
static const struct {
    void (*judge)(const struct rule_context *context);
    bool needs_machine; /* it concludes from what is absent, and a log's silence shows nothing */
} target_rules[] = {
    {.judge = judge_libraries},
    {.judge = judge_stack},
    {.judge = judge_symbols},
    {.judge = rule_openmp_twice},
    {.judge = rule_beaten_wheels, .needs_machine = true},
    {.judge = rule_cpu_level},
    {.judge = rule_executable_stack},
    {.judge = rule_framework},
    {.judge = rule_imports},
    {.judge = rule_jpype},
    {.judge = rule_profiler},
    {.judge = rule_systemtap, .needs_machine = true},
};

static void apply_target_rules(const struct rule_context *context)
{
    for (size_t i = 0; i < COUNT(target_rules); i++)
        if (!target_rules[i].needs_machine || !context->facts->log_context)
            target_rules[i].judge(context);
}

static bool comes_before(const struct finding *a, const struct finding *b, bool by_severity)
{
    return by_severity ? a->severity < b->severity : a->order < b->order;
}

/* A stable sort. The list is short. */
static void sort_findings(finding_list *findings, size_t first, bool by_severity)
{
    for (size_t i = first + 1; i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        size_t at = i;
        for (; at > first && comes_before(finding, findings->items[at - 1], by_severity); at--)
            findings->items[at] = findings->items[at - 1];
        findings->items[at] = finding;
    }
}

static void absorb(struct arena *arena, struct finding *finding, const struct finding *other)
{
    finding->gpu_only &= other->gpu_only;
    if (other->severity < finding->severity) {
        finding->severity = other->severity;
        finding_copy_loss(finding, other);
    }
    EACH (name, &other->libraries)
        strings_add_once(arena, &finding->libraries, name);
}

/* One wrong copy fails many objects, in its versions and its symbols alike. */
static void merge_same_cause(struct arena *arena, finding_list *findings, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        size_t twin = first;
        while (twin < kept &&
               !(kind_traits(finding->kind)->is_wrong_copy && str_eq(findings->items[twin]->cause, finding->cause)))
            twin++;
        if (twin < kept)
            absorb(arena, findings->items[twin], finding);
        else
            findings->items[kept++] = finding;
    }
    findings->count = kept;
}

static bool is_machine_wide(const struct finding *finding)
{
    return kind_traits(finding->kind)->is_machine_wide && finding->gpu_only && finding->severity == SEVERITY_ERROR;
}

/* A fault of the driver is one finding, however many frameworks it stops. */
static void merge_across_targets(struct arena *arena, finding_list *findings)
{
    finding_list kept = {0};
    EACH (finding, findings) {
        struct finding *twin = NULL;
        EACH (earlier, &kept)
            if (is_machine_wide(finding) && is_machine_wide(earlier) && str_eq(earlier->cause, finding->cause))
                twin = earlier;
        if (twin) {
            finding_set_loss(twin, twin->vendor == VENDOR_AMD ? "ROCm will not work" : "CUDA will not work");
            strings_add_once(arena, &twin->targets, finding->targets.items[0]);
        } else {
            list_add(arena, &kept, finding);
        }
    }
    *findings = kept;
}

/* Many targets may import the one module that is in doubt. */
static void merge_unknowns(struct arena *arena, unknown_list *unknowns)
{
    unknown_list kept = {0};
    struct map by_text = {0};
    EACH (unknown, unknowns) {
        struct unknown *twin = map_get(&by_text, unknown->what);
        if (!twin) {
            twin = arena_copy(arena, unknown, sizeof *unknown);
            map_put(arena, &by_text, twin->what, twin);
            list_add(arena, &kept, twin);
        }
        twin->decides |= unknown->decides;
    }
    *unknowns = kept;
}

static bool is_undecided(const unknown_list *unknowns, size_t first)
{
    for (size_t i = first; i < unknowns->count; i++)
        if (unknowns->items[i]->decides)
            return true;
    return false;
}

static void judge_target(const struct rule_context *context)
{
    struct diagnosis *diagnosis = context->diagnosis;
    size_t first_finding = diagnosis->findings.count;
    size_t first_unknown = diagnosis->unknowns.count;
    const struct load *load = context->load;
    bool has_failed = context->facts->log_context || (load->requests.count && !load_is_whole(load));
    if (load->libc || load->is_static || !has_failed) /* a Python that fails to start cannot be asked */
        list_add_all(context->arena, &diagnosis->unknowns, &context->target->unknowns);
    EACH (unknown, &context->load->unknowns)
        list_add(context->arena, &diagnosis->unknowns, unknown);
    apply_target_rules(context);
    drop_other_vendors_faults(context, first_finding);
    sort_findings(&diagnosis->findings, first_finding, false);
    merge_same_cause(context->arena, &diagnosis->findings, first_finding);
    bool loads = !is_undecided(&diagnosis->unknowns, first_unknown);
    for (size_t i = first_finding; i < diagnosis->findings.count; i++) {
        const struct finding *finding = diagnosis->findings.items[i];
        loads = loads && finding->kind != FINDING_WRONG_GPU_VENDOR &&
                (finding->severity != SEVERITY_ERROR || (finding->gpu_only && !context_expects_gpu(context)));
    }
    if (loads)
        rule_summary(context);
}

void rules_conclude(struct diagnosis *diagnosis)
{
    sort_findings(&diagnosis->findings, 0, true);
    if (is_undecided(&diagnosis->unknowns, 0))
        diagnosis->verdict = VERDICT_UNKNOWN;
    if (diagnosis->findings.count && diagnosis->findings.items[0]->severity == SEVERITY_ERROR)
        diagnosis->verdict = VERDICT_BROKEN;
}

struct diagnosis rules_judge(struct arena *arena, const struct facts *facts)
{
    struct diagnosis diagnosis = {0};
    EACH (target, &facts->targets)
        (target->windows ? rule_windows_pair
                         : judge_target)(&(struct rule_context){.arena = arena,
                                                                .facts = facts,
                                                                .target = target,
                                                                .load = target->load,
                                                                .diagnosis = &diagnosis,
                                                                .blamed = &(string_list){0},
                                                                .lookahead = &(struct lookahead){.load = NULL}});
    merge_across_targets(arena, &diagnosis.findings);
    struct rule_context whole = {.arena = arena, .facts = facts, .diagnosis = &diagnosis};
    rule_amd_machine(&whole);
    rule_survey(&whole);
    rule_join_supplies(&whole);
    rule_environment(&whole);
    rule_stale_links(&whole, facts->stale_repairs);
    rule_driver_in_wait(&whole);
    rule_gpu_absent(&whole);
    merge_unknowns(arena, &diagnosis.unknowns);
    rules_conclude(&diagnosis);
    rules_judge_launch(arena, facts, &diagnosis);
    return diagnosis;
}

/* A log cannot show that everything else loads. Its own findings ask for what it leaves unknown. */
struct diagnosis rules_judge_log(struct arena *arena, const struct facts *facts)
{
    struct diagnosis diagnosis = {0};
    const struct target *target = facts->targets.items[0];
    const struct rule_context context = {.arena = arena,
                                         .facts = facts,
                                         .target = target,
                                         .load = target->load,
                                         .diagnosis = &diagnosis,
                                         .blamed = &(string_list){0},
                                         .lookahead = &(struct lookahead){.load = target->load}};
    if (target->windows)
        rule_windows_pair(&context);
    apply_target_rules(&context);
    rule_log_shadows(&context);
    merge_same_cause(arena, &diagnosis.findings, 0);
    rule_symptoms(&context);
    rule_log_platform(&context);
    rule_log_ahead(&context);
    rule_log_evidence(&context);
    rule_log_fix_order(&context);
    rule_log_gpu_absent(&context);
    rule_join_supplies(&context);
    diagnosis.unknowns = (unknown_list){0};
    sort_findings(&diagnosis.findings, 0, false);
    sort_findings(&diagnosis.findings, 0, true);
    rule_log_verdict(&context);
    rules_conclude(&diagnosis);
    return diagnosis;
}
