#include "analyse/simulation.h"

#include "base/path.h"
#include "base/windows_words.h"
#include "collect/gpu/nvidia/xla.h"
#include "collect/loader/ld_so_conf.h"

struct changes {
    struct collector collector;
    string_list registered;
    bool needs_root;
};

static bool is_systems(struct host *host, const char *folder)
{
    static const char *const windows_places[] = {"SystemRoot", "ProgramFiles", "ProgramFiles(x86)"};
    const char *real_path = host_real_path(host, folder);
    if (!host_is_windows(host))
        return path_within(real_path, "/usr") || str_starts(folder, "/lib");
    for (size_t i = 0; i < COUNT(windows_places); i++)
        if (path_within(real_path, host_getenv(host, windows_places[i])))
            return true;
    return false;
}

static void note_write(struct changes *changes, const char *path)
{
    struct host *host = changes->collector.host;
    const char *folder = path_folder(host->arena, host_absolute(host, path));
    while (!host_exists(host, folder) && !path_is_root(folder))
        folder = path_folder(host->arena, folder);
    bool goes_by_place = host->uid == 0 || host->root || host_is_windows(host);
    changes->needs_root |= goes_by_place ? is_systems(host, folder) : !host_allows(host, folder, ACCESS_WRITE);
}

/* A path list cannot hold a folder with a separator in its name. */
static bool set_variable(struct host *host, const struct action *action)
{
    string_list values = action->values;
    const char *separators = host_is_windows(host) ? ";" : str_eq(action->subject, "LD_PRELOAD") ? ": " : ":;";
    EACH (value, &values)
        if (action->kind == ACTION_PREPEND && strpbrk(value, separators))
            return false;
    const char *old = host_getenv(host, action->subject);
    if (action->kind == ACTION_PREPEND && old && *old)
        list_add(host->arena, &values, old);
    host_setenv(host, action->subject, values.count ? os_join_list(host->arena, host->os, &values) : NULL);
    return true;
}

/* Only a broken link may be replaced. */
static bool make_link(struct changes *changes, const struct action *action)
{
    struct host *host = changes->collector.host;
    if (str_eq(host_find(host, action->subject).link, action->values.items[0]))
        return true;
    if (host_exists(host, action->subject) || !host_is_folder(host, path_folder(host->arena, action->subject)))
        return false;
    note_write(changes, action->subject);
    host_imagine_link(host, action->subject, action->values.items[0]);
    return true;
}

static bool register_folders(struct changes *changes, const struct action *action)
{
    struct host *host = changes->collector.host;
    EACH (folder, &action->values) {
        if (strpbrk(folder, "#=\n"))
            return false;
        list_add(host->arena, &changes->registered, folder);
    }
    return str_has(host_read_text(host, "/etc/ld.so.conf"), "ld.so.conf.d/*.conf");
}

static void run_ldconfig(struct changes *changes)
{
    struct host *host = changes->collector.host;
    const string_list *earlier = changes->collector.options.ldconfig;
    string_list folders = earlier ? *earlier : ld_so_conf_folders(host);
    EACH (folder, &changes->registered)
        list_add(host->arena, &folders, folder);
    changes->collector.options.ldconfig = arena_copy(host->arena, &folders, sizeof folders);
    changes->needs_root = true;
}

static bool apply(struct changes *changes, const struct action *action)
{
    struct host *host = changes->collector.host;
    switch (action->kind) {
    case ACTION_PREPEND:
    case ACTION_SET:
        return set_variable(host, action);
    case ACTION_MAKE_FOLDER:
        note_write(changes, path_join(host->arena, action->subject, "file"));
        host_imagine_folder(host, action->subject);
        return host_is_folder(host, action->subject);
    case ACTION_LINK:
        return make_link(changes, action);
    case ACTION_SET_ASIDE:
        note_write(changes, action->subject);
        if (host_is_windows(host))
            host_imagine_copy(host, windows_unused_path(host->arena, action->subject), action->subject);
        host_imagine_gone(host, action->subject);
        return true;
    case ACTION_REGISTER:
        return register_folders(changes, action);
    case ACTION_LDCONFIG:
        run_ldconfig(changes);
        return true;
    case ACTION_USE_LOADER:
        changes->collector.options.loader = action->subject;
        return true;
    case ACTION_ADD_DLL_FOLDER: /* the loader joins them into a list like PATH */
        list_add_all(host->arena, &changes->collector.options.dll_folders, &action->values);
        return !strchr(strings_join(host->arena, &action->values, ""), ';');
    case ACTION_INSTALL:
    case ACTION_ASK:
    case ACTION_REPAIR:
    case ACTION_RUN:
        break;
    }
    return false;
}

bool simulation_imagine(struct collector *collector, const action_list *actions)
{
    struct changes changes = {.collector = *collector};
    EACH (action, actions)
        if (!apply(&changes, action))
            return false;
    *collector = changes.collector;
    return true;
}

struct simulation simulation_run(const struct collector *collector, const struct resolved_target *resolved,
                                 const action_list *actions)
{
    struct changes *changes = NEW(collector->arena, struct changes, .collector = *collector);
    changes->collector.host = host_fork(collector->host);
    EACH (action, actions)
        if (!apply(changes, action))
            return (struct simulation){0};
    struct simulation simulation = {.load = target_reload(&changes->collector, resolved),
                                    .needs_root = changes->needs_root};
    if (resolved->facts.xla)
        simulation.xla =
            xla_collect(collector->catalog, changes->collector.host, resolved->facts.python, resolved->installation);
    return simulation;
}
