#include "analyse/capture.h"
#include "cli/progress.h"
#include "cli/snapshots.h"
#include "repair/plan.h"

static struct analysis examine(struct host *host, const struct options *options)
{
    enum { QUIET_MS = 1000 };
    struct meter meter = meter_start(options->request.targets.count ? "targets" : "packages", QUIET_MS);
    struct analysis_request *request = arena_copy(host->arena, &options->request, sizeof *request);
    request->progress = meter_show;
    request->progress_context = &meter;
    struct analysis analysis = analyse(host, request);
    meter_erase(host->arena, &meter);
    repair_offer(host, &options->request, &analysis);
    caller_excuse_gpu(options->caller, &analysis.diagnosis);
    return analysis;
}

static bool asks_anew(const struct options *options)
{
    const struct analysis_request *request = &options->request;
    return request->targets.count || request->python || request->search.count ||
           analyse_assumed_gpu(request).demanded || request->skip_symbols || request->asks_python || options->root ||
           options->env_file || options->launcher || options->pid;
}

static enum status check_snapshot(struct arena *arena, const struct options *options)
{
    const char *name = input_name(options->snapshot);
    if (asks_anew(options))
        return usage_error(arena, "a snapshot holds its own targets and options; give those to `whyload snapshot`");
    snapshot_input_list inputs = read_snapshot_inputs(arena, options->snapshot);
    if (inputs.count > 1)
        return usage_error(arena, "%s holds %zu snapshots; `whyload diff` compares them", name, inputs.count);
    const struct snapshot_input *only = inputs.items[0];
    struct snapshot snapshot = {0};
    const char *problem = only->text ? snapshot_read(arena, only->text, &snapshot) : only->problem;
    if (problem)
        return usage_error(arena, "%s %s", name, problem);
    struct analysis analysis = replay(arena, &snapshot);
    return report_analysis(arena, options, &analysis, render_findings);
}

enum status command_check(struct arena *arena, struct options *options)
{
    return options->snapshot ? check_snapshot(arena, options) : inspect(arena, options, examine, render_findings);
}
