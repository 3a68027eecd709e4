/* A Python framework, apart from its libraries. */

#include "base/version.h"
#include "facts/framework_descriptor.h"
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

/* TensorFlow 2.10 has wheels up to Python 3.10, and was built against NumPy 1. */
static void offer_last_for_windows(const struct rule_context *context, struct finding *finding, const char *last)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const char *requirements = str_format(arena, "%s==%s.* numpy<2", framework->module, last);
    if (version_at_least(context->target->python->version, "3.11") || framework->from_conda) {
        fix_add_advice(context, finding, "install %s==%s.* and numpy<2 in a new environment with Python 3.10",
                       framework->module, last);
        return;
    }
    package_plan plan = {0};
    struct package_step *removal = plan_add(arena, &plan, ECOSYSTEM_PYPI, PACKAGE_REMOVE);
    EACH (package, &framework->installed)
        if (str_has_word("tensorflow tensorflow-cpu tensorflow-intel", package->name))
            step_add(arena, removal, package->name, NULL);
    list_add(arena, &plan, plan_of(arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, requirements).items[0]);
    fix_add_plan(context, finding,
                 str_format(arena, "use release %s; whyload then names the CUDA libraries that it needs", last), &plan);
}

/* Returns whether no build of this release has CUDA on Windows. */
static bool explain_none_for_windows(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    const struct framework_descriptor *descriptor = framework_descriptor(framework->module);
    const char *last = descriptor->last_windows_gpu;
    const char *release = version_prefix(context->arena, framework->version, 2);
    if (!descriptor->lacks_windows_gpu && (!last || !release || version_at_least(last, release)))
        return false;
    bool is_wanted = context->target->is_named || context->facts->gpu.demanded;
    struct finding *finding =
        finding_add(context, FINDING_PLATFORM_UNSUPPORTED, is_wanted ? SEVERITY_ERROR : SEVERITY_NOTE,
                    "it has no GPU support on Windows%s%s", last ? " after release " : "", last ? last : "");
    finding->loss = str_format(context->arena, "%s will not use the GPU", context->target->title);
    finding->gpu_only = true;
    fix_add_command(context, finding,
                    str_format(context->arena, "run it in WSL2, and install %s there; the driver stays in Windows",
                               last ? "tensorflow[and-cuda]" : "jax[cuda12]"),
                    command_of(context->arena, "wsl --install", NULL), false);
    if (last)
        offer_last_for_windows(context, finding, last);
    return true;
}

/* Then the build for the CPU is only the symptom. */
static bool gpu_build_is_overwritten(const struct rule_context *context)
{
    EACH (finding, &context->diagnosis->findings)
        if (finding->kind == FINDING_PACKAGE_CONFLICT && finding->gpu_only &&
            strings_have(&finding->targets, context->target->label))
            return true;
    return false;
}

static void explain_cpu_build(const struct rule_context *context)
{
    enum gpu_vendor here = context->facts->log_context ? VENDOR_UNKNOWN : gpu_vendor_here(&context->facts->gpu);
    here = here == VENDOR_UNKNOWN ? VENDOR_NVIDIA : here;
    if (here == VENDOR_NVIDIA && gpu_build_is_overwritten(context))
        return;
    bool is_on_windows = here == VENDOR_NVIDIA && context->load->is_windows && !context->facts->log_context;
    if (is_on_windows && explain_none_for_windows(context))
        return;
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
    const char *last = framework_descriptor(context->target->framework->module)->last_windows_gpu;
    if (is_on_windows && last)
        offer_last_for_windows(context, finding, last);
    else
        offer_build_for(context, finding, here);
}

static void explain_mismatch(const struct rule_context *context)
{
    const struct framework *framework = context->target->framework;
    struct finding *finding = stack_finding(context, FINDING_CUDA_MIXED_VERSIONS, 0, NULL, "%s", framework->mismatch);
    fix_add_install(context, finding, "install them together", ECOSYSTEM_PYPI, framework->cuda_extra);
}

/* Without NVRTC there is a finding already, and its cure brings the headers too. */
static void check_headers(const struct rule_context *context)
{
    struct arena *arena = context->arena;
    const struct framework *framework = context->target->framework;
    const struct missing_headers *missing = framework->missing_headers;
    const struct object *nvrtc = missing && framework->cuda ? stack_object(context, "libnvrtc.so") : NULL;
    if (!nvrtc)
        return;
    struct finding *finding = stack_finding(context, FINDING_COMPILER_MISSING, nvrtc->request->order,
                                            "a kernel is compiled", "it does not find CUDA's headers");
    evidence_add(arena, &finding->evidence, EVIDENCE_SEARCHED, "for include/cuda_runtime.h in NVIDIA's wheels%s%s",
                 missing->searched.count ? ", and below " : "", strings_join(arena, &missing->searched, ", "));
    const char *release = version_prefix(arena, query_cuda_file(context, nvrtc->real_path)->version, 2);
    advise_headers(context, finding, release ? release : version_prefix(arena, framework->cuda, 1));
    if (!missing->spare)
        return;
    action_list actions = {0};
    action_add(arena, &actions, ACTION_SET, "CUDA_PATH", missing->spare);
    fix_add(context, finding, "name the toolkit that has them", actions, false);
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

    bool lacks_cuda = target->framework && !target->framework->gpu_build && context->facts->gpu.matters;
    if (lacks_cuda && target->framework->other_gpu_api)
        unknown_add(context,
                    str_format(context->arena, "whether %s finds a GPU: whyload does not check %s", target->title,
                               target->framework->other_gpu_api),
                    command_of(context->arena, "dxdiag", NULL), context->facts->gpu.demanded);
    else if (lacks_cuda && (context->load->is_windows || !context->load->unknowns.count))
        explain_cpu_build(context);
    if (target->framework && target->framework->python && !str_eq(target->framework->python, target->python->version))
        explain_other_python(context);
    if (target->framework && target->framework->mismatch && context->facts->gpu.matters)
        explain_mismatch(context);
    if (target->framework && target->framework->needs_call && !context->load->is_windows)
        note_needed_call(context);
    if (target->framework && context->facts->gpu.matters)
        check_headers(context);
    note_tensorrt(context);
}
