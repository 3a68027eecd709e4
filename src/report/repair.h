/* A repair, or its undoing, as text and JSON. */
#pragma once

#include "base/json.h"
#include "facts/journal.h"
#include "report/report.h"

/* A line that starts with a word such as "plan:", and then labelled lines. */
void report_headline(const struct report *report, struct buffer *out, const char *tag, const char *title);
void report_notes(const struct report *report, struct buffer *out, const evidence_list *notes);
void report_changes(const struct report *report, struct buffer *out, const change_list *changes);
void report_journals(const struct report *report, struct buffer *out, const journal_list *journals);

struct json *json_of_changes(struct arena *arena, const change_list *changes);
struct json *json_of_notes(struct arena *arena, const evidence_list *notes);
struct json *json_of_journals(const struct report *report, const journal_list *journals);
