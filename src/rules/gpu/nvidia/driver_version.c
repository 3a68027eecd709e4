/* The driver's release against CUDA's and against the GPU. */
#include "base/path.h"
#include "base/version.h"
#include "facts/kernels.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/proof.h"
#include "rules/wording.h"

static const char *driver_in_words(struct arena *arena, const struct driver *driver)
{
    if (!driver->version)
        return str_format(arena, "the driver, which is for CUDA %s,", driver->level);
    return str_format(arena, "driver %s", driver->version);
}

static bool lists_branch(const struct rule_context *context, const struct stack *stack, const char *cuda)
{
    string_list branches = str_words(context->arena, row_get(cuda_release_row(context->arena, cuda), "compat"), " ");
    return strings_have(&branches, version_prefix(context->arena, stack->base_version, 1));
}

/* On a data-centre or workstation GPU, a newer libcuda can run over the old kernel module, and needs no root. */
static void offer_compat(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                         const char *cuda)
{
    if (!stack->devices.count || !gpus_take_compat(stack) || stack->driver.is_windows)
        return;
    copy_list copies = query_copies(context, "libcuda.so.1");
    EACH (copy, &copies) {
        const struct cuda_file *file = query_cuda_file(context, copy->path);
        struct driver driver = driver_of_version(context->arena, file->version, false);
        if (copy->match != COPY_EXACT || file->driver != DRIVER_COMPAT || compat_problem(context, stack, file) ||
            driver_runs(context->arena, &driver, cuda) != ANSWER_YES || !compat_knows_branch(context, stack, file))
            continue;
        action_list actions = {0};
        action_add(context->arena, &actions, ACTION_PREPEND, "LD_LIBRARY_PATH", copy->folder);
        struct simulation simulation = proof_try(context, &actions);
        const struct object *after = simulation.load ? load_find(simulation.load, "libcuda.so.1") : NULL;
        if (after && str_eq(after->real_path, copy->real_path) &&
            proof_holds(context, &(struct goal){.need = NEED_GPU}, simulation)) {
            fix_add(context, finding, "use the forward-compatibility library that is installed, in this shell", actions,
                    false);
            return;
        }
    }
    if (lists_branch(context, stack, cuda))
        fix_add_advice(context, finding,
                       "install cuda-compat for CUDA %s (conda-forge's needs no root), then run whyload again: on this "
                       "GPU it runs over the old driver",
                       row_get(cuda_release_row(context->arena, cuda), "cuda"));
}

void advise_newer_driver(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                         const char *least, const char *cuda)
{
    const char *where = context->load->is_windows          ? " from https://www.nvidia.com/drivers"
                        : stack->driver.is_windows         ? " in Windows"
                        : context->facts->system.container ? " on the host"
                                                           : "";
    const char *which = least ? str_format(context->arena, "driver %s or newer", least) : "a newer driver";
    EACH (device, &stack->devices) {
        const char *last = row_get(capability_row(context->arena, device->capability), "last_driver");
        if (last && least && !version_at_least(last, version_prefix(context->arena, least, 1))) {
            evidence_add(context->arena, &finding->evidence, EVIDENCE_NOTE,
                         "no such driver supports %s: its last is %s", device_in_words(context->arena, device), last);
            return;
        }
    }
    if (context->facts->gpu.is_jetson)
        which = "a newer JetPack";
    fix_add_command(context, finding,
                    str_format(context->arena, "install %s%s, to go on with CUDA %s", which, where, cuda),
                    (string_list){0}, !stack->driver.is_windows);
}

static void explain_too_old(const struct rule_context *context, const struct stack *stack, const char *cuda,
                            const struct object *shown)
{
    struct arena *arena = context->arena;
    const char *least = stack->driver.version ? cuda_least_driver(arena, cuda, stack->driver.is_windows) : NULL;
    struct finding *finding = stack_finding(context, FINDING_DRIVER_TOO_OLD, stack->order, NULL,
                                            "%s is too old for CUDA %s", driver_in_words(arena, &stack->driver), cuda);
    if (stack->library)
        context_blame(context, stack->library);
    if (shown)
        cite_version(context, finding, EVIDENCE_USES, shown);
    evidence_add(arena, &finding->evidence, EVIDENCE_NEEDS, "%s; this one is for CUDA %s",
                 least ? str_format(arena, "driver %s or newer", least)
                       : str_format(arena, "a driver for CUDA %s", version_prefix(arena, cuda, 1)),
                 stack->driver.level ? stack->driver.level : "7.5 or older");
    offer_compat(context, stack, finding, cuda);
    advise_newer_driver(context, stack, finding, least, cuda);
    offer_other_release(context, finding, false, NULL);
    if (!context->target->framework && stack->driver.level)
        fix_add_advice(context, finding, "use a build for CUDA %s", stack->driver.level);
}

