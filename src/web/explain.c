#include "explain/explain.h"
#include "base/limit.h"
#include "base/secrets.h"
#include "report/commands.h"
#include "web/web.h"

#include <stdio.h>

enum { BLOCK = 256 * 1024 };

/* Returns null, or what the input is instead of text. */
static const char *read_log(struct arena *arena, struct log *log)
{
    char *block = arena_alloc(arena, BLOCK);
    bool is_text = true;
    while (is_text && !feof(stdin) && !ferror(stdin))
        is_text = log_feed(log, block, fread(block, 1, BLOCK, stdin));
    return log_end(log);
}

static void add_evidence(struct arena *arena, struct json *item, const evidence_list *evidence)
{
    struct json *lines = json_add_array(arena, item, "evidence");
    EACH (each, evidence) {
        struct json *line = json_add_object(arena, lines);
        const char *quoted = each->quote ? str_after(each->text, str_format(arena, "%zu: ", each->line)) : NULL;
        json_add_text(arena, line, "label", evidence_label(each));
        add_shown(arena, line, "text", quoted ? quoted : each->text);
        json_add(arena, line, "line", json_integer(arena, quoted ? (long long)each->line : 0));
    }
}

static void add_fix(const struct report *report, struct json *item, const struct fix *fix)
{
    struct arena *arena = report->arena;
    add_shown(arena, item, "summary", fix->summary);
    json_add(arena, item, "needsRoot", json_boolean(arena, fix->needs_root));
    struct json *lines = json_add_array(arena, item, "commands");
    string_list commands = commands_of_fix(report, fix);
    EACH (command, &commands)
        add_shown(arena, lines, NULL, command);
}

static void add_finding(const struct report *report, struct json *item, const struct finding *finding)
{
    struct arena *arena = report->arena;
    json_add_text(arena, item, "id", finding_id(finding));
    json_add_text(arena, item, "severity", severity_name(finding->severity));
    add_shown(arena, item, "title", finding_title(arena, finding));
    add_evidence(arena, item, &finding->evidence);
    string_list candidates = kinds_ids(arena, &finding->candidates);
    json_add(arena, item, "candidates", json_strings(arena, &candidates));
    struct json *fixes = json_add_array(arena, item, "fixes");
    fix_list ways_out = finding_ways_out(arena, finding);
    EACH (fix, &ways_out)
        add_fix(report, json_add_object(arena, fixes), fix);
    json_add_text(arena, item, "help", kind_help(arena, finding->kind));
}

static struct json *answer_of(const struct report *report)
{
    struct arena *arena = report->arena;
    struct json *answer = json_new(arena, JSON_OBJECT);
    json_add_text(arena, answer, "verdict", verdict_name(report->diagnosis->verdict));
    struct json *summaries = json_add_array(arena, answer, "summaries");
    EACH (summary, &report->diagnosis->summaries) {
        struct json *item = json_add_object(arena, summaries);
        add_shown(arena, item, "title", summary->title);
        add_evidence(arena, item, &summary->evidence);
    }
    struct json *findings = json_add_array(arena, answer, "findings");
    EACH (finding, &report->diagnosis->findings)
        add_finding(report, json_add_object(arena, findings), finding);
    struct json *unknowns = json_add_array(arena, answer, "unknowns");
    EACH (unknown, &report->diagnosis->unknowns) {
        struct json *item = json_add_object(arena, unknowns);
        add_shown(arena, item, "what", unknown->what);
        add_shown(arena, item, "command", unknown->command.count ? command_line_for(report, &unknown->command) : NULL);
    }
    struct buffer markdown = buffer_new(arena);
    report_markdown(report, &markdown);
    json_add_text(arena, answer, "markdown", mask_secrets(arena, markdown.text));
    string_list limits = limits_reached(arena);
    json_add(arena, answer, "limits", json_strings(arena, &limits));
    return answer;
}

struct json *answer_explain(struct arena *arena, const struct json *request, const struct fields *fields)
{
    struct log *log = log_new(arena);
    const char *refusal = read_log(arena, log);
    if (refusal)
        return answer_problem(arena, "log", str_format(arena, "%s %s", json_member_string(request, "name"), refusal));
    struct analysis_request asked = fields->request;
    asked.arguments = str_words(arena, "whyload explain --format markdown", " ");
    list_add_all(arena, &asked.arguments, &fields->options);
    struct analysis analysis = explain_log(arena, &asked, log);
    return answer_of(&(struct report){.arena = arena, .facts = &analysis.facts, .diagnosis = &analysis.diagnosis});
}
