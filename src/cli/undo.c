#include "cli/dialogue.h"

#include "host/own.h"

#include <stdlib.h>

enum { OWN, SYSTEMS, STORES };

static struct json *new_object(struct arena *arena)
{
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "schema", json_integer(arena, 1));
    return top;
}

static enum status list_repairs(struct dialogue *dialogue, const struct store stores[STORES])
{
    struct json *top = new_object(dialogue->arena);
    for (size_t i = 0; i < STORES; i++) {
        json_add(dialogue->arena, top, i == OWN ? "repairs" : "system_repairs",
                 json_of_journals(&dialogue->report, &stores[i].journals));
        if (i == SYSTEMS && stores[i].journals.count)
            dialogue_say(dialogue, "system:", "root can undo these with `whyload undo --system`");
        report_journals(&dialogue->report, &dialogue->text, &stores[i].journals);
    }
    if (!dialogue->text.length)
        dialogue_say(dialogue, "no repairs:", "none has been made, or all have been undone");
    return dialogue_end(dialogue, top, STATUS_FINE);
}

/* With no number, picks an interrupted repair, or else this machine's latest. */
static struct journal *pick(const struct store *store, unsigned number)
{
    EACH (journal, &store->journals)
        if (number && journal->number == number)
            return journal;
    return number ? NULL : store_last(store, store_last(store, true) != NULL);
}

/* Root may omit --system when nothing else could be meant. */
static struct store *store_for(const struct options *options, struct store stores[STORES], unsigned number)
{
    const struct journal *own = pick(&stores[OWN], number);
    const struct journal *systems = own_user_is_root() ? pick(&stores[SYSTEMS], number) : NULL;
    bool is_later =
        systems && (!own || (!number && own->time && systems->time && strcmp(systems->time, own->time) > 0));
    return &stores[options->changes_system || is_later ? SYSTEMS : OWN];
}

static enum status forget(struct dialogue *dialogue, const struct store *store, const struct journal *journal,
                          evidence_list *notes)
{
    dialogue_say(dialogue, "forget:", "repair %u; whatever is left of these changes stays", journal->number);
    report_installs(&dialogue->report, &dialogue->text, &journal->installs, false);
    report_changes(&dialogue->report, &dialogue->text, &journal->changes);
    enum consent consent = dialogue_ask(dialogue);
    if (consent != CONSENT_GIVEN)
        return status_of_refusal(dialogue, consent);
    uint64_t held = installs_bytes_held(&journal->installs);
    const char *problem = store_forget(store, journal, notes);
    if (problem)
        return usage_error(store->arena, "%s", problem);
    evidence_list left = *notes;
    evidence_add(store->arena, notes, EVIDENCE_WARNING, "the journal of repair %u was removed, %s", journal->number,
                 held ? str_format(store->arena, "with %s of old files", words_for_size(store->arena, held))
                      : "and nothing else");
    dialogue_say(dialogue, "forgotten:", "%s", list_last(notes)->text);
    report_notes(&dialogue->report, &dialogue->text, &left);
    return STATUS_FINE;
}

static enum status undo(struct dialogue *dialogue, struct store *store, unsigned number)
{
    struct arena *arena = dialogue->arena;
    if (pick(store, number) && !dialogue->options->is_dry_run && lock_store(store) != STATUS_FINE)
        return STATUS_USAGE;
    struct journal *journal = pick(store, number);
    if (number && !journal)
        return usage_error(arena, "there is no repair %u; `whyload undo --list` shows them", number);
    struct undoing undoing = {.asks = true};
    enum status status = STATUS_FINE;
    if (journal && dialogue->options->forgets)
        status = forget(dialogue, store, journal, &undoing.notes);
    else if (journal)
        status = take_back(dialogue, store, journal, &undoing);
    else
        dialogue_say(dialogue,
                     "nothing to undo:", "%s has no repair from this machine (%s); `whyload undo --list` shows all",
                     store->folder, store->host);
    struct json *top = new_object(arena);
    json_add(arena, top, "repair", journal ? json_integer(arena, journal->number) : json_string(arena, NULL));
    json_add(arena, top, "undone", json_boolean(arena, undoing.is_done));
    json_add(arena, top, "changes", json_of_changes(arena, &undoing.changes));
    json_add(arena, top, "packages", json_of_packages(arena, &undoing.installs, true));
    json_add(arena, top, "notes", json_of_notes(arena, &undoing.notes));
    return status == STATUS_USAGE ? status : dialogue_end(dialogue, top, status);
}

static const char *read_number(struct arena *arena, const struct options *options, unsigned *number)
{
    const struct analysis_request *request = &options->request;
    if (request->targets.count > !options->lists_repairs)
        return options->lists_repairs ? "--list takes no number" : "undo takes one number at a time";
    const char *word = request->targets.count ? request->targets.items[0]->name : NULL;
    *number = word && strlen(word) < 10 && !word[strspn(word, "0123456789")] ? (unsigned)strtoul(word, NULL, 10) : 0;
    if (word && !*number)
        return str_format(arena, "'%s' is not the number of a repair; `whyload undo --list` shows them", word);
    if (options->forgets && !word)
        return "--forget needs the number of a repair; `whyload undo --list` shows them";
    return options->changes_system && !options->lists_repairs && !own_user_is_root() ? "--system needs root" : NULL;
}

enum status command_undo(struct arena *arena, struct options *options)
{
    unsigned number = 0;
    const char *mistake = read_number(arena, options, &number);
    if (mistake)
        return usage_error(arena, "%s", mistake);
    struct store stores[STORES];
    const char *problems[STORES] = {store_open(arena, false, &stores[OWN]), store_open(arena, true, &stores[SYSTEMS])};
    struct dialogue dialogue = dialogue_new(arena, options);
    if (options->lists_repairs)
        return list_repairs(&dialogue, stores);
    struct store *store = store_for(options, stores, number);
    const char *problem = problems[store - stores];
    enum status status = problem ? usage_error(arena, "%s", problem) : undo(&dialogue, store, number);
    store_unlock(store);
    return status;
}
