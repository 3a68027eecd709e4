/* Putting an environment's kept files back. Each path is compared again, so a restore that was cut short can go on. */
#include "base/letter_case.h"
#include "base/path.h"
#include "host/keep.h"
#include "host/write.h"
#include "repair/kept.h"
#include "repair/kept_packages.h"

#include <errno.h>

enum { GRACE_IN_SECONDS = 2, MOST_NAMED = 8 };

struct restore {
    const struct restoring *request;
    struct arena *arena;
    const struct install_record *install;
    struct tree now;
    struct map changes;  /* path -> struct kept_file */
    string_list paths;   /* of those; a folder comes before what it holds */
    bool edits_history;  /* conda has added to it since */
    string_list altered; /* paths that someone else has changed */
    const char *lost;    /* a path whose old content is gone */
};

static const char *whole(const struct restore *restore, const char *path)
{
    return path_join(restore->arena, restore->install->prefix, path);
}

static void add_change(struct restore *restore, struct kept_file *file)
{
    map_put(restore->arena, &restore->changes, file->path, file);
    list_add(restore->arena, &restore->paths, file->path);
}

/* Imports since the repair have compiled the new sources. A folder that held only that would still be a package. */
static void add_later_bytecode(struct restore *restore, long long settled)
{
    struct arena *arena = restore->arena;
    struct map refilled = {0};
    struct map stirred = {0};
    EACH (path, &restore->paths) {
        const struct kept_file *file = map_get(&restore->changes, path);
        if (file->before.kind)
            map_add(arena, &refilled, path_folder(arena, path));
        if (str_ends(path, ".py"))
            map_add(arena, &stirred, path_folder(arena, path));
    }
    EACH (path, &restore->now.paths) {
        const struct file_status *now = tree_status(&restore->now, path);
        if (!path_is_bytecode(path) || now->written < settled || map_get(&restore->changes, path))
            continue;
        bool goes = now->kind == STATE_FOLDER ? map_get(&stirred, path_folder(arena, path)) && !map_get(&refilled, path)
                                              : map_get(&restore->changes, source_of_bytecode(arena, path)) != NULL;
        if (goes)
            add_change(restore, NEW(arena, struct kept_file, .path = path, .after = *now));
    }
}

static bool will_be_folder(const struct restore *restore, const char *path)
{
    const struct kept_file *file = map_get(&restore->changes, path);
    return str_eq(path, ".") || (file ? &file->before : tree_status(&restore->now, path))->kind == STATE_FOLDER;
}

static bool has_old_content(const struct restore *restore, const struct kept_file *file)
{
    struct file_status kept;
    return file->before.kind != STATE_FILE ||
           host_read_status(restore->arena, kept_path(restore->arena, restore->install, file), &kept) != 0 ||
           kept.kind == STATE_FILE;
}

static void judge_settled(struct restore *restore, const struct kept_file *file)
{
    const struct file_status *now = tree_status(&restore->now, file->path);
    if (path_is_bytecode(file->path) || map_get(&restore->request->spared, whole(restore, file->path)) ||
        status_looks_same(&file->before, now))
        return;
    bool is_unfinished = restore->request->is_unfinished;
    bool is_kept = has_old_content(restore, file);
    bool has_place = !file->before.kind || will_be_folder(restore, path_folder(restore->arena, file->path));
    /* An undo that was cut short may have removed the new file, or used up the old one. */
    bool is_ours = status_looks_same(&file->after, now) || (is_unfinished && (!now->kind || !is_kept));
    if (!is_ours && str_eq(file->path, CONDA_HISTORY))
        restore->edits_history = true;
    else if (!is_ours || !has_place)
        list_add(restore->arena, &restore->altered, file->path);
    else if (!is_kept && !is_unfinished)
        restore->lost = file->path;
}

