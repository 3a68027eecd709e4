#include "repair/policy.h"

#include "base/path.h"
#include "collect/gpu/nvidia/cuda_file.h"
#include "collect/loader/ld_so_conf.h"
#include "facts/soname.h"
#include "host/folder.h"
#include "host/trust.h"

#include <errno.h>

enum { LONGEST_LINK = 4096 };

bool fix_has(const struct fix *fix, enum action_kind kind)
{
    EACH (action, &fix->actions)
        if (action->kind == kind)
            return true;
    return false;
}

/* A dangling link, or the small file that zip and Windows make of a link. A library may have other users. */
static bool may_go(struct host *host, const struct fix *fix, const char *path)
{
    if (host_is_windows(host))
        return is_replaceable_runtime(path);
    struct found found = host_find(host, path);
    if (found.link)
        return found.error == ENOENT || found.error == ELOOP;
    return found.node && node_is_file(found.node) && found.node->size < LONGEST_LINK && fix_has(fix, ACTION_LINK);
}

/* Not CUDA_VISIBLE_DEVICES: the user or a scheduler chose it. With ROCm, hiding a GPU is often the cure. */
static bool bears_on_loading(struct arena *arena, const char *variable)
{
    string_list names = str_words(arena, "LD_LIBRARY_PATH LD_PRELOAD PATH XLA_FLAGS JAVA_HOME", " ");
    return strings_have(&names, variable) ||
           (amd_reads_variable(variable) && !str_eq(variable, "CUDA_VISIBLE_DEVICES"));
}

bool fix_is_repair(struct host *host, const struct fix *fix)
{
    EACH (action, &fix->actions)
        if (action_is_command(action) || (action->kind == ACTION_SET_ASIDE && !may_go(host, fix, action->subject)) ||
            (action_is_setting(action) && !bears_on_loading(host->arena, action->subject)))
            return false;
    return fix->actions.count > 0;
}

const char *nearest_folder(struct host *host, const char *path)
{
    const char *folder = path_folder(host->arena, path_join(host->arena, host->cwd, path));
    while (!host_exists(host, folder) && !path_is_root(folder))
        folder = path_folder(host->arena, folder);
    return folder;
}

const char *policy_check_write(struct host *host, const char *path)
{
    const char *folder = nearest_folder(host, path);
    const char *link = host->uid == 0 ? host_foreign_link(host, path_folder(host->arena, path)) : NULL;
    if (link)
        return str_format(host->arena, "root does not write through %s, a link that another user may have made", link);
    if (path_within(host_find(host, folder).real_path, "/usr/lib/wsl"))
        return str_format(host->arena, "WSL recreates %s at each start", folder);
    if (!host_is_folder(host, folder))
        return str_format(host->arena, "%s is not a folder", folder);
    int error = host_refusal(host, folder, ACCESS_WRITE);
    return error ? str_format(host->arena, "cannot write in %s: %s", folder, strerror(error)) : NULL;
}

const char *policy_check_path_entry(struct host *host, const char *folder)
{
    struct arena *arena = host->arena;
    const char *real = host_find(host, folder).real_path;
    if (str_eq(path_name(real), "lib") && host_is_folder(host, path_join(arena, real, "../conda-meta")))
        return str_format(arena, "all of %s on LD_LIBRARY_PATH would break ssh, git and curl", folder);
    string_list drivers = host_glob(host, path_join(arena, real, "libcuda.so*"));
    bool has_stub = str_eq(path_name(real), "stubs");
    EACH (driver, &drivers)
        has_stub |= cuda_file_read(catalog_new(arena), host, driver)->driver == DRIVER_STUB;
    if (has_stub)
        return str_format(arena, "%s holds the toolkit's stub of the driver", folder);
    const char *open = host_open_to_others(host, folder, 0);
    return open ? str_format(arena, "another user can change %s, and so what is loaded", open) : NULL;
}

static string_list system_folders(struct host *host, const struct limits *limits)
{
    string_list folders = ld_so_conf_folders(host);
    EACH (target, &limits->today->facts.targets)
        EACH (folder, &target->load->default_folders)
            strings_add_once(host->arena, &folders, folder);
    return folders;
}

const char *policy_check_place(struct host *host, const struct limits *limits, const char *path)
{
    const char *folder = host_real_path(host, path_folder(host->arena, path));
    string_list systems = limits->changes_system ? (string_list){0} : system_folders(host, limits);
    EACH (other, &systems)
        if (str_eq(host_real_path(host, other), folder))
            return str_format(host->arena, "%s serves every user; --system allows a change there", other);
    return policy_check_write(host, path);
}

