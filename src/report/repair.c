#include "report/repair.h"

#include "base/path.h"
#include "base/secrets.h"
#include "report/commands.h"
#include "report/installs.h"
#include "report/style.h"

void report_headline(const struct report *report, struct buffer *out, const char *tag, const char *title)
{
    buffer_format(out, "%s ", styled(report, STYLE_STRONG, tag));
    add_wrapped(report, out, title, strlen(tag) + 1, 2);
}

static void add_line(const struct report *report, struct buffer *out, const char *label, const char *text)
{
    enum style style = str_eq(label, "warning") || str_eq(label, "refused") ? STYLE_WARNING : STYLE_FAINT;
    add_labelled(report, out, style, label, text);
}

void report_notes(const struct report *report, struct buffer *out, const evidence_list *notes)
{
    EACH (note, notes)
        add_line(report, out, evidence_label(note), note->text);
}

static const char *verb_of(const struct change *change)
{
    static const char *const verbs[] = {
        [STATE_NOTHING] = "remove", [STATE_FOLDER] = "mkdir", [STATE_LINK] = "link", [STATE_FILE] = "write"};
    return change->by_ldconfig ? "ldconfig" : verbs[change->after.kind];
}

static bool is_text(const struct file_state *state)
{
    return state->kind == STATE_FILE && strlen(state_text(state)) == state->content.size;
}

static void add_detail(const struct report *report, struct buffer *out, const char *text)
{
    buffer_format(out, "%*s%s\n", TEXT_COLUMN + 2, "", styled(report, STYLE_FAINT, text));
}

/* The lines that are new in it. */
static void add_content(const struct report *report, struct buffer *out, const struct change *change)
{
    string_list old = {0};
    string_list lines = str_words(report->arena, mask_secrets(report->arena, state_text(&change->before)), "\n");
    EACH (line, &lines)
        list_add(report->arena, &old, str_trim(report->arena, line));
    lines = str_words(report->arena, mask_secrets(report->arena, state_text(&change->after)), "\n");
    EACH (line, &lines)
        if (!strings_have(&old, str_trim(report->arena, line)))
            add_detail(report, out, line);
}

static bool are_alike(struct arena *arena, const struct change *a, const struct change *b)
{
    return a->after.kind == b->after.kind && a->before.kind == b->before.kind &&
           (a->after.kind == STATE_LINK || a->after.kind == STATE_NOTHING) && !b->by_ldconfig &&
           str_eq(path_folder(arena, a->path), path_folder(arena, b->path));
}

static const char *words_for(struct arena *arena, const struct change *change, const char *name)
{
    if (change->by_ldconfig)
        return str_format(arena, "rebuilds %s", name);
    if (change->after.kind != STATE_LINK)
        return name;
    const char *old = change->before.kind == STATE_LINK ? str_format(arena, "a link to %s", state_text(&change->before))
                      : change->before.kind             ? "a file"
                                                        : NULL;
    return str_format(arena, "%s -> %s%s%s", name, state_text(&change->after), old ? ", replacing " : "",
                      old ? old : "");
}

void report_changes(const struct report *report, struct buffer *out, const change_list *changes)
{
    struct arena *arena = report->arena;
    for (size_t at = 0; at < changes->count; at++) {
        const struct change *change = changes->items[at];
        bool follows = at && are_alike(arena, changes->items[at - 1], change);
        bool leads = !follows && at + 1 < changes->count && are_alike(arena, change, changes->items[at + 1]);
        if (leads)
            add_line(report, out, verb_of(change), str_format(arena, "in %s", path_folder(arena, change->path)));
        if (leads || follows)
            add_detail(report, out, words_for(arena, change, path_name(change->path)));
        else
            add_line(report, out, verb_of(change), words_for(arena, change, change->path));
        if (is_text(&change->after) && !change->by_ldconfig)
            add_content(report, out, change);
    }
}

static const char *state_of(const struct journal *journal)
{
    return journal->problem ? "unreadable" : journal->is_unfinished ? "unfinished" : "applied";
}

void report_journals(const struct report *report, struct buffer *out, const journal_list *journals)
{
    struct arena *arena = report->arena;
    EACH (journal, journals) {
        const char *title = journal->problem
                                ? str_format(arena, "%s %s", journal->path, journal->problem)
                                : str_format(arena, "%s on %s at %s", state_of(journal), journal->host, journal->time);
        buffer_add(out, out->length ? "\n" : "");
        report_headline(report, out, str_format(arena, "repair %u:", journal->number), title);
        if (journal->command.count)
            add_line(report, out, "by", command_line_for(report, &journal->command));
        report_installs(report, out, &journal->installs, false);
        report_changes(report, out, &journal->changes);
        uint64_t held = installs_bytes_held(&journal->installs);
        if (held)
            add_line(report, out, "holds",
                     str_format(arena, "%s of old files; `whyload undo --forget %u` deletes them",
                                words_for_size(arena, held), journal->number));
    }
}

struct json *json_of_changes(struct arena *arena, const change_list *changes)
{
    struct json *array = json_new(arena, JSON_ARRAY);
    EACH (change, changes) {
        struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
        const char *text = state_text(&change->after);
        json_add_text(arena, item, "action", verb_of(change));
        json_add_text(arena, item, "path", change->path);
        json_add_text(arena, item, "target", change->after.kind == STATE_LINK ? text : NULL);
        json_add_text(arena, item, "content", is_text(&change->after) && !change->by_ldconfig ? text : NULL);
    }
    return array;
}

struct json *json_of_notes(struct arena *arena, const evidence_list *notes)
{
    struct json *array = json_new(arena, JSON_ARRAY);
    EACH (note, notes) {
        struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "kind", evidence_label(note));
        json_add_text(arena, item, "text", note->text);
    }
    return array;
}

struct json *json_of_journals(const struct report *report, const journal_list *journals)
{
    struct arena *arena = report->arena;
    struct json *array = json_new(arena, JSON_ARRAY);
    EACH (journal, journals) {
        struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
        json_add(arena, item, "number", json_integer(arena, journal->number));
        json_add_text(arena, item, "state", state_of(journal));
        json_add_text(arena, item, "host", journal->host);
        json_add_text(arena, item, "time", journal->time);
        json_add_text(arena, item, "command", command_line_for(report, &journal->command));
        json_add(arena, item, "changes", json_of_changes(arena, &journal->changes));
        json_add(arena, item, "packages", json_of_packages(arena, &journal->installs, false));
        json_add(arena, item, "bytes_held", json_integer(arena, (long long)installs_bytes_held(&journal->installs)));
    }
    return array;
}
