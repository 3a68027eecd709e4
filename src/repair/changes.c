#include "repair/changes.h"

#include "base/path.h"
#include "base/windows_words.h"
#include "host/find.h"
#include "host/write.h"

struct builder {
    struct host *host; /* sees the folders that are to be made */
    change_list changes;
    const char *problem;
};

static struct change *change_at(struct builder *builder, const char *path)
{
    struct arena *arena = builder->host->arena;
    path = host_in_real_folder(builder->host, path);
    EACH (change, &builder->changes)
        if (str_eq(change->path, path))
            return change;
    struct change *change = NEW(arena, struct change, .path = path);
    int error = host_read_state(arena, path, &change->before);
    if (error || change->before.kind == STATE_OTHER || change->before.kind == STATE_FOLDER)
        builder->problem = error ? str_format(arena, "cannot read %s: %s", path, strerror(-error))
                                 : str_format(arena, "%s is in the way", path);
    change->after = change->before;
    list_add(arena, &builder->changes, change);
    return change;
}

static void make_folder(struct builder *builder, const char *path)
{
    if (host_exists(builder->host, path))
        return;
    make_folder(builder, path_folder(builder->host->arena, path));
    if (host_exists(builder->host, path)) /* it ended in "." or ".." */
        return;
    struct change *change = change_at(builder, path);
    if (change->before.kind != STATE_NOTHING)
        builder->problem = str_format(builder->host->arena, "%s is a broken link, where a folder is needed", path);
    change->after = state_of_text(STATE_FOLDER, "", 0755);
    host_imagine_folder(builder->host, path);
}

/* A file that is replaced keeps its owner and mode. */
static void write_file(struct builder *builder, struct change *change, const char *text, unsigned mode)
{
    if (change->before.kind == STATE_LINK)
        builder->problem =
            str_format(builder->host->arena, "%s is a link, and whyload does not write through it", change->path);
    change->after = change->before.kind == STATE_FILE ? change->before : state_of_text(STATE_FILE, "", mode);
    change->after.content = (struct bytes){.data = (const uint8_t *)text, .size = strlen(text)};
    change->after.seconds = change->after.nanoseconds = 0;
}

static void register_folders(struct builder *builder, const struct action *action)
{
    struct arena *arena = builder->host->arena;
    make_folder(builder, path_folder(arena, action->subject));
    struct change *change = change_at(builder, action->subject);
    const char *text = state_text(&change->after);
    string_list lines = str_words(arena, text, "\n");
    EACH (folder, &action->values)
        if (!strings_have(&lines, folder))
            text = str_format(arena, "%s%s%s\n", text, *text && !str_ends(text, "\n") ? "\n" : "", folder);
    write_file(builder, change, text, 0644);
}

/* On Windows the file gets the name that the report advises, so that its package does not count as damaged. The copy
 * comes first. */
static void set_aside(struct builder *builder, const char *path)
{
    struct host *host = builder->host;
    struct change *copy = host_is_windows(host) ? change_at(builder, windows_unused_path(host->arena, path)) : NULL;
    struct change *change = change_at(builder, path);
    if (copy)
        copy->after = change->before;
    change->after = (struct file_state){.kind = STATE_NOTHING};
}

static void add_action(struct builder *builder, const struct action *action)
{
    if (action->kind == ACTION_MAKE_FOLDER)
        make_folder(builder, action->subject);
    else if (action->kind == ACTION_LINK)
        change_at(builder, action->subject)->after = state_of_text(STATE_LINK, action->values.items[0], 0777);
    else if (action->kind == ACTION_SET_ASIDE)
        set_aside(builder, action->subject);
    else if (action->kind == ACTION_REGISTER)
        register_folders(builder, action);
}

const struct journal *journal_that_wrote(const journal_list *journals, const char *path, const struct file_state *now)
{
    const struct journal *last = NULL;
    EACH (journal, journals)
        EACH (change, &journal->changes)
            if (str_eq(change->path, path) && state_same(&change->after, now))
                last = journal;
    return last;
}

static void add_env_hook_file(struct builder *builder, const struct env_hook_file *file, const journal_list *journals,
                              bool is_users)
{
    make_folder(builder, path_folder(builder->host->arena, file->path));
    struct change *change = change_at(builder, file->path);
    write_file(builder, change, file->text, file->mode);
    if (!is_users && change->before.kind == STATE_FILE && !state_same(&change->before, &change->after) &&
        !journal_that_wrote(journals, change->path, &change->before))
        builder->problem =
            str_format(builder->host->arena, "%s exists, and is not as whyload wrote it; move it away", change->path);
    if (!builder->problem && !change_masked(builder->host->arena, change))
        builder->problem =
            str_format(builder->host->arena, "%s could not be restored without a copy of its secrets; save it as UTF-8",
                       change->path);
}

const char *changes_for(struct host *host, const action_list *actions, const struct env_hook *hook,
                        const journal_list *journals, change_list *changes)
{
    struct builder builder = {.host = host_fork(host)};
    bool runs_ldconfig = false;
    EACH (action, actions) {
        add_action(&builder, action);
        runs_ldconfig |= action->kind == ACTION_LDCONFIG;
    }
    env_hook_file_list files = env_hook_files(host, hook, actions);
    EACH (file, &files)
        add_env_hook_file(&builder, file, journals, hook->kind == ENV_HOOK_KERNEL);
    if (runs_ldconfig) {
        struct change *cache = change_at(&builder, "/etc/ld.so.cache");
        *cache = (struct change){.path = cache->path, .before = cache->before, .by_ldconfig = true};
    }
    EACH (change, &builder.changes)
        if (change->by_ldconfig || !state_same(&change->before, &change->after))
            list_add(host->arena, changes, change);
    return builder.problem;
}
