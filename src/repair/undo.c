/* Each path is compared with the journal, so it does not matter how far a repair or an earlier undo came. */
#include "base/path.h"
#include "host/write.h"
#include "repair/changes.h"
#include "repair/installing.h"

#include <errno.h>

const char *store_command_to_forget(const struct store *store, const struct journal *journal)
{
    return str_format(store->arena, "`whyload undo %s--forget %u`", store->of_system ? "--system " : "",
                      journal->number);
}

static const char *words_for_conflict(const struct store *store, const struct journal *journal,
                                      const struct change *change, const struct file_state *now)
{
    const char *path = change->path;
    const struct journal *later = journal_that_wrote(&store->journals, path, now);
    if (later && later->number > journal->number)
        return str_format(store->arena, "%s was changed again by repair %u; undo that first", path, later->number);
    if (!change->is_masked)
        return str_format(store->arena, "%s has been changed since; move it away, and undo again", path);
    return str_format(store->arena,
                      "%s %s, and the journal has no copy of its secrets; put it back as it was, or take out what "
                      "`whyload undo --list` shows and drop the journal with %s",
                      path, now->kind ? "has been changed since" : "is gone", store_command_to_forget(store, journal));
}

/* The topmost folder on the way to the path that is not there, or null. */
static const char *missing_folder(const struct store *store, const char *path)
{
    const char *folder = path_folder(store->arena, path);
    struct file_state state;
    if (str_eq(folder, path) || host_read_state(store->arena, path_join(store->arena, folder, "."), &state) != 0 ||
        state.kind != STATE_NOTHING)
        return NULL;
    const char *higher = missing_folder(store, folder);
    return higher ? higher : folder;
}

/* A missing folder may have been renamed, with the repair still in it. That does not apply to a folder that the repair
 * made, if the repair or its undo was interrupted. */
const char *store_words_for_lost_folder(const struct store *store, const struct journal *journal, const char *folder)
{
    EACH (change, &journal->changes)
        if (journal->is_unfinished && str_eq(change->path, folder))
            return NULL;
    return str_format(store->arena,
                      "%s is gone. If it was moved, the repair is still in it: move it back, and undo again. If it "
                      "was deleted, drop the journal with %s",
                      folder, store_command_to_forget(store, journal));
}

/* Our file had gone, as in a reinstall, and a later repair has made the same one again. */
static bool belongs_to_later(const struct store *store, const struct journal *journal, const struct change *ours,
                             const struct file_state *now)
{
    EACH (later, &store->journals)
        EACH (change, &later->changes)
            if (later->number > journal->number && str_eq(later->host, journal->host) && !later->is_unfinished &&
                str_eq(change->path, ours->path) && !ours->by_ldconfig && state_same(&change->before, &ours->before) &&
                state_same(&change->after, now))
                return true;
    return false;
}

/* Adds the change that restores one path, if any is needed. */
static const char *plan_return(const struct store *store, const struct journal *journal, const struct change *change,
                               change_list *changes)
{
    struct arena *arena = store->arena;
    struct file_state now;
    int error = host_read_state(arena, change->path, &now);
    if (error)
        return str_format(arena, "cannot look at %s: %s", change->path,
                          error == -ELOOP ? "a link has been put in its way" : strerror(-error));
    bool stands = state_same(&now, &change->after);
    if (!stands && !str_eq(journal->host, store->host))
        return str_format(arena, "it was made on %s, and %s is not the same here; undo it there", journal->host,
                          change->path);
    const char *lost = missing_folder(store, change->path);
    if (lost)
        return store_words_for_lost_folder(store, journal, lost);
    if (state_same(&now, &change->before) || belongs_to_later(store, journal, change, &now))
        return NULL;
    /* Someone else may have run ldconfig since, so the old cache cannot be restored. */
    bool rebuilds = change->by_ldconfig && !stands;
    if (change->is_masked || (!stands && !rebuilds && now.kind != STATE_NOTHING))
        return words_for_conflict(store, journal, change, &now);
    list_add(arena, changes,
             NEW(arena, struct change, .path = change->path, .before = now, .after = change->before,
                 .by_ldconfig = rebuilds));
    return NULL;
}

const char *store_plan_undo(const struct store *store, const struct journal *journal, change_list *changes)
{
    if (journal->problem)
        return str_format(store->arena, "its journal, %s, %s", journal->path, journal->problem);
    string_list refusals = {0};
    for (int is_cache = 0; is_cache <= 1; is_cache++) { /* last, once the folders are unlisted */
        for (size_t at = journal->changes.count; at-- > 0;) {
            const struct change *change = journal->changes.items[at];
            const char *refusal = change->by_ldconfig == is_cache ? plan_return(store, journal, change, changes) : NULL;
            if (refusal)
                strings_add_once(store->arena, &refusals, refusal);
        }
    }
    if (refusals.count && !str_eq(journal->host, store->host))
        return refusals.items[0];
    return refusals.count ? strings_join(store->arena, &refusals, ". ") : installs_check_undo(store, journal);
}

static const char *make_return(const struct store *store, struct change *change, evidence_list *notes)
{
    if (change->before.kind != STATE_FOLDER) {
        const char *problem = change->by_ldconfig ? store_run_ldconfig(store, change) : NULL;
        return problem ? problem : store_make_change(store, change);
    }
    int error = host_put_state(store->arena, change->path, &change->after);
    if (error == -ENOTEMPTY || error == -EEXIST)
        evidence_add(store->arena, notes, EVIDENCE_KEPT, "%s, which holds other files now", change->path);
    else if (error)
        return str_format(store->arena, "cannot remove %s: %s", change->path, strerror(-error));
    return NULL;
}

static void note_what_had_gone(const struct store *store, const struct journal *journal, evidence_list *notes)
{
    EACH (change, &journal->changes) {
        struct file_state now;
        if (change->after.kind && host_read_state(store->arena, change->path, &now) == 0 && now.kind == STATE_NOTHING)
            evidence_add(store->arena, notes, EVIDENCE_WARNING, "%s was gone already; if it was moved, that copy stays",
                         change->path);
    }
}

const char *store_forget(const struct store *store, const struct journal *journal, evidence_list *notes)
{
    const char *problem = installs_discard(store, journal, notes);
    if (problem)
        return problem;
    int error = host_put_state(store->arena, journal->path, &(struct file_state){.kind = STATE_NOTHING});
    return error ? str_format(store->arena, "cannot remove the journal %s: %s", journal->path, strerror(-error)) : NULL;
}

const char *store_undo(struct store *store, struct journal *journal, const change_list *changes, evidence_list *notes)
{
    struct arena *arena = store->arena;
    if (!journal->is_unfinished)
        note_what_had_gone(store, journal, notes);
    const char *problem = store_mark(store, journal, true);
    EACH (change, &journal->changes) {
        int error = problem ? 0 : host_clear_leftover(arena, change->path);
        if (error)
            problem = str_format(arena, "cannot remove a temporary file beside %s: %s", change->path, strerror(-error));
    }
    EACH (change, changes)
        problem = problem ? problem : make_return(store, change, notes);
    /* Their folders may go with the packages, and an undo that is cut short must not miss them. */
    struct journal rest = *journal;
    rest.changes.count = 0;
    if (!problem && journal->installs.count && journal->changes.count)
        (void)store_save(store, &rest);
    problem = problem ? problem : installs_undo(store, journal, notes);
    if (!problem && journal->installs.count)
        (void)store_save(store, &rest); /* the old files may go now; a full disk must not stop that */
    return problem ? problem : store_forget(store, journal, notes);
}