static const char *policy_check_system_folder(struct host *host, const struct limits *limits, const char *folder)
{
    string_list systems = system_folders(host, limits);
    EACH (name, &host_list(host, folder)->names)
        EACH (other, &systems)
            if (soname_is_plausible(name) && host_exists(host, path_join(host->arena, other, name)))
                return str_format(host->arena, "%s could hide %s/%s from every program", folder, other, name);
    return policy_check_path_entry(host, folder);
}

static struct objection policy_check_values(struct host *host, const struct limits *limits, const struct action *action)
{
    bool extends_path = action->kind == ACTION_PREPEND && str_eq(action->subject, "LD_LIBRARY_PATH");
    if (amd_reads_variable(action->subject)) /* they hold no paths */
        return (struct objection){0};
    EACH (value, &action->values) {
        const char *folder = str_after(strstr(value, "_data_dir="), "_data_dir=");
        folder = folder ? folder : value;
        bool is_kept = action->kind == ACTION_SET && str_starts(action->subject, "LD_");
        const char *open = is_kept ? NULL : host_open_to_others(host, folder, 0);
        const char *why = action->kind == ACTION_REGISTER ? policy_check_system_folder(host, limits, value)
                          : extends_path                  ? policy_check_path_entry(host, value)
                          : open ? str_format(host->arena, "another user can change %s, and so what is run", open)
                                 : NULL;
        if (why)
            return (struct objection){.why = why, .source = folder};
    }
    return (struct objection){0};
}

static bool is_in_job(const struct host *host)
{
    return host_getenv(host, "SLURM_JOB_ID") || host_getenv(host, "PBS_JOBID") || host_getenv(host, "LSB_JOBID") ||
           host_getenv(host, "FLUX_JOB_ID");
}

static const char *policy_check_env_hook(struct host *host, const struct env_hook *hook, const struct action *action)
{
    if (hook->kind == ENV_HOOK_NONE)
        return "it takes a launcher, which needs one program as the target, and a folder that you can write to";
    if (action->kind == ACTION_USE_LOADER && hook->kind != ENV_HOOK_LAUNCHER)
        return "only a launcher can start a program through another loader";
    if (hook->kind == ENV_HOOK_CONDA && str_eq(action->subject, "LD_PRELOAD") && action->kind == ACTION_PREPEND)
        return "a preload in an activate script would reach every program of the shell";
    if (str_ends(action->subject, "_VISIBLE_DEVICES") && is_in_job(host))
        return str_format(host->arena, "in a scheduler's job, %s must follow the GPUs that each job is given",
                          action->subject);
    if ((hook->kind == ENV_HOOK_KERNEL || hook->kind == ENV_HOOK_UNIT) && !action->values.count &&
        amd_reads_variable(action->subject))
        return str_format(host->arena, "take %s out where %s gets it; an empty value would hide every GPU",
                          action->subject, hook->subject);
    if (strings_have(&hook->locked, action->subject))
        return str_format(host->arena, "%s sets %s in a file, or with a specifier or an escape; extend it there",
                          hook->subject, action->subject);
    return policy_check_write(host, hook->path);
}

static struct objection policy_check_action(struct host *host, const struct limits *limits, const struct action *action)
{
    const char *why = NULL;
    switch (action->kind) {
    case ACTION_LINK:
        return policy_check_link(host, limits, action);
    case ACTION_SET_ASIDE:
        return (struct objection){.why = policy_check_place(host, limits, action->subject)};
    case ACTION_LDCONFIG:
        return (struct objection){.why = policy_check_write(host, "/etc/ld.so.cache")};
    case ACTION_REGISTER:
        why = policy_check_write(host, action->subject);
        break;
    case ACTION_PREPEND:
    case ACTION_SET:
    case ACTION_USE_LOADER:
        why = policy_check_env_hook(host, limits->hook, action);
        break;
    case ACTION_ADD_DLL_FOLDER:
    case ACTION_MAKE_FOLDER: /* the links that go into it are looked at */
    case ACTION_INSTALL:
    case ACTION_ASK:
    case ACTION_REPAIR:
    case ACTION_RUN:
        break;
    }
    return why || action->kind == ACTION_USE_LOADER ? (struct objection){.why = why}
                                                    : policy_check_values(host, limits, action);
}

struct objection policy_check_fix(struct host *host, const struct limits *limits, const struct fix *fix)
{
    if (fix_has(fix, ACTION_LDCONFIG) && !limits->changes_system)
        return (struct objection){.why = "ld.so.cache serves every user; as root, --system allows a change of it"};
    EACH (action, &fix->actions) {
        struct objection objection =
            (host_is_windows(host) ? policy_check_on_windows : policy_check_action)(host, limits, action);
        if (objection.why)
            return objection;
    }
    return (struct objection){0};
}
