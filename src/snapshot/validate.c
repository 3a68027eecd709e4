/* Checks members that are required only together with others. Require no more than every release of whyload has
 * written, or users lose their old snapshots. tests/fuzz/snapshots.c finds missing checks. */
#include "snapshot/validate.h"

#include "facts/stale_link.h"

static const char *flaw_of_unbound(const struct unbound *unbound)
{
    if (unbound->kind == UNBOUND_SYMBOL)
        return unbound->symbol ? NULL : ".symbol is missing";
    if (unbound->kind != UNBOUND_NO_VERSIONS && !unbound->version)
        return ".version is missing";
    return unbound->provider ? NULL : ".provider is missing, though it lacks a version";
}

static bool is_in_doubt(const unknown_list *unknowns)
{
    EACH (unknown, unknowns)
        if (unknown->decides)
            return true;
    return false;
}

static const char *flaw_of_python(const struct target *target)
{
    const struct python *python = target->python;
    bool was_followed = target->framework || target->imports.faults.count || target->imports.raised ||
                        (target->packages && target->packages->toolchain);
    if (!python)
        return was_followed || target->packages ? ".python is missing, though there are facts of its modules" : NULL;
    if (python->base_is_gone && (!python->prefix || !python->base_program))
        return ".python lacks its prefix or base_program, though its base is gone";
    if (!python->version && (was_followed || (!is_in_doubt(&target->unknowns) && !python->base_is_gone)))
        return ".python.version is missing, though the interpreter is known";
    return target->xla && !python->prefix ? ".python.prefix is missing, though there is an xla" : NULL;
}

static const char *flaw_of_target(const struct target *target)
{
    const struct load *load = target->load;
    bool may_have_started = !target->windows && !(target->python && !target->python->version);
    if (may_have_started && !load->libc && !load->is_static && load_is_whole(load) && !is_in_doubt(&load->unknowns))
        return ".load.libc is missing, though nothing failed";
    if (target->xla && !target->framework)
        return ".framework is missing, though there is an xla";
    return flaw_of_python(target);
}

static const char *flaw_of_saved_target(const struct saved_target *saved)
{
    return saved->builds.count == saved->facts.load->objects.count ? NULL : ".builds is not as long as the objects";
}

static const char *flaw_of_simulation(const struct simulation *simulation)
{
    return simulation->load && !simulation->load->target ? ".load.target is missing" : NULL;
}

static const char *flaw_of_framework(const struct framework *framework)
{
    return framework->gpu_build || framework->why_no_gpu ? NULL : ".why_no_gpu is missing, though it is no gpu_build";
}

static const char *flaw_of_xla(const struct xla_tools *xla)
{
    if (!xla->flags)
        return ".flags is missing";
    return xla->ptxas.version && !xla->ptxas.path ? ".ptxas.path is missing, though it has a version" : NULL;
}

static const char *flaw_of_changed_file(const struct changed_file *file)
{
    if (file->change == FILE_OVERWRITTEN)
        return file->winner ? NULL : ".winner is missing, though the file is overwritten";
    return file->winner ? ".winner is given, though the file is not overwritten" : NULL;
}

static const char *flaw_of_cpu_shortfall(const struct cpu_shortfall *shortfall)
{
    return shortfall->level > shortfall->own_level ? NULL : ".level is not above own_level";
}

static const char *flaw_of_module(const struct kernel_module *module)
{
    if (module->version && !module->source)
        return ".source is missing, though it has a version";
    if (module->file != MODULE_FILE_UNKNOWN && !module->kernel_release)
        return ".kernel_release is missing, though its file was sought";
    return NULL;
}

static const char *flaw_of_launch(struct arena *arena, const struct launch *launch)
{
    for (size_t i = 0; i < launch->values.count; i++)
        if (!strchr(launch->values.items[i], '='))
            return str_format(arena, ".values[%zu] is not NAME=value", i);
    return NULL;
}

static const char *flaw_of_stale_link(const struct stale_link *link)
{
    return link->staleness == STALE_DANGLING || link->rival ? NULL : ".rival is missing, though it does not dangle";
}

static const char *flaw_of_snapshot(const struct snapshot *snapshot)
{
    return snapshot->facts.arguments.count ? NULL : ".facts.arguments is missing";
}

const char *flaw_of_record(struct arena *arena, const struct schema *schema, const void *record)
{
    return schema == &unbound_schema         ? flaw_of_unbound(record)
           : schema == &target_schema        ? flaw_of_target(record)
           : schema == &saved_target_schema  ? flaw_of_saved_target(record)
           : schema == &simulation_schema    ? flaw_of_simulation(record)
           : schema == &framework_schema     ? flaw_of_framework(record)
           : schema == &xla_tools_schema     ? flaw_of_xla(record)
           : schema == &changed_file_schema  ? flaw_of_changed_file(record)
           : schema == &cpu_shortfall_schema ? flaw_of_cpu_shortfall(record)
           : schema == &kernel_module_schema ? flaw_of_module(record)
           : schema == &launch_schema        ? flaw_of_launch(arena, record)
           : schema == &stale_link_schema    ? flaw_of_stale_link(record)
           : schema == &snapshot_schema      ? flaw_of_snapshot(record)
                                             : NULL;
}
