#include "repair/kept.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "host/identity.h"
#include "host/keep.h"
#include "host/stream.h"
#include "host/write.h"
#include "repair/kept_packages.h"

#include <errno.h>

enum { MOST_COPIED = 1 << 20, DISK_BLOCK = 4096, MEGABYTE = 1000 * 1000 };

const char *kept_failure(struct arena *arena, const char *verb, const char *path, int error)
{
    return error ? str_format(arena, "cannot %s %s: %s", verb, path, words_for_file_error(path, error)) : NULL;
}

static const char *in_kept(struct arena *arena, const struct install_record *install, const char *name)
{
    return path_join(arena, install->prefix, str_format(arena, "%s/%s", install->kept, name));
}

const char *kept_path(struct arena *arena, const struct install_record *install, const struct kept_file *file)
{
    return in_kept(arena, install, str_format(arena, "%zu", file->number));
}

const char *kept_heartbeat(struct arena *arena, const struct install_record *install)
{
    return in_kept(arena, install, "before");
}

static enum state_kind kind_at(struct arena *arena, const char *folder, const char *name)
{
    struct file_status status;
    return host_read_status(arena, path_join(arena, folder, name), &status) ? STATE_OTHER : status.kind;
}

static bool is_of_environment(struct arena *arena, const char *prefix, const char *name)
{
    static const char usual[] =
        "bin sbin lib lib64 libexec include share etc man pyvenv.cfg .gitignore .lock CACHEDIR.TAG";
    bool is_on_windows = path_is_windows(prefix);
    const char *key = is_on_windows ? case_fold(arena, name) : name;
    return str_has_word(usual, name) || str_has_word(usual, key) || str_starts(name, KEPT_FOLDER_START) ||
           (is_on_windows && str_has_word("scripts library dlls libs", key));
}

struct install_record *kept_plan(struct arena *arena, const char *prefix, unsigned repair)
{
    struct install_record *install = NEW(arena, struct install_record, .prefix = prefix);
    install->kept = str_format(arena, KEPT_FOLDER_START "%u-%s", repair, host_name(arena));
    while (kind_at(arena, prefix, install->kept) == STATE_FOLDER) /* another user's repair has that number */
        install->kept = str_format(arena, "%s+", install->kept);
    string_list names = {0};
    (void)host_read_names(arena, prefix, &names);
    bool is_conda = kind_at(arena, prefix, "conda-meta");
    EACH (name, &names) /* conda's base holds other environments */
        if (is_conda ? str_has_word("envs pkgs conda-bld", name) : !is_of_environment(arena, prefix, name))
            list_add(arena, &install->left_out, name);
    return install;
}

/* /usr/local, or a project that is its own venv, holds much else. What appears there later is the user's too. */
static bool is_left_out(struct arena *arena, const struct install_record *install, const char *name)
{
    bool is_shared = install->left_out.count && !kind_at(arena, install->prefix, "conda-meta");
    return str_starts(name, KEPT_FOLDER_START) || strings_have(&install->left_out, name) ||
           (is_shared && !is_of_environment(arena, install->prefix, name));
}

static const char *read_folder(struct arena *arena, const struct install_record *install, const char *folder,
                               struct tree *tree)
{
    string_list names = {0};
    const char *whole = *folder ? path_join(arena, install->prefix, folder) : install->prefix;
    const char *problem = kept_failure(arena, "list", whole, host_read_names(arena, whole, &names));
    for (size_t at = 0; at < names.count && !problem; at++) {
        const char *name = names.items[at];
        if (!*folder && is_left_out(arena, install, name))
            continue;
        struct file_status *status = arena_alloc(arena, sizeof *status);
        const char *file = path_join(arena, whole, name);
        problem = kept_failure(arena, "look at", file, host_read_status(arena, file, status));
        if (problem || status->kind == STATE_NOTHING || status->kind == STATE_OTHER)
            continue;
        const char *path = path_join(arena, folder, name);
        list_add(arena, &tree->paths, path);
        map_put(arena, &tree->statuses, path, status);
        problem = status->kind == STATE_FOLDER ? read_folder(arena, install, path, tree) : NULL;
    }
    return problem;
}

const char *kept_read_tree(struct arena *arena, const struct install_record *install, struct tree *tree)
{
    return read_folder(arena, install, "", tree);
}

const struct file_status *tree_status(const struct tree *tree, const char *path)
{
    static const struct file_status nothing = {.kind = STATE_NOTHING};
    const struct file_status *status = map_get(&tree->statuses, path);
    return status ? status : &nothing;
}

static const char *write_list(struct arena *arena, const struct install_record *install, const char *name,
                              const kept_list *files)
{
    struct file_state list = state_of_text(STATE_FILE, kept_list_print(arena, files), 0600);
    const char *path = in_kept(arena, install, name);
    return kept_failure(arena, "write", path, host_put_state(arena, path, &list));
}

