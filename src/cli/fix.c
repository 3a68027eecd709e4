#include "cli/fixing.h"
#include "host/own.h"
#include "trace/run.h"

static bool is_windows_drive(struct arena *arena, const char *root)
{
    struct host host;
    if (host_open(&host, arena, root) != 0)
        return false;
    host_close(&host);
    return host_is_windows(&host);
}

static const char *mistake_in(struct arena *arena, const struct options *options)
{
    if (options->root && is_windows_drive(arena, options->root))
        return "fix changes nothing under --root; run whyload.exe on that Windows";
    if (options->root)
        return "fix changes nothing under --root; run it inside the image, as in a Dockerfile's RUN";
    if (options->pid)
        return "fix changes nothing under --pid, whose files and user may not be ours; run it where that process runs";
    if (options->unit && (options->kernel || !options->changes_system))
        return options->kernel ? "--unit and --kernel cannot be used together"
                               : "--unit writes below /etc, so it needs --system";
    if (options->unit && !options->request.targets.count)
        return "--unit needs a target: the program that the service starts, or -m MODULE with its --python";
    return options->changes_system && !own_user_is_root() ? "--system needs root" : NULL;
}

/* Without the lock, an unfinished journal may be that of a fix which is running now. */
static enum status recover(struct fixing *fixing)
{
    struct store *store = &fixing->store;
    if (fixing->options->is_dry_run && store_last(store, true))
        dialogue_say(&fixing->dialogue, "unfinished:", "repair %u; if it was cut short, fix undoes it first",
                     store_last(store, true)->number);
    while (!fixing->options->is_dry_run && store_last(store, true)) {
        enum status status = lock_store(store);
        fixing_release_files(fixing);
        struct journal *journal = store_last(store, true);
        if (status == STATUS_FINE && journal)
            status = take_back(&fixing->dialogue, store, journal, &(struct undoing){.asks = true});
        if (status == STATUS_FINE && journal)
            evidence_add(fixing->arena, &fixing->recovered, EVIDENCE_UNDONE, "repair %u, which was cut short",
                         journal->number);
        if (status != STATUS_FINE || lock_store(store) != STATUS_FINE)
            return status == STATUS_FINE ? STATUS_USAGE : status;
    }
    return STATUS_FINE;
}

/* When no GPU is visible, the rules merge these faults into one note. Null if there are none. */
static const char *words_for_waiting(struct arena *arena, const struct diagnosis *diagnosis)
{
    size_t count = 0;
    EACH (finding, &diagnosis->findings)
        EACH (line, &finding->evidence)
            count += finding->kind == FINDING_GPU_ABSENT && line->kind == EVIDENCE_WAITS;
    if (!count)
        return NULL;
    return str_format(arena,
                      "%zu %s only with a GPU, and this machine shows none; to repair %s here, add --require-gpu, or "
                      "--driver VERSION and --gpu MODEL",
                      count, count == 1 ? "fault matters" : "faults matter", count == 1 ? "it" : "them");
}

static const char *words_for_no_change(const struct fixing *fixing)
{
    if (fixing->plan.at_launch.count)
        return str_format(fixing->arena, "%s is in place", fixing->plan.journal.hook);
    return fixing->options->command.count
               ? "the files alone show nothing to repair; only a run shows what else it opens"
               : "there is no fault that a repair would clear";
}

void fixing_show_plan(struct fixing *fixing)
{
    struct dialogue *dialogue = &fixing->dialogue;
    const struct plan *plan = &fixing->plan;
    size_t count = plan->journal.changes.count;
    const struct fix *offer = NULL;
    EACH (finding, &plan->after.diagnosis.findings)
        offer = offer ? offer : finding->repair;
    const char *waiting = words_for_waiting(fixing->arena, &plan->after.diagnosis);
    if (waiting)
        dialogue_say(dialogue, "not repaired:", "%s", waiting);
    if (count)
        dialogue_say(dialogue, "plan:", "%zu %s, proved in the model", count, count == 1 ? "change" : "changes");
    else if (offer)
        dialogue_say(dialogue, "not installed:", "fix installs %s",
                     offer->needs_root ? "system packages only as root, with --install and --system"
                                       : "packages only with --install");
    else if (plan->after.diagnosis.verdict == VERDICT_BROKEN)
        dialogue_say(dialogue, "no repair:", "whyload has no repair for this that it could undo");
    else if (!waiting || plan->at_launch.count)
        dialogue_say(dialogue, "nothing to change:", "%s", words_for_no_change(fixing));
    evidence_list clears = {0};
    EACH (finding, &plan->cleared)
        evidence_add(fixing->arena, &clears, EVIDENCE_CLEARS, "[%s] %s", finding_id(finding),
                     finding_title(fixing->arena, finding));
    EACH (finding, &plan->after.diagnosis.findings)
        if (count && finding->severity == SEVERITY_ERROR)
            evidence_add(fixing->arena, &clears, EVIDENCE_LEAVES, "[%s] %s", finding_id(finding),
                         finding_title(fixing->arena, finding));
    report_notes(&dialogue->report, &dialogue->text, &clears);
    report_changes(&dialogue->report, &dialogue->text, &plan->journal.changes);
    report_notes(&dialogue->report, &dialogue->text, &plan->notes);
}

static const char *names_of(struct arena *arena, const journal_list *journals)
{
    string_list names = {0};
    EACH (journal, journals)
        list_add(
            arena, &names,
            str_format(arena, "%u %d %s", journal->number, journal->is_unfinished, journal->time ? journal->time : ""));
    return strings_join(arena, &names, "\n");
}