/* Where case does not count, putting back Name.py would replace a name.py that has come since the repair. */
static void judge_namesakes(struct restore *restore)
{
    struct arena *arena = restore->arena;
    struct map returning = {0};
    EACH (path, &restore->paths) {
        const struct kept_file *file = map_get(&restore->changes, path);
        if (file->before.kind == STATE_FILE && !tree_status(&restore->now, path)->kind && !path_is_bytecode(path) &&
            has_old_content(restore, file))
            map_put(arena, &returning, case_fold(arena, path), (void *)path);
    }
    EACH (path, &restore->now.paths) {
        const char *old = map_get(&restore->changes, path) ? NULL : map_get(&returning, case_fold(arena, path));
        struct file_status there;
        if (old && host_read_status(arena, whole(restore, old), &there) == 0 && there.kind)
            list_add(arena, &restore->altered, path);
    }
}

/* With no record of what the installer did, the time tells its work from what came later. */
static void judge_cut_short(struct restore *restore, const struct kept_file *file, long long heartbeat)
{
    long long limit = heartbeat + GRACE_IN_SECONDS * (long long)NANOSECONDS;
    const struct file_status *now = &file->after;
    /* mv, `cp -p` and tar keep the time of writing. A change inside a folder sets both of its times. */
    bool was_brought = !file->before.kind && now->touched > now->written;
    bool is_later = now->touched > limit && (was_brought || (now->kind == STATE_FILE && now->written > limit));
    if (is_later && !path_is_bytecode(file->path) && !host_is_leftover(file->path))
        list_add(restore->arena, &restore->altered, file->path);
}

static const char *words_for_altered(const struct restore *restore)
{
    struct arena *arena = restore->arena;
    struct map seen = {0};
    string_list names = {0};
    EACH (path, &restore->altered) {
        const char *name = package_of_path(arena, path);
        if (name && map_add(arena, &seen, name))
            list_add(arena, &names, name);
    }
    const char *first = whole(restore, restore->altered.items[0]);
    const char *what =
        names.count ? str_format(arena, "%s %s been changed since, as %s shows",
                                 strings_phrase(arena, &names, MOST_NAMED), names.count == 1 ? "has" : "have", first)
                    : str_format(arena, "%s has been changed since", first);
    return str_format(arena, "%s; %s", what, restore->request->way_out);
}

static const char *plan_restore(struct restore *restore)
{
    struct arena *arena = restore->arena;
    struct install_record *install = restore->request->install;
    kept_list files = {0};
    long long settled = 0;
    long long heartbeat = 0;
    const char *problem = kept_read_list(arena, install, "changed", &files, &settled);
    if (!problem && !settled && restore->request->is_unfinished)
        problem = kept_read_list(arena, install, "before", &files, &heartbeat);
    if (!problem && !settled && !heartbeat && (install->may_have_run || !restore->request->is_unfinished))
        problem = str_format(arena, "the old files in %s are gone", whole(restore, install->kept));
    if (!problem && (settled || heartbeat))
        problem = kept_read_tree(arena, install, &restore->now);
    if (problem)
        return str_format(arena, "%s; %s", problem, restore->request->way_out);
    if (!settled) {
        files = kept_differences(arena, install, &files, &restore->now);
        install->packages = packages_changed(arena, &files);
    }
    EACH (file, &files)
        add_change(restore, file);
    if (settled)
        add_later_bytecode(restore, settled);
    strings_sort(&restore->paths);
    EACH (path, &restore->paths)
        if (settled)
            judge_settled(restore, map_get(&restore->changes, path));
        else
            judge_cut_short(restore, map_get(&restore->changes, path), heartbeat);
    if (settled)
        judge_namesakes(restore);
    if (restore->altered.count)
        return words_for_altered(restore);
    return restore->lost ? str_format(arena, "the old content of %s is gone from %s; %s", whole(restore, restore->lost),
                                      install->kept, restore->request->way_out)
                         : NULL;
}

const char *kept_check(const struct restoring *restoring)
{
    return plan_restore(
        &(struct restore){.request = restoring, .arena = restoring->arena, .install = restoring->install});
}

