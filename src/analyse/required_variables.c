/* The variables that a target depends on. */
#include "analyse/env_experiment.h"
#include "base/buffer.h"
#include "collect/environment/launcher.h"
#include "facts/gpu_vendor.h"
#include "facts/launchers.h"
#include "facts/variables.h"

static string_list folders_used(struct arena *arena, const struct target *target)
{
    string_list folders = {0};
    EACH (object, &target->load->objects)
        EACH (attempt, &object->request->attempts)
            if (attempt->via == VIA_ENV && attempt->outcome == OUTCOME_LOADED && attempt->folder && !object->unloaded)
                strings_add_once(arena, &folders, attempt->folder);
    return folders;
}

static string_list entries_in_play(const struct env_experiment *experiment, const struct target *target,
                                   const char *variable)
{
    if (str_eq(variable, "LD_LIBRARY_PATH"))
        return folders_used(experiment->arena, target);
    return variable_entries(experiment->arena, variable,
                            target->python ? host_getenv(experiment->host, variable) : NULL);
}

static bool has_error(const struct analysis *analysis, const char *label)
{
    EACH (finding, &analysis->diagnosis.findings)
        if (finding->severity == SEVERITY_ERROR && strings_have(&finding->targets, label))
            return true;
    return false;
}

/* Each launcher that gives the variable another value is simulated separately. */
static string_list launchers_lacking(const struct env_experiment *experiment,
                                     const struct required_variable *required_variable)
{
    struct arena *arena = experiment->arena;
    string_list lacking = {0};
    string_list names = launchers_modelled(arena);
    EACH (name, &names) {
        struct host there = {.arena = arena,
                             .os = experiment->host->os,
                             .environment = launcher_model(experiment->host, name).environment};
        const char *value = host_getenv(&there, required_variable->variable);
        const char *change = value ? str_format(arena, "%s=%s", required_variable->variable, value) : NULL;
        struct analysis analysis =
            change ? experiment_try(experiment, &(string_list){.items = &change, .count = 1}) : (struct analysis){0};
        if (!change || has_error(&analysis, required_variable->target))
            list_add(arena, &lacking, name);
    }
    return lacking;
}

static void find_if_required(const struct env_experiment *experiment, const char *variable, struct launch *launch)
{
    struct analysis without = {0};
    EACH (target, &experiment->analysis->facts.targets) {
        string_list entries = entries_in_play(experiment, target, variable);
        if (!entries.count || has_error(experiment->analysis, target->label))
            continue;
        if (!without.catalog)
            without = experiment_try(experiment, &(string_list){.items = &variable, .count = 1});
        if (!has_error(&without, target->label))
            continue;
        struct required_variable *required_variable =
            NEW(experiment->arena, struct required_variable, .target = target->label, .variable = variable,
                .entries = entries);
        required_variable->lacking = launchers_lacking(experiment, required_variable);
        list_add(experiment->arena, &launch->required_variables, required_variable);
    }
}

void find_required_variables(const struct env_experiment *experiment, struct launch *launch)
{
    find_if_required(experiment, "LD_LIBRARY_PATH", launch);
    find_if_required(experiment, "PYTHONPATH", launch);
}

static void add_text(struct buffer *out, const char *text)
{
    buffer_format(out, "%s\n", text ? text : "");
}

/* All that a variable could change: what loads, what is found beside it, and what fails. */
static const char *outcome_of(struct arena *arena, const struct analysis *analysis)
{
    struct buffer out = buffer_new(arena);
    add_text(&out, analysis->problem);
    EACH (target, &analysis->facts.targets) {
        EACH (object, &target->load->objects)
            add_text(&out, object->real_path);
        add_text(&out, target->imports.found);
        buffer_format(&out, "%zu\n", target->imports.faults.count);
        add_text(&out, target->framework ? target->framework->folder : NULL);
        add_text(&out, target->framework ? target->framework->turned_off : NULL);
        add_text(&out, target->python ? target->python->prefix : NULL);
        add_text(&out, target->xla ? target->xla->libdevice.path : NULL);
        add_text(&out, target->xla ? target->xla->ptxas.path : NULL);
    }
    EACH (finding, &analysis->diagnosis.findings)
        if (finding->severity == SEVERITY_ERROR)
            add_text(&out, finding_id(finding));
    return out.text;
}

static bool chooses_gpus(const struct gpu *gpu, const char *name)
{
    return str_eq(name, "CUDA_VISIBLE_DEVICES") || str_eq(name, "CUDA_DEVICE_ORDER") ||
           (amd_reads_variable(name) && gpu_has_any(gpu, VENDOR_AMD));
}

string_list analyse_dependence(struct host *host, const struct analysis_request *request,
                               const struct analysis *analysis)
{
    struct arena *arena = host->arena;
    struct env_experiment experiment = experiment_start(host, request, analysis);
    string_list unset = {0};
    struct analysis same = experiment_try(&experiment, &unset);
    const char *outcome = outcome_of(arena, &same);
    string_list needed = {0};
    string_list assignments = variables_of_interest(arena, host->os, &host->environment);
    EACH (assignment, &assignments) {
        list_add(arena, &unset, str_until(arena, assignment, "="));
        struct analysis without = experiment_try(&experiment, &unset);
        if (str_eq(outcome_of(arena, &without), outcome) &&
            !(analysis->facts.gpu.matters && chooses_gpus(&analysis->facts.gpu, list_last(&unset))))
            continue;
        unset.count--;
        list_add(arena, &needed, assignment);
    }
    return needed;
}
