#include "repair/plan.h"

#include "analyse/simulation.h"
#include "base/path.h"
#include "collect/environment/launcher.h"
#include "host/find.h"
#include "host/write.h"
#include "repair/changes.h"
#include "repair/comparison.h"
#include "repair/search.h"

/* A kernel or a unit is chosen by name, and brings its variables along. */
static const char *enter_env_hook(struct host *host, const struct repair_request *request, struct env_hook *hook)
{
    if (request->analysis_request.launcher)
        launcher_enter(host, request->analysis_request.launcher);
    if (request->unit)
        return env_hook_of_unit(host, request->unit, hook);
    return request->kernel ? env_hook_of_kernel(host, request->kernel, request->analysis_request.python, hook) : NULL;
}

static void search_too(struct host *host, struct analysis_request *analysis_request, const char *folder)
{
    if (folder && path_is_absolute(folder) && host_is_folder(host, folder))
        strings_add_once(host->arena, &analysis_request->search, folder);
}

/* `check` also looks where a start-up file or a module would. */
static struct analysis analyse_today(struct host *host, struct analysis_request *analysis_request)
{
    struct analysis today = analyse_as_is(host, analysis_request);
    bool lacks_copy = false;
    EACH (finding, &today.diagnosis.findings)
        lacks_copy |= finding->kind == FINDING_LIBRARY_MISSING || finding->kind == FINDING_LIBRARY_WRONG_VERSION;
    struct analysis wider = lacks_copy ? analyse(host, analysis_request) : (struct analysis){0};
    size_t chosen = analysis_request->search.count;
    EACH (finding, &wider.diagnosis.findings)
        EACH (line, &finding->evidence)
            if (finding->kind == FINDING_LIBRARY_OFF_PATH && line->kind == EVIDENCE_FOUND)
                search_too(host, analysis_request, line->file);
    return analysis_request->search.count > chosen ? analyse_as_is(host, analysis_request) : today;
}

/* What an earlier repair made the hook set. A Jupyter kernel's variables were read from its file. */
static action_list earlier_settings(struct host *host, const struct env_hook *hook, const journal_list *journals)
{
    struct file_state now = {0};
    const char *path = hook->path ? host_in_real_folder(host, hook->path) : NULL;
    bool exists = path && hook->kind != ENV_HOOK_KERNEL && host_read_state(host->arena, path, &now) == 0 &&
                  now.kind == STATE_FILE;
    const struct journal *journal = exists ? journal_that_wrote(journals, path, &now) : NULL;
    return journal ? journal->settings : (action_list){0};
}

static bool remains(struct arena *arena, const struct finding *finding, const struct diagnosis *diagnosis)
{
    return finding_lessens(arena, finding, diagnosis, &(struct diagnosis){0});
}

static void list_cleared(struct arena *arena, const struct predicted_result *start, const struct predicted_result *end,
                         struct plan *plan)
{
    const struct diagnosis *here = &start->analyses[VIEW_HERE].diagnosis;
    EACH (finding, &here->findings)
        if (finding_is_fault(finding) && finding_lessens(arena, finding, here, &end->analyses[VIEW_HERE].diagnosis))
            list_add(arena, &plan->cleared, finding);
    const struct diagnosis *bare = &start->analyses[VIEW_BARE].diagnosis;
    EACH (finding, &bare->findings) {
        if (!finding_is_fault(finding) || !finding_lessens(arena, finding, bare, here) ||
            !finding_lessens(arena, finding, bare, &end->analyses[VIEW_BARE].diagnosis))
            continue;
        finding->cause = str_format(arena, "%s, in an IDE or under cron", finding->cause);
        list_add(arena, &plan->cleared, finding);
    }
}

