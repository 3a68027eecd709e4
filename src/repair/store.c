#include "repair/store.h"

#include "base/path.h"
#include "collect/journals.h"
#include "host/child.h"
#include "host/identity.h"
#include "host/trust.h"
#include "host/write.h"
#include "repair/kept.h"

#include <errno.h>

enum { LDCONFIG_SECONDS = 300 };

/* Refuses a journal that another user can change. Root would otherwise restore whatever that user wrote. */
static const char *distrust(struct host *host, const struct store *store)
{
    const char *open = host->uid == 0 ? host_open_to_others(host, store->folder, 0) : NULL;
    EACH (journal, &store->journals)
        open = open || host->uid != 0 ? open : host_open_to_others(host, journal->path, 0);
    return open ? str_format(host->arena,
                             "root keeps no journal in %s, since another user can change %s; use `sudo -H`, or set "
                             "XDG_STATE_HOME",
                             store->folder, open)
                : NULL;
}

static const char *read_journals(struct store *store)
{
    struct host host;
    host_open(&host, store->arena, NULL);
    const char *folder = journals_folder(&host, store->of_system);
    const char *problem = host_is_windows(&host) ? "LOCALAPPDATA names no folder for the journal"
                                                 : "neither HOME nor XDG_STATE_HOME names a folder for the journal";
    if (folder) {
        store->folder = folder;
        store->journals = journals_read(&host, folder);
        problem = distrust(&host, store);
        store->folder = host_exists(&host, folder) ? host_real_path(&host, folder) : folder;
    }
    host_close(&host);
    return problem;
}

const char *store_open(struct arena *arena, bool of_system, struct store *store)
{
    *store = (struct store){.arena = arena, .host = host_name(arena), .of_system = of_system, .lock = -1};
    return read_journals(store);
}

static const char *failure(const struct store *store, const char *verb, const char *path, int error)
{
    const char *why = error == -ELOOP ? "a link has been put in its way, and root does not follow it"
                                      : words_for_file_error(path, error);
    return error ? str_format(store->arena, "cannot %s %s: %s", verb, path, why) : NULL;
}

const char *store_lock(struct store *store, bool *is_busy)
{
    const char *problem = read_journals(store);
    if (problem || store->lock >= 0)
        return problem;
    int error = host_make_folders(store->arena, store->folder, store->of_system ? 0755 : 0700);
    if (error)
        return failure(store, "make the journal's folder", store->folder, error);
    const char *path = path_join(store->arena, store->folder, "lock");
    store->lock = host_lock(path, !is_busy);
    if (is_busy)
        *is_busy = store->lock == -EAGAIN;
    if (store->lock >= 0 || (is_busy && *is_busy))
        return read_journals(store);
    bool has_no_locks = store->lock == -ENOLCK || store->lock == -ENOSYS || store->lock == -EOPNOTSUPP;
    return str_format(store->arena, "%s%s", failure(store, "lock", path, store->lock),
                      has_no_locks ? "; point XDG_STATE_HOME at a file system that has locks" : "");
}

void store_unlock(struct store *store)
{
    host_unlock(store->lock);
    store->lock = -1;
}

struct journal *store_last(const struct store *store, bool only_unfinished)
{
    struct journal *last = NULL;
    EACH (journal, &store->journals)
        if (str_eq(journal->host, store->host) && (journal->is_unfinished || !only_unfinished))
            last = journal;
    return last;
}

/* A kernel.json may hold secrets that no rule knows. The system's journal is for every user's `check` to read. */
const char *store_save(const struct store *store, struct journal *journal)
{
    bool is_public = store->of_system && !str_ends(journal->hook, "/kernel.json");
    struct file_state file = state_of_text(STATE_FILE, journal_print(store->arena, journal), is_public ? 0644 : 0600);
    journal->path = path_join(store->arena, store->folder, journal_file_name(store->arena, journal));
    return failure(store, "write the journal", journal->path, host_put_state(store->arena, journal->path, &file));
}

