#include "base/path.h"
#include "host/command.h"
#include "trace/steps.h"

#include <errno.h>

enum { NOT_FOUND = 127 };

static const char *words_for_programs(const struct run *run, size_t count)
{
    const char *name = path_name(run->command->items[0]);
    if (count == 1)
        return name;
    return count == 2 ? str_format(run->arena, "%s and the program that it started", name)
                      : str_format(run->arena, "%s and the %zu programs that it started", name, count - 1);
}

/* Describes the signal that explains the status: the command's own, or a child's that a shell passed on. Null if there
 * is none. */
static const char *words_for_killing(const struct run *run)
{
    const struct diagnosis *diagnosis = &run->analysis.diagnosis;
    bool is_spotless = !run->done_without.count && !diagnosis->findings.count && !diagnosis->unknowns.count;
    EACH (traced, &run->trace->programs)
        if (traced->status.signal && traced->status.code == run->status)
            return str_format(run->arena, "%s was killed by %s; no load %s", path_name(traced->launch.name),
                              signal_name(run->arena, traced->status.signal),
                              is_spotless ? "failed" : "was seen to stop it");
    return NULL;
}

static void summarise(struct run *run)
{
    struct arena *arena = run->arena;
    size_t watched = 0;
    bool is_clear = run->analysis.diagnosis.verdict == VERDICT_OK;
    EACH (traced, &run->trace->programs)
        watched += !traced->is_unwatched && !traced->forked_from && !traced->exec_error;
    EACH (finding, &run->analysis.diagnosis.findings)
        is_clear &= !(run->status && finding->basis == BASIS_OBSERVED && finding->loss);
    if (!watched || !is_clear)
        return;
    struct summary *summary = NEW(arena, struct summary, .evidence = run->used);
    const char *killing = words_for_killing(run);
    summary->title =
        killing ? killing : str_format(arena, "no load was seen to stop %s", words_for_programs(run, watched));
    if (run->done_without.count)
        evidence_add(arena, &summary->evidence, EVIDENCE_PROBED, "for %s in vain, and went on",
                     strings_phrase(arena, &run->done_without, 6));
    if (run->status && !killing)
        evidence_add(arena, &summary->evidence, EVIDENCE_ENDED, "with status %d, for some other reason", run->status);
    list_add(arena, &run->analysis.diagnosis.summaries, summary);
}

static void check_trace(struct run *run, struct heard *heard)
{
    EACH (traced, &run->trace->programs) {
        if (traced->exec_error) {
            run_judge_failed_exec(run, traced);
            continue;
        }
        if (!traced->is_unwatched || traced->searches.count)
            run_judge_watched(run, traced);
        if (traced->is_unwatched)
            run_judge_unwatched(run, traced);
    }
    run_join_output(run, heard);
    run_note_gaps(run);
    run_conclude(run);
    run_note_open_causes(run);
    summarise(run);
}

static struct run_result result_of(struct arena *arena, const char *name, struct ending ending)
{
    struct exit_status status = exit_status_of(ending.status);
    struct run_result result = {.status = status.code, .signal = status.signal};
    if (ending.exec_error)
        result.refusal = str_format(arena, "%s: %s", name, strerror(ending.exec_error));
    else if (status.meaning)
        result.remark =
            str_format(arena, "%s ended with exit status 0x%08X, %s", name, (unsigned)status.code, status.meaning);
    return result;
}

struct run_result analyse_run(struct host *host, const struct analysis_request *analysis_request,
                              const struct run_request *request)
{
    struct arena *arena = host->arena;
    const char *name = request->command.items[0];
    const char *path = strchr(name, '/') && !host_is_windows(host) ? name : *name ? host_which(host, name) : NULL;
    struct run run = {.arena = arena,
                      .host = NULL,
                      .request = analysis_request,
                      .command = &request->command,
                      .analysis.facts.arguments = analysis_request->arguments};
    if (!path)
        return (struct run_result){.status = NOT_FOUND,
                                   .refusal = str_format(arena, "%s: command not found", name),
                                   .outcome = RUN_FAILED_OTHERWISE,
                                   .analysis = {.diagnosis.verdict = VERDICT_UNKNOWN}};
    struct trace *trace = trace_new(arena);
    struct heard *heard = run_listen(trace);
    trace->watch.watches_all = request->watches_all;
    trace->watch.drops_streams = request->drops_streams;
    struct ending ending = host_watch(host, path, &request->command, &trace->watch);
    trace_finish(trace,
                 &(struct invocation){.name = path,
                                      .program = path,
                                      .cwd = host->cwd,
                                      .arguments = request->command,
                                      .environment = host->environment},
                 ending);
    struct run_result result = result_of(arena, name, ending);
    if (result.remark) /* Windows prints nothing of it, and the tables of messages know these numbers */
        trace->hear(trace->listener, trace->programs.items[0],
                    &(struct said_line){.text = str_format(arena, "%s\n", result.remark), .stream = STREAM_ERROR});

    /* The command may have changed any file that has been looked at so far. */
    struct host *after = run.host = arena_alloc(arena, sizeof *after);
    host_open(after, arena, NULL);
    after->environment = host->environment;
    run.analysis.catalog = catalog_new(arena);
    run.trace = trace;
    run.status = result.status;
    check_trace(&run, heard);
    result.analysis = run.analysis;
    if (result.refusal && run.analysis.diagnosis.verdict == VERDICT_OK)
        result.analysis.diagnosis.verdict = VERDICT_UNKNOWN;
    result.outcome = run.analysis.diagnosis.verdict == VERDICT_BROKEN ? RUN_FAILED_TO_LOAD
                     : result.status                                  ? RUN_FAILED_OTHERWISE
                                                                      : RUN_SUCCEEDED;
    return result;
}