static void explain_image_compat(const struct rule_context *context, const struct stack *stack)
{
    struct finding *finding = stack_finding(context, FINDING_DRIVER_TOO_OLD, stack->order, NULL,
                                            "driver %s is too old for CUDA %s without the image's compat library",
                                            stack->base_version, stack->cuda);
    finding->severity = SEVERITY_WARNING;
    finding_set_loss(finding, str_format(context->arena, "%s needs forward compatibility", context->target->title));
    evidence_add_file(context, finding, stack->image_compat, EVIDENCE_HAS, "%s (version %s)", stack->image_compat,
                      stack->driver.version);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_MEANS,
                 "NVIDIA's container toolkit turns it on by itself; other runtimes, and GeForce cards, do not use it");
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_PREPEND, "LD_LIBRARY_PATH",
               path_folder(context->arena, stack->image_compat));
    fix_add(context, finding, "under another runtime, and only with a driver this old, turn it on yourself", actions,
            false);
}

static void check_cuda(const struct rule_context *context, const struct stack *stack)
{
    const struct object *cudnn = stack_cudnn(context);
    const char *of_cudnn = cudnn ? query_cuda_file(context, cudnn->real_path)->cuda : NULL;
    enum answer_kind answer = stack->cuda ? driver_runs(context->arena, &stack->driver, stack->cuda) : ANSWER_YES;
    if (answer == ANSWER_NO)
        explain_too_old(context, stack, stack->cuda, stack->cuda_shown);
    else if (of_cudnn &&
             driver_runs(context->arena, &stack->driver, of_cudnn) == ANSWER_NO) /* it has a runtime of its own */
        explain_too_old(context, stack, of_cudnn, cudnn);
    else if (answer == ANSWER_UNKNOWN &&
             (stack->driver.version || (stack->library && !context->facts->gpu.smi_failure &&
                                        query_cuda_file(context, stack->library->real_path)->driver == DRIVER_REAL)))
        unknown_add(context,
                    stack->driver.version
                        ? str_format(context->arena,
                                     "whether driver %s runs CUDA %s: both are newer than whyload's tables",
                                     stack->driver.version, stack->cuda)
                        : "the driver's version; --driver VERSION gives it",
                    command_of(context->arena, "nvidia-smi", NULL), stack->driver.version != NULL);
}

/* Returns whether the driver does not support it. */
static bool check_device(const struct rule_context *context, const struct stack *stack, const struct device *device)
{
    struct arena *arena = context->arena;
    const struct driver base = driver_of_version(
        arena, stack->base_version ? stack->base_version : stack->driver.version, stack->driver.is_windows);
    if (device->listed && !context->facts->gpu.assumed_driver)
        return false;
    const char *last = driver_past_gpu(arena, &base, device->capability);
    const char *first = driver_before_gpu(arena, &base, device->capability);
    if (last) {
        struct finding *finding =
            stack_finding(context, FINDING_GPU_ARCH_UNSUPPORTED, stack->order, NULL, "driver %s no longer supports %s",
                          base.version, device_in_words(arena, device));
        fix_add_command(context, finding,
                        str_format(arena, "install a driver of branch %s, the last for this GPU", last),
                        (string_list){0}, true);
        return true;
    }
    if (!first)
        return false;
    struct finding *finding =
        stack_finding(context, FINDING_DRIVER_TOO_OLD, stack->order, NULL, "driver %s is too old for %s", base.version,
                      device_in_words(arena, device));
    fix_add_command(context, finding, str_format(arena, "install driver %s or newer", first), (string_list){0}, true);
    return true;
}

/* A log may give the kernel driver's version and not that of a compat library over it. So evidence that CUDA started
 * overrides those numbers. */
static bool text_shows_cuda_start(const struct log_context *log_context)
{
    static const char *const failures[] = {"no-gpu",       "needs-gpu",        "init-failed",
                                           "insufficient", "torch-old-driver", "compat-refused"};
    for (size_t i = 0; log_context && i < COUNT(failures); i++)
        if (log_first_match(log_context, failures[i]))
            return false;
    return log_context && log_first_match(log_context, "cuda-starts");
}

void rule_driver_version(const struct rule_context *context, const struct stack *stack)
{
    if (!context->facts->gpu.assumed_driver && text_shows_cuda_start(context->facts->log_context))
        return;
    if (stack->image_compat)
        explain_image_compat(context, stack);
    EACH (device, &stack->devices)
        if (check_device(context, stack, device))
            break;
    check_cuda(context, stack);
}
