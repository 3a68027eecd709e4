#include "rules/gpu/amd/stack.h"

#include "base/path.h"
#include "base/version.h"
#include "facts/gpu_vendor.h"
#include "facts/soname.h"
#include "rules/gpu/amd/code.h"

enum { MOST_SLIPS = 8 };

static const struct request *request_for(const struct load *load, const char *start)
{
    if (load)
        EACH (request, &load->requests)
            if (request->need <= NEED_GPU && str_starts(path_name(request->name), start))
                return request;
    return NULL;
}

/* The machine once its driver is loaded and its device nodes open. */
static struct amd_gpu within_reach(struct arena *arena, const struct gpu *gpu)
{
    struct amd_gpu amd = gpu->amd;
    amd.kfd = NULL;
    amd.devices = (amd_device_list){0};
    bool was_given_some = false;
    EACH (device, &gpu->amd.devices)
        was_given_some |= device->render && !node_is_withheld(device->render);
    EACH (device, &gpu->amd.devices) {
        struct amd_device *copy = arena_copy(arena, device, sizeof *device);
        copy->render = was_given_some && device->render && node_is_withheld(device->render) ? device->render : NULL;
        list_add(arena, &amd.devices, copy);
    }
    EACH (card, &gpu->bus) {
        const char *target = card->vendor == VENDOR_AMD ? row_get(amd_pci_row(arena, card->id), "target") : NULL;
        if (target && !gpu->amd.devices.count && !gpu->amd.malformed)
            list_add(arena, &amd.devices,
                     NEW(arena, struct amd_device, .target = str_format(arena, "gfx%s", target),
                         .is_integrated = card->kind != PCI_GPU_CARD, .node = (unsigned)amd.devices.count + 1,
                         .address = card->address));
    }
    return amd;
}

static void mend(struct arena *arena, const struct gpu *gpu, struct amd_stack *stack)
{
    stack->amd = within_reach(arena, gpu);
    /* Without the whole topology, a UUID or a number may be right. */
    bool is_counted = gpu->amd.devices.count && !gpu->amd.malformed;
    stack->amd.assumed_devices |= !is_counted;
    const struct amd_slip *slip = NULL;
    while (stack->slips.count < MOST_SLIPS && (slip = amd_find_slip(arena, &stack->amd, &stack->runtime))) {
        list_add(arena, &stack->slips, slip);
        stack->amd = amd_with_variable(arena, &stack->amd, slip->mend_variable, slip->mend_value);
    }
    struct amd_listing listing = amd_list_gpus(arena, &stack->amd, &stack->runtime);
    stack->gpus = listing.gpus.count ? listing.gpus : listing.before;
}

struct amd_stack amd_stack_of(const struct rule_context *context)
{
    const struct request *hip = request_for(context->load, "libamdhip64");
    const struct request *hsa = request_for(context->load, "libhsa-runtime64");
    struct amd_stack stack = {
        .hip = hip ? hip->object : NULL, .hsa = hsa ? hsa->object : NULL, .runtime = {.is_hip = hip || !hsa}};
    if (hip || hsa)
        stack.order = (hip ? hip : hsa)->order;
    if (hip)
        stack.runtime.release = version_prefix(
            context->arena, soname_version(stack.hip && stack.hip->soname ? stack.hip->soname : hip->name), 1);
    if (context->target && context->target->hsa)
        stack.runtime.hsa = *context->target->hsa;
    stack.listing = amd_list_gpus(context->arena, &context->facts->gpu.amd, &stack.runtime);
    mend(context->arena, &context->facts->gpu, &stack);
    return stack;
}

struct finding *amd_finding(const struct rule_context *context, const struct amd_stack *stack, enum finding_kind kind,
                            const char *format, ...)
{
    const struct request request = {.order = stack->order, .need = NEED_GPU};
    va_list arguments;
    va_start(arguments, format);
    const char *cause = str_vformat(context->arena, format, arguments);
    va_end(arguments);
    /* With nothing installed that uses ROCm, the card may be there just for games. */
    enum severity severity = context->facts->gpu.demanded ? SEVERITY_ERROR : SEVERITY_WARNING;
    struct finding *finding = context->target ? finding_add_failure(context, kind, &request, "%s", cause)
                                              : finding_add(context, kind, severity, "%s", cause);
    if (!context->target)
        finding_set_loss(finding, "ROCm will not work");
    finding->gpu_only = true;
    finding->vendor = VENDOR_AMD;
    return finding;
}

void rule_amd_stack(const struct rule_context *context)
{
    if (!context_expects_gpu(context) || context->facts->log_context)
        return;
    struct amd_stack stack = amd_stack_of(context);
    rule_amd_driver(context, &stack);
    rule_amd_variables(context, &stack);
    struct facts facts = *context->facts;
    struct rule_context mended = *context;
    facts.gpu.amd = stack.amd;
    mended.facts = &facts;
    rule_amd_code(&mended, &stack);
    rule_amd_runtime_age(&mended, &stack);
    rule_turned_off(context, stack.order);
}

static const char *listed_in_words(struct arena *arena, const struct listed_gpu *gpu)
{
    const char *name = amd_device_in_words(arena, gpu->device);
    return gpu->target && !str_eq(gpu->target, gpu->device->target)
               ? str_format(arena, "%s, taken for %s", name, gpu->target)
               : name;
}

/* In the runtime's order, since programs take the first. */
static void cite_gpus(const struct rule_context *context, const listed_gpu_list *gpus, struct summary *summary)
{
    struct arena *arena = context->arena;
    for (size_t first = 0, end = 0; first < gpus->count; first = end) {
        const char *words = listed_in_words(arena, gpus->items[first]);
        while (end < gpus->count && str_eq(words, listed_in_words(arena, gpus->items[end])))
            end++;
        evidence_add(arena, &summary->evidence, EVIDENCE_GPU, "%s%s%s",
                     end - first > 1 ? str_format(arena, "%zu of ", end - first) : "", words,
                     context->facts->gpu.amd.assumed_devices ? ", assumed present" : "");
    }
}

void cite_amd_stack(const struct rule_context *context, struct summary *summary)
{
    if (!context_expects_gpu(context))
        return;
    struct amd_stack stack = amd_stack_of(context);
    cite_gpus(context, &stack.listing.gpus, summary);
    cite_amd_code(context, &stack, summary);
}

void rule_amd_machine(const struct rule_context *context)
{
    const struct facts *facts = context->facts;
    bool is_judged = false;
    EACH (target, &facts->targets)
        is_judged |= target_uses_vendor(target, target->load, VENDOR_AMD);
    if (is_judged || !facts->gpu.matters || !(facts->survey || facts->gpu.demanded) ||
        gpu_vendor_here(&facts->gpu) != VENDOR_AMD)
        return;
    struct amd_stack stack = amd_stack_of(context);
    rule_amd_driver(context, &stack);
    rule_amd_variables(context, &stack);
    if (!stack.listing.gpus.count || stack.slips.count || facts->gpu.amd.malformed)
        return;
    bool is_current = false;
    EACH (gpu, &stack.listing.gpus)
        is_current |= !str_eq(row_get(amd_target_row(context->arena, gpu->target), "builds"), "dropped");
    struct summary *summary =
        NEW(context->arena, struct summary,
            .title = is_current ? "a build for ROCm would find a GPU here"
                                : "the driver shows a GPU, but most current builds for ROCm have dropped it");
    cite_gpus(context, &stack.listing.gpus, summary);
    list_add(context->arena, &context->diagnosis->summaries, summary);
}
