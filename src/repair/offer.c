/* `check` names `whyload fix` where one of the proved fixes is within a repair's limits. */
#include "repair/comparison.h"
#include "repair/covered.h"
#include "repair/install_plan.h"
#include "repair/plan.h"
#include "repair/policy.h"

string_list repair_command(struct arena *arena, string_list command, const string_list *arguments)
{
    bool is_fix = arguments->count > 1 && str_eq(arguments->items[1], "fix");
    bool has_ended = false; /* the rest is the command that a fix runs */
    for (size_t at = 1; at < arguments->count; at++) {
        const char *word = arguments->items[at];
        const char *name = str_until(arena, word, "=");
        has_ended |= is_fix && str_eq(word, "--");
        bool is_said = str_has_word("--install --system", word) && strings_have(&command, word);
        bool is_dropped = is_said || str_has_word(at == 1 ? "check fix --json --" : "--json --yes --dry-run --", word);
        if (!has_ended && (str_eq(name, "--format") || str_eq(name, "--output")))
            at += str_eq(name, word);
        else if (has_ended || !is_dropped)
            list_add(arena, &command, word);
    }
    return command;
}

static bool needs_env_hook(const struct fix *fix)
{
    return fix_has(fix, ACTION_PREPEND) || fix_has(fix, ACTION_SET) || fix_has(fix, ACTION_USE_LOADER);
}

static bool starts_with_module(const struct finding *finding)
{
    const action_list *actions = &finding->fixes.items[0]->actions;
    return actions->count && actions->items[0]->kind == ACTION_RUN &&
           str_eq(actions->items[0]->values.items[0], "module");
}

static bool has_misspelt_variable(const struct diagnosis *diagnosis)
{
    EACH (finding, &diagnosis->findings)
        if (finding_is_fault(finding) && finding->kind == FINDING_ENV_SUSPECT && finding->variable)
            return true;
    return false;
}

/* The user can correct one line of their own, and a repair would only hide that mistake. */
static bool is_slip(const struct analysis_request *analysis_request, const struct analysis *analysis,
                    const struct finding *finding)
{
    bool is_meant = false;
    EACH (line, &finding->evidence)
        is_meant |= line->kind == EVIDENCE_SET;
    if (finding->kind == FINDING_ENV_DROPPED)
        return is_meant && !analysis_request->launcher;
    if (finding->kind == FINDING_LIBRARY_OFF_PATH && (is_meant || has_misspelt_variable(&analysis->diagnosis)))
        return true;
    return finding->kind == FINDING_ENV_OVERRIDDEN || starts_with_module(finding);
}

static const char *words_for(const struct fix *fix, const struct env_hook *hook)
{
    if (hook->kind == ENV_HOOK_PTH)
        return fix_has(fix, ACTION_SET_ASIDE) ? "set the old copy aside"
                                              : "make this environment's Python search there";
    if (fix_has(fix, ACTION_LDCONFIG))
        return "change the system's list of libraries";
    if (!needs_env_hook(fix))
        return "repair the links";
    return hook->kind == ENV_HOOK_CONDA ? "write an activate script" : "write a launcher";
}

static const struct fix *offer_for(struct host *host, const struct limits *limits, const struct finding *finding,
                                   const string_list *arguments)
{
    EACH (fix, &finding->fixes) {
        bool hides_loss = finding->kind == FINDING_ENV_DROPPED && needs_env_hook(fix);
        if (hides_loss || !fix_is_repair(host, fix) || policy_check_fix(host, limits, fix).why)
            continue;
        struct fix *offer = NEW(host->arena, struct fix, .needs_root = limits->changes_system);
        offer->summary =
            str_format(host->arena, "let whyload %s; it asks first, and can undo it", words_for(fix, limits->hook));
        string_list start = command_of(host->arena, "whyload fix", limits->changes_system ? "--system" : NULL);
        action_add_command(host->arena, &offer->actions, ACTION_REPAIR, repair_command(host->arena, start, arguments));
        return offer;
    }
    return NULL;
}

void repair_offer(struct host *host, const struct analysis_request *analysis_request, const struct analysis *analysis)
{
    EACH (finding, &analysis->diagnosis.findings) {
        if (host->root || host->pid || !finding_is_fault(finding) || !finding->fixes.count)
            continue;
        struct env_hook hook = env_hook_of_targets(host, &analysis->facts);
        finding->repair = repair_covering(host, analysis_request, &hook, finding);
        if (finding->repair || is_slip(analysis_request, analysis, finding))
            continue;
        finding->repair = offer_for(host, &(struct limits){.hook = &hook, .changes_system = false, .today = analysis},
                                    finding, &analysis_request->arguments);
        if (!finding->repair)
            finding->repair =
                offer_for(host, &(struct limits){.hook = &hook, .changes_system = true, .today = analysis}, finding,
                          &analysis_request->arguments);
        if (!finding->repair)
            finding->repair = install_offer(host, analysis, finding, analysis_request);
    }
}
