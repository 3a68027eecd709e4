/* The variables that choose AMD's GPUs, and HSA_OVERRIDE_GFX_VERSION, which gives one the name of another. */
#include "rules/gpu/amd/stack.h"

/* The one that the user means to compute on. */
static const struct listed_gpu *first_card(const listed_gpu_list *gpus)
{
    EACH (gpu, gpus)
        if (!gpu->device->is_integrated)
            return gpu;
    return gpus->items[0];
}

/* "10.3.0" for "10.3", for "gfx1030" and for the same in quotes; or null. */
static const char *respelt(struct arena *arena, const char *value)
{
    string_list words = str_words(arena, value, "\"' \t\r\n");
    if (words.count != 1)
        return NULL;
    const char *word = words.items[0];
    const char *const guesses[] = {word, str_format(arena, "%s.0", word), amd_target_version(arena, word),
                                   amd_target_version(arena, str_format(arena, "gfx%s", word))};
    for (size_t i = 0; i < COUNT(guesses); i++)
        if (guesses[i] && amd_override_target(arena, guesses[i]))
            return guesses[i];
    return NULL;
}

/* What was meant, or else the value that this GPU needs with every build. Null if it is best unset. */
static const char *better_override(struct arena *arena, const struct amd_runtime *runtime, const char *value,
                                   const char *target)
{
    const struct row *row = amd_target_row(arena, target);
    const char *const values[] = {respelt(arena, value), row_get(row, "builds") ? NULL : row_get(row, "override")};
    for (size_t i = 0; i < COUNT(values); i++) {
        const char *named = values[i] ? amd_override_target(arena, values[i]) : NULL;
        if (named && !str_eq(named, target) && amd_override_suits(arena, values[i], target) &&
            amd_runtime_knows(arena, runtime, named))
            return values[i];
    }
    return NULL;
}

/* Up to ROCm 5.2, the last that does not know gfx1100, the RX 5000 series ran the code of the RX 6000. */
static bool is_misnamed(struct arena *arena, const struct amd_runtime *runtime, const struct listed_gpu *gpu)
{
    const char *own = gpu->device->target;
    if (str_starts(own, "gfx101") && str_eq(gpu->target, "gfx1030") && !amd_runtime_knows(arena, runtime, "gfx1100"))
        return false;
    const char *value = amd_target_version(arena, gpu->target);
    return own && gpu->target && !str_eq(own, gpu->target) && !(value && amd_override_suits(arena, value, own));
}

static const struct amd_slip *mend_override(struct arena *arena, struct amd_slip *slip,
                                            const struct amd_runtime *runtime, const struct listed_gpu *gpu)
{
    const char *own = amd_override_variable(arena, &slip->amd, runtime, gpu->device);
    slip->variable = slip->mend_variable = slip->variable ? slip->variable : own;
    if (str_eq(own, slip->variable))
        slip->mend_value = better_override(arena, runtime, amd_variable(&slip->amd, own), gpu->device->target);
    return slip;
}

/* The override is for every GPU. If it suits the card, the others are hidden. */
static const struct amd_slip *find_misnamed(struct arena *arena, struct amd_slip *slip,
                                            const struct amd_runtime *runtime)
{
    const struct listed_gpu *card = first_card(&slip->listing.gpus);
    if (is_misnamed(arena, runtime, card)) {
        slip->misnamed = card;
        return mend_override(arena, slip, runtime, card);
    }
    string_list rest = {0};
    EACH (gpu, &slip->listing.gpus)
        if (!is_misnamed(arena, runtime, gpu))
            list_add(arena, &rest, str_format(arena, "%u", gpu->index));
        else if (!slip->misnamed)
            slip->misnamed = gpu;
    if (!slip->misnamed || !runtime->is_hip)
        return NULL;
    slip->variable = amd_override_variable(arena, &slip->amd, runtime, slip->misnamed->device);
    slip->mend_variable = amd_variable_name(AMD_HIP_VISIBLE);
    slip->mend_value = strings_join(arena, &rest, ",");
    return slip;
}

const struct amd_slip *amd_find_slip(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime)
{
    struct amd_slip *slip = NEW(arena, struct amd_slip, .amd = *amd, .listing = amd_list_gpus(arena, amd, runtime));
    enum amd_step step = slip->listing.emptied_by;
    slip->variable = slip->mend_variable = slip->listing.variable;
    if (step == AMD_STEP_NONE)
        return find_misnamed(arena, slip, runtime);
    if (step == AMD_STEP_ROCR || step == AMD_STEP_HIP)
        return slip;
    if (step != AMD_STEP_OVERRIDE && step != AMD_STEP_UNKNOWN)
        return NULL;
    const struct listed_gpu *card = first_card(&slip->listing.before);
    bool is_runtime_old = step == AMD_STEP_UNKNOWN && !is_misnamed(arena, runtime, card) &&
                          (!amd_runtime_knows(arena, runtime, card->device->target) ||
                           !amd_override_variable(arena, amd, runtime, card->device));
    return is_runtime_old ? NULL : mend_override(arena, slip, runtime, card);
}

static const char *why_list_hides(struct arena *arena, const struct amd_slip *slip)
{
    const char *value = amd_variable(&slip->amd, slip->variable);
    const char *first = str_until(arena, value, ",");
    size_t count = slip->listing.before.count;
    if (!*value)
        return "is empty";
    if (slip->listing.emptied_by == AMD_STEP_ROCR && str_has(value, ",,"))
        return "has an empty entry";
    if (!*first || first[strspn(first, "0123456789")] || (*first == '0' && first[1]))
        return str_format(arena, "starts with '%s', the name of no GPU here", first);
    const char *numbers = count == 1 ? "0" : str_format(arena, "0 to %zu", count - 1);
    if (slip->listing.emptied_by == AMD_STEP_HIP && amd_variable(&slip->amd, amd_variable_name(AMD_ROCR_VISIBLE)))
        return str_format(arena, "asks for GPU %s, but what %s leaves is numbered %s", first,
                          amd_variable_name(AMD_ROCR_VISIBLE), numbers);
    return str_format(arena, "asks for GPU %s, but %s %s", first,
                      count == 1 ? "the only one here is" : "those here are", numbers);
}

