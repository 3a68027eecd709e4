#include "repair/install_check.h"

#include "base/path.h"
#include "collect/python/entry.h"
#include "collect/python/find.h"
#include "formats/python/pep508.h"
#include "host/find.h"
#include "repair/comparison.h"
#include "repair/installing.h"
#include "repair/views.h"

enum { IMPORT_SECONDS = 600, MOST_DEPENDANTS = 12 };

/* Null if it imports. Root does not run another user's packages as root. */
static const char *import_failure(struct host *host, const string_list *variables, const struct python_module *module)
{
    struct arena *arena = host->arena;
    const struct python *python = module->python;
    const struct node *prefix = host_find(host, python->prefix ? python->prefix : python->program).node;
    struct job job = {.command = strings_of_one(arena, python->wrapper ? python->wrapper : python->program),
                      .environment = *variables,
                      .is_captured = true,
                      .limit_in_seconds = IMPORT_SECONDS,
                      .uid = host->uid == 0 && prefix ? prefix->uid : 0,
                      .gid = prefix ? prefix->gid : 0};
    if (job.uid) { /* root's home would be closed to it */
        struct host *owner = host_fork(host);
        owner->environment = (string_list){0};
        host_put_all(owner, variables);
        host_setenv(owner, "HOME", NULL);
        job.environment = owner->environment;
    }
    /* A target may be several modules, to import in that order. */
    const char *const words[] = {"-B", "-c", "import sys; [__import__(name) for name in sys.argv.pop().split(',')]",
                                 module->name};
    for (size_t i = 0; i < COUNT(words); i++)
        list_add(arena, &job.command, words[i]);
    struct reply reply = host_run_job(arena, &job);
    const char *said = reply.status == 1 ? last_line_of(arena, reply.output) : NULL;
    return !reply.status ? NULL
           : said        ? said
                         : str_format(arena, "Python %s", words_for_job_status(arena, reply.status));
}

static bool modules_have(const python_modules *modules, const struct python *python, const char *name)
{
    EACH (module, modules)
        if (str_eq(module->name, name) && str_eq(module->python->program, python->program))
            return true;
    return false;
}

static void add_module(struct arena *arena, python_modules *modules, struct python_module module)
{
    if (module.name && !modules_have(modules, module.python, module.name))
        list_add(arena, modules, arena_copy(arena, &module, sizeof module));
}

static bool is_stopped(const struct diagnosis *diagnosis, const char *label)
{
    EACH (finding, &diagnosis->findings)
        if (finding->severity == SEVERITY_ERROR && !finding->gpu_only && strings_have(&finding->targets, label))
            return true;
    return false;
}

static bool plan_names(struct arena *arena, const struct install_plan *installs, const char *name, bool only_removed)
{
    EACH (task, &installs->tasks)
        EACH (package, &task->install->step->packages)
            if (task->prefix && package->name && str_eq(pep508_name(arena, package->name), name) &&
                (!only_removed || task->install->step->verb == PACKAGE_REMOVE))
                return true;
    return false;
}

static bool is_affected(struct inventory *inventory, struct installed *installed, const struct install_plan *installs)
{
    struct arena *arena = inventory->arena;
    EACH (text, &installed_metadata(inventory, installed)->requirements) {
        const struct requirement *requirement = pep508_parse(arena, text);
        if (requirement && !str_has(requirement->marker, "extra") &&
            plan_names(arena, installs, requirement->name, false))
            return true;
    }
    return plan_names(arena, installs, installed->package.name, false);
}

