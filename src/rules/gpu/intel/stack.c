/* Intel's GPUs. whyload checks that an XPU build and its runtime load, and no more. */
#include "facts/gpu_vendor.h"
#include "rules/gpu/builds.h"

void rule_intel_stack(const struct rule_context *context)
{
    const struct python *python = context->target->python;
    if (!python || !context_expects_gpu(context) || context->facts->log_context)
        return;
    string_list command = strings_of_one(context->arena, python->program);
    list_add(context->arena, &command, "-c");
    list_add(context->arena, &command, "import torch; print(torch.xpu.is_available())");
    unknown_add(context, "whether Intel's runtime supports this GPU and may open it", command, true);
}
