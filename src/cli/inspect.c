#include "cli/cli.h"
#include "host/own.h"

enum { NARROWEST = 40, WIDEST = 120, USUAL_WIDTH = 80 };

static void fit_terminal(struct report *report, enum standard_stream stream)
{
    const char *no_colour = own_variable("NO_COLOR");
    size_t width = terminal_width(stream);
    report->colour = !(no_colour && *no_colour) && terminal_takes_escapes(stream);
    report->width = width < NARROWEST ? USUAL_WIDTH : width > WIDEST ? WIDEST : width;
}

void render_findings(const struct report *report, const struct options *options, struct buffer *out)
{
    if (options->format == FORMAT_MARKDOWN)
        report_markdown(report, out);
    else if (options->format == FORMAT_DOCKERFILE)
        report_dockerfile(report, out);
    else
        report_text(report, out);
}

enum status status_of_verdict(enum verdict verdict)
{
    static const enum status statuses[] = {
        [VERDICT_OK] = STATUS_FINE, [VERDICT_BROKEN] = STATUS_BROKEN, [VERDICT_UNKNOWN] = STATUS_UNKNOWN};
    return statuses[verdict];
}

struct report report_for(struct arena *arena, const struct options *options, const struct analysis *analysis,
                         enum standard_stream stream)
{
    struct report report = {.arena = arena, .facts = &analysis->facts, .diagnosis = &analysis->diagnosis};
    if (!options->output && options->format == FORMAT_TEXT && stream_is_terminal(stream))
        fit_terminal(&report, stream);
    return report;
}

enum status report_analysis(struct arena *arena, const struct options *options, const struct analysis *analysis,
                            render_step *render)
{
    if (analysis->problem)
        return usage_error(arena, "%s", analysis->problem);
    struct report report = report_for(arena, options, analysis, STANDARD_OUTPUT);
    struct buffer out = buffer_new(arena);
    if (options->format == FORMAT_JSON)
        report_json(&report, options->why, &out);
    else
        render(&report, options, &out);
    if (options->adds_text) {
        struct buffer text = buffer_new(arena);
        report_text(&report, &text);
        write_message(arena, text.text);
    }
    return write_output(arena, options->output, out.text) ? STATUS_USAGE
                                                          : status_of_verdict(analysis->diagnosis.verdict);
}

enum status inspect(struct arena *arena, const struct options *options, inspect_step *examine, render_step *render)
{
    struct host host;
    if (open_situation(arena, options, &host) != STATUS_FINE)
        return STATUS_USAGE;
    struct analysis analysis = examine(&host, options);
    enum status status = report_analysis(arena, options, &analysis, render);
#ifdef WHYLOAD_SANITIZE
    host_close(&host); /* otherwise the exit unmaps all at once, which is quicker */
#endif
    return status;
}