/* The module of each package that is meant to stay; or only of those that change, or depend on one that does. */
static python_modules modules_of_packages(struct host *host, const struct facts *facts,
                                          const struct install_plan *installs, bool only_affected)
{
    struct arena *arena = host->arena;
    struct collector collector = {.arena = arena, .catalog = catalog_new(arena), .host = host};
    python_modules modules = {0};
    struct map seen = {0};
    EACH (target, &facts->targets) {
        if (!target->python || !target->python->version || !map_add(arena, &seen, target->python->program))
            continue;
        struct inventory *inventory = inventory_of(&collector, target->python);
        EACH (installed, &inventory->all) {
            if (installed->is_shadowed || plan_names(arena, installs, installed->package.name, true) ||
                (only_affected && (modules.count >= MOST_DEPENDANTS || !is_affected(inventory, installed, installs))))
                continue;
            add_module(arena, &modules,
                       (struct python_module){.python = target->python,
                                              .name = installed_entry(inventory, installed).module,
                                              .package = installed->package.name});
        }
    }
    return modules;
}

python_modules baseline_modules(struct host *host, const struct plan *plan, const struct install_plan *installs)
{
    python_modules stopped = {0};
    python_modules modules = {0};
    EACH (target, &plan->before.facts.targets)
        if (target->is_module && target->python)
            add_module(host->arena, is_stopped(&plan->before.diagnosis, target->label) ? &stopped : &modules,
                       (struct python_module){.python = target->python, .name = target->label});
    python_modules affected = modules_of_packages(host, &plan->before.facts, installs, true);
    EACH (module, &affected)
        if (!modules_have(&stopped, module->python, module->name))
            add_module(host->arena, &modules, *module);
    return modules;
}

/* Every package of the environment that has or loads native code. */
static struct analysis survey_of(struct host *host, const struct plan *plan, const struct python *python)
{
    struct view view = {.host = host, .analysis_request = plan->analysis_request, .takes_settings = true};
    view.analysis_request.targets.count = 0;
    view.analysis_request.host_program = NULL;
    view.analysis_request.python = python->wrapper ? python->wrapper : python->program;
    view.analysis_request.skip_remedies = true;
    return view_analyse(&view, &plan->at_launch);
}

/* What had lost only the GPU is harmed if it no longer imports. */
static const char *key_of_loss(struct arena *arena, const struct python *python, const char *label, bool gpu_only)
{
    return str_format(arena, "%s\n%s\n%d", python->program, str_until(arena, label, "."), gpu_only);
}

static void note_what_is_broken(struct host *host, const struct plan *plan, const struct python *python,
                                struct baseline *baseline)
{
    struct arena *arena = host->arena;
    struct analysis survey = survey_of(host, plan, python);
    EACH (finding, &survey.diagnosis.findings)
        EACH (label, &finding->targets) {
            if (finding->severity != SEVERITY_ERROR)
                continue;
            map_add(arena, &baseline->broken, key_of_loss(arena, python, label, true));
            map_add(arena, &baseline->broken, key_of_loss(arena, python, label, finding->gpu_only));
        }
}

static bool is_found(struct host *host, const struct python_module *module)
{
    return python_locate_top(host, module->python, str_until(host->arena, module->name, ".")).kind >= SPOT_NAMESPACE;
}

struct baseline baseline_take(struct host *host, const struct plan *plan, const struct install_plan *installs)
{
    struct arena *arena = host->arena;
    struct baseline baseline = {.left = install_plan_leaves(arena, installs, &plan->after.diagnosis),
                                .least = install_least_severity(&plan->after.diagnosis)};
    python_modules modules = modules_of_packages(host, &plan->before.facts, installs, false);
    struct map seen = {0};
    EACH (module, &modules) {
        if (is_found(host, module))
            list_add(arena, &baseline.present, module);
        if (!map_add(arena, &seen, module->python->program))
            continue;
        list_add(arena, &baseline.pythons, module->python);
        note_what_is_broken(host, plan, module->python, &baseline);
    }
    modules = baseline_modules(host, plan, installs);
    EACH (module, &modules)
        if (!import_failure(host, &host->environment, module))
            list_add(arena, &baseline.importing, module);
    return baseline;
}

static python_modules without_removed(struct arena *arena, const python_modules *modules,
                                      const struct install_plan *installs)
{
    python_modules rest = {0};
    EACH (module, modules)
        if (!plan_names(arena, installs, module->package, true))
            list_add(arena, &rest, module);
    return rest;
}

