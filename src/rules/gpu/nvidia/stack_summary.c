/* What a healthy target will use of the GPU stack. */
#include "base/version.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/wording.h"

static void cite_driver(const struct rule_context *context, const struct stack *stack, struct summary *summary)
{
    struct arena *arena = context->arena;
    const struct driver *driver = &stack->driver;
    const char *level = driver->level ? str_format(arena, "for CUDA %s", driver->level) : "newer than whyload's tables";
    const char *how = "";
    if ((stack->uses_compat || stack->image_compat) && stack->base_version)
        how = str_format(arena, ", a compat library over %s", stack->base_version);
    else if (context->facts->gpu.assumed_driver)
        how = ", assumed present";
    bool is_behind = stack->cuda && driver_reaches(arena, driver, stack->cuda) == ANSWER_NO;
    if (driver->version || driver->level)
        evidence_add(arena, &summary->evidence, EVIDENCE_DRIVER, "%s%s%s%s%s", driver->version ? driver->version : "",
                     driver->version ? ", " : "", level, how,
                     is_behind ? str_format(arena, "; it runs CUDA %s by minor-version compatibility", stack->cuda)
                               : "");
}

static void cite_devices(const struct rule_context *context, const struct stack *stack, struct summary *summary)
{
    string_list kinds = {0};
    EACH (device, &stack->devices)
        strings_add_once(context->arena, &kinds, device_in_words(context->arena, device));
    EACH (kind, &kinds) {
        size_t count = 0;
        EACH (device, &stack->devices)
            count += str_eq(kind, device_in_words(context->arena, device));
        evidence_add(context->arena, &summary->evidence, EVIDENCE_GPU, "%s%s%s",
                     count > 1 ? str_format(context->arena, "%zu of ", count) : "", kind,
                     context->facts->gpu.assumed_devices ? ", assumed present" : "");
    }
}

static void cite_versions(const struct rule_context *context, const struct stack *stack, struct summary *summary)
{
    static const char *const libraries[][2] = {
        {"libcublas.so", "cuBLAS"}, {"libcudnn.so", "cuDNN"}, {"libnvrtc.so", "NVRTC"}};
    struct arena *arena = context->arena;
    string_list parts = {0};
    if (stack->cuda_shown)
        list_add(arena, &parts, str_format(arena, "CUDA %s", stack->cuda));
    for (size_t i = 0; i < COUNT(libraries); i++) {
        const struct object *object =
            str_starts(libraries[i][0], "libcudnn") ? stack_cudnn(context) : stack_object(context, libraries[i][0]);
        const char *version = object ? query_cuda_file(context, object->real_path)->version : NULL;
        if (version)
            list_add(arena, &parts, str_format(arena, "%s %s", libraries[i][1], version));
    }
    if (parts.count)
        evidence_add(arena, &summary->evidence, EVIDENCE_VERSIONS, "%s", strings_join(arena, &parts, ", "));
    const struct xla_tools *xla = context->target->xla;
    if (xla && xla->ptxas.path && xla->libdevice.path)
        evidence_add(arena, &summary->evidence, EVIDENCE_COMPILES, "with %s and %s", xla->ptxas.path,
                     xla->libdevice.path);
}

void cite_nvidia_stack(const struct rule_context *context, struct summary *summary)
{
    struct stack stack = stack_of(context);
    cite_versions(context, &stack, summary);
    if (!context_expects_gpu(context))
        return;
    cite_driver(context, &stack, summary);
    cite_devices(context, &stack, summary);
}
