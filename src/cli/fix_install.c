/* `fix --install`: rounds of showing, asking and installing, all in one journal. Links and launchers come last, since
 * what they must point at is known only then. */
#include "cli/fixing.h"
#include "host/keep.h"
#include "repair/installing.h"
#include "report/commands.h"

enum { MOST_ROUNDS = 8, MOST_NAMED = 12 };

static struct install_plan next_plan(const struct fixing *fixing, struct host *host)
{
    const struct installing *installing = &fixing->installing;
    struct install_limits limits = {.changes_system = fixing->options->changes_system,
                                    .least = installing->rounds ? installing->baseline.least
                                                                : install_least_severity(&fixing->plan.after.diagnosis),
                                    .done = installing->done};
    return install_plan_for(host, &fixing->plan.after, &limits);
}

static void note_keeping(struct arena *arena, const struct install_plan *plan, evidence_list *notes)
{
    struct map seen = {0};
    EACH (task, &plan->tasks) {
        struct room room = {0};
        if (!map_add(arena, &seen, task->prefix ? task->prefix : ""))
            continue;
        if (!task->prefix)
            evidence_add(arena, notes, EVIDENCE_NOTE,
                         "packages are only added; if any would be removed or upgraded, it stops first");
        else
            evidence_add(arena, notes, EVIDENCE_NOTE, "the old files in %s are kept for `whyload undo`", task->prefix);
        if (task->prefix && host_read_room(task->prefix, &room) == 0 && room.links_copy)
            evidence_add(arena, notes, EVIDENCE_WARNING,
                         "in a container, that copies the whole environment into the top layer; in a Dockerfile, "
                         "use the installer's own command");
    }
}

static void note_imports(struct fixing *fixing, struct host *host, evidence_list *notes)
{
    struct arena *arena = fixing->arena;
    string_list names = {0};
    EACH (target, &fixing->plan.before.facts.targets)
        if (target->is_module)
            strings_add_once(arena, &names, target->label);
    python_modules modules = baseline_modules(host, &fixing->plan, &fixing->installing.plan);
    EACH (module, &modules)
        strings_add_once(arena, &names, module->name);
    if (names.count)
        evidence_add(arena, notes, EVIDENCE_IMPORTS, "%s in a child process, to check the result",
                     strings_phrase(arena, &names, MOST_NAMED));
}

static void show_round(struct fixing *fixing, struct host *host)
{
    struct arena *arena = fixing->arena;
    struct installing *installing = &fixing->installing;
    struct dialogue *dialogue = &fixing->dialogue;
    evidence_list lines = {0};
    EACH (finding, &fixing->plan.after.diagnosis.findings) {
        bool is_aimed_at = install_plan_aims_at(&installing->plan, finding);
        if (is_aimed_at || finding->severity == SEVERITY_ERROR)
            evidence_add(arena, &lines, is_aimed_at ? EVIDENCE_CLEARS : EVIDENCE_LEAVES, "[%s] %s", finding_id(finding),
                         finding_title(arena, finding));
    }
    string_list commands = {0};
    EACH (task, &installing->plan.tasks)
        EACH (command, &task->install->commands)
            list_add(arena, &commands, command_line_for(&dialogue->report, command));
    list_add_all(arena, &installing->commands, &commands);
    dialogue_say(dialogue, "plan:", "%s",
                 installing->rounds ? "that was not all; go on, or the repair is rolled back" : "change packages");
    report_notes(&dialogue->report, &dialogue->text, &lines);
    report_commands_to_run(&dialogue->report, &dialogue->text, &commands);
    evidence_list notes = {0};
    note_keeping(arena, &installing->plan, &notes);
    if (!installing->rounds)
        note_imports(fixing, host, &notes);
    list_add_all(arena, &notes, &installing->plan.refusals);
    report_notes(&dialogue->report, &dialogue->text, &notes);
}

/* Stops after an error in whyload itself, such as a failed write. */
static enum status give_up(struct fixing *fixing, const char *problem)
{
    usage_error(fixing->arena, "%s", problem);
    (void)fixing_roll_back(fixing, problem);
    return STATUS_USAGE;
}

static enum status run_round(struct fixing *fixing)
{
    struct installing *installing = &fixing->installing;
    baseline_add_round(fixing->arena, &installing->baseline, &fixing->plan, &installing->plan);
    fixing_release_files(fixing);
    EACH (task, &installing->plan.tasks) {
        const char *problem = installing_prepare(&fixing->store, &installing->journal, task);
        if (problem)
            return give_up(fixing, problem);
        EACH (command, &task->install->commands) {
            dialogue_say(&fixing->dialogue, "running:", "%s", command_line_for(&fixing->dialogue.report, command));
            if (dialogue_show(&fixing->dialogue) != STATUS_FINE)
                return give_up(fixing, "the report cannot be written");
            problem = installing_run(&fixing->store, &installing->journal, task, command);
            if (problem)
                return fixing_roll_back(fixing, problem);
        }
        list_add(fixing->arena, &installing->done, task);
    }
    installing->rounds++;
    fixing->dialogue.has_changed = true;
    return STATUS_FINE;
}

