#include "explain/explain.h"
#include "cli/cli.h"
#include "cli/limits.h"
#include "host/file.h"
#include "host/stream.h"

static bool feed(void *log, const void *bytes, size_t size)
{
    return log_feed(log, bytes, size);
}

/* A null path is standard input. */
static enum status read_input(struct arena *arena, struct log *log, const char *path)
{
    const char *name = path ? path : "standard input";
    log_begin(log, path);
    int error = host_stream_input(path, feed, log);
    if (error)
        return usage_error(arena, "cannot read %s: %s", name, strerror(-error));
    const char *refusal = log_end(log);
    return refusal ? usage_error(arena, "%s %s", name, refusal) : STATUS_FINE;
}

/* The words that are not modules are the files to read. */
static string_list take_files(struct arena *arena, struct analysis_request *request)
{
    struct analysis_request all = *request;
    string_list files = {0};
    request->targets = (__typeof__(request->targets)){0};
    EACH (target, &all.targets)
        if (target->is_module)
            list_add(arena, &request->targets, target);
        else
            list_add(arena, &files, target->name);
    return files;
}

static enum status report_here(struct arena *arena, const struct options *options, const struct log *log)
{
    limits_start(0);
    struct host host;
    if (open_situation(arena, options, &host) != STATUS_FINE)
        return STATUS_USAGE;
    struct analysis analysis = explain_log_here(&host, &options->request, log);
    enum status status = report_analysis(arena, options, &analysis, render_findings);
    host_close(&host);
    return status;
}

/* Each of these options asks to check the log against a machine. */
static bool looks_here(const struct options *options)
{
    const struct analysis_request *request = &options->request;
    return options->joins_here || options->root || options->env_file || options->launcher || options->pid ||
           request->targets.count || request->python || request->search.count;
}

enum status command_explain(struct arena *arena, struct options *options)
{
    string_list files = take_files(arena, &options->request);
    if (options->request.os.os && looks_here(options))
        return usage_error(arena, "--os describes another machine, so it cannot be used with a check of this one");
    if (!files.count && stream_is_terminal(STANDARD_INPUT))
        (void)usage_error(arena, "paste the text, then press %s on a line of its own", terminal_end_keys);
    if (!files.count)
        list_add(arena, &files, "-");
    struct log *log = log_new(arena);
    EACH (file, &files)
        if (read_input(arena, log, str_eq(file, "-") ? NULL : file) != STATUS_FINE)
            return STATUS_USAGE;
    if (looks_here(options))
        return report_here(arena, options, log);
    struct analysis analysis = explain_log(arena, &options->request, log);
    return report_analysis(arena, options, &analysis, render_findings);
}