void baseline_add_round(struct arena *arena, struct baseline *baseline, const struct plan *plan,
                        const struct install_plan *installs)
{
    baseline->present = without_removed(arena, &baseline->present, installs);
    baseline->importing = without_removed(arena, &baseline->importing, installs);
    EACH (target, &plan->after.facts.targets)
        EACH (finding, &installs->aimed_at)
            if (target->is_module && target->python && strings_have(&finding->targets, target->label))
                add_module(arena, &baseline->to_cure,
                           (struct python_module){.python = target->python, .name = target->label});
}

const char *baseline_check_cure(struct arena *arena, const struct baseline *baseline, const struct plan *plan)
{
    const struct diagnosis *now = &plan->after.diagnosis;
    EACH (finding, &now->findings)
        if (finding_is_fault(finding) && finding->severity <= baseline->least &&
            finding_lessens(arena, finding, now, &baseline->left))
            return str_format(arena, "it is not cured: [%s] %s", finding_id(finding), finding_title(arena, finding));
    return NULL;
}

static bool was_present(struct arena *arena, const struct baseline *baseline, const struct python *python,
                        const char *label)
{
    EACH (module, &baseline->present)
        if (str_eq(key_of_loss(arena, module->python, module->name, false), key_of_loss(arena, python, label, false)))
            return true;
    return false;
}

static const char *harm_in_model(struct host *host, const struct baseline *baseline, const struct plan *plan)
{
    struct arena *arena = host->arena;
    EACH (module, &baseline->present)
        if (!is_found(host, module))
            return str_format(arena, "the installer removed %s", module->name);
    EACH (python, &baseline->pythons) {
        struct analysis survey = survey_of(host, plan, python);
        EACH (finding, &survey.diagnosis.findings)
            EACH (label, &finding->targets)
                if (finding->severity == SEVERITY_ERROR && was_present(arena, baseline, python, label) &&
                    !map_get(&baseline->broken, key_of_loss(arena, python, label, finding->gpu_only)))
                    return str_format(arena, "%s worked before, and now: [%s] %s", label, finding_id(finding),
                                      finding_title(arena, finding));
    }
    return NULL;
}

/* A script is not run. Of the modules that it imports, those that have changed stand in for it. */
static python_modules modules_to_cure(struct arena *arena, const struct baseline *baseline, const struct plan *plan,
                                      const struct map *changed)
{
    python_modules modules = {0};
    EACH (module, &baseline->to_cure)
        if (!is_stopped(&plan->after.diagnosis, module->name))
            list_add(arena, &modules, module);
    EACH (target, &plan->after.facts.targets) {
        if (!target->python || target->is_module || is_stopped(&plan->after.diagnosis, target->label))
            continue;
        EACH (path, &target->imports.reached) {
            const char *name = str_until(arena, path_name(path), ".");
            if (map_get(changed, name) && *name != '_')
                add_module(arena, &modules, (struct python_module){.python = target->python, .name = name});
        }
    }
    return modules;
}

const char *baseline_check_imports(struct host *host, const struct baseline *baseline, const struct plan *plan,
                                   const struct map *changed, string_list *imported)
{
    const char *harm = harm_in_model(host, baseline, plan);
    if (harm)
        return harm;
    python_modules modules = modules_to_cure(host->arena, baseline, plan, changed);
    EACH (module, &baseline->importing)
        add_module(host->arena, &modules, *module);
    EACH (module, &modules) {
        const char *failure = import_failure(host, &plan->variables, module);
        bool worked = modules_have(&baseline->importing, module->python, module->name);
        if (failure)
            return str_format(host->arena,
                              worked ? "`import %s` worked before, and now fails: %s"
                                     : "it is not cured: `import %s` fails: %s",
                              module->name, failure);
        list_add(host->arena, imported, module->name);
    }
    return NULL;
}
