#include "base/escape.h"
#include "cli/fixing.h"
#include "facts/variables.h"
#include "host/command.h"
#include "host/find.h"
#include "host/output.h"
#include "repair/env_hook.h"
#include "report/commands.h"
#include "trace/run.h"

enum status fixing_roll_back(struct fixing *fixing, const char *why)
{
    dialogue_say(&fixing->dialogue, "rolling back:", "%s", why);
    struct undoing undoing = {.asks = false};
    bool has_installs = fixing->installing.journal.number != 0;
    const struct journal *made = has_installs ? &fixing->installing.journal : &fixing->plan.journal;
    evidence_add(fixing->arena, &fixing->run_notes, EVIDENCE_WHY, "%s", why);
    fixing->was_rolled_back = true;
    fixing->result = has_installs ? fixing->installing.before : fixing->plan.before;
    fixing_release_files(fixing);
    enum status status = lock_store(&fixing->store);
    struct journal *ours = NULL; /* the lock was released, so it may have been undone */
    EACH (journal, &fixing->store.journals)
        if (journal->number == made->number && str_eq(journal->time, made->time))
            ours = journal;
    if (status == STATUS_FINE && ours)
        status = take_back(&fixing->dialogue, &fixing->store, ours, &undoing);
    fixing->is_applied = ours && !undoing.is_done;
    return status;
}

enum status fixing_check_again(struct fixing *fixing, struct host *host)
{
    struct analysis analysis;
    const char *surprise = repair_verify(host, &fixing->request, &fixing->plan, &analysis);
    if (surprise)
        return fixing_roll_back(fixing, str_format(fixing->arena, "contrary to the simulation, %s", surprise));
    enum status status = fixing->plan.journal.installs.count ? fixing_check_installs(fixing, host) : STATUS_FINE;
    if (status != STATUS_FINE || fixing->was_rolled_back)
        return status;
    fixing->result = analysis;
    EACH (finding, &analysis.diagnosis.findings)
        finding->repair = fixing_install_offer(fixing, host, &analysis, finding);
    dialogue_say(&fixing->dialogue, "applied:", "repair %u; `whyload undo%s` undoes it", fixing->plan.journal.number,
                 fixing->store.of_system ? " --system" : "");
    return STATUS_FINE;
}

/* A launcher script replaces its program. For any other environment hook, set the variables as the hook would. */
static string_list command_with_repair(const struct fixing *fixing, struct host *host)
{
    const struct plan *plan = &fixing->plan;
    string_list command = fixing->options->command;
    command.items = arena_copy(fixing->arena, command.items, command.count * sizeof *command.items);
    const char *program =
        host_names_path(host, command.items[0]) ? command.items[0] : host_which(host, command.items[0]);
    if (program && str_eq(host_in_real_folder(host, program), plan->launched))
        command.items[0] = plan->journal.hook;
    else if (plan->at_launch.count || fixing->options->kernel || fixing->options->unit)
        host->environment = plan->variables;
    return command;
}

static bool is_set_already(const struct fixing *fixing, const struct action *setting)
{
    const char *name = setting->subject;
    string_list present = variable_entries(fixing->arena, name, host_getenv(&fixing->situation, name));
    EACH (value, &setting->values)
        if (!strings_have(&present, value))
            return false;
    return setting->kind == ACTION_PREPEND || present.count == setting->values.count;
}

/* The variables that the command gets only from the repair. It would lack them if it were typed again. */
static string_list variables_lent(const struct fixing *fixing)
{
    string_list names = {0};
    EACH (action, &fixing->plan.at_launch)
        if (action_is_setting(action) && !is_set_already(fixing, action))
            strings_add_once(fixing->arena, &names, action->subject);
    return names;
}

static const char *line_with(const struct host *host, const string_list *names, const string_list *command)
{
    struct buffer line = buffer_new(host->arena);
    EACH (name, names)
        if (host_getenv(host, name))
            buffer_format(&line, "%s=%s ", name, escape_for_shell(host->arena, host_getenv(host, name)));
    buffer_add(&line, command_line_in(host->arena, host_shell(host), command));
    return line.text;
}

/* How this run differs from the command as it was typed, or an empty string. */
static const char *words_for_help(const struct fixing *fixing, bool is_launched, const string_list *lent)
{
    struct arena *arena = fixing->arena;
    if (is_launched)
        return " through the launcher";
    if (lent->count)
        return str_format(arena, " with the repair's %s, which the command does not get by itself",
                          strings_phrase(arena, lent, lent->count));
    const char *owner = fixing->options->kernel ? fixing->options->kernel : fixing->options->unit;
    return owner ? str_format(arena, " with the variables of %s", owner) : "";
}