static bool append_piece(void *buffer, const void *bytes, size_t size)
{
    buffer_add_bytes(buffer, bytes, size);
    return true;
}

const char *kept_read_list(struct arena *arena, const struct install_record *install, const char *name,
                           kept_list *files, long long *written)
{
    const char *path = in_kept(arena, install, name);
    struct file_status status;
    struct buffer text = buffer_new(arena);
    int error = host_read_status(arena, path, &status);
    if (!error && status.kind == STATE_NOTHING)
        return NULL;
    if (!error && status.kind == STATE_FILE)
        error = host_stream_input(path, append_piece, &text);
    if (error)
        return kept_failure(arena, "read", path, error);
    *written = status.written ? status.written : 1;
    bool is_sound = kept_list_parse(arena, text.text, files);
    EACH (file, files) /* more can lead out of the prefix there */
        is_sound &= !path_is_windows(path) || !strpbrk(file->path, "\\:");
    return is_sound ? NULL : str_format(arena, "%s is damaged", path);
}

/* conda appends to its history, pip edits .pth files, and a package's post-link script may edit any setting. */
static bool may_be_written_into(const char *prefix, const struct kept_file *file)
{
    if (str_starts(file->path, "conda-meta/") || str_ends(file->path, ".pth"))
        return true;
    bool is_code = str_starts(file->path, "lib/python") || str_starts(file->path, "lib64/python") ||
                   str_starts(file->path, "include/");
    if (path_is_windows(prefix))
        is_code = case_after(file->path, "Lib/") || case_after(file->path, "include/") ||
                  case_after(file->path, "Library/include/");
    return !is_code && file->before.size <= MOST_COPIED;
}

