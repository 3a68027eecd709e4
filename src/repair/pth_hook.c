/* On Windows, the environment hook is a .pth file, which Python runs at every start, whoever starts it. The model reads
 * that file as Python does, so a later repair only adds lines to it. */
#include "base/path.h"
#include "formats/python/pth.h"
#include "host/file.h"
#include "repair/env_hook.h"

struct env_hook env_hook_of_windows(struct host *host, const struct python *python)
{
    const char *prefix = python && python->version && python->prefix ? host_real_path(host, python->prefix) : NULL;
    if (!prefix)
        return (struct env_hook){.kind = ENV_HOOK_NONE};
    const char *site = host_real_path(host, path_join(host->arena, prefix, "Lib/site-packages"));
    const char *path = path_join(host->arena, site ? site : prefix, "whyload.pth");
    return (struct env_hook){.kind = ENV_HOOK_PTH, .path = path, .subject = prefix, .text = host_read_text(host, path)};
}

const char *pth_with(struct arena *arena, const struct env_hook *hook, const action_list *actions)
{
    const char *text = NULL;
    EACH (action, actions) {
        if (action->kind != ACTION_ADD_DLL_FOLDER && action->kind != ACTION_PREPEND)
            continue;
        bool is_for_path = action->kind == ACTION_PREPEND; /* whose last line comes first */
        for (size_t i = 0; i < action->values.count; i++) {
            const char *folder = action->values.items[is_for_path ? action->values.count - 1 - i : i];
            text = str_format(arena, "%s%s",
                              text         ? text
                              : hook->text ? hook->text
                                           : ENV_HOOK_BANNER,
                              (is_for_path ? pth_line_to_extend_path : pth_line_to_add_dll_folder)(arena, folder));
        }
    }
    return text;
}
