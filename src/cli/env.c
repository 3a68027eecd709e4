#include "base/escape.h"
#include "cli/cli.h"
#include "facts/variables.h"
#include "formats/variable_text.h"

/* A whole kernel.json, if the interpreter is known. */
static void write_kernel(const struct host *host, const char *python, const string_list *assignments,
                         struct buffer *out)
{
    struct arena *arena = out->arena;
    struct json *kernel = json_new(arena, JSON_OBJECT);
    string_list command = str_words(arena, "python3 -m ipykernel_launcher -f {connection_file}", " ");
    command.items[0] = python ? python : host_is_windows(host) ? "python" : command.items[0];
    json_add(arena, kernel, "argv", json_strings(arena, &command));
    json_add_text(arena, kernel, "display_name", command.items[0]);
    json_add_text(arena, kernel, "language", "python");
    json_add(arena, kernel, "env", variables_for_jupyter(arena, assignments));
    json_print(out, kernel);
}

/* A file gets the exact bytes. A terminal does not, because it might obey control characters. */
static void write_lines(const struct options *options, const string_list *assignments, struct buffer *out)
{
    enum format format = options->format;
    bool is_shown = !options->output && stream_is_terminal(STANDARD_OUTPUT);
    if (format == FORMAT_SYSTEMD)
        buffer_add(out, "[Service]\n");
    EACH (assignment, assignments) {
        const char *line = (format == FORMAT_SH        ? variable_for_shell
                            : format == FORMAT_SYSTEMD ? variable_for_systemd
                                                       : variable_for_dotenv)(out->arena, assignment);
        buffer_format(out, "%s\n", is_shown ? escape_for_terminal(out->arena, line) : line);
    }
}

static void warn(struct arena *arena, const struct options *options, const struct analysis *analysis,
                 const string_list *assignments)
{
    if (analysis->diagnosis.verdict == VERDICT_BROKEN)
        usage_error(arena, "it does not load here either, so these variables are not enough; `whyload check` says why");
    else if (analysis->diagnosis.verdict == VERDICT_UNKNOWN)
        usage_error(arena, "not all that it loads could be seen, so it may need more; `whyload env` alone writes all");
    else if (!assignments->count && options->request.targets.count)
        usage_error(arena, "it depends on no variable");
    EACH (assignment, assignments)
        if (options->format == FORMAT_DOTENV && str_has(assignment, "${"))
            usage_error(arena, "%s holds ${…}, which many readers of dotenv files expand",
                        str_until(arena, assignment, "="));
}

static enum status write_variables(struct host *host, const struct options *options)
{
    struct arena *arena = host->arena;
    const struct analysis_request *request = &options->request;
    if (host_is_windows(host) && (options->format == FORMAT_SH || options->format == FORMAT_SYSTEMD))
        return usage_error(arena, "the variables of Windows can be written as dotenv or jupyter");
    struct analysis analysis = request->targets.count ? analyse_as_is(host, request) : (struct analysis){0};
    if (analysis.problem)
        return usage_error(arena, "%s", analysis.problem);
    string_list assignments = request->targets.count ? analyse_dependence(host, request, &analysis)
                                                     : variables_of_interest(arena, host->os, &host->environment);
    struct buffer out = buffer_new(arena);
    if (options->format == FORMAT_JUPYTER)
        write_kernel(host, analyse_python_program(host, request), &assignments, &out);
    else
        write_lines(options, &assignments, &out);
    warn(arena, options, &analysis, &assignments);
    return write_output(arena, options->output, out.text) ? STATUS_USAGE
                                                          : status_of_verdict(analysis.diagnosis.verdict);
}

enum status command_env(struct arena *arena, struct options *options)
{
    options->format = options->format == FORMAT_TEXT ? FORMAT_DOTENV : options->format;
    struct host host;
    if (open_situation(arena, options, &host) != STATUS_FINE)
        return STATUS_USAGE;
    enum status status = write_variables(&host, options);
    host_close(&host);
    return status;
}
