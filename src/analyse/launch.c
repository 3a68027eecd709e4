/* The whole analysis: first the current state, then where its variables came from. */
#include "rules/environment/launch.h"
#include "analyse/env_experiment.h"
#include "base/path.h"
#include "collect/environment/launcher.h"
#include "collect/environment/startup.h"
#include "facts/variables.h"
#include "host/find.h"

static void add_lines_of_file(const struct host *host, setter_list *setters)
{
    struct arena *arena = host->arena;
    EACH (assignment, &host->environment) {
        const char *name = str_until(arena, assignment, "=");
        const size_t *line = host->variables_file ? map_get(&host->variable_lines, name) : NULL;
        if (line && (variable_bears_on_loading(name) || variable_is_misspelt(arena, name)))
            list_add(arena, setters,
                     NEW(arena, struct setter, .variable = name, .file = host->variables_file, .line = *line,
                         .added = variable_entries(arena, name, host_getenv(host, name)), .replaces = true));
    }
}

static void collect_setters(struct host *host, const struct analysis *analysis, struct launch *launch)
{
    struct arena *arena = host->arena;
    struct host *person = host;
    while (person->origin)
        person = person->origin;
    string_list prefixes = {0};
    const char *active[] = {host_getenv(person, "CONDA_PREFIX"), host_getenv(person, "VIRTUAL_ENV")};
    for (size_t i = 0; i < COUNT(active); i++)
        if (active[i])
            strings_add_once(arena, &prefixes, active[i]);
    EACH (target, &analysis->facts.targets)
        if (target->python && target->python->prefix)
            strings_add_once(arena, &prefixes, target->python->prefix);
    launch->setters = startup_setters(person, &prefixes);
    add_lines_of_file(host, &launch->setters);
    launch->values = variables_of_interest(arena, host->os, &host->environment);
}

/* A command that starts the first target, from any folder. None for a library. */
static string_list command_for(struct host *host, const struct analysis *analysis)
{
    struct arena *arena = host->arena;
    const struct target *target = analysis->facts.targets.items[0];
    string_list words = {0};
    if (target->python)
        list_add(arena, &words, path_join(arena, host->cwd, target->python->program));
    if (target->is_module) {
        list_add(arena, &words, "-c");
        list_add(arena, &words, str_format(arena, "import %s", target->label));
    } else if (!target->is_library) {
        const char *name = str_starts(target->label, "./") ? target->label + 2 : target->label;
        list_add(arena, &words,
                 strchr(target->label, '/') || target->python ? path_join(arena, host->cwd, name) : name);
    }
    return words;
}

static bool is_cited(const struct analysis *analysis, const char *folder)
{
    EACH (finding, &analysis->diagnosis.findings)
        EACH (line, &finding->evidence)
            if (str_eq(line->file, folder))
                return true;
    return false;
}

/* The first search for copies missed the folders that the user meant to put on the path. */
static void search_wider(struct host *host, const struct analysis_request *request, const struct launch *launch,
                         string_list folders, struct analysis *analysis)
{
    EACH (setter, &launch->setters)
        if (str_eq(setter->variable, "LD_LIBRARY_PATH") || !variable_bears_on_loading(setter->variable))
            list_add_all(host->arena, &folders, &setter->added);
    EACH (lost, &launch->lost)
        if (str_eq(lost->name, "LD_LIBRARY_PATH"))
            list_add_all(host->arena, &folders, &lost->needed);
    string_list libraries = libraries_lost(host->arena, analysis);
    struct host *wider = host_fork(host);
    EACH (folder, &folders)
        EACH (name, &libraries)
            if (host_exists(host, path_join(host->arena, folder, name)) && !is_cited(analysis, folder))
                strings_add_once(host->arena, &wider->folders_meant, folder);
    struct analysis_request again = *request;
    again.earlier = analysis;
    again.keeps_fine = true;
    if (wider->folders_meant.count)
        *analysis = analyse_as_is(wider, &again);
}