/* Marks it by renaming, which needs no space on a full disk. */
const char *store_mark(const struct store *store, struct journal *journal, bool is_unfinished)
{
    struct journal marked = *journal;
    marked.is_unfinished = is_unfinished;
    const char *name = journal_file_name(store->arena, &marked);
    marked.path = path_join(store->arena, store->folder, name);
    int error = journal->is_unfinished == is_unfinished ? 0 : host_rename(store->arena, journal->path, name);
    if (!error)
        *journal = marked;
    return failure(store, "rename the journal", journal->path, error);
}

/* With -X it makes no links, which the plan could not have shown. */
const char *store_run_ldconfig(const struct store *store, struct change *change)
{
    struct arena *arena = store->arena;
    struct host host;
    host_open(&host, arena, NULL);
    const char *aside = path_join(arena, store->folder, "ld.so.cache");
    const char *program = host_exists(&host, "/sbin/ldconfig") ? "/sbin/ldconfig" : "/usr/sbin/ldconfig";
    string_list command = command_of(arena, str_format(arena, "%s -X -C", program), aside);
    string_list environment = command_of(arena, "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL);
    struct file_state made = {0};
    bool worked = host_ask(&host, &command, &environment, LDCONFIG_SECONDS) &&
                  host_read_state(arena, aside, &made) == 0 && made.kind == STATE_FILE;
    host_close(&host);
    (void)host_put_state(arena, aside, &(struct file_state){.kind = STATE_NOTHING});
    if (!worked)
        return str_format(arena, "%s failed; run it by hand to see why", program);
    change->after = (struct file_state){.kind = STATE_FILE, .content = made.content, .mode = 0644};
    return NULL;
}

const char *store_make_change(const struct store *store, const struct change *change)
{
    struct file_state now;
    int error = host_read_state(store->arena, change->path, &now);
    if (!error && !state_same(&now, &change->before))
        return str_format(store->arena, "%s has changed since the plan was made", change->path);
    return failure(store, change->after.kind ? "write" : "remove", change->path,
                   error ? error : host_put_state(store->arena, change->path, &change->after));
}

static const char *make_changes(struct store *store, struct journal *journal, size_t *made)
{
    for (; *made < journal->changes.count; ++*made) {
        struct change *change = journal->changes.items[*made];
        const char *problem = change->by_ldconfig ? store_run_ldconfig(store, change) : NULL;
        if (!problem && change->by_ldconfig)
            problem = store_save(store, journal);
        problem = problem ? problem : store_make_change(store, change);
        if (problem)
            return problem;
    }
    return journal->installs.count ? NULL : store_mark(store, journal, false);
}

/* In a new home, the lock has just made ~/.local, and the journals keep it in use. */
static void leave_out_own_folders(const struct store *store, change_list *changes)
{
    change_list kept = {0};
    EACH (change, changes)
        if (change->after.kind != STATE_FOLDER || !path_within(store->folder, change->path))
            list_add(store->arena, &kept, change);
    *changes = kept;
}

void store_begin(const struct store *store, struct journal *journal)
{
    journal->number = store->journals.count ? list_last(&store->journals)->number + 1 : 1;
    journal->host = store->host;
    journal->time = host_time(store->arena);
    journal->is_unfinished = true;
}

const char *store_apply(struct store *store, struct journal *journal)
{
    leave_out_own_folders(store, &journal->changes);
    if (!journal->installs.count)
        store_begin(store, journal);
    const char *problem = store_save(store, journal);
    if (problem && !journal->installs.count)
        return str_format(store->arena, "%s; nothing was changed", problem);
    size_t made = 0;
    problem = problem ? problem : make_changes(store, journal, &made);
    if (!problem)
        return NULL;
    struct journal part = *journal;
    part.changes.count = made;
    change_list back = {0};
    const char *worse = store_plan_undo(store, &part, &back);
    worse = worse ? worse : store_undo(store, &part, &back, &(evidence_list){0});
    return worse ? str_format(store->arena, "%s; nor could it be rolled back: %s. `whyload undo%s` finishes that",
                              problem, worse, store->of_system ? " --system" : "")
                 : str_format(store->arena, "%s; the repair was rolled back", problem);
}
