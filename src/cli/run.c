#include "trace/run.h"
#include "base/path.h"
#include "cli/fixing.h"
#include "host/find.h"
#include "host/output.h"
#include "trace/watch.h"

#include <errno.h>
/* A report that cannot be written does not change the command's status. */
static void report_run(struct arena *arena, const struct options *options, const struct analysis *analysis)
{
    struct report report =
        report_for(arena, options, analysis, options->wants_standard_output ? STANDARD_OUTPUT : STANDARD_ERROR);
    struct buffer out = buffer_new(arena);
    if (options->format == FORMAT_JSON)
        report_json(&report, NULL, &out);
    else
        render_findings(&report, options, &out);
    bool has_place = options->output || options->wants_standard_output;
    if (has_place && !spare_inputs(arena, options, FOR_RUN) && !write_output(arena, options->output, out.text))
        return;
    write_message(arena, options->format == FORMAT_JSON || !out.length ? "" : "\n");
    write_message(arena, out.text);
}

/* Report a bad --output now, not after a day of training. */
static enum status check_output(struct arena *arena, const char *path)
{
    const char *folder = path_folder(arena, path);
    struct host host;
    host_open(&host, arena, NULL);
    int error = host_is_folder(&host, path)                                                   ? EISDIR
                : !host_is_folder(&host, folder)                                              ? ENOENT
                : !host_allows(&host, host_exists(&host, path) ? path : folder, ACCESS_WRITE) ? EACCES
                                                                                              : 0;
    host_close(&host);
    return error && !str_starts(path, "/dev/") ? usage_error(arena, "cannot write %s: %s", path, strerror(error))
                                               : STATUS_FINE;
}

enum status command_run(struct arena *arena, struct options *options)
{
    if (!options->command.count)
        return usage_error(arena, "run needs a command: whyload run -- COMMAND [ARGUMENT...]");
    struct host host;
    if ((options->output && check_output(arena, options->output)) || open_situation(arena, options, &host))
        return STATUS_USAGE;
    bool needs_streams = options->wants_standard_output || (options->output && output_is_stream()) ||
                         str_starts(options->output, "/dev/") || str_starts(options->output, "/proc/");
    output_watch_readers();
    struct run_result result = analyse_run(&host, &options->request,
                                           &(struct run_request){.command = options->command,
                                                                 .watches_all = options->watches_all,
                                                                 .drops_streams = !needs_streams});
    streams_survive_closed_pipe();
    if (result.refusal || result.remark)
        usage_error(arena, "%s", result.refusal ? result.refusal : result.remark);
    struct host afterwards; /* the command may have changed what we had read */
    host_open(&afterwards, arena, NULL);
    afterwards.environment = host.environment;
    offer_after_run(&afterwards, options, &result.analysis.diagnosis);
    report_run(arena, options, &result.analysis);
    host_close(&afterwards);
    host_close(&host);
    if (result.signal)
        host_die_by(result.signal);
    return (enum status)result.status;
}
