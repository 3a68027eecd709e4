#include "repair/installing.h"

#include "host/command.h"
#include "host/find.h"
#include "host/trust.h"
#include "repair/kept.h"
#include "repair/kept_packages.h"
#include "repair/system_packages.h"

const char *words_for_job_status(struct arena *arena, int status)
{
    if (status == JOB_TOO_SLOW)
        return "did not end in time";
    return status > JOB_SIGNALLED ? str_format(arena, "was ended by signal %d", status - JOB_SIGNALLED)
                                  : str_format(arena, "ended with status %d", status);
}

const char *last_line_of(struct arena *arena, const char *output)
{
    string_list lines = str_words(arena, str_trim(arena, output), "\n");
    return lines.count ? list_last(&lines) : NULL;
}

const char *installing_start(struct arena *arena, struct job job, const char *settings, const char **output)
{
    struct host host;
    host_open(&host, arena, NULL);
    string_list changes = str_words(arena, settings, " ");
    EACH (change, &changes)
        host_setenv(&host, str_until(arena, change, "="), strchr(change, '=') ? strchr(change, '=') + 1 : NULL);
    const char *name = job.command.items[0];
    const char *program = host_names_path(&host, name) ? name : host_which(&host, name);
    job.environment = host.environment;
    job.is_captured = output != NULL;
    host_close(&host);
    if (!program)
        return str_format(arena, "%s is not on PATH", name);
    job.command.items = arena_copy(arena, job.command.items, job.command.count * sizeof *job.command.items);
    job.command.items[0] = program;
    struct reply reply = host_run_job(arena, &job);
    if (output)
        *output = reply.output;
    const char *said = last_line_of(arena, reply.output);
    return reply.status ? str_format(arena, "%s %s%s%s", output ? name : "the installer",
                                     words_for_job_status(arena, reply.status), said ? ": " : "", said ? said : "")
                        : NULL;
}

static struct install_record *record_for(const struct journal *journal, const char *prefix)
{
    EACH (record, &journal->installs)
        if (prefix ? str_eq(record->prefix, prefix) : !record->prefix)
            return record;
    return NULL;
}

const char *installing_prepare(const struct store *store, struct journal *journal, const struct install_task *task)
{
    if (record_for(journal, task->prefix))
        return NULL;
    struct install_record *record = task->prefix ? kept_plan(store->arena, task->prefix, journal->number)
                                                 : arena_alloc(store->arena, sizeof *record);
    list_add(store->arena, &journal->installs, record);
    const char *problem = store_save(store, journal);
    if (problem || !task->prefix)
        return problem;
    problem = kept_make(store->arena, record);
    record->may_have_run = !problem;
    return problem ? problem : store_save(store, journal);
}

const char *installing_run(const struct store *store, struct journal *journal, const struct install_task *task,
                           const string_list *command)
{
    struct arena *arena = store->arena;
    if (!task->prefix)
        return system_packages_add(store, journal, record_for(journal, NULL), task->install, command);
    /* Only the prefix is kept, so pip must neither install elsewhere nor find a package to remove there. */
    const char *settings = "PIP_USER=0 PYTHONNOUSERSITE=1 PYTHONPATH PIP_TARGET PIP_PREFIX PIP_ROOT";
    const char *heartbeat = kept_heartbeat(arena, record_for(journal, task->prefix));
    return installing_start(arena, (struct job){.command = *command, .heartbeat = heartbeat}, settings, NULL);
}

const char *installing_settle(const struct store *store, struct journal *journal, struct map *modules)
{
    struct arena *arena = store->arena;
    EACH (record, &journal->installs) {
        kept_list changes = {0};
        const char *problem = record->prefix ? kept_compare(arena, record, &changes) : NULL;
        problem = problem ? problem : store_save(store, journal);
        problem = problem || !record->prefix ? problem : kept_settle(arena, record, &changes);
        if (problem)
            return problem;
        EACH (file, &changes)
            if (package_of_path(arena, file->path))
                map_add(arena, modules, package_of_path(arena, file->path));
    }
    return NULL;
}

static const char *way_out_of(const struct store *store, const struct journal *journal,
                              const struct install_record *record)
{
    const char *first = "";
    EACH (later, &store->journals)
        if (later->number > journal->number && record_for(later, record->prefix))
            first = str_format(store->arena, "if repair %u did that, undo it first; ", later->number);
    return str_format(store->arena, "%s%s keeps the packages as they are, and drops the journal", first,
                      store_command_to_forget(store, journal));
}

static struct restoring restoring_of(const struct store *store, const struct journal *journal,
                                     struct install_record *record)
{
    struct restoring restoring = {.arena = store->arena,
                                  .install = record,
                                  .is_unfinished = journal->is_unfinished,
                                  .way_out = way_out_of(store, journal, record)};
    EACH (change, &journal->changes)
        map_add(store->arena, &restoring.spared, change->path);
    return restoring;
}

static const char *check_environment(const struct store *store, const struct journal *journal,
                                     struct install_record *record)
{
    struct host host;
    host_open(&host, store->arena, NULL);
    bool is_there = host_is_folder(&host, record->prefix);
    const char *open = is_there && host.uid == 0 ? host_open_to_others(&host, record->prefix, 0) : NULL;
    host_close(&host);
    if (!is_there)
        return store_words_for_lost_folder(store, journal, record->prefix);
    if (open)
        return str_format(store->arena, "root restores nothing in %s, since another user can change %s", record->prefix,
                          open);
    struct restoring restoring = restoring_of(store, journal, record);
    return kept_check(&restoring);
}

const char *installs_check_undo(const struct store *store, const struct journal *journal)
{
    EACH (record, &journal->installs) {
        const char *refusal = record->prefix
                                  ? check_environment(store, journal, record)
                                  : system_packages_check(store, journal, record, way_out_of(store, journal, record));
        if (refusal)
            return refusal;
    }
    return NULL;
}

const char *installs_undo(const struct store *store, const struct journal *journal, evidence_list *notes)
{
    const char *problem = NULL;
    for (size_t at = journal->installs.count; at-- > 0 && !problem;) {
        struct install_record *record = journal->installs.items[at];
        struct restoring restoring = restoring_of(store, journal, record);
        restoring.notes = notes;
        problem = record->prefix ? kept_restore(&restoring) : system_packages_remove(store, record);
        record->may_have_run &= problem != NULL;
    }
    return problem;
}

const char *installs_discard(const struct store *store, const struct journal *journal, evidence_list *notes)
{
    const char *problem = NULL;
    EACH (record, &journal->installs) {
        problem = problem || !record->prefix ? problem : kept_discard(store->arena, record);
        const char *left = record->prefix ? kept_sweep(store->arena, record) : NULL;
        if (left)
            evidence_add(store->arena, notes, EVIDENCE_KEPT,
                         "%s, whose files a running program has loaded; delete it once that has ended", left);
    }
    return problem;
}
