/* A Python framework, apart from its libraries. */

#include "rules/install.h"
#include "rules/stack.h"
#include "rules/wording.h"

static void explain_other_python(const struct judge *judge)
{
    const struct target *target = judge->target;
    struct finding *finding =
        judge_finding(judge, "python-abi-mismatch", SEVERITY_ERROR, "it is built for another Python: %s, not %s",
                      target->framework->python, target->python->version);
    finding->loss = str_format(judge->arena, "%s will not import", target->title);
    evidence_add(judge->arena, &finding->evidence, "found", "%s, on the path of %s", target->framework->folder,
                 target->python->program);
    judge_suggest(judge, finding, "use Python %s, or take that folder off PYTHONPATH and install it for this one",
                  target->framework->python);
}

static void explain_cpu_build(const struct judge *judge)
{
    struct finding *finding =
        judge_finding(judge, "cpu-only-build", judge->target->is_named ? SEVERITY_ERROR : SEVERITY_NOTE,
                      "this build has no CUDA support");
    finding->loss = str_format(judge->arena, "%s will not use the GPU", judge->target->title);
    finding->gpu_only = true;
    evidence_add(judge->arena, &finding->evidence, "saw", "%s", judge->target->framework->why_no_gpu);
    offer_other_release(judge, finding, false, NULL);
}

static void explain_mismatch(const struct judge *judge)
{
    const struct framework *framework = judge->target->framework;
    struct finding *finding = stack_finding(judge, "cuda-mixed-versions", 0, NULL, "%s", framework->mismatch);
    judge_advise(judge, finding, "install them together",
                 framework->cuda_extra ? install_command(judge, false, framework->cuda_extra) : (string_list){0},
                 false);
}

static void note_needed_call(const struct judge *judge)
{
    struct finding *note = judge_finding(
        judge, "library-off-path", SEVERITY_NOTE,
        "%s finds NVIDIA's wheels only if your code calls %s before it makes a session; that is taken as done",
        judge->target->title, judge->target->framework->needs_call);
    note->gpu_only = true;
}

static void note_tensorrt(const struct judge *judge)
{
    string_list missing = {0};
    EACH (request, &judge->load->requests)
        if (request_failed(request) && str_eq(request->purpose, "TensorRT"))
            list_add(judge->arena, &missing, request->name);
    if (!missing.count)
        return;
    struct finding *note = judge_finding(
        judge, "noise-tensorrt", SEVERITY_NOTE,
        "TensorRT is not installed, and TensorFlow's warning about it is harmless: training does not use it");
    note->libraries = missing;
    note->gpu_only = true;
}

void rule_framework(const struct judge *judge)
{
    const struct target *target = judge->target;

    if (target->framework && !target->framework->gpu_build && !judge->load->unknowns.count && judge->facts->gpu.matters)
        explain_cpu_build(judge);
    if (target->framework && target->framework->python && !str_eq(target->framework->python, target->python->version))
        explain_other_python(judge);
    if (target->framework && target->framework->mismatch && judge->facts->gpu.matters)
        explain_mismatch(judge);
    if (target->framework && target->framework->needs_call)
        note_needed_call(judge);
    note_tensorrt(judge);
}
