/* NVIDIA's driver library is not there. */
#include "facts/kernels.h"
#include "rules/gpu/nvidia/stack.h"
#include "rules/install.h"
#include "rules/loader/causes.h"
#include "rules/wording.h"

static const char *driver_advice(const struct facts *facts)
{
    const struct system *system = &facts->system;
    if (facts_platform(facts)->os == OS_WINDOWS)
        return "install NVIDIA's driver; CUDA, pip and conda do not bring one";
    if (facts_platform(facts)->notebook == NOTEBOOK_HOSTED)
        return "give the notebook a GPU, in its runtime or accelerator settings, and run it again";
    if (system->is_wsl)
        return "install or update the NVIDIA driver in Windows, then run `wsl --shutdown` there; never install one "
               "inside WSL";
    if (system->container)
        return "start the container with `--gpus all`: the driver comes from the host, never from the image";
    return "install NVIDIA's driver from your distribution and reboot; CUDA, pip and conda do not bring one";
}

void advise_driver_part(const struct rule_context *context, struct finding *finding, const char *name)
{
    const struct facts *facts = context->facts;
    bool is_core = str_starts(name, "libcuda.");
    bool driver_runs =
        facts->gpu.module.version || (facts->log_context && log_first_match(facts->log_context, "driver-works"));
    if (facts->system.container || (facts->system.is_image && !facts->gpu.sign))
        fix_add_advice(context, finding, "%s%s. %s comes from the host's driver, never from the image",
                       how_to_pass_in(facts->system.container),
                       is_core ? "" : "; also set NVIDIA_DRIVER_CAPABILITIES=all", name);
    else if ((is_core && !driver_runs) || facts->system.is_wsl || facts_platform(facts)->os == OS_WINDOWS ||
             facts_platform(facts)->notebook == NOTEBOOK_HOSTED)
        fix_add_command(context, finding, driver_advice(facts), (string_list){0}, true);
    else
        fix_add_command(context, finding,
                        str_format(context->arena,
                                   "install the part of NVIDIA's driver that has %s, in the same release as the rest",
                                   name),
                        (string_list){0}, true);
}

static void advise_driver(const struct rule_context *context, struct finding *finding)
{
    const struct facts *facts = context->facts;
    if (facts->gpu.sign)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "%s, so this machine has a GPU",
                     facts->gpu.sign);
    evidence_add(
        context->arena, &finding->evidence, EVIDENCE_NOTE,
        "CUDA reports this as error 35, \"driver version is insufficient\", although there is no driver at all");
    const struct device *held = cite_other_owner(context, finding);
    const char *last =
        facts->gpu.devices.count
            ? row_get(capability_row(context->arena, facts->gpu.devices.items[0]->capability), "last_driver")
            : NULL;
    fix_add_command(
        context, finding,
        str_format(context->arena, "%s%s%s", driver_advice(facts),
                   last ? str_format(context->arena, ". Branch %s is the last for this GPU", last) : "",
                   held ? str_format(context->arena, ". Also %s", how_to_release(context->arena, held)) : ""),
        (string_list){0}, true);
    if (!facts->gpu.sign && !facts->log_context)
        fix_add_advice(context, finding, "on a build machine or login node, add --driver VERSION to assume one");
}

void explain_driver_missing(const struct rule_context *context, const request_list *requests)
{
    const struct facts *facts = context->facts;
    const struct request *first = requests->items[0];
    /* An image gets its driver from the machine that runs it. */
    if (facts->system.is_image && !facts->gpu.sign && (first->need == NEED_START || facts->gpu.demanded)) {
        unknown_add(
            context,
            "whether the machine that runs this image supplies NVIDIA's driver; --driver VERSION says that it does",
            command_of(context->arena, "nvidia-smi", NULL), true);
        return;
    }
    bool whole = false;
    EACH (request, requests)
        whole |= str_starts(request->name, "libcuda.") || str_eq(request->name, "nvcuda.dll") ||
                 (facts->log_context && !log_first_match(facts->log_context, "gpu-works"));
    if (whole && context_expects_gpu(context) && explain_container(context, first->order, true)) {
        struct finding *finding = list_last(&context->diagnosis->findings);
        finding->gpu_only = first->need == NEED_GPU;
        if (facts->log_context)
            strings_add_once(context->arena, &finding->libraries, first->name);
        if (facts->log_context && !finding->gpu_only)
            finding_set_loss(finding,
                             str_format(context->arena, "%s will not start", words_for_victim(context, finding)));
        return;
    }
    struct finding *finding = start_not_found(context, FINDING_DRIVER_MISSING, requests, "");
    finding_set_cause(finding,
                      whole ? "NVIDIA's driver library is not installed" : "part of NVIDIA's driver is not installed");
    EACH (request, requests)
        cite_unusable_copies(context, finding, request);
    if (whole)
        advise_driver(context, finding);
    else if (facts->system.container)
        fix_add_advice(context, finding,
                       "start the container with utility among its NVIDIA_DRIVER_CAPABILITIES, as in compute,utility");
    else
        fix_add_command(context, finding, "install the package of the driver that has it; Debian's is libnvidia-ml1",
                        (string_list){0}, true);
}

void explain_no_driver_behind(const struct rule_context *context, size_t order)
{
    if (context->facts->system.is_image && !context->facts->gpu.sign)
        return;
    if (!explain_container(context, order, true))
        advise_driver(context, stack_finding(context, FINDING_DRIVER_MISSING, order, NULL,
                                             "behind the stub, NVIDIA's driver library is not installed"));
}
