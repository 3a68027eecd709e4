/* A Python framework, apart from its libraries. */

#include "facts/gpu_vendor.h"
#include "rules/gpu/builds.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/wording.h"

static void explain_other_python(const struct rule_context *context)
{
    const struct target *target = context->target;
    struct finding *finding =
        finding_add(context, FINDING_PYTHON_ABI_MISMATCH, SEVERITY_ERROR, "is built for another Python: %s, not %s",
                    target->framework->python, target->python->version);
    finding_blame_target(context, finding);
    finding->loss = str_format(context->arena, "%s will not import", words_for_victim(context, finding));
    evidence_add(context->arena, &finding->evidence, EVIDENCE_FOUND, "%s, on the path of %s", target->framework->folder,
                 target->python->program);
    fix_add_advice(context, finding, "use Python %s, or take that folder off PYTHONPATH and install it for this one",
                   target->framework->python);
}

static void explain_cpu_build(const struct rule_context *context)
{
    enum gpu_vendor here = context->facts->log_context ? VENDOR_UNKNOWN : gpu_vendor_here(&context->facts->gpu);
    here = here == VENDOR_UNKNOWN ? VENDOR_NVIDIA : here;
    struct finding *finding =
        finding_add(context, FINDING_CPU_ONLY_BUILD, context->target->is_named ? SEVERITY_ERROR : SEVERITY_NOTE,
                    "this build has no %s support", gpu_vendor_api(here));
    finding->loss = str_format(context->arena, "%s will not use the GPU", context->target->title);
    finding->gpu_only = true;
    if (here == VENDOR_NVIDIA)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "%s", context->target->framework->why_no_gpu);
    else
        evidence_add(context->arena, &finding->evidence, EVIDENCE_GPU, "%s",
                     gpu_in_words(context->arena, &context->facts->gpu, here));
    offer_build_for(context, finding, here);
}

static void explain_mismatch(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    struct finding *finding = stack_finding(context, FINDING_CUDA_MIXED_VERSIONS, 0, NULL, "%s", framework->mismatch);
    fix_add_install(context, finding, "install them together", ECOSYSTEM_PYPI, framework->cuda_extra);
}

static void note_needed_call(const struct rule_context *context)
{
    struct finding *note = finding_add(
        context, FINDING_LIBRARY_OFF_PATH, SEVERITY_NOTE,
        "%s finds NVIDIA's wheels only if your code calls %s before it makes a session; whyload assumes that it does",
        context->target->title, context->target->framework->needs_call);
    note->gpu_only = true;
}

static void note_tensorrt(const struct rule_context *context)
{
    string_list missing = {0};
    EACH (request, &context->load->requests)
        if (request_failed(request) && str_eq(request->purpose, "TensorRT"))
            list_add(context->arena, &missing, request->name);
    if (!missing.count)
        return;
    struct finding *note = finding_add(
        context, FINDING_NOISE_TENSORRT, SEVERITY_NOTE,
        "TensorRT is not installed, and TensorFlow's warning about it is harmless: training does not use it");
    note->libraries = missing;
    note->gpu_only = true;
}

void rule_turned_off(const struct rule_context *context, size_t order)
{
    const char *setting = context->target->framework ? context->target->framework->turned_off : NULL;
    if (!setting)
        return;
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_SET, str_until(context->arena, setting, "="), NULL);
    fix_add(context, stack_finding(context, FINDING_GPU_HIDDEN, order, NULL, "%s keeps it off the GPU", setting),
            "unset it", actions, false);
}

void rule_framework(const struct rule_context *context)
{
    const struct target *target = context->target;

    if (target->framework && !target->framework->gpu_build && !context->load->unknowns.count &&
        context->facts->gpu.matters)
        explain_cpu_build(context);
    if (target->framework && target->framework->python && !str_eq(target->framework->python, target->python->version))
        explain_other_python(context);
    if (target->framework && target->framework->mismatch && context->facts->gpu.matters)
        explain_mismatch(context);
    if (target->framework && target->framework->needs_call)
        note_needed_call(context);
    note_tensorrt(context);
}
