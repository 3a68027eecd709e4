#include "repair/plan.h"

#include "analyse/trial.h"
#include "collect/launcher.h"
#include "host/find.h"
#include "host/write.h"
#include "repair/changes.h"
#include "repair/comparison.h"
#include "repair/search.h"

/* A kernel or a unit is chosen by name, and brings its variables along. */
static const char *enter_carrier(struct host *host, const struct repair_request *request, struct carrier *carrier)
{
    if (request->question.launcher)
        launcher_enter(host, request->question.launcher);
    if (request->unit)
        return carrier_of_unit(host, request->unit, carrier);
    return request->kernel ? carrier_of_kernel(host, request->kernel, request->question.python, carrier) : NULL;
}

static void search_too(struct host *host, struct question *question, const char *folder)
{
    question->search.capacity = question->search.count;
    if (str_starts(folder, "/") && host_is_folder(host, folder))
        strings_add_once(host->arena, &question->search, folder);
}

/* `check` also looks where a start-up file or a module would. */
static struct answer analyse_today(struct host *host, struct question *question)
{
    struct answer today = analyse_as_is(host, question);
    bool lacks_copy = false;
    EACH (finding, &today.diagnosis.findings)
        lacks_copy |= str_eq(finding->id, "library-missing") || str_eq(finding->id, "library-wrong-version");
    struct answer wider = lacks_copy ? analyse(host, question) : (struct answer){0};
    size_t chosen = question->search.count;
    EACH (finding, &wider.diagnosis.findings)
        EACH (line, &finding->evidence)
            if (str_eq(finding->id, "library-off-path") && str_eq(line->label, "found"))
                search_too(host, question, line->file);
    return question->search.count > chosen ? analyse_as_is(host, question) : today;
}

/* What an earlier repair had the carrier set. A kernel's variables were read from its file. */
static action_list earlier_settings(struct host *host, const struct carrier *carrier, const journal_list *journals)
{
    struct file_state now = {0};
    const char *path = carrier->path ? host_in_real_folder(host, carrier->path) : NULL;
    bool exists = path && carrier->kind != CARRIER_KERNEL && host_read_state(host->arena, path, &now) == 0 &&
                  now.kind == STATE_FILE;
    const struct journal *journal = exists ? journal_that_wrote(journals, path, &now) : NULL;
    return journal ? journal->settings : (action_list){0};
}

static bool remains(struct arena *arena, const struct finding *finding, const struct diagnosis *diagnosis)
{
    return finding_lessens(arena, finding, diagnosis, &(struct diagnosis){0});
}

static void list_cleared(struct arena *arena, const struct forecast *start, const struct forecast *end,
                         struct plan *plan)
{
    const struct diagnosis *here = &start->answers[VIEW_HERE].diagnosis;
    EACH (finding, &here->findings)
        if (finding_is_fault(finding) && finding_lessens(arena, finding, here, &end->answers[VIEW_HERE].diagnosis))
            list_add(arena, &plan->cleared, finding);
    const struct diagnosis *bare = &start->answers[VIEW_BARE].diagnosis;
    EACH (finding, &bare->findings) {
        if (!finding_is_fault(finding) || !finding_lessens(arena, finding, bare, here) ||
            !finding_lessens(arena, finding, bare, &end->answers[VIEW_BARE].diagnosis))
            continue;
        finding->cause = str_format(arena, "%s, in an IDE or under cron", finding->cause);
        list_add(arena, &plan->cleared, finding);
    }
}

static void note_what_is_left(struct arena *arena, const struct search *search, const struct forecast *end,
                              struct plan *plan)
{
    const struct diagnosis *here = &end->answers[VIEW_HERE].diagnosis;
    const struct answer *bare = &end->answers[VIEW_BARE];
    string_list reasons = {0};
    EACH (refusal, &search->refusals)
        if (refusal->view != VIEW_NEIGHBOURS &&
            remains(arena, refusal->finding, &end->answers[refusal->view].diagnosis))
            strings_add_once(arena, &reasons, refusal->why);
    EACH (reason, &reasons)
        evidence_add(arena, &plan->notes, "refused", "%s", reason);
    EACH (finding, &bare->diagnosis.findings)
        if (finding->severity == SEVERITY_ERROR && finding_is_of_framework(finding, &bare->facts) &&
            finding_lessens(arena, finding, &bare->diagnosis, here))
            evidence_add(arena, &plan->notes, "warning", "without the variables, as in an IDE or under cron, %s",
                         finding_title(arena, finding));
}

static void describe_launch(struct host *host, const struct carrier *carrier, const action_list *actions,
                            struct plan *plan)
{
    EACH (action, actions)
        if (action_is_setting(action) || action->kind == ACTION_USE_LOADER)
            list_add(host->arena, &plan->at_launch, action);
    struct collector launched = {.arena = host->arena, .host = host_fork(host)};
    trial_imagine(&launched, &plan->at_launch);
    plan->variables = launched.host->environment;
    if (!plan->at_launch.count)
        return;
    plan->journal.carrier = carrier->path;
    plan->launched = carrier->kind == CARRIER_LAUNCHER ? carrier->subject : NULL;
    plan->journal.settings = settings_merge(host->arena, actions);
    evidence_add(host->arena, &plan->notes, "then", "%s", carrier_next_step(host->arena, carrier));
}

struct plan repair_plan(struct host *host, const struct repair_request *request)
{
    struct carrier carrier = {CARRIER_NONE};
    struct plan plan = {.problem = enter_carrier(host, request, &carrier), .question = request->question};
    plan.question.launcher = NULL;
    plan.question.python = plan.question.python ? plan.question.python : carrier.python;
    struct answer today = plan.problem ? (struct answer){plan.problem} : analyse_today(host, &plan.question);
    if (today.problem)
        return (struct plan){today.problem};
    carrier = carrier.kind ? carrier : carrier_of_targets(host, &today.facts);
    struct search search = {host, {&carrier, request->changes_system, &today}};
    views_make(search.views, host, &plan.question, &today.facts);
    const struct forecast *start = search_foresee(&search, earlier_settings(host, &carrier, &request->journals));
    if (!start)
        return (struct plan){str_format(host->arena, "the journal's settings for %s are damaged", carrier.path)};
    const struct forecast *end = search_repairs(&search, start);
    const char *problem = changes_for(host, &end->actions, &carrier, &request->journals, &plan.journal.changes);
    if (problem)
        return (struct plan){problem};
    plan.before = start->answers[VIEW_HERE];
    plan.after = end->answers[VIEW_HERE];
    list_cleared(host->arena, start, end, &plan);
    changes_add_cautions(host, &plan.journal.changes, &plan.notes);
    note_what_is_left(host->arena, &search, end, &plan);
    describe_launch(host, &carrier, &end->actions, &plan);
    return plan;
}

const char *repair_verify(struct host *host, const struct repair_request *request, const struct plan *plan,
                          struct answer *answer)
{
    const char *problem = enter_carrier(host, request, &(struct carrier){CARRIER_NONE});
    struct view view = {host, plan->question, .takes_settings = !request->kernel};
    *answer = problem ? (struct answer){problem} : view_analyse(&view, &plan->at_launch);
    if (answer->problem)
        return answer->problem;
    const struct finding *surprise = first_new_finding(host->arena, &plan->after.diagnosis, &answer->diagnosis);
    return surprise ? finding_title(host->arena, surprise) : NULL;
}
