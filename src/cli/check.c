#include "cli/cli.h"

static struct answer examine(struct host *host, const struct options *options)
{
    return analyse(host, &options->question);
}

static void render(const struct report *report, const struct options *options, struct buffer *out)
{
    if (options->format == FORMAT_MARKDOWN)
        report_markdown(report, out);
    else
        report_text(report, out);
}

enum status command_check(struct arena *arena, const string_list *words, const string_list *all)
{
    struct options options = {.question.arguments = *all};
    if (options_parse(arena, FOR_CHECK, words, &options) != STATUS_FINE)
        return STATUS_USAGE;
    return options.wants_help ? print_usage(arena, "check") : inspect(arena, &options, examine, render);
}
