/* A container that was not given the GPU, or the part of the driver that CUDA needs. */
#include "rules/gpu/nvidia/stack.h"

const char *how_to_pass_in(const char *container)
{
    if (str_eq(container, "Apptainer"))
        return "start the container with `--nv`";
    if (str_eq(container, "enroot"))
        return "start the container with NVIDIA_VISIBLE_DEVICES=all and NVIDIA_DRIVER_CAPABILITIES=compute,utility "
               "set; under Slurm, also ask for a GPU with `--gres=gpu:1`";
    if (str_eq(container, "Kubernetes"))
        return "ask for a GPU in the pod's resources, with `nvidia.com/gpu: 1` under limits";
    return "start the container with `--gpus all` (Podman: `--device nvidia.com/gpu=all`); the host needs NVIDIA's "
           "container toolkit";
}

static bool leaves_out_compute(struct arena *arena, const char *capabilities)
{
    string_list words = str_words(arena, capabilities, ", ");
    return words.count && !strings_have(&words, "compute") && !strings_have(&words, "all");
}

bool explain_container(const struct rule_context *context, size_t order, bool lacks_library)
{
    const struct gpu *gpu = &context->facts->gpu;
    const char *container = context->facts->system.container;
    bool has_device = gpu->own_nodes.count || gpu->is_jetson || (gpu->sign && context->facts->system.is_wsl);
    bool no_compute = leaves_out_compute(context->arena, gpu->container_capabilities);
    if (context->facts->log_context) /* a text does not list device nodes */
        has_device = no_compute && !context->facts->log_context->lacks_gpu_flag;
    if (!container || (has_device && !lacks_library) || (gpu->assumed_devices && !gpu->sign))
        return false;
    struct finding *finding =
        stack_finding(context, FINDING_CONTAINER_NO_GPU, order, NULL,
                      has_device ? "this container has the GPU, but not the driver's library for CUDA"
                                 : "no GPU was passed into this container");
    if (lacks_library)
        list_add(context->arena, &finding->libraries, "libcuda.so.1");
    if (!has_device && !context->facts->log_context)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "no /dev/nvidia0 here; %s",
                     gpu->sign ? str_format(context->arena, "%s shows that the host has a GPU", gpu->sign)
                               : "nothing shows that the host has a GPU");
    const char *devices = gpu->container_devices;
    if (!has_device && (str_eq(devices, "none") || str_eq(devices, "void") || str_eq(devices, "")))
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW,
                     "NVIDIA_VISIBLE_DEVICES='%s', which asks for no GPU", devices);
    if (no_compute)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW,
                     "NVIDIA_DRIVER_CAPABILITIES=%s, which leaves out compute; nvidia-smi works without it",
                     gpu->container_capabilities);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_AVOID,
                 "installing a driver in the image: it must be the host's own");
    const char *with_compute = no_compute ? str_format(context->arena, "`-e NVIDIA_DRIVER_CAPABILITIES=compute,%s`",
                                                       gpu->container_capabilities)
                                          : NULL;
    if (has_device && no_compute)
        fix_add_advice(context, finding, "start the container with %s", with_compute);
    else
        fix_add_advice(context, finding, "%s%s%s", how_to_pass_in(container), no_compute ? "; and add " : "",
                       no_compute ? with_compute : "");
    return true;
}
