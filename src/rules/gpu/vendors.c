/* Each vendor has a folder here, and a row below. A target is judged by the rules of the vendors that it uses. */
#include "facts/gpu_vendor.h"
#include "rules/gpu/amd/stack.h"
#include "rules/gpu/builds.h"
#include "rules/gpu/nvidia/stack.h"

static const struct {
    enum gpu_vendor vendor;
    void (*judge)(const struct rule_context *context);
    void (*cite)(const struct rule_context *context, struct summary *summary);
} vendors[] = {
    {.vendor = VENDOR_NVIDIA, .judge = rule_nvidia_stack, .cite = cite_nvidia_stack},
    {.vendor = VENDOR_AMD, .judge = rule_amd_stack, .cite = cite_amd_stack},
    {.vendor = VENDOR_INTEL, .judge = rule_intel_stack},
};

/* A program with a back end for each vendor needs only the one that suits the machine. */
static bool applies(const struct rule_context *context, enum gpu_vendor vendor)
{
    if (vendor == VENDOR_AMD && context->load->is_windows) /* those rules know only Linux's driver */
        return false;
    const struct gpu *gpu = &context->facts->gpu;
    bool has_better = !gpu_has_card(gpu, vendor) && gpu_vendor_here(gpu) != vendor &&
                      target_uses_vendor(context->target, context->load, gpu_vendor_here(gpu));
    return gpu->matters && target_uses_vendor(context->target, context->load, vendor) && !has_better &&
           (context_expects_vendor(context, vendor) || !context_expects_gpu(context));
}

void rule_stack(const struct rule_context *context)
{
    for (size_t i = 0; i < COUNT(vendors); i++)
        if (applies(context, vendors[i].vendor))
            vendors[i].judge(context);
}

void cite_stack(const struct rule_context *context, struct summary *summary)
{
    for (size_t i = 0; i < COUNT(vendors); i++)
        if (vendors[i].cite && applies(context, vendors[i].vendor))
            vendors[i].cite(context, summary);
}

bool context_expects_vendor(const struct rule_context *context, enum gpu_vendor vendor)
{
    return gpu_is_expected(&context->facts->gpu, vendor);
}

static bool has_own_gpu(const struct gpu *gpu, const struct target *target, const struct load *load)
{
    for (enum gpu_vendor vendor = VENDOR_NVIDIA; vendor <= VENDOR_INTEL; vendor++)
        if (gpu_is_expected(gpu, vendor) &&
            (target_uses_vendor(target, load, vendor) || vendor == target_vendor(target, load)))
            return true;
    return false;
}

bool context_expects_gpu(const struct rule_context *context)
{
    const struct gpu *gpu = &context->facts->gpu;
    if (context->target && target_vendor(context->target, context->load) != VENDOR_UNKNOWN)
        return has_own_gpu(gpu, context->target, context->load);
    if (!context->target)
        EACH (target, &context->facts->targets)
            if (has_own_gpu(gpu, target, target->load))
                return true;
    return gpu->demanded || gpu_vendor_here(gpu) != VENDOR_UNKNOWN;
}

void drop_other_vendors_faults(const struct rule_context *context, size_t first)
{
    finding_list *findings = &context->diagnosis->findings;
    if (context_expects_gpu(context) || gpu_vendor_here(&context->facts->gpu) == VENDOR_UNKNOWN)
        return;
    size_t kept = first;
    for (size_t i = first; i < findings->count; i++)
        if (!findings->items[i]->gpu_only || findings->items[i]->kind == FINDING_WRONG_GPU_VENDOR)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}
