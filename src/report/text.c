#include "facts/framework_descriptor.h"
#include "report/commands.h"
#include "report/style.h"

static void add_headline(const struct report *report, struct buffer *out, enum style style, const char *tag,
                         const char *title)
{
    buffer_format(out, "%s%s ", out->length ? "\n" : "", styled(report, style, tag));
    add_wrapped(report, out, title, strlen(tag) + 1, 2);
}

static void add_evidence(const struct report *report, struct buffer *out, const evidence_list *evidence)
{
    const char *previous = NULL;
    EACH (line, evidence) {
        add_labelled(report, out, STYLE_FAINT, str_eq(evidence_label(line), previous) ? "" : evidence_label(line),
                     line->text);
        previous = evidence_label(line);
    }
}

/* Never wrapped, so that it can be pasted. */
static void add_command(const struct report *report, struct buffer *out, const char *command)
{
    buffer_format(out, "%*s%s\n", TEXT_COLUMN + 2, "", styled(report, STYLE_STRONG, command));
}

static void add_finding(const struct report *report, struct buffer *out, const struct finding *finding)
{
    static const enum style styles[] = {STYLE_ERROR, STYLE_WARNING, STYLE_NOTE};
    struct arena *arena = report->arena;
    add_headline(report, out, styles[finding->severity],
                 str_format(arena, "%s[%s]:", severity_name(finding->severity), finding_id(finding)),
                 finding_title(arena, finding));
    add_evidence(report, out, &finding->evidence);
    string_list candidates = kinds_ids(arena, &finding->candidates);
    if (candidates.count)
        add_labelled(report, out, STYLE_FAINT, "may be", strings_join(arena, &candidates, ", "));
    fix_list fixes = finding_ways_out(arena, finding);
    EACH (fix, &fixes) {
        const char *first_label = finding->severity == SEVERITY_NOTE ? "next" : "fix";
        add_labelled(report, out, STYLE_FAINT, fix == fixes.items[0] ? first_label : "or",
                     str_format(arena, "%s%s", fix->summary, words_for_privilege(report, fix)));
        string_list commands = commands_of_fix(report, fix);
        EACH (command, &commands)
            add_command(report, out, command);
    }
}

void report_text_findings(const struct report *report, struct buffer *out)
{
    EACH (finding, &report->diagnosis->findings)
        add_finding(report, out, finding);
    EACH (unknown, &report->diagnosis->unknowns) {
        add_headline(report, out, STYLE_WARNING, "could not tell", unknown->what);
        if (!unknown->command.count)
            continue;
        add_labelled(report, out, STYLE_FAINT, "ask", "this would show it");
        add_command(report, out, command_line_for(report, &unknown->command));
    }
}

static void add_no_framework(const struct report *report, struct buffer *out)
{
    string_list titles = framework_titles(out->arena);
    const char *last = titles.items[--titles.count];
    add_headline(
        report, out, STYLE_NOTE, "no framework:",
        str_format(out->arena,
                   "there is no %s or %s on the active Python's path; name a program or a library to check that",
                   strings_join(out->arena, &titles, ", "), last));
}

void report_text(const struct report *report, struct buffer *out)
{
    EACH (summary, &report->diagnosis->summaries) {
        add_headline(report, out, STYLE_GOOD, "ok:", summary->title);
        add_evidence(report, out, &summary->evidence);
    }
    if (report->facts->found_no_framework)
        add_no_framework(report, out);
    report_text_findings(report, out);
}
