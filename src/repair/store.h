/* Applies and undoes a journal's changes, under a lock. Calls return null, or an error message. */
#pragma once

#include "facts/finding.h"
#include "facts/journal.h"
#include "host/host.h"

struct store {
    struct arena *arena;
    const char *folder;
    const char *host; /* this machine's name */
    bool of_system;
    int lock; /* negative unless it is held */
    journal_list journals;
};

/* Reads the journals, and makes nothing. */
const char *store_open(struct arena *arena, bool of_system, struct store *store);
/* Makes the folder, and reads the journals again. With `is_busy`, it sets that rather than wait. */
const char *store_lock(struct store *store, bool *is_busy);
void store_unlock(struct store *store);
/* Of this machine; or null. */
struct journal *store_last(const struct store *store, bool only_unfinished);

/* Gives the journal its number. It is then unfinished, and not yet written. */
void store_begin(const struct store *store, struct journal *journal);
/* A journal with installs has begun already, and stays unfinished until they are checked.
 * After a failure the changes have been undone, unless the message says otherwise. */
const char *store_apply(struct store *store, struct journal *journal);
/* The changes that would undo it from the current state, or why that is refused. */
const char *store_plan_undo(const struct store *store, const struct journal *journal, change_list *changes);
/* Notes the folders that stay because they hold other files by now, and the files that had gone already. */
const char *store_undo(struct store *store, struct journal *journal, const change_list *changes, evidence_list *notes);
/* Removes the journal and the old files that it keeps, and nothing else. */
const char *store_forget(const struct store *store, const struct journal *journal, evidence_list *notes);

/* Shared by the files of the store. */
const char *store_command_to_forget(const struct store *store, const struct journal *journal);
const char *store_words_for_lost_folder(const struct store *store, const struct journal *journal, const char *folder);
const char *store_save(const struct store *store, struct journal *journal);
const char *store_mark(const struct store *store, struct journal *journal, bool is_unfinished);
/* Makes ldconfig write the cache to a separate file, so that it is installed like any other change. */
const char *store_run_ldconfig(const struct store *store, struct change *change);
/* Refuses if the path is not as `before` has it. */
const char *store_make_change(const struct store *store, const struct change *change);