static void explain_errors(struct host *host, const struct analysis_request *request, struct analysis *analysis,
                           struct launch *launch)
{
    struct env_experiment experiment = experiment_start(host, request, analysis);
    launch->launcher = host->launcher ? host->launcher : launcher_noticed(host);
    string_list changes = seek_lost_variables(&experiment, launch);
    string_list folders = changes.count ? (string_list){0} : seek_module_offers(&experiment, launch);
    if (changes.count) {
        struct analysis restored = experiment_try(&experiment, &changes);
        launch->command =
            request->command.count || !restored.facts.targets.count ? request->command : command_for(host, &restored);
        launch->misses_target = analysis->problem != NULL;
        if (analysis->problem)
            *analysis = restored;
    }
    if (!launch->misses_target)
        search_wider(host, request, launch, folders, analysis);
}

static void note_doubt(struct host *host, const struct analysis_request *request, const struct analysis *analysis,
                       struct launch *launch)
{
    struct launcher_model model = launcher_model(host->origin, host->launcher);
    launch->launcher = host->launcher;
    string_list needed = model.unsure.count ? analyse_dependence(host, request, analysis) : model.unsure;
    EACH (assignment, &needed)
        launch->unsure_decides |= strings_have(&model.unsure, str_until(host->arena, assignment, "="));
    if (launch->unsure_decides || analysis->diagnosis.verdict == VERDICT_BROKEN)
        launch->unsure = model.doubt;
}

/* Another Python may lack the framework and so show no fault, or we may not see whether it has the module. */
static void note_other_python(struct host *host, const struct analysis_request *request,
                              const struct analysis *analysis, struct launch *launch)
{
    bool is_open = analysis->facts.found_no_framework;
    EACH (target, &analysis->facts.targets)
        is_open |= target->python && analysis->diagnosis.verdict == VERDICT_UNKNOWN;
    const char *own = is_open ? analyse_python_program(host->origin, request) : NULL;
    const char *other = own ? analyse_python_program(host, request) : NULL;
    if (!other || str_eq(host_in_real_folder(host, own), host_in_real_folder(host, other)))
        return;
    launch->own_python = own;
    launch->other_python = other;
}

static bool has_finding_to_trace(const struct analysis *analysis)
{
    EACH (finding, &analysis->diagnosis.findings)
        if (finding->severity != SEVERITY_NOTE || finding->kind == FINDING_ENV_SUSPECT)
            return true;
    return false;
}

struct analysis analyse(struct host *host, const struct analysis_request *request)
{
    if (request->launcher) {
        host = host_fork(host);
        launcher_enter(host, request->launcher);
    }
    struct analysis analysis = analyse_as_is(host, request);
    if (host_is_windows(host)) /* the rest is about Unix's launchers, start-up files and modules */
        return analysis;
    struct launch *launch = arena_alloc(host->arena, sizeof *launch);
    if (!analysis.problem && !host->launcher && !request->loader_only) {
        struct env_experiment experiment = experiment_start(host, request, &analysis);
        find_required_variables(&experiment, launch);
    }
    if (analysis.problem || launch->required_variables.count || has_finding_to_trace(&analysis) ||
        !request->targets.count)
        collect_setters(host, &analysis, launch);
    if (analysis.problem || analysis.diagnosis.verdict == VERDICT_BROKEN)
        explain_errors(host, request, &analysis, launch);
    if (analysis.problem)
        return analysis;
    if (host->origin)
        note_other_python(host, request, &analysis, launch);
    if (host->launcher)
        note_doubt(host, request, &analysis, launch);
    struct environment environment = analysis.facts.environment ? *analysis.facts.environment : (struct environment){0};
    environment.launch = launch;
    analysis.facts.environment = arena_copy(host->arena, &environment, sizeof environment);
    rules_judge_launch(host->arena, &analysis.facts, &analysis.diagnosis);
    return analysis;
}
