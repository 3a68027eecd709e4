/* A machine with no GPU is not broken. Faults that would only stop the use of a GPU are merged into one note. */
#include "facts/gpu_vendor.h"
#include "rules/log/log.h"
#include "rules/wording.h"

static void cite_waiting(const struct rule_context *context, struct finding *note, const struct finding *folded)
{
    const char *which = folded->libraries.count ? strings_phrase(context->arena, &folded->libraries, 3) : folded->cause;
    evidence_add(context->arena, &note->evidence, EVIDENCE_WAITS, "%s: %s", finding_id(folded), which);
}

/* That of the first GPU build. */
static enum gpu_vendor vendor_missed(const struct facts *facts)
{
    EACH (target, &facts->targets)
        if (target_vendor(target, target->load) != VENDOR_UNKNOWN)
            return target_vendor(target, target->load);
    return VENDOR_NVIDIA;
}

/* Beside an integrated GPU, --require-gpu would ask for that one. */
static void offer_full_view(const struct rule_context *context, struct finding *note, bool has_integrated)
{
    bool is_nvidia = note->vendor == VENDOR_NVIDIA;
    if (has_integrated) {
        fix_add_advice(context, note, "to see them in full, name that machine's %s",
                       is_nvidia ? "driver with --driver VERSION" : "GPU with --gpu NAME");
        return;
    }
    string_list command = context->facts->arguments;
    list_add(context->arena, &command, "--require-gpu");
    fix_add_question(context, note,
                     is_nvidia ? "see them in full; with --driver VERSION instead, a driver is assumed present"
                               : "see them in full",
                     command);
}

/* Intel's driver is judged only together with a build for it. */
static void doubt_unused_gpu(const struct rule_context *context)
{
    const struct facts *facts = context->facts;
    EACH (target, &facts->targets)
        if (target_vendor(target, target->load) != VENDOR_UNKNOWN)
            return;
    if (facts->gpu.demanded && gpu_vendor_here(&facts->gpu) == VENDOR_INTEL)
        unknown_add(context,
                    str_format(context->arena, "whether the only GPU here, %s, can compute: nothing is built for it",
                               gpu_in_words(context->arena, &facts->gpu, VENDOR_INTEL)),
                    command_of(context->arena, "clinfo -l", NULL), true);
}

void rule_gpu_absent(const struct rule_context *context)
{
    if (!context->facts->gpu.matters)
        return;
    doubt_unused_gpu(context);
    if (context_expects_gpu(context))
        return;
    finding_list all = context->diagnosis->findings;
    context->diagnosis->findings = (finding_list){0};
    struct finding *note = finding_add(context, FINDING_GPU_ABSENT, SEVERITY_NOTE, "no GPU");
    EACH (finding, &all) {
        if (!finding->gpu_only)
            list_add(context->arena, &context->diagnosis->findings, finding);
        else if (finding->severity == SEVERITY_ERROR && finding->kind != FINDING_DRIVER_MISSING &&
                 finding->kind != FINDING_CONTAINER_NO_GPU)
            cite_waiting(context, note, finding); /* a machine with a GPU has a driver of its own */
    }
    size_t waiting = note->evidence.count;
    note->vendor = vendor_missed(context->facts);
    note->cause = words_for_no_gpu(context->arena, context->facts->system.is_image, note->vendor, waiting);
    for (enum gpu_vendor vendor = VENDOR_AMD; vendor <= VENDOR_INTEL; vendor++)
        if (gpu_has_any(&context->facts->gpu, vendor))
            evidence_add(context->arena, &note->evidence, EVIDENCE_HAS, "%s, which nothing asks for",
                         gpu_in_words(context->arena, &context->facts->gpu, vendor));
    if (waiting)
        offer_full_view(context, note, note->evidence.count > waiting);
}

void rule_log_gpu_absent(const struct rule_context *context)
{
    finding_list all = context->diagnosis->findings;
    struct finding *note = NULL;
    if (context_expects_gpu(context))
        return;
    context->diagnosis->findings = (finding_list){0};
    EACH (finding, &all) {
        if (!finding->gpu_only || finding->severity == SEVERITY_NOTE) {
            list_add(context->arena, &context->diagnosis->findings, finding);
            continue;
        }
        if (!note)
            note = finding_add(context, FINDING_GPU_ABSENT, SEVERITY_NOTE,
                               "the text shows no NVIDIA GPU, and without one its complaints about CUDA are harmless");
        if (finding->evidence.count && finding->evidence.items[0]->quote)
            list_add(context->arena, &note->evidence, finding->evidence.items[0]);
    }
    if (note)
        fix_add_advice(context, note, "if that machine has one, add --require-gpu to see why it is not used");
}
