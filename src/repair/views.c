#include "repair/views.h"

#include "base/path.h"
#include "host/find.h"

struct analysis view_analyse(const struct view *view, const action_list *actions)
{
    if (!view->host)
        return (struct analysis){0};
    struct analysis_request analysis_request = view->analysis_request;
    EACH (action, actions)
        if (view->takes_settings || !(action_is_setting(action) || action->kind == ACTION_USE_LOADER))
            list_add(view->host->arena, &analysis_request.imagined, action);
    return analyse_as_is(host_fork(view->host), &analysis_request);
}

bool finding_is_of_framework(const struct finding *finding, const struct facts *facts)
{
    EACH (target, &facts->targets)
        if (target->framework && strings_have(&finding->targets, target->label))
            return true;
    return false;
}

static const struct target *first_framework(const struct facts *facts)
{
    EACH (target, &facts->targets)
        if (target->framework)
            return target;
    return NULL;
}

static const struct object *driver_of(const struct facts *facts)
{
    EACH (target, &facts->targets)
        if (load_find(target->load, "libcuda.so.1"))
            return load_find(target->load, "libcuda.so.1");
    return NULL;
}

/* The variables move to others that only guide whyload's own search for copies. */
static void strip_variables(struct host *host, const struct target *framework)
{
    const char *ptxas = framework->xla ? framework->xla->ptxas.path : NULL;
    const char *toolkit =
        ptxas ? path_folder(host->arena, path_folder(host->arena, ptxas)) : host_getenv(host, "CUDA_HOME");
    if (toolkit)
        host_setenv(host, "CUDA_PATH", toolkit);
    host_setenv(host, "LIBRARY_PATH", host_getenv(host, "LD_LIBRARY_PATH"));
    host_setenv(host, "PATH", BARE_PATH);
    string_list names = str_words(host->arena, "LD_LIBRARY_PATH LD_PRELOAD XLA_FLAGS CUDA_HOME", " ");
    EACH (name, &names)
        host_setenv(host, name, NULL);
}

static struct view bare_view(struct host *host, const struct analysis_request *analysis_request,
                             const struct facts *today)
{
    const struct target *framework = first_framework(today);
    if (!framework || framework->python->wrapper || host_is_windows(host))
        return (struct view){0};
    struct view view = {.host = host_fork(host), .analysis_request = *analysis_request};
    view.analysis_request.python = framework->python->program;
    strip_variables(view.host, framework);
    /* A driver that is found only through the variable belongs to the machine, so it is not linked into an
     * environment. */
    const struct object *driver = driver_of(today);
    if (driver && driver->via == VIA_ENV) {
        struct analysis without = view_analyse(&view, &(action_list){0});
        if (!driver_of(&without.facts))
            host_setenv(view.host, "LD_LIBRARY_PATH", path_folder(host->arena, driver->path));
    }
    return view;
}

/* A program that is no Python may still lie in an environment, and have links made in its lib folder. */
static const char *python_near(struct host *host, const struct target *target)
{
    if (target->python)
        return target->python->wrapper ? target->python->wrapper : target->python->program;
    const char *folder = target->load->program ? path_folder(host->arena, target->load->program->real_path) : NULL;
    bool in_environment = folder && (host_exists(host, path_join(host->arena, folder, "../conda-meta")) ||
                                     host_exists(host, path_join(host->arena, folder, "../pyvenv.cfg")));
    const char *python = in_environment ? path_join(host->arena, folder, "python3") : NULL;
    return python && host_exists(host, python) ? python : NULL;
}

static struct view neighbours_view(struct host *host, const struct analysis_request *analysis_request,
                                   const struct facts *today)
{
    EACH (target, &today->targets) {
        struct view view = {
            .host = host, .analysis_request = *analysis_request, .takes_settings = target->python != NULL};
        view.analysis_request.targets.count = 0;
        view.analysis_request.host_program = NULL;
        view.analysis_request.python = python_near(host, target);
        if (analysis_request->targets.count && view.analysis_request.python)
            return view;
    }
    return (struct view){0};
}

void views_make(struct view views[VIEWS], struct host *host, const struct analysis_request *analysis_request,
                const struct facts *today)
{
    views[VIEW_BARE] = bare_view(host, analysis_request, today);
    views[VIEW_HERE] = (struct view){.host = host, .analysis_request = *analysis_request, .takes_settings = true};
    views[VIEW_NEIGHBOURS] = neighbours_view(host, analysis_request, today);
}