/* Later installs stay in the history. With the repair's lines there, conda would bring its packages back. */
static const char *edit_history(const struct restore *restore)
{
    struct arena *arena = restore->arena;
    const char *path = whole(restore, CONDA_HISTORY);
    struct file_state history;
    struct file_state ours;
    int error = host_read_state(arena, path, &history);
    error = error ? error
                  : host_read_state(arena, path_join(arena, whole(restore, restore->install->kept), "history"), &ours);
    const char *text = state_text(&history);
    const char *start = error || !ours.content.size ? NULL : strstr(text, state_text(&ours));
    if (!start)
        return kept_failure(arena, "read", path, error);
    text = str_format(arena, "%.*s%s", (int)(start - text), text, start + strlen(state_text(&ours)));
    history.content = state_of_text(STATE_FILE, text, 0).content;
    return kept_failure(arena, "write", path, host_put_state(arena, path, &history));
}

static const char *clear_place(const struct restore *restore, const struct kept_file *file)
{
    enum state_kind kind = tree_status(&restore->now, file->path)->kind;
    if (!kind || (kind == file->before.kind && kind != STATE_LINK))
        return NULL;
    const char *path = whole(restore, file->path);
    int error = kept_remove(restore->arena, restore->install, path);
    if (file->before.kind || (error != -ENOTEMPTY && error != -EEXIST))
        return kept_failure(restore->arena, "remove", path, error);
    const struct kept_file *above = map_get(&restore->changes, path_folder(restore->arena, file->path));
    if (!path_is_bytecode(file->path) && (!above || above->before.kind))
        evidence_add(restore->arena, restore->request->notes, EVIDENCE_KEPT, "%s, which holds other files now", path);
    return NULL;
}

static int put_file_back(const struct restore *restore, const struct kept_file *file, const char *path)
{
    struct arena *arena = restore->arena;
    const char *old = kept_path(arena, restore->install, file);
    struct file_status kept;
    int error = host_read_status(arena, old, &kept);
    if (!error && !status_looks_same(&file->before, &kept) && !path_is_bytecode(file->path))
        evidence_add(arena, restore->request->notes, EVIDENCE_WARNING, "%s is not as it was: its old content %s", path,
                     kept.kind ? "was written over, through another hard link" : "is gone");
    if (error || kept.kind != STATE_FILE)
        return error;
    error = kept.mode == file->before.mode ? 0 : host_set_access(arena, old, &file->before);
    if (error)
        return error;
    error = host_move_file(arena, old, path);
    bool has_room = error_may_mean_in_use(path, error) && !kept_remove(arena, restore->install, path);
    return has_room ? host_move_file(arena, old, path) : error;
}

static const char *put_back(const struct restore *restore, const struct kept_file *file)
{
    struct arena *arena = restore->arena;
    const char *path = whole(restore, file->path);
    if (!file->before.kind || !will_be_folder(restore, path_folder(arena, file->path)))
        return NULL;
    if (restore->edits_history && str_eq(file->path, CONDA_HISTORY))
        return edit_history(restore);
    bool is_there = file->before.kind == STATE_FOLDER && tree_status(&restore->now, file->path)->kind == STATE_FOLDER;
    int error = file->before.kind == STATE_FILE ? put_file_back(restore, file, path)
                : is_there                      ? host_set_access(arena, path, &file->before)
                                                : host_make_entry(arena, path, &file->before);
    return kept_failure(arena, "restore", path, error);
}

const char *kept_restore(const struct restoring *restoring)
{
    struct restore restore = {.request = restoring, .arena = restoring->arena, .install = restoring->install};
    const char *problem = plan_restore(&restore);
    kept_list work = {0};
    EACH (path, &restore.paths) {
        struct kept_file *file = map_get(&restore.changes, path);
        if (!problem && !kept_is_in_place(restore.arena, restore.install, file, tree_status(&restore.now, path)))
            list_add(restore.arena, &work, file);
    }
    for (size_t at = work.count; at-- > 0 && !problem;) /* first, since it makes room */
        problem = clear_place(&restore, work.items[at]);
    EACH (file, &work)
        problem = problem ? problem : put_back(&restore, file);
    return problem;
}
