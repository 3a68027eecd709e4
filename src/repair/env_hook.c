#include "repair/env_hook.h"

#include "base/escape.h"
#include "base/path.h"
#include "host/file.h"
#include "repair/policy.h"

static const char *program_of(const struct target *target)
{
    if (target->python)
        return target->python->wrapper ? target->python->wrapper : target->python->program;
    const struct object *program = target->is_library ? target->load->program : target->load->target->object;
    return program ? program->path : NULL;
}

/* Beside the program, unless that folder is the system's. */
static const char *launcher_path(struct host *host, const char *program)
{
    const struct host *person = host;
    while (person->origin)
        person = person->origin;
    const char *home = host_getenv(person, "HOME");
    const char *beside = str_format(host->arena, "%s-launcher", program);
    bool is_systems = path_within(program, "/usr") || path_within(program, "/bin") || path_within(program, "/sbin");
    if (!is_systems && !policy_check_write(host, beside))
        return beside;
    return str_starts(home, "/") ? str_format(host->arena, "%s/.local/bin/%s", home, path_name(beside)) : NULL;
}

/* Programs of one name share ~/.local/bin. A later one gets a name of its own, and keeps that. */
static const char *own_launcher_path(struct host *host, const char *program)
{
    const char *usual = launcher_path(host, program);
    if (!usual)
        return NULL;
    const char *own = str_format(host->arena, "%s-%08x", usual, hash_of_path(program));
    bool is_taken = script_launches_another(host->arena, host_read_text(host, usual), program);
    return is_taken || host_exists(host, own) ? own : usual;
}

struct env_hook env_hook_of_targets(struct host *host, const struct facts *facts)
{
    const char *program = facts->targets.count ? program_of(facts->targets.items[0]) : NULL;
    EACH (target, &facts->targets)
        program = str_eq(program, program_of(target)) ? program : NULL;
    if (!program)
        return (struct env_hook){.kind = ENV_HOOK_NONE};
    const struct python *python = facts->targets.items[0]->python;
    if (host_is_windows(host))
        return env_hook_of_windows(host, python);
    const char *prefix = python && python->conda ? host_real_path(host, python->prefix) : NULL;
    const char *script = prefix ? path_join(host->arena, prefix, "etc/conda/activate.d/whyload.sh") : NULL;
    if (script && !policy_check_write(host, script))
        return (struct env_hook){.kind = ENV_HOOK_CONDA, .path = script, .subject = prefix};
    program = host_in_real_folder(host, program);
    const char *launcher = own_launcher_path(host, program);
    return (struct env_hook){
        .kind = launcher ? ENV_HOOK_LAUNCHER : ENV_HOOK_NONE, .path = launcher, .subject = program};
}

bool action_is_setting(const struct action *action)
{
    return action->kind == ACTION_PREPEND || action->kind == ACTION_SET;
}

static struct action *setting_of(const action_list *actions, const char *name)
{
    EACH (action, actions)
        if (action_is_setting(action) && str_eq(action->subject, name))
            return (struct action *)action;
    return NULL;
}

/* This shell's LD_LIBRARY_PATH entries are saved only if they are safe to keep. */
static void add_entries(struct host *host, struct action *setting, const string_list *entries)
{
    bool is_library_path = str_eq(setting->subject, "LD_LIBRARY_PATH");
    EACH (entry, entries)
        if (!is_library_path ||
            (host_is_folder(host, entry) && entry[0] == '/' && !policy_check_path_entry(host, entry)))
            strings_add_once(host->arena, &setting->values, entry);
}

