#include "rules/gpu/amd/stack.h"

#include "base/path.h"
#include "base/version.h"
#include "facts/soname.h"

static const struct request *request_for(const struct load *load, const char *start)
{
    EACH (request, &load->requests)
        if (request->need <= NEED_GPU && str_starts(path_name(request->name), start))
            return request;
    return NULL;
}

struct amd_stack amd_stack_of(const struct rule_context *context)
{
    const struct request *hip = request_for(context->load, "libamdhip64");
    const struct request *hsa = request_for(context->load, "libhsa-runtime64");
    struct amd_stack stack = {.hip = hip ? hip->object : NULL,
                              .hsa = hsa ? hsa->object : NULL,
                              .runtime = {.is_hip = hip || !hsa},
                              .order = hip   ? hip->order
                                       : hsa ? hsa->order
                                             : 0};
    if (hip)
        stack.runtime.release = version_prefix(
            context->arena, soname_version(stack.hip && stack.hip->soname ? stack.hip->soname : hip->name), 1);
    stack.listing = amd_list_gpus(context->arena, &context->facts->gpu.amd, &stack.runtime);
    stack.gpus = stack.listing.gpus.count ? stack.listing.gpus : stack.listing.before;
    return stack;
}

struct finding *amd_finding(const struct rule_context *context, const struct amd_stack *stack, enum finding_kind kind,
                            const char *format, ...)
{
    const struct request request = {.order = stack->order, .need = NEED_GPU};
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding =
        finding_add_failure(context, kind, &request, "%s", str_vformat(context->arena, format, arguments));
    va_end(arguments);
    return finding;
}

void rule_amd_stack(const struct rule_context *context)
{
    const struct amd_gpu *amd = &context->facts->gpu.amd;
    if (!context_expects_gpu(context) || context->facts->log_context)
        return;
    if (amd->malformed)
        unknown_add(context, str_format(context->arena, "which AMD GPUs there are: %s is malformed", amd->malformed),
                    command_of(context->arena, "rocminfo", NULL), true);
}

void cite_amd_stack(const struct rule_context *context, struct summary *summary)
{
    struct arena *arena = context->arena;
    struct amd_stack stack = amd_stack_of(context);
    EACH (gpu, &stack.listing.gpus)
        evidence_add(arena, &summary->evidence, EVIDENCE_GPU, "%s%s%s", amd_device_in_words(arena, gpu->device),
                     gpu->target && !str_eq(gpu->target, gpu->device->target)
                         ? str_format(arena, ", taken for %s", gpu->target)
                         : "",
                     context->facts->gpu.amd.assumed_devices ? ", assumed present" : "");
}