static void explain_list(const struct rule_context *context, const struct amd_stack *stack, const struct amd_slip *slip)
{
    struct arena *arena = context->arena;
    struct finding *finding = amd_finding(context, stack, FINDING_GPU_HIDDEN, "%s %s; that hides every GPU",
                                          slip->variable, why_list_hides(arena, slip));
    finding->variable = slip->variable;
    bool is_filtered =
        slip->listing.emptied_by == AMD_STEP_HIP && amd_variable(&slip->amd, amd_variable_name(AMD_ROCR_VISIBLE));
    fix_add_setting(context, finding,
                    is_filtered ? "unset it, and leave the choice to ROCR_VISIBLE_DEVICES"
                                : "unset it, unless a scheduler set it: then ask the scheduler for a GPU",
                    slip->variable, NULL);
    if (!str_eq(slip->variable, amd_variable_name(AMD_CUDA_VISIBLE)))
        return;
    evidence_add(arena, &finding->evidence, EVIDENCE_NOTE, "HIP reads it while HIP_VISIBLE_DEVICES is not set");
    fix_add_setting(context, finding, "keep it for CUDA, and give HIP a choice of its own",
                    amd_variable_name(AMD_HIP_VISIBLE),
                    str_format(arena, "%u", first_card(&slip->listing.before)->index));
}

static void offer_mend(const struct rule_context *context, struct finding *finding, const struct amd_slip *slip)
{
    finding->variable = slip->variable;
    const char *summary = slip->mend_value ? "give it the value that suits this GPU" : "unset it";
    if (!str_eq(slip->variable, slip->mend_variable))
        summary = "leave only the GPUs that it suits";
    fix_add_setting(context, finding, summary, slip->mend_variable, slip->mend_value);
}

static void explain_bad_override(const struct rule_context *context, const struct amd_stack *stack,
                                 const struct amd_slip *slip)
{
    const char *value = amd_variable(&slip->amd, slip->variable);
    const char *named = amd_override_target(context->arena, value);
    const char *why = named    ? str_format(context->arena, "names %s, which this ROCm does not know", named)
                      : *value ? str_format(context->arena, "is '%s', not three numbers such as 10.3.0", value)
                               : "is empty";
    offer_mend(context,
               amd_finding(context, stack, FINDING_GPU_HIDDEN, "%s %s; that hides every GPU", slip->variable, why),
               slip);
}

static void explain_misnamed(const struct rule_context *context, const struct amd_stack *stack,
                             const struct amd_slip *slip)
{
    struct arena *arena = context->arena;
    const struct listed_gpu *gpu = slip->misnamed;
    struct finding *finding = amd_finding(
        context, stack, FINDING_GPU_ARCH_UNSUPPORTED, "%s=%s gives %s the code of %s, which it cannot run",
        slip->variable, amd_variable(&slip->amd, slip->variable), amd_device_in_words(arena, gpu->device), gpu->target);
    bool is_used = gpu == slip->listing.gpus.items[0] || gpu == first_card(&slip->listing.gpus);
    bool is_sure = stack->runtime.is_hip && is_used;
    finding->severity = is_sure ? finding->severity : SEVERITY_WARNING;
    finding_set_loss(finding,
                     str_format(arena, "%s %s crash on the GPU",
                                context->target && stack->runtime.is_hip ? context->target->title : "programs for ROCm",
                                is_sure ? "will" : "may"));
    evidence_add(arena, &finding->evidence, EVIDENCE_NOTE,
                 "ROCm takes the value on trust, and rocminfo shows the false name");
    offer_mend(context, finding, slip);
}

/* HIP ignores the entries that are too many, but PyTorch reads both lists itself. */
static void explain_long_list(const struct rule_context *context, const struct amd_stack *stack)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target ? context->target->framework : NULL;
    const char *inner = amd_variable_name(AMD_HIP_VISIBLE);
    const char *outer = amd_variable_name(AMD_ROCR_VISIBLE);
    const char *chosen = amd_variable(&stack->amd, inner);
    const char *left = amd_variable(&stack->amd, outer);
    if (!framework || !framework->compares_gpu_lists || !chosen || !left ||
        str_split(arena, chosen, ",").count <= str_split(arena, left, ",").count)
        return;
    struct finding *finding =
        amd_finding(context, stack, FINDING_GPU_HIDDEN, "%s lists more GPUs than %s leaves", inner, outer);
    finding->variable = inner;
    finding_set_loss(finding, str_format(arena, "%s will fail when it counts the GPUs", context->target->title));
    fix_add_setting(context, finding, str_format(arena, "unset it, and leave the choice to %s", outer), inner, NULL);
}

void rule_amd_variables(const struct rule_context *context, const struct amd_stack *stack)
{
    EACH (slip, &stack->slips) {
        if (slip->misnamed)
            explain_misnamed(context, stack, slip);
        else if (slip->listing.emptied_by == AMD_STEP_ROCR || slip->listing.emptied_by == AMD_STEP_HIP)
            explain_list(context, stack, slip);
        else
            explain_bad_override(context, stack, slip);
    }
    explain_long_list(context, stack);
}
