/* A Python framework, apart from its libraries. */
#include "rules/install.h"
#include "rules/wording.h"

static void explain_absence(const struct judge *judge)
{
    const struct python *python = judge->target->python;
    struct finding *finding = judge_finding(judge, "python-module-missing", SEVERITY_ERROR,
                                            "%s is not installed for %s", judge->target->label, python->program);
    evidence_add(judge->arena, &finding->evidence, "searched", "the path of Python %s: %s", python->version,
                 strings_join(judge->arena, &python->path, ", "));
    string_list command = install_command(judge, false, "tensorflow[and-cuda]");
    judge_suggest(judge, finding,
                  "if it is in another environment, activate that, or name its interpreter with --python");
    judge_advise(judge, finding, "install it", command, false);
}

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
    evidence_add(judge->arena, &finding->evidence, "saw", "is_cuda_build is false in %s/python/platform/build_info.py",
                 judge->target->framework->folder);
    judge_suggest(
        judge, finding,
        "replace it with a build for CUDA: tensorflow[and-cuda] from pip, or tensorflow-gpu from conda-forge");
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
    if (target->module_missing && !target->unknowns.count)
        explain_absence(judge);
    if (target->framework && !target->framework->gpu_build && !judge->load->unknowns.count && judge->facts->gpu.matters)
        explain_cpu_build(judge);
    if (target->framework && target->framework->python && !str_eq(target->framework->python, target->python->version))
        explain_other_python(judge);
    note_tensorrt(judge);
}
