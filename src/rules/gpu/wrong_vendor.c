/* A build for one maker's GPUs, on a machine that has another's. */
#include "base/path.h"
#include "facts/framework_descriptor.h"
#include "facts/gpu_vendor.h"
#include "facts/hip_code.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "rules/gpu/builds.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/plans.h"
#include "rules/wording.h"

/* The advice that `explain` gives a log with this GPU and this framework. */
static const char *shared_advice(const struct rule_context *context, const char *gpu)
{
    const struct framework *framework = context->target->framework;
    const char *when = framework ? str_format(context->arena, "%s uses-%s", gpu, framework->module) : gpu;
    const char *os = facts_platform(context->facts)->os == OS_WINDOWS ? "on-windows" : "on-linux";
    const char *general = NULL;
    table rows = table_load(context->arena, TABLE_CURES);
    EACH (row, &rows) {
        if (!str_eq(row_get(row, "names"), "other-vendor"))
            continue;
        if (str_eq(row_get(row, "when"), when) && !str_has_word(row_get(row, "unless"), os))
            return row_get(row, "advice");
        general = str_eq(row_get(row, "when"), gpu) ? row_get(row, "advice") : general;
    }
    return general;
}

static void offer_for_intel(const struct rule_context *context, struct finding *finding)
{
    const struct framework *framework = context->target->framework;
    const char *index = framework ? framework_descriptor(framework->module)->xpu_index : NULL;
    package_plan plan = {0};
    if (index && !framework->from_conda) {
        package_plan build = plan_of(context->arena, ECOSYSTEM_PYPI, PACKAGE_INSTALL, framework->module);
        build.items[0]->index = index;
        plan_removal(context->arena, framework, &plan);
        plan_build(context->arena, framework, build.items[0], &plan);
    }
    fix_add_plan(context, finding, shared_advice(context, "intel-gpu"), &plan);
}

static void offer_for_amd(const struct rule_context *context, struct finding *finding)
{
    const struct amd_gpu *amd = &context->facts->gpu.amd;
    const char *target = amd->devices.count == 1 ? amd->devices.items[0]->target : NULL;
    if (offer_rocm_release(context, finding, (struct rocm_wish){0}))
        return;
    if (str_eq(row_get(amd_target_row(context->arena, target), "builds"), "dropped"))
        fix_add_advice(context, finding, "use the CPU, or a build for Vulkan: current builds for ROCm have dropped %s",
                       target);
    else if (context->target->framework && str_eq(context->target->framework->module, "torch") &&
             facts_platform(context->facts)->os != OS_WINDOWS)
        fix_add_question(context, finding,
                         "no ROCm build that whyload knows suits this GPU and Python; see what each needs",
                         command_of(context->arena, "whyload match --all", "torch"));
    else
        fix_add_advice(context, finding, "%s", shared_advice(context, "amd-gpu"));
}

void offer_build_for(const struct rule_context *context, struct finding *finding, enum gpu_vendor vendor)
{
    if (vendor == VENDOR_AMD)
        offer_for_amd(context, finding);
    else if (vendor == VENDOR_INTEL)
        offer_for_intel(context, finding);
    else if (context->target->framework)
        offer_other_release(context, finding, false, NULL);
    else
        fix_add_advice(context, finding, "use the program's build for CUDA or Vulkan");
}

static bool is_vendors(struct arena *arena, const char *name, enum gpu_vendor vendor)
{
    if (vendor == VENDOR_NVIDIA)
        return soname_cuda_package(arena, name) || soname_is_driver(name);
    return vendor == VENDOR_AMD && soname_is_rocm(arena, name);
}

/* Returns those that keep the target from starting. */
static request_list take_missing(const struct rule_context *context, enum gpu_vendor vendor, string_list *judged)
{
    request_list fatal = {0};
    EACH (request, &context->load->requests) {
        const char *name = path_name(request->name);
        if (!request_failed(request) || !is_vendors(context->arena, name, vendor) || strings_have(judged, name))
            continue;
        list_add(context->arena, judged, name);
        if (request->need == NEED_START)
            list_add(context->arena, &fatal, request);
    }
    return fatal;
}

void rule_wrong_vendor(const struct rule_context *context, string_list *judged)
{
    const struct target *target = context->target;
    const struct gpu *gpu = &context->facts->gpu;
    enum gpu_vendor built_for = target_vendor(target, context->load);
    enum gpu_vendor here = gpu_vendor_here(gpu);
    if (context->facts->log_context || !gpu->matters || built_for == VENDOR_UNKNOWN || here == VENDOR_UNKNOWN ||
        context_expects_gpu(context))
        return;
    request_list fatal = take_missing(context, built_for, judged);
    /* The frameworks that a script imports are targets too. A library that nobody named may be one of several back
     * ends. */
    bool is_bystander = !target->framework && (target->imports.frameworks.count || target->is_surveyed ||
                                               (target->is_library && !target->is_named));
    if (is_bystander && !fatal.count)
        return;
    const struct request use = {.need = NEED_GPU};
    struct finding *finding =
        finding_add_failure(context, FINDING_WRONG_GPU_VENDOR, fatal.count ? fatal.items[0] : &use,
                            "this build is for %s's %s, but the GPU is %s's", gpu_vendor_name(built_for),
                            gpu_vendor_api(built_for), gpu_vendor_name(here));
    if (fatal.count)
        cite_needs(context, finding, &fatal);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_GPU, "%s", gpu_in_words(context->arena, gpu, here));
    offer_build_for(context, finding, here);
}
