/* NVIDIA's profilers against the GPU, and against the driver's restriction of its counters. */
#include "base/version.h"
#include "facts/kernels.h"
#include "facts/tables.h"
#include "rules/context.h"

/* Null if its version is not known. */
static const struct row *row_of(const table *rows, const struct profiler *profiler)
{
    const struct row *found = NULL;
    EACH (row, rows) {
        bool is_reached = profiler->version ? version_at_least(profiler->version, row_get(row, "version"))
                                            : version_at_least(profiler->cuda, row_get(row, "cuda"));
        if (str_eq(row_get(row, "tool"), profiler->tool) && (is_reached || str_eq(profiler->tool, "nvprof")))
            found = row;
    }
    return found;
}

static bool supports(const struct row *row, unsigned capability)
{
    return capability >= capability_of(row_get(row, "first")) && capability <= capability_of(row_get(row, "last"));
}

static void advise_other_tools(const struct rule_context *context, struct finding *finding, const table *rows,
                               unsigned capability)
{
    const struct row *first = NULL;
    const struct row *dropped = NULL;
    EACH (row, rows) {
        bool is_compute = str_eq(row_get(row, "tool"), "ncu");
        first = !first && is_compute && supports(row, capability) ? row : first;
        dropped = !dropped && first && !supports(row, capability) ? row : dropped;
    }
    if (first)
        fix_add_advice(context, finding, "use Nsight Compute %s or newer (from CUDA %s on)%s; for a timeline, use nsys",
                       row_get(first, "version"), row_get(first, "cuda"),
                       dropped ? str_format(context->arena, ", but older than %s", row_get(dropped, "version")) : "");
    if (supports(rows->items[0], capability))
        fix_add_advice(context, finding, "use nvprof, which every CUDA up to 12.9 has");
    if (!finding->fixes.count)
        fix_add_advice(context, finding, "use the newest Nsight Compute; for a timeline, use nsys");
}

static void check_gpus(const struct rule_context *context, const struct profiler *profiler, const char *title)
{
    struct arena *arena = context->arena;
    table rows = table_load(arena, TABLE_PROFILERS);
    const struct row *row = row_of(&rows, profiler);
    device_list devices = gpu_visible_devices(arena, &context->facts->gpu);
    const struct device *unsupported = NULL;
    bool any_works = false;
    bool all_known = row && devices.count;
    EACH (device, &devices) {
        bool is_known = row && device->capability &&
                        (row != list_last(&rows) || device->capability <= capability_of(row_get(row, "last")));
        all_known &= is_known;
        any_works |= is_known && supports(row, device->capability);
        unsupported = is_known && !supports(row, device->capability) ? device : unsupported;
    }
    if (!all_known)
        unknown_add(context,
                    str_format(arena, "whether %s supports the GPU: %s", title,
                               row ? "the GPU is not in whyload's tables; --gpu NAME gives it"
                                   : "its version does not show in its path"),
                    row ? command_of(arena, "nvidia-smi -L", NULL)
                        : command_of(arena, context->target->label, "--version"),
                    true);
    if (!unsupported)
        return;
    struct finding *finding =
        finding_add(context, FINDING_PROFILER_UNSUPPORTED_GPU, any_works ? SEVERITY_WARNING : SEVERITY_ERROR,
                    "%s does not support %s", title, device_in_words(arena, unsupported));
    evidence_add(arena, &finding->evidence, EVIDENCE_HAS, "support for compute capability %s to %s",
                 row_get(row, "first"), row_get(row, "last"));
    advise_other_tools(context, finding, &rows, unsupported->capability);
}

static void explain_restriction(const struct rule_context *context, const struct profiler *profiler, const char *title)
{
    struct arena *arena = context->arena;
    bool needs_counters = str_eq(profiler->tool, "ncu");
    struct finding *finding =
        finding_add(context, FINDING_PROFILER_NO_PERMISSION, needs_counters ? SEVERITY_ERROR : SEVERITY_WARNING,
                    "%s will %s: the driver keeps the GPU's counters for administrators", title,
                    needs_counters ? "fail with ERR_NVGPUCTRPERM" : "trace, but collect no metrics");
    if (!context->facts->log_context)
        evidence_add_file(context, finding, "/proc/driver/nvidia/params", EVIDENCE_SAW,
                          "RmProfilingAdminOnly: 1 in /proc/driver/nvidia/params");
    evidence_add(arena, &finding->evidence, EVIDENCE_AVOID,
                 "a plain sudo: it drops LD_LIBRARY_PATH, and the program then loses its libraries");
    const char *container = context->facts->system.container;
    fix_add_command(
        context, finding,
        str_format(arena, "%slet every user read them, permanently; then update the initramfs and reboot",
                   container ? "on the host, " : ""),
        command_of(arena, "sh -c",
                   "echo options nvidia NVreg_RestrictProfilingToAdminUsers=0 > /etc/modprobe.d/nvidia-profiling.conf"),
        true);
    if (container)
        fix_add_advice(context, finding, "run it as root in a container that is started with `--cap-add SYS_ADMIN`");
    else
        fix_add_advice(context, finding,
                       "for one run, start it with `sudo env PATH=\"$PATH\" LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH\"`");
}

void rule_profiler(const struct rule_context *context)
{
    const struct profiler *profiler = context->target->profiler;
    if (!profiler || !context_expects_vendor(context, VENDOR_NVIDIA))
        return;
    const char *title = context->facts->log_context && profiler->counters_are_restricted ? "the profiler"
                        : str_eq(profiler->tool, "nvprof")
                            ? "nvprof"
                            : str_format(context->arena, "Nsight Compute%s%s", profiler->version ? " " : "",
                                         profiler->version ? profiler->version : "");
    check_gpus(context, profiler, title);
    if (profiler->counters_are_restricted && !context->facts->system.is_administrator)
        explain_restriction(context, profiler, title);
}
