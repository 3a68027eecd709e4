#include "cli/dialogue.h"

#include "host/output.h"

#include <strings.h>

struct dialogue dialogue_new(struct arena *arena, const struct options *options)
{
    struct analysis *nothing = arena_alloc(arena, sizeof *nothing);
    struct host own; /* commands are quoted for its shell */
    host_open(&own, arena, NULL);
    nothing->facts.system.os = own.os->id;
    nothing->facts.system.shell = host_shell(&own);
    host_close(&own);
    return (struct dialogue){.arena = arena,
                             .options = options,
                             .report = report_for(arena, options, nothing, STANDARD_OUTPUT),
                             .text = buffer_new(arena),
                             .is_held = options->command.count && output_would_replace()};
}

void dialogue_say(struct dialogue *dialogue, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_add(&dialogue->text, dialogue->text.length ? "\n" : "");
    report_headline(&dialogue->report, &dialogue->text, tag, str_vformat(dialogue->arena, format, arguments));
    va_end(arguments);
}

/* A repair may have been made by now, so a report that is refused its file is still shown. */
static enum status write_rest(struct dialogue *dialogue, const char *text)
{
    enum status status = write_output(dialogue->arena, dialogue->options->output, text);
    if (status != STATUS_FINE && dialogue->is_held)
        write_message(dialogue->arena, text);
    return status;
}

enum status dialogue_flush(struct dialogue *dialogue)
{
    const char *text = dialogue->options->format == FORMAT_JSON ? "" : dialogue->text.text + dialogue->written;
    dialogue->written = dialogue->shown = dialogue->text.length;
    return write_rest(dialogue, text);
}

enum status dialogue_show(struct dialogue *dialogue)
{
    dialogue->shown = dialogue->text.length;
    return dialogue->is_held && !output_is_input() ? STATUS_FINE : dialogue_flush(dialogue);
}

static bool reads_yes(struct arena *arena)
{
    write_message(arena, "\nGo ahead? [y/N] ");
    const char *answer = terminal_read_answer(arena);
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

enum consent dialogue_ask(struct dialogue *dialogue)
{
    const struct options *options = dialogue->options;
    const char *plan = dialogue->text.text + dialogue->shown;
    if (dialogue_show(dialogue) != STATUS_FINE)
        return CONSENT_FAILED;
    if (options->says_yes && !options->is_dry_run)
        return CONSENT_GIVEN;
    if (options->is_dry_run) {
        dialogue_say(dialogue, "dry run:", "nothing was changed");
        return CONSENT_REFUSED;
    }
    if (!stream_is_terminal(STANDARD_INPUT)) {
        usage_error(dialogue->arena, "nothing was changed: there is no terminal to ask on; pass --yes, or --dry-run");
        return CONSENT_FAILED;
    }
    if (options->output || options->format == FORMAT_JSON || !stream_is_terminal(STANDARD_OUTPUT))
        write_message(dialogue->arena, plan);
    if (reads_yes(dialogue->arena))
        return CONSENT_GIVEN;
    dialogue_say(dialogue, "declined:", "%s", dialogue->has_changed ? "no more is changed" : "nothing was changed");
    return CONSENT_REFUSED;
}

enum status status_of_refusal(const struct dialogue *dialogue, enum consent consent)
{
    return consent == CONSENT_FAILED ? STATUS_USAGE : dialogue->options->is_dry_run ? STATUS_FINE : STATUS_BROKEN;
}

enum status dialogue_end(struct dialogue *dialogue, const struct json *object, enum status status)
{
    if (dialogue->options->format != FORMAT_JSON)
        return dialogue_flush(dialogue) == STATUS_FINE ? status : STATUS_USAGE;
    struct buffer out = buffer_new(dialogue->arena);
    json_print(&out, object);
    return write_rest(dialogue, out.text) == STATUS_FINE ? status : STATUS_USAGE;
}

enum status lock_store(struct store *store)
{
    bool is_busy = false;
    const char *problem = store_lock(store, &is_busy);
    if (is_busy) {
        (void)usage_error(store->arena, "waiting for another fix or undo to end");
        problem = store_lock(store, NULL);
    }
    return problem ? usage_error(store->arena, "%s; nothing was changed", problem) : STATUS_FINE;
}

enum status take_back(struct dialogue *dialogue, struct store *store, struct journal *journal, struct undoing *undoing)
{
    const char *refusal = store_plan_undo(store, journal, &undoing->changes);
    if (refusal) {
        usage_error(store->arena, "repair %u is not undone: %s", journal->number, refusal);
        evidence_add(store->arena, &undoing->notes, EVIDENCE_REFUSED, "%s", refusal);
        undoing->changes.count = 0;
        return STATUS_BROKEN;
    }
    dialogue_say(dialogue, "undo:", "%s %u%s%s", store->of_system ? "the system's repair" : "repair", journal->number,
                 journal->is_unfinished ? ", which was cut short" : "",
                 undoing->changes.count || journal->installs.count ? "" : "; none of its changes is in place");
    report_changes(&dialogue->report, &dialogue->text, &undoing->changes);
    undoing->installs = journal->installs;
    report_installs(&dialogue->report, &dialogue->text, &undoing->installs, true);
    enum consent consent = undoing->asks ? dialogue_ask(dialogue) : CONSENT_GIVEN;
    if (consent != CONSENT_GIVEN)
        return status_of_refusal(dialogue, consent);
    const char *problem = store_undo(store, journal, &undoing->changes, &undoing->notes);
    if (problem)
        return usage_error(store->arena, "%s; `whyload undo` can be run again", problem);
    undoing->is_done = true;
    dialogue_say(dialogue, "undone:", "repair %u", journal->number);
    report_notes(&dialogue->report, &dialogue->text, &undoing->notes);
    return STATUS_FINE;
}