static const char *check_room(struct arena *arena, const char *prefix, const kept_list *files)
{
    struct room room;
    int error = host_read_room(prefix, &room);
    uint64_t needed = 0;
    EACH (file, files)
        needed += (file->before.size + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
    if (error || needed <= room.free_bytes)
        return kept_failure(arena, "find the free space of", prefix, error);
    return str_format(arena, "copies of the old files of %s need %llu MB, and its disk has %llu MB free", prefix,
                      (unsigned long long)(needed + MEGABYTE - 1) / MEGABYTE,
                      (unsigned long long)room.free_bytes / MEGABYTE);
}

static const char *keep_files(struct arena *arena, const struct install_record *install, const kept_list *files)
{
    struct room room = {0};
    (void)host_read_room(install->prefix, &room);
    const char *problem = room.links_copy ? check_room(arena, install->prefix, files) : NULL;
    kept_list to_copy = {0};
    EACH (file, files)
        if (!problem && file->before.kind == STATE_FILE &&
            (may_be_written_into(install->prefix, file) ||
             host_link_file(path_join(arena, install->prefix, file->path), kept_path(arena, install, file))))
            list_add(arena, &to_copy, file);
    problem = problem ? problem : check_room(arena, install->prefix, &to_copy);
    for (size_t at = 0; at < to_copy.count && !problem; at++) {
        const char *path = path_join(arena, install->prefix, to_copy.items[at]->path);
        problem = kept_failure(arena, "keep a copy of", path,
                               host_copy_file(arena, path, kept_path(arena, install, to_copy.items[at])));
    }
    return problem;
}

const char *kept_make(struct arena *arena, const struct install_record *install)
{
    struct tree tree = {0};
    (void)kept_sweep(arena, install);
    const char *problem = kept_read_tree(arena, install, &tree);
    kept_list files = {0};
    EACH (path, &tree.paths)
        list_add(
            arena, &files,
            NEW(arena, struct kept_file, .path = path, .number = files.count + 1, .before = *tree_status(&tree, path)));
    const char *folder = path_join(arena, install->prefix, install->kept);
    struct file_state empty = state_of_text(STATE_FOLDER, "", 0700);
    problem = problem ? problem : kept_failure(arena, "make", folder, host_put_state(arena, folder, &empty));
    problem = problem ? problem : keep_files(arena, install, &files);
    return problem ? problem : write_list(arena, install, "before", &files);
}

bool status_looks_same(const struct file_status *recorded, const struct file_status *now)
{
    if (recorded->kind != now->kind || now->kind != STATE_FILE)
        return recorded->kind == now->kind && (now->kind != STATE_LINK || str_eq(recorded->link, now->link));
    return recorded->size == now->size &&
           (now->written == recorded->written || now->written == recorded->written / NANOSECONDS * NANOSECONDS);
}

/* Size and time are not enough: conda gives a file the time that it has in its package. */
bool kept_is_in_place(struct arena *arena, const struct install_record *install, const struct kept_file *file,
                      const struct file_status *now)
{
    if (!status_looks_same(&file->before, now) || (now->kind != STATE_LINK && now->mode != file->before.mode))
        return false;
    if (now->kind != STATE_FILE)
        return true;
    struct file_status kept;
    const char *path = kept_path(arena, install, file);
    if (host_read_status(arena, path, &kept))
        return false;
    return kept.kind == STATE_NOTHING || (kept.device == now->device && kept.inode == now->inode) ||
           host_same_content(path, path_join(arena, install->prefix, file->path));
}

kept_list kept_differences(struct arena *arena, const struct install_record *install, const kept_list *before,
                           const struct tree *tree)
{
    kept_list changes = {0};
    struct map known = {0};
    EACH (file, before) {
        map_add(arena, &known, file->path);
        file->after = *tree_status(tree, file->path);
        if (!kept_is_in_place(arena, install, file, &file->after))
            list_add(arena, &changes, file);
    }
    EACH (path, &tree->paths)
        if (!map_get(&known, path))
            list_add(arena, &changes, NEW(arena, struct kept_file, .path = path, .after = *tree_status(tree, path)));
    return changes;
}

static const char *history_added(struct arena *arena, const struct install_record *install,
                                 const struct kept_file *file)
{
    struct file_state now;
    bool has_grown = host_read_state(arena, path_join(arena, install->prefix, file->path), &now) == 0 &&
                     now.kind == STATE_FILE && now.content.size > file->before.size;
    return has_grown ? state_text(&now) + file->before.size : NULL;
}

/* conda may leave a source's bytecode where it is, and the next import then replaces it. */
static void add_outdated_bytecode(struct arena *arena, const kept_list *before, kept_list *changes)
{
    struct map changed = {0};
    EACH (file, changes)
        map_add(arena, &changed, file->path);
    EACH (file, before)
        if (file->before.kind == STATE_FILE && path_is_bytecode(file->path) && !map_get(&changed, file->path) &&
            map_get(&changed, source_of_bytecode(arena, file->path)))
            list_add(arena, changes, file);
}

const char *kept_compare(struct arena *arena, struct install_record *install, kept_list *changes)
{
    struct tree tree = {0};
    kept_list before = {0};
    long long written = 0;
    const char *problem = kept_read_list(arena, install, "before", &before, &written);
    if (!problem && !written)
        return str_format(arena, "the old files in %s are gone", path_join(arena, install->prefix, install->kept));
    problem = problem ? problem : kept_read_tree(arena, install, &tree);
    if (problem)
        return problem;
    *changes = kept_differences(arena, install, &before, &tree);
    add_outdated_bytecode(arena, &before, changes);
    install->packages = packages_changed(arena, changes);
    EACH (file, changes)
        install->bytes_held += file->before.size;
    return NULL;
}

static const char *remove_all_but(struct arena *arena, const struct install_record *install, const struct map *wanted)
{
    string_list names = command_of(arena, "before changed", NULL); /* first, since they vouch for the rest */
    const char *folder = path_join(arena, install->prefix, install->kept);
    const char *problem = kept_failure(arena, "list", folder, host_read_names(arena, folder, &names));
    for (size_t at = 0; at < names.count && !problem; at++) {
        const char *path = in_kept(arena, install, names.items[at]);
        problem = map_get(wanted, path) ? NULL : kept_failure(arena, "remove", path, kept_remove(arena, install, path));
    }
    return problem;
}

const char *kept_settle(struct arena *arena, const struct install_record *install, const kept_list *changes)
{
    struct map wanted = {0};
    map_add(arena, &wanted, in_kept(arena, install, "changed"));
    const char *problem = NULL;
    EACH (file, changes) {
        map_add(arena, &wanted, kept_path(arena, install, file));
        const char *added = str_eq(file->path, CONDA_HISTORY) ? history_added(arena, install, file) : NULL;
        if (!added)
            continue;
        const char *path = in_kept(arena, install, "history");
        struct file_state text = state_of_text(STATE_FILE, added, 0600);
        map_add(arena, &wanted, path);
        problem = kept_failure(arena, "write", path, host_put_state(arena, path, &text));
    }
    problem = problem ? problem : write_list(arena, install, "changed", changes);
    return problem ? problem : remove_all_but(arena, install, &wanted);
}

const char *kept_discard(struct arena *arena, const struct install_record *install)
{
    enum state_kind kind = kind_at(arena, install->prefix, install->kept);
    if (kind == STATE_NOTHING)
        return NULL;
    const char *folder = path_join(arena, install->prefix, install->kept);
    bool is_link = kind == STATE_LINK || kind == STATE_OTHER; /* as a junction is */
    const char *problem = is_link ? NULL : remove_all_but(arena, install, &(struct map){0});
    return problem ? problem : kept_failure(arena, "remove", folder, host_remove(arena, folder));
}
