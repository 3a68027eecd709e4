#include "repair/covered.h"

#include "base/path.h"
#include "collect/environment/launcher.h"
#include "collect/journals.h"
#include "host/find.h"
#include "host/write.h"
#include "repair/changes.h"
#include "repair/comparison.h"
#include "repair/views.h"

static bool is_kernel_of(struct host *host, const struct env_hook *kernel, const struct env_hook *own)
{
    const char *python = str_starts(kernel->python, "/") ? host_in_real_folder(host, kernel->python) : NULL;
    const char *folder = own->kind == ENV_HOOK_CONDA ? path_join(host->arena, own->subject, "bin")
                                                     : path_folder(host->arena, own->subject);
    return python && str_eq(path_folder(host->arena, python), folder) &&
           (own->kind == ENV_HOOK_CONDA || str_eq(host_real_path(host, python), host_real_path(host, own->subject)));
}

/* The journal's environment hook, if it serves the same target. Otherwise an empty hook. */
static struct env_hook env_hook_of_journal(struct host *host, const struct journal *journal, const struct env_hook *own)
{
    if (str_eq(journal->hook, own->path))
        return *own;
    struct env_hook kernel = {.kind = ENV_HOOK_NONE};
    bool is_kernel =
        str_ends(journal->hook, "/kernel.json") && !env_hook_of_kernel(host_fork(host), journal->hook, NULL, &kernel);
    return is_kernel && is_kernel_of(host, &kernel, own) ? kernel : (struct env_hook){.kind = ENV_HOOK_NONE};
}

/* The hook's text, if it is still as this journal left it; else null. */
static const char *text_in_place(struct host *host, const journal_list *journals, const struct journal *journal)
{
    struct file_state now = {0};
    const char *path = host_in_real_folder(host, journal->hook);
    bool exists = path && host_read_state(host->arena, path, &now) == 0 && now.kind == STATE_FILE;
    return exists && journal_that_wrote(journals, path, &now) == journal ? state_text(&now) : NULL;
}

/* A journal's settings leave out a launcher's choice of loader. */
static action_list actions_at_launch(struct arena *arena, const struct journal *journal, const char *text,
                                     const struct finding *finding)
{
    action_list actions = journal->settings;
    EACH (fix, &finding->fixes)
        EACH (action, &fix->actions)
            if (action->kind == ACTION_USE_LOADER && str_has(text, action->subject))
                list_add(arena, &actions, action);
    return actions;
}

/* By library too, since without the search for lost variables the same fault has another ID. */
static bool persists(const struct finding *finding, const struct diagnosis *after)
{
    EACH (other, &after->findings) {
        bool is_same = !finding->libraries.count &&
                       (other->kind == finding->kind || finding_in_family(finding, FAMILY_ENVIRONMENT));
        EACH (name, &finding->libraries)
            is_same |= strings_have(&other->libraries, name);
        if (is_same && finding_is_fault(other))
            return true;
    }
    return false;
}

static bool clears(struct host *host, const struct analysis_request *analysis_request, action_list actions,
                   const struct finding *finding)
{
    struct view view = {.host = host_fork(host), .analysis_request = *analysis_request, .takes_settings = true};
    if (analysis_request->launcher)
        launcher_enter(view.host, analysis_request->launcher);
    view.analysis_request.launcher = NULL;
    view.analysis_request.skip_remedies = true;
    struct analysis after = view_analyse(&view, &actions);
    return !after.problem && !persists(finding, &after.diagnosis);
}

static const struct fix *way_to_start(struct arena *arena, const struct journal *journal, const struct env_hook *hook)
{
    const char *step = "start the launcher instead of the program";
    string_list command = strings_of_one(arena, hook->path);
    if (hook->kind == ENV_HOOK_CONDA) {
        step = "activate the environment";
        command = command_of(arena, "conda activate", hook->subject);
    } else if (hook->kind == ENV_HOOK_KERNEL) {
        step = str_format(arena, "use the Jupyter kernel %s, the only place where it applies", hook->subject);
        command = command_of(arena, "jupyter console --kernel", hook->subject);
    }
    struct fix *fix =
        NEW(arena, struct fix, .summary = str_format(arena, "repair %u covers this: %s", journal->number, step));
    action_add_command(arena, &fix->actions, ACTION_REPAIR, command);
    return fix;
}

static const struct fix *covering_in(struct host *host, const struct analysis_request *analysis_request,
                                     const struct env_hook *own, const struct finding *finding, bool of_system)
{
    journal_list journals = journals_read(host, journals_folder(host, of_system));
    for (size_t at = journals.count; at-- > 0;) {
        const struct journal *journal = journals.items[at];
        if (journal->problem || journal->is_unfinished || !journal->hook)
            continue;
        struct env_hook hook = env_hook_of_journal(host, journal, own);
        const char *text = hook.kind ? text_in_place(host, &journals, journal) : NULL;
        if (text && clears(host, analysis_request, actions_at_launch(host->arena, journal, text, finding), finding))
            return way_to_start(host->arena, journal, &hook);
    }
    return NULL;
}

const struct fix *repair_covering(struct host *host, const struct analysis_request *analysis_request,
                                  const struct env_hook *own, const struct finding *finding)
{
    if (!own->kind || own->kind == ENV_HOOK_PTH) /* which applies however Python is started */
        return NULL;
    const struct fix *fix = covering_in(host, analysis_request, own, finding, false);
    return fix ? fix : covering_in(host, analysis_request, own, finding, true);
}