static enum status ask_to_go_on(struct fixing *fixing)
{
    enum consent consent = dialogue_ask(&fixing->dialogue);
    if (consent == CONSENT_GIVEN)
        return STATUS_FINE;
    enum status status = fixing_roll_back(fixing, "without that step, it is not cured");
    return consent == CONSENT_FAILED ? STATUS_USAGE : status;
}

/* Tells the user what to do next, because the final report shows only the original fault. */
static enum status roll_back_uncured(struct fixing *fixing, const char *why)
{
    struct report report = report_for(fixing->arena, fixing->options, &fixing->plan.after, STANDARD_OUTPUT);
    dialogue_say(&fixing->dialogue, "checked:", "with the new packages, whyload finds this");
    report_notes(&report, &fixing->dialogue.text, &fixing->installing.plan.refusals);
    report_text_findings(&report, &fixing->dialogue.text);
    return fixing_roll_back(fixing, why);
}

static enum status finish(struct fixing *fixing)
{
    struct installing *installing = &fixing->installing;
    struct journal *journal = &installing->journal;
    const char *why = baseline_check_cure(fixing->arena, &installing->baseline, &fixing->plan);
    if (why)
        return roll_back_uncured(fixing, why);
    fixing_release_files(fixing);
    const char *problem = installing_settle(&fixing->store, journal, &installing->changed_modules);
    if (problem)
        return give_up(fixing, problem);
    if (fixing->plan.journal.changes.count) {
        fixing_show_plan(fixing);
        enum status status = ask_to_go_on(fixing);
        if (status != STATUS_FINE || fixing->was_rolled_back)
            return status;
    }
    journal->changes = fixing->plan.journal.changes;
    journal->hook = fixing->plan.journal.hook;
    journal->settings = fixing->plan.journal.settings;
    fixing->plan.journal = *journal;
    problem = store_apply(&fixing->store, &fixing->plan.journal);
    fixing->is_applied = !problem;
    return problem ? usage_error(fixing->arena, "%s", problem) : STATUS_FINE;
}

static enum status plan_next_round(struct fixing *fixing, struct host *host)
{
    struct installing *installing = &fixing->installing;
    const char *problem = fixing_plan(fixing, host);
    if (problem)
        return fixing_roll_back(fixing, problem);
    installing->plan = next_plan(fixing, host);
    if (!installing->plan.tasks.count || installing->rounds == MOST_ROUNDS)
        return finish(fixing);
    show_round(fixing, host);
    return ask_to_go_on(fixing);
}

bool fixing_plan_installs(struct fixing *fixing, struct host *host)
{
    fixing->installing = (struct installing){0};
    if (!fixing->options->installs)
        return false;
    fixing->installing.plan = next_plan(fixing, host);
    evidence_list notes = fixing->installing.plan.refusals; /* the plan's last note stays the last */
    list_add_all(fixing->arena, &notes, &fixing->plan.notes);
    fixing->plan.notes = notes;
    return fixing->installing.plan.tasks.count;
}

enum status fixing_install(struct fixing *fixing, struct host *host)
{
    struct installing *installing = &fixing->installing;
    fixing->result = installing->before = fixing->plan.before;
    show_round(fixing, host);
    bool may_begin = false;
    enum status status = fixing_ask_to_begin(fixing, &installing->journal, &may_begin);
    if (!may_begin)
        return status;
    installing->baseline = baseline_take(host, &fixing->plan, &installing->plan);
    store_begin(&fixing->store, &installing->journal);
    while (status == STATUS_FINE && !fixing->was_rolled_back && !fixing->is_applied) {
        status = run_round(fixing);
        if (status == STATUS_FINE && !fixing->was_rolled_back)
            status = fixing_in_situation(fixing, plan_next_round);
    }
    return status;
}

enum status fixing_check_installs(struct fixing *fixing, struct host *host)
{
    struct installing *installing = &fixing->installing;
    string_list imported = {0};
    const char *why =
        baseline_check_imports(host, &installing->baseline, &fixing->plan, &installing->changed_modules, &imported);
    if (why)
        return fixing_roll_back(fixing, why);
    const char *problem = store_mark(&fixing->store, &fixing->plan.journal, false);
    if (problem)
        return give_up(fixing, problem);
    dialogue_say(&fixing->dialogue, "checked:", "%s%s%s", "by the model", imported.count ? ", and by importing " : "",
                 imported.count ? strings_phrase(fixing->arena, &imported, MOST_NAMED) : "");
    report_installs(&fixing->dialogue.report, &fixing->dialogue.text, &installing->journal.installs, false);
    return STATUS_FINE;
}

const struct fix *fixing_install_offer(const struct fixing *fixing, struct host *host, const struct analysis *analysis,
                                       const struct finding *finding)
{
    const struct options *options = fixing->options;
    const struct fix *offer = install_offer(host, analysis, finding, &options->request);
    return offer && (!options->installs || (offer->needs_root && !options->changes_system)) ? offer : NULL;
}