static void tell_of_run(struct fixing *fixing, const struct run_result *run, const char *help)
{
    if (run->refusal)
        dialogue_say(&fixing->dialogue, "ran:", "%s", run->refusal);
    else if (run->status)
        dialogue_say(&fixing->dialogue, "ran:", "it ended with status %d, but not because of a failed load%s%s",
                     run->status, *help ? "; it was run" : "", help);
    else
        dialogue_say(&fixing->dialogue, "ran:", "it succeeded%s", help);
    if (*help && !run->refusal)
        evidence_add(fixing->arena, &fixing->run_notes, EVIDENCE_WARNING, "the command was run%s", help);
}

/* A fault of the GPU stack that is only predicted has not stopped this command. */
static bool failed_to_load(const struct run_result *run)
{
    EACH (finding, &run->analysis.diagnosis.findings)
        if (finding->severity == SEVERITY_ERROR && !(finding->basis == BASIS_PREDICTED && finding->gpu_only))
            return true;
    return false;
}

enum status fixing_run_command(struct fixing *fixing, struct host *host)
{
    struct run_request request = {.command = command_with_repair(fixing, host)};
    bool is_launched = request.command.items[0] != fixing->options->command.items[0];
    string_list lent = is_launched ? (string_list){0} : variables_lent(fixing);
    dialogue_say(&fixing->dialogue, "running:", "%s", line_with(host, &lent, &request.command));
    if (dialogue_show(&fixing->dialogue) != STATUS_FINE)
        return STATUS_USAGE;
    output_watch_readers();
    struct run_result run = analyse_run(host, &fixing->plan.analysis_request, &request);
    fixing->command_status = run.status;
    if (!failed_to_load(&run)) {
        tell_of_run(fixing, &run, words_for_help(fixing, is_launched, &lent));
        return STATUS_FINE;
    }
    enum status status = fixing->is_applied ? fixing_roll_back(fixing, "the command still fails to load") : STATUS_FINE;
    fixing->result = run.analysis;
    fixing->failed_to_load = true;
    return status;
}

bool fixing_is_in_place(const struct fixing *fixing)
{
    return fixing->is_applied || (!fixing->plan.journal.changes.count && !fixing->installing.commands.count);
}

enum status fixing_report(struct fixing *fixing)
{
    struct arena *arena = fixing->arena;
    const struct plan *plan = &fixing->plan;
    struct report report = report_for(arena, fixing->options, &fixing->result, STANDARD_OUTPUT);
    struct buffer out = buffer_new(arena);
    report_json(&report, NULL, &out);
    struct json *top = json_parse(arena, out.text);
    json_add(arena, top, "repair",
             fixing->is_applied ? json_integer(arena, plan->journal.number) : json_string(arena, NULL));
    json_add(arena, top, "rolled_back", json_boolean(arena, fixing->was_rolled_back));
    json_add(arena, top, "command_status",
             fixing->command_status < 0 ? json_string(arena, NULL) : json_integer(arena, fixing->command_status));
    json_add(arena, top, "changes", json_of_changes(arena, &plan->journal.changes));
    json_add(arena, top, "installs", json_strings(arena, &fixing->installing.commands));
    json_add(arena, top, "packages",
             json_of_packages(arena, fixing->is_applied ? &plan->journal.installs : &(install_records){0}, false));
    evidence_list notes = fixing->recovered;
    EACH (note, &fixing->run_notes)
        list_add(arena, &notes, note);
    EACH (note, &plan->notes)
        list_add(arena, &notes, note);
    json_add(arena, top, "notes", json_of_notes(arena, &notes));
    if (!fixing_is_in_place(fixing) && !fixing->was_rolled_back) { /* what the plan would leave */
        struct diagnosis left = install_plan_leaves(arena, &fixing->installing.plan, &plan->after.diagnosis);
        report.diagnosis = arena_copy(arena, &left, sizeof left);
    }
    report_text(&report, &fixing->dialogue.text);
    if (fixing_is_in_place(fixing) && plan->at_launch.count) /* the "ok" above holds only then */
        dialogue_say(&fixing->dialogue, "to use it:", "%s", list_last(&plan->notes)->text);
    return dialogue_end(&fixing->dialogue, top, status_of_verdict(fixing->result.diagnosis.verdict));
}