const struct action *env_hook_adapt(struct host *host, const struct env_hook *hook, const action_list *earlier,
                                    const struct action *setting)
{
    const char *name = setting->subject;
    bool sets_whole = hook->kind == ENV_HOOK_KERNEL || hook->kind == ENV_HOOK_UNIT;
    if (strings_have(&hook->own, name) || hook->kind == ENV_HOOK_PTH)
        return setting;
    struct action *adapted = NEW(host->arena, struct action, .kind = setting->kind, .subject = name);
    add_entries(host, adapted, &setting->values);
    if (setting->kind == ACTION_SET || setting_of(earlier, name))
        return setting->kind == ACTION_SET ? adapted : setting;
    /* Under cron or in a service, this shell's entries will not be there to extend. */
    adapted->values = setting->values;
    adapted->kind = sets_whole ? ACTION_SET : ACTION_PREPEND;
    string_list entries = str_words(host->arena, host_getenv(host, name), ":");
    if (sets_whole || (hook->kind == ENV_HOOK_LAUNCHER && str_eq(name, "LD_LIBRARY_PATH")))
        add_entries(host, adapted, &entries);
    return adapted;
}

action_list settings_merge(struct arena *arena, const action_list *actions)
{
    action_list merged = {0};
    EACH (action, actions) {
        if (!action_is_setting(action))
            continue;
        struct action *setting = setting_of(&merged, action->subject);
        setting = setting ? setting : action_add(arena, &merged, action->kind, action->subject, NULL);
        string_list older = action->kind == ACTION_SET ? (string_list){0} : setting->values;
        setting->kind = action->kind == ACTION_SET ? ACTION_SET : setting->kind;
        setting->values = (string_list){0};
        EACH (value, &action->values)
            strings_add_once(arena, &setting->values, value);
        EACH (value, &older)
            strings_add_once(arena, &setting->values, value);
    }
    return merged;
}

static void add_file(struct arena *arena, env_hook_file_list *files, const char *path, const char *text, unsigned mode)
{
    list_add(arena, files, NEW(arena, struct env_hook_file, .path = path, .text = text, .mode = mode));
}

env_hook_file_list env_hook_files(struct host *host, const struct env_hook *hook, const action_list *actions)
{
    struct arena *arena = host->arena;
    action_list settings = settings_merge(arena, actions);
    const char *loader = NULL;
    EACH (action, actions)
        loader = action->kind == ACTION_USE_LOADER ? action->subject : loader;
    env_hook_file_list files = {0};
    const char *pth = hook->kind == ENV_HOOK_PTH ? pth_with(arena, hook, actions) : NULL;
    if (pth)
        add_file(arena, &files, hook->path, pth, 0644);
    if (pth || (!settings.count && !loader))
        return files;
    if (hook->kind == ENV_HOOK_CONDA) {
        add_file(arena, &files, path_join(arena, hook->subject, "etc/conda/deactivate.d/whyload.sh"),
                 script_to_deactivate(arena, hook->subject, &settings), 0644);
        add_file(arena, &files, hook->path, script_to_activate(arena, hook->subject, &settings), 0644);
    } else if (hook->kind == ENV_HOOK_LAUNCHER) {
        add_file(arena, &files, hook->path, script_to_launch(arena, loader, hook->subject, &settings), 0755);
    } else {
        bool is_unit = hook->kind == ENV_HOOK_UNIT;
        add_file(arena, &files, hook->path,
                 is_unit ? drop_in_with(host, &settings) : kernel_with(arena, hook, &settings), 0644);
    }
    return files;
}

const char *env_hook_next_step(struct arena *arena, const struct env_hook *hook)
{
    const char *subject = escape_for_shell(arena, hook->subject);
    if (hook->kind == ENV_HOOK_CONDA)
        return str_format(arena, "activate %s again; the variables apply only where it is activated", subject);
    if (hook->kind == ENV_HOOK_KERNEL)
        return str_format(arena, "shut the %s kernel down, and start it again", subject);
    if (hook->kind == ENV_HOOK_UNIT)
        return str_format(arena, "run `systemctl daemon-reload` and `systemctl restart %s`", subject);
    return str_format(arena, "start %s instead of %s", escape_for_shell(arena, hook->path), subject);
}
