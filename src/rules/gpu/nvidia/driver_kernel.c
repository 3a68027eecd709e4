/* Between the driver's library and the GPU: the device nodes, WSL's bridge to Windows, and what hides a GPU. */
#include "rules/gpu/nvidia/driver_kernel.h"
#include "rules/proof.h"

enum { SMI_BLOCKED_BY_SYSTEM = 17 }; /* NVML_ERROR_OPERATING_SYSTEM */

/* Apptainer and enroot have no cgroup of their own: they run in the job's. */
static void explain_cgroup(const struct rule_context *context, const struct stack *stack, const char *nodes)
{
    const char *container = context->facts->system.container;
    struct finding *finding = stack_finding(context, FINDING_ACCESS_DENIED, stack->order, NULL,
                                            "a device cgroup keeps this process from %s", nodes);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "EPERM, which no group or mode bit changes");
    if (str_eq(container, "Docker") || str_eq(container, "Kubernetes")) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_NOTE,
                     "a running container can lose its GPUs to `systemctl daemon-reload` on the host");
        fix_add_advice(context, finding, "%s; to keep its GPUs permanently, have the host pass them in through CDI",
                       str_eq(container, "Docker") ? "start the container again"
                                                   : "delete the pod, so that it is recreated");
        return;
    }
    fix_add_advice(context, finding, "on a cluster, ask the scheduler for a GPU, as with `srun --gres=gpu:1`");
    fix_add_advice(context, finding, "in a systemd service, list the nodes under DeviceAllow=");
}

static void explain_denied(const struct rule_context *context, const struct stack *stack, const string_list *paths,
                           enum node_barrier barrier)
{
    const char *nodes = strings_phrase(context->arena, paths, 3);
    if (barrier == BARRIER_CGROUP) {
        explain_cgroup(context, stack, nodes);
        return;
    }
    bool in_container = str_eq(context->facts->system.container, "Docker");
    struct finding *finding =
        stack_finding(context, FINDING_ACCESS_DENIED, stack->order, NULL, "this user may not open %s", nodes);
    if (barrier == BARRIER_POLICY) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "a mode that lets every user in");
        fix_add_advice(context, finding, "%s",
                       in_container ? "if the host has SELinux, start the container with `--security-opt label=disable`"
                                    : "allow them in the SELinux or AppArmor policy that confines this program");
        return;
    }
    fix_add_question(context, finding,
                     in_container ? "start the container with `--group-add` and the number of the group that owns it "
                                    "(rootless Podman: `--group-add keep-groups`); this shows the number"
                                  : "join the group that owns it (often video), and log in again; this shows the group",
                     command_of(context->arena, in_container ? "ls -ln" : "ls -l", paths->items[0]));
    if (!in_container)
        fix_add_advice(context, finding, "on a cluster, ask the scheduler for a GPU, as with `srun --gres=gpu:1`");
}

static void check_nodes(const struct rule_context *context, const struct stack *stack)
{
    const struct gpu *gpu = &context->facts->gpu;
    string_list denied = {0};
    string_list absent = {0};
    EACH (node, &gpu->own_nodes)
        if (node->denied)
            list_add(context->arena, &denied, node->path);
    denied.count = denied.count == gpu->own_nodes.count ? denied.count : 0; /* a scheduler leaves a job its share */
    enum node_barrier barrier = denied.count ? gpu->own_nodes.items[0]->barrier : BARRIER_MODE;
    EACH (node, &gpu->shared_nodes) {
        if (node->denied && !denied.count)
            barrier = node->barrier;
        if (node->denied || !node->exists)
            list_add(context->arena, node->denied ? &denied : &absent, node->path);
    }
    if (denied.count) {
        explain_denied(context, stack, &denied, barrier);
    } else if (absent.count && module_is_loaded(&gpu->module) && !gpu->is_jetson &&
               (!gpu->can_make_nodes || context->facts->system.container)) {
        struct finding *finding = stack_finding(
            context, FINDING_GPU_HIDDEN, stack->order, NULL, "%s %s not there, and CUDA cannot make device nodes here",
            strings_phrase(context->arena, &absent, 3), absent.count == 1 ? "is" : "are");
        fix_add_command(context, finding,
                        context->facts->system.container
                            ? "on the host, make them with nvidia-modprobe; then start the container again"
                            : "install nvidia-modprobe, which makes them when they are needed",
                        command_of(context->arena, "nvidia-modprobe -u -c 0", NULL), true);
    }
}

