/* On Windows a repair changes one Python environment, and nothing else. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "base/windows_words.h"
#include "repair/policy.h"

enum { LARGEST_RUNTIME = 4 << 20 }; /* the journal keeps its content */

bool is_replaceable_runtime(const char *path)
{
    static const char *const stems[] = {"msvcp140", "vcruntime140", "concrt140", "vcomp140"};
    for (size_t i = 0; i < COUNT(stems); i++)
        if (case_after(path_name(path), stems[i]))
            return true;
    return false;
}

static const struct python *python_of(const struct limits *limits)
{
    return limits->today->facts.targets.items[0]->python;
}

static const char *check_set_aside(struct host *host, const struct limits *limits, const char *path)
{
    struct arena *arena = host->arena;
    struct found found = host_find(host, path);
    const char *prefix = limits->hook->subject;
    if (!found.node || found.link || found.node->size > LARGEST_RUNTIME)
        return str_format(arena, "the journal could not keep %s", path);
    if (host_exists(host, windows_unused_path(arena, path)))
        return str_format(arena, "%s is in the way", windows_unused_path(arena, path));
    if (!path_within(found.real_path, prefix))
        return str_format(arena, "%s is outside %s, and other programs may need it", path, prefix);
    if (python_of(limits)->conda && !python_of(limits)->conda_runtime_is_new &&
        !path_within(found.real_path, path_folder(arena, limits->hook->path)))
        return str_format(arena, "%s is conda's, which can install a newer one", path);
    return policy_check_write(host, path);
}

static struct objection check_folders(struct host *host, const struct limits *limits, const struct action *action)
{
    struct arena *arena = host->arena;
    const struct python *python = python_of(limits);
    bool is_for_path = action->kind == ACTION_PREPEND;
    const char *why = policy_check_write(host, limits->hook->path);
    if (python->lacks_site)
        why = str_format(arena, "this Python reads no .pth file; add the line `import site` to %s, and run fix again",
                         python->path_file);
    if (!version_at_least(python->version, is_for_path ? "3" : "3.8"))
        why = str_format(arena, "Python %s is too old for that repair", python->version);
    EACH (folder, &action->values)
        if (!why && is_for_path && host_exists(host, path_join(arena, folder, "python.exe")) &&
            !path_equal(host_real_path(host, folder), limits->hook->subject))
            return (struct objection){
                .why =
                    str_format(arena, "with %s first on PATH, this Python's children would be another Python", folder),
                .source = folder};
    return (struct objection){.why = why};
}

struct objection policy_check_on_windows(struct host *host, const struct limits *limits, const struct action *action)
{
    if (limits->hook->kind != ENV_HOOK_PTH)
        return (struct objection){.why = "on Windows, fix changes only a Python environment, and one at a time"};
    if (action->kind == ACTION_SET_ASIDE)
        return (struct objection){.why = check_set_aside(host, limits, action->subject)};
    if (action->kind == ACTION_ADD_DLL_FOLDER || (action->kind == ACTION_PREPEND && str_eq(action->subject, "PATH")))
        return check_folders(host, limits, action);
    return (struct objection){.why = action_is_setting(action)
                                         ? str_format(host->arena, "on Windows, fix does not set %s", action->subject)
                                         : "on Windows, fix copies no files"};
}