static void note_what_is_left(struct arena *arena, const struct search *search, const struct predicted_result *end,
                              struct plan *plan)
{
    const struct diagnosis *here = &end->analyses[VIEW_HERE].diagnosis;
    const struct analysis *bare = &end->analyses[VIEW_BARE];
    string_list reasons = {0};
    EACH (refusal, &search->refusals)
        if (refusal->view != VIEW_NEIGHBOURS &&
            remains(arena, refusal->finding, &end->analyses[refusal->view].diagnosis))
            strings_add_once(arena, &reasons, refusal->why);
    EACH (reason, &reasons)
        evidence_add(arena, &plan->notes, EVIDENCE_REFUSED, "%s", reason);
    EACH (finding, &bare->diagnosis.findings)
        if (finding->severity == SEVERITY_ERROR && finding_is_of_framework(finding, &bare->facts) &&
            finding_lessens(arena, finding, &bare->diagnosis, here))
            evidence_add(arena, &plan->notes, EVIDENCE_WARNING, "without the variables, as in an IDE or under cron, %s",
                         finding_title(arena, finding));
}

static void describe_launch(struct host *host, const struct env_hook *hook, const action_list *actions,
                            struct plan *plan)
{
    if (hook->kind == ENV_HOOK_PTH) { /* Python runs it by itself, and the model reads it from the disk */
        plan->variables = host->environment;
        if (pth_with(host->arena, hook, actions))
            evidence_add(host->arena, &plan->notes, EVIDENCE_THEN, "restart any Python of %s that is running",
                         hook->subject);
        return;
    }
    EACH (action, actions)
        if (action_is_setting(action) || action->kind == ACTION_USE_LOADER)
            list_add(host->arena, &plan->at_launch, action);
    struct collector launched = {.arena = host->arena, .host = host_fork(host)};
    simulation_imagine(&launched, &plan->at_launch);
    plan->variables = launched.host->environment;
    if (!plan->at_launch.count)
        return;
    plan->journal.hook = hook->path;
    plan->launched = hook->kind == ENV_HOOK_LAUNCHER ? hook->subject : NULL;
    plan->journal.settings = settings_merge(host->arena, actions);
    evidence_add(host->arena, &plan->notes, EVIDENCE_THEN, "%s", env_hook_next_step(host->arena, hook));
}

struct plan repair_plan(struct host *host, const struct repair_request *request)
{
    struct env_hook hook = {.kind = ENV_HOOK_NONE};
    struct plan plan = {.problem = enter_env_hook(host, request, &hook), .analysis_request = request->analysis_request};
    plan.analysis_request.launcher = NULL;
    plan.analysis_request.python = plan.analysis_request.python ? plan.analysis_request.python : hook.python;
    struct analysis today =
        plan.problem ? (struct analysis){.problem = plan.problem} : analyse_today(host, &plan.analysis_request);
    if (today.problem)
        return (struct plan){.problem = today.problem};
    hook = hook.kind ? hook : env_hook_of_targets(host, &today.facts);
    struct search search = {.host = host,
                            .limits = {.hook = &hook, .changes_system = request->changes_system, .today = &today}};
    views_make(search.views, host, &plan.analysis_request, &today.facts);
    const struct predicted_result *start = search_foresee(&search, earlier_settings(host, &hook, &request->journals));
    if (!start)
        return (struct plan){.problem =
                                 str_format(host->arena, "the journal's settings for %s are damaged", hook.path)};
    const struct predicted_result *end = search_repairs(&search, start);
    const char *problem = changes_for(host, &end->actions, &hook, &request->journals, &plan.journal.changes);
    if (problem)
        return (struct plan){.problem = problem};
    plan.before = start->analyses[VIEW_HERE];
    plan.after = end->analyses[VIEW_HERE];
    list_cleared(host->arena, start, end, &plan);
    changes_add_cautions(host, &plan.journal.changes, &plan.notes);
    note_what_is_left(host->arena, &search, end, &plan);
    describe_launch(host, &hook, &end->actions, &plan);
    return plan;
}

const char *repair_verify(struct host *host, const struct repair_request *request, const struct plan *plan,
                          struct analysis *analysis)
{
    const char *problem = enter_env_hook(host, request, &(struct env_hook){.kind = ENV_HOOK_NONE});
    struct view view = {.host = host, .analysis_request = plan->analysis_request, .takes_settings = !request->kernel};
    *analysis = problem ? (struct analysis){.problem = problem} : view_analyse(&view, &plan->at_launch);
    if (analysis->problem)
        return analysis->problem;
    const struct finding *surprise = first_new_finding(host->arena, &plan->after.diagnosis, &analysis->diagnosis);
    return surprise ? finding_title(host->arena, surprise) : NULL;
}