static const char *smi_failure_in_words(struct arena *arena, const struct smi_failure *failure)
{
    if (failure->message)
        return str_format(arena, "%s says \"%s\"", failure->program, failure->message);
    if (failure->status)
        return str_format(arena, "%s exits with status %u", failure->program, failure->status);
    return str_format(arena, "%s gives no answer", failure->program);
}

string_list command_to_start_cuda(struct arena *arena)
{
    return command_of(arena, "python3 -c", "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))");
}

/* nvidia-smi has a library of its own, and can fail where CUDA works. */
static void doubt_failed_smi(const struct rule_context *context)
{
    const struct smi_failure *failure = context->facts->gpu.smi_failure;
    if (failure)
        unknown_add(context,
                    str_format(context->arena, "whether the driver reaches the GPU: %s. Here 0 means that it does",
                               smi_failure_in_words(context->arena, failure)),
                    command_to_start_cuda(context->arena), true);
}

static void check_wsl(const struct rule_context *context, const struct stack *stack)
{
    const struct gpu *gpu = &context->facts->gpu;
    bool is_blocked = gpu->smi_failure && gpu->smi_failure->status == SMI_BLOCKED_BY_SYSTEM;
    if (!gpu->lacks_dxg && !is_blocked) {
        doubt_failed_smi(context);
        return;
    }
    struct finding *finding =
        stack_finding(context, FINDING_GPU_HIDDEN, stack->order, NULL, "Windows does not give WSL access to the GPU");
    if (gpu->lacks_dxg)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW,
                     "no /dev/dxg, through which the driver reaches Windows");
    if (gpu->smi_failure)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "that %s",
                     smi_failure_in_words(context->arena, gpu->smi_failure));
    if (context->facts->system.container)
        fix_add_advice(context, finding, "start the container with `--gpus all`");
    fix_add_advice(context, finding,
                   "in Windows, run `wsl --update` and `wsl --shutdown`, and update NVIDIA's driver; `wsl -l -v` must "
                   "show version 2");
}

void rule_driver_kernel(const struct rule_context *context, const struct stack *stack)
{
    const struct facts *facts = context->facts;
    const struct gpu *gpu = &facts->gpu;
    bool is_elsewhere = !gpu->sign && (gpu->assumed_devices || facts->system.is_image);
    if (gpu->assumed_driver || is_elsewhere || !stack->library ||
        (query_cuda_file(context, stack->library->real_path)->driver == DRIVER_STUB && !module_is_loaded(&gpu->module)))
        return;
    if (facts_on_windows(facts)) {
        check_windows_devices(context, stack);
        return;
    }
    if (facts->system.is_wsl && gpu->sign) {
        check_wsl(context, stack);
        return;
    }
    if (explain_container(context, stack->order, false) || explain_module(context, stack))
        return;
    size_t before = context->diagnosis->findings.count;
    check_nodes(context, stack);
    if (context->diagnosis->findings.count == before)
        doubt_failed_smi(context);
    judge_fabric(context, stack);
}

void rule_gpu_hidden(const struct rule_context *context, const struct stack *stack)
{
    const char *reason = gpu_hidden_because(context->arena, &context->facts->gpu);
    if (reason) {
        struct finding *finding = stack_finding(context, FINDING_GPU_HIDDEN, stack->order, NULL,
                                                "CUDA_VISIBLE_DEVICES %s; that hides every GPU", reason);
        finding->variable = "CUDA_VISIBLE_DEVICES";
        fix_add_setting(context, finding, "unset it, unless a scheduler set it: then ask the scheduler for a GPU",
                        "CUDA_VISIBLE_DEVICES", NULL);
    }
    rule_turned_off(context, stack->order);
}
