#include "scan/report.h"

#include "base/json.h"
#include "report/style.h"

enum { MOST_NAMED = 6 };

static const char *counted(struct arena *arena, size_t count, const char *one, const char *many)
{
    return str_format(arena, "%zu %s", count, count == 1 ? one : many);
}

static const char *headline(const struct report *report, const struct scan_facts *seen)
{
    struct arena *arena = report->arena;
    size_t counts[SEVERITY_NOTE + 1] = {0};
    EACH (finding, &report->diagnosis->findings)
        counts[finding->severity]++;
    return str_format(
        arena, "%s and %s in %s and %s below %s", counted(arena, counts[SEVERITY_ERROR], "error", "errors"),
        counted(arena, counts[SEVERITY_WARNING], "warning", "warnings"),
        counted(arena, seen->programs, "program", "programs"), counted(arena, seen->libraries, "library", "libraries"),
        strings_phrase(arena, &seen->folders, MOST_NAMED));
}

static void add_names(struct arena *arena, evidence_list *lines, enum evidence_kind kind, const string_list *names,
                      const char *sequel)
{
    if (names->count)
        evidence_add(arena, lines, kind, "%s%s", strings_phrase(arena, names, MOST_NAMED), sequel);
}

static evidence_list details(struct arena *arena, const struct scan_facts *seen)
{
    evidence_list lines = {0};
    if (seen->hosted)
        evidence_add(arena, &lines, EVIDENCE_JUDGED, "%s with a host",
                     counted(arena, seen->hosted, "library", "libraries"));
    add_names(arena, &lines, EVIDENCE_JUDGED, &seen->frameworks, " as an import would load it");
    if (seen->packages)
        evidence_add(
            arena, &lines, EVIDENCE_JUDGED, "%s",
            counted(arena, seen->packages, "Python package by its import", "Python packages by their imports"));
    add_names(arena, &lines, EVIDENCE_LEFT_OUT, &seen->mounts, ", on another file system; name one to scan it");
    add_names(arena, &lines, EVIDENCE_LEFT_OUT, &seen->sysroots,
              ", a compiler's copy of another system; --root scans one");
    add_names(arena, &lines, EVIDENCE_LEFT_OUT, &seen->windows_folders, ", as a part of Windows; name one to scan it");
    if (seen->ignored.count)
        evidence_add(arena, &lines, EVIDENCE_IGNORED, "what was found in %s",
                     counted(arena, seen->ignored.count, "file", "files"));
    add_names(arena, &lines, EVIDENCE_IGNORED, &seen->idle_patterns, ", which matched no fault");
    return lines;
}

static const char *outcome(const struct report *report, bool passes)
{
    return passes || report->diagnosis->verdict != VERDICT_OK ? verdict_name(report->diagnosis->verdict) : "failed";
}

/* It comes last, where a build log ends. */
void report_scan_text(const struct report *report, const struct scan_facts *seen, bool passes, struct buffer *out)
{
    report_text_findings(report, out);
    const char *tag = str_format(report->arena, "%s:", outcome(report, passes));
    buffer_format(out, "%s%s ", out->length ? "\n" : "", styled(report, passes ? STYLE_GOOD : STYLE_ERROR, tag));
    add_wrapped(report, out, headline(report, seen), strlen(tag) + 1, 2);
    evidence_list lines = details(report->arena, seen);
    EACH (line, &lines)
        add_labelled(report, out, STYLE_FAINT, evidence_label(line), line->text);
}

void report_scan_markdown(const struct report *report, const struct scan_facts *seen, bool passes, struct buffer *out)
{
    struct buffer text = buffer_new(report->arena);
    report_markdown(report, out);
    buffer_format(&text, "%s: ", outcome(report, passes));
    add_wrapped(report, &text, headline(report, seen), 0, 0);
    evidence_list lines = details(report->arena, seen);
    EACH (line, &lines)
        add_wrapped(report, &text, str_format(report->arena, "  %s %s", evidence_label(line), line->text), 0, 0);
    buffer_add_char(out, '\n');
    report_code_block(text.text, "", out);
}

void report_scan_json(const struct report *report, const struct scan_facts *seen, bool passes, struct buffer *out)
{
    struct arena *arena = report->arena;
    struct json *top = report_json_value(report, NULL);
    struct json *scan = json_add(arena, top, "scan", json_new(arena, JSON_OBJECT));
    string_list unreadable = {0};
    EACH (each, &seen->unreadable)
        list_add(arena, &unreadable, each->path);
    list_add_all(arena, &unreadable, &seen->in_cloud);
    json_add(arena, scan, "passed", json_boolean(arena, passes));
    json_add(arena, scan, "folders", json_strings(arena, &seen->folders));
    json_add(arena, scan, "programs", json_integer(arena, (long long)seen->programs));
    json_add(arena, scan, "libraries", json_integer(arena, (long long)seen->libraries));
    json_add(arena, scan, "hosted", json_integer(arena, (long long)seen->hosted));
    json_add(arena, scan, "frameworks", json_strings(arena, &seen->frameworks));
    json_add(arena, scan, "packages", json_integer(arena, (long long)seen->packages));
    json_add(arena, scan, "ignored", json_integer(arena, (long long)seen->ignored.count));
    json_add(arena, scan, "unreadable", json_strings(arena, &unreadable));
    json_add(arena, scan, "mounts", json_strings(arena, &seen->mounts));
    json_add(arena, scan, "sysroots", json_strings(arena, &seen->sysroots));
    json_print(out, top);
}
