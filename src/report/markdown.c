#include "report/commands.h"

const char *report_markdown_prose(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    for (text = report_shown(arena, text); *text; text++) {
        if (strchr("\\`*_[]<>|~$&#@", *text))
            buffer_add_char(&out, '\\');
        buffer_add_char(&out, *text);
    }
    return out.text;
}

void report_code_block(const char *text, const char *language, struct buffer *out)
{
    const char *fence = "```";
    while (str_has(text, fence))
        fence = str_format(out->arena, "%s`", fence);
    buffer_format(out, "%s%s\n%s%s%s\n", fence, language, text, str_ends(text, "\n") ? "" : "\n", fence);
}

static const char *const languages[] = {[SHELL_POSIX] = "sh", [SHELL_CMD] = "bat", [SHELL_POWERSHELL] = "powershell"};

static void add_evidence(struct arena *arena, struct buffer *out, const evidence_list *evidence)
{
    buffer_add(out, evidence->count ? "\n" : "");
    EACH (line, evidence)
        buffer_format(out, "- **%s** %s\n", evidence_label(line), report_markdown_prose(arena, line->text));
}

static void add_finding(const struct report *report, struct buffer *out, const struct finding *finding)
{
    struct arena *arena = report->arena;
    buffer_format(out, "\n### %s `%s`: %s\n", severity_name(finding->severity), finding_id(finding),
                  report_markdown_prose(arena, finding_title(arena, finding)));
    add_evidence(arena, out, &finding->evidence);
    string_list candidates = kinds_ids(arena, &finding->candidates);
    if (candidates.count)
        buffer_format(out, "- **may be** %s\n", strings_join(arena, &candidates, ", "));
    fix_list fixes = finding_ways_out(arena, finding);
    EACH (fix, &fixes) {
        buffer_format(out, "\n**%s:** %s%s\n", fix == fixes.items[0] ? "Fix" : "Or",
                      report_markdown_prose(arena, fix->summary), words_for_privilege(report, fix));
        string_list commands = commands_of_fix(report, fix);
        buffer_add(out, commands.count ? "\n" : "");
        if (commands.count)
            report_code_block(strings_join(arena, &commands, "\n"), languages[facts_platform(report->facts)->shell],
                              out);
    }
}

void report_markdown(const struct report *report, struct buffer *out)
{
    struct arena *arena = report->arena;
    const struct diagnosis *diagnosis = report->diagnosis;
    buffer_format(out, "## whyload: %s\n\n", verdict_name(diagnosis->verdict));
    enum shell_dialect typed_in = report->facts->system.is_image ? SHELL_POSIX : report->facts->system.shell;
    report_code_block(command_line_in(arena, typed_in, &report->facts->arguments), languages[typed_in], out);
    EACH (summary, &diagnosis->summaries) {
        buffer_format(out, "\n### ok: %s\n", report_markdown_prose(arena, summary->title));
        add_evidence(arena, out, &summary->evidence);
    }
    EACH (finding, &diagnosis->findings)
        add_finding(report, out, finding);
    EACH (unknown, &diagnosis->unknowns) {
        buffer_format(out, "\n### could not tell %s\n\n", report_markdown_prose(arena, unknown->what));
        if (unknown->command.count)
            report_code_block(command_line_for(report, &unknown->command),
                              languages[facts_platform(report->facts)->shell], out);
    }
}