enum status fixing_ask_to_begin(struct fixing *fixing, struct journal *journal, bool *may_begin)
{
    struct store *store = &fixing->store;
    enum consent consent = dialogue_ask(&fixing->dialogue);
    if (consent != CONSENT_GIVEN)
        return consent == CONSENT_FAILED ? STATUS_USAGE : STATUS_FINE;
    const char *known = names_of(fixing->arena, &store->journals);
    if (lock_store(store) != STATUS_FINE)
        return STATUS_USAGE;
    fixing->must_plan_again = !str_eq(known, names_of(fixing->arena, &store->journals));
    if (fixing->must_plan_again) {
        dialogue_say(&fixing->dialogue, "starting again:", "another fix or undo has run in the meantime");
        return STATUS_FINE;
    }
    journal->command = fixing->options->request.arguments;
    if (fixing->options->command.count > 1) /* its arguments may hold a token, and others read the system's journal */
        journal->command.count -= fixing->options->command.count - 1;
    *may_begin = true;
    return STATUS_FINE;
}

void fixing_release_files(struct fixing *fixing)
{
    EACH (host, &fixing->hosts)
        if (host_is_windows(host))
            host_close(host);
}

static enum status apply(struct fixing *fixing)
{
    bool may_begin = false;
    enum status status = fixing_ask_to_begin(fixing, &fixing->plan.journal, &may_begin);
    if (!may_begin)
        return status;
    fixing_release_files(fixing);
    const char *problem = store_apply(&fixing->store, &fixing->plan.journal);
    fixing->is_applied = !problem;
    return problem ? usage_error(fixing->arena, "%s", problem) : STATUS_FINE;
}

const char *fixing_plan(struct fixing *fixing, struct host *host)
{
    struct store other;
    bool has_other = !store_open(fixing->arena, !fixing->store.of_system, &other);
    fixing->request.journals = has_other ? other.journals : (journal_list){0};
    EACH (journal, &fixing->store.journals)
        list_add(fixing->arena, &fixing->request.journals, journal);
    const string_list *command = &fixing->options->command;
    struct analysis_request *analysis_request = &fixing->request.analysis_request;
    if (command->count && !analysis_request->targets.count && !request_of_command(host, command, analysis_request))
        return str_format(fixing->arena, "cannot tell what %s loads; name the target before --", command->items[0]);
    fixing->plan = repair_plan(host, &fixing->request);
    return fixing->plan.problem;
}

static enum status plan_and_apply(struct fixing *fixing, struct host *host)
{
    const char *problem = fixing_plan(fixing, host);
    if (problem)
        return usage_error(fixing->arena, "%s", problem);
    if (fixing_plan_installs(fixing, host))
        return fixing_install(fixing, host);
    EACH (finding, &fixing->plan.after.diagnosis.findings)
        finding->repair = fixing_install_offer(fixing, host, &fixing->plan.after, finding);
    fixing->result = fixing->plan.journal.changes.count ? fixing->plan.before : fixing->plan.after;
    fixing_show_plan(fixing);
    return fixing->plan.journal.changes.count ? apply(fixing) : STATUS_FINE;
}

/* The variables are read only once, since they may come through a pipe. */
enum status fixing_in_situation(struct fixing *fixing, fixing_step *step)
{
    struct host fresh;
    host_open(&fresh, fixing->arena, NULL);
    struct host *host = host_fork(&fixing->situation);
    host->shared = fresh.shared;
    list_add(fixing->arena, &fixing->hosts, host);
    return step(fixing, host);
}

static enum status fix(struct fixing *fixing)
{
    enum status status = STATUS_FINE;
    do {
        fixing->must_plan_again = false;
        status = recover(fixing);
        status = status == STATUS_FINE ? fixing_in_situation(fixing, plan_and_apply) : status;
    } while (status == STATUS_FINE && fixing->must_plan_again);
    if (status == STATUS_FINE && fixing->is_applied)
        status = fixing_in_situation(fixing, fixing_check_again);
    store_unlock(&fixing->store); /* the command may train for days */
    if (status == STATUS_FINE && fixing_is_in_place(fixing) && fixing->options->command.count &&
        !fixing->options->is_dry_run)
        status = fixing_in_situation(fixing, fixing_run_command);
    if (status == STATUS_FINE && fixing->failed_to_load)
        status = fixing_in_situation(fixing, fixing_offer_for_run);
    if (status == STATUS_FINE)
        return fixing_report(fixing);
    return dialogue_flush(&fixing->dialogue) == STATUS_FINE ? status : STATUS_USAGE;
}

enum status command_fix(struct arena *arena, struct options *options)
{
    if (options->unit && !options->launcher && !options->env_file)
        options->launcher = "systemd";
    struct fixing fixing = {
        .dialogue = dialogue_new(arena, options), .arena = arena, .options = options, .command_status = -1};
    fixing.request = (struct repair_request){.analysis_request = options->request,
                                             .changes_system = options->changes_system,
                                             .kernel = options->kernel,
                                             .unit = options->unit};
    const char *problem = mistake_in(arena, options);
    problem = problem ? problem : store_open(arena, options->changes_system, &fixing.store);
    if (problem)
        return usage_error(arena, "%s", problem);
    if (open_situation(arena, options, &fixing.situation) != STATUS_FINE)
        return STATUS_USAGE;
    list_add(arena, &fixing.hosts, &fixing.situation);
    enum status status = fix(&fixing);
    store_unlock(&fixing.store);
    EACH (host, &fixing.hosts)
        host_close(host);
    return status;
}
