/* Between the driver's library and the GPU: the kernel module, the device nodes, and what hides a GPU. */
#include "rules/proof.h"
#include "rules/stack.h"

enum { FIRST_FOR_OPEN_MODULE_ONLY = 100 };

const struct device *cite_other_owner(const struct judge *judge, struct finding *finding)
{
    EACH (device, &judge->facts->gpu.devices) {
        if (device->bound_to && !device->listed) {
            evidence_add(judge->arena, &finding->evidence, "saw", "that %s holds %s; CUDA cannot use that driver",
                         device->bound_to, device_in_words(judge->arena, device));
            return device;
        }
    }
    return NULL;
}

const char *how_to_release(struct arena *arena, const struct device *device)
{
    if (str_starts(device->bound_to, "vfio"))
        return "take the GPU back from the virtual machine that it is set aside for";
    return str_format(arena,
                      "blacklist %s in /etc/modprobe.d, update the initramfs and reboot; a distribution's driver "
                      "package does the first two",
                      device->bound_to);
}

static bool has_other_owner(const struct gpu *gpu)
{
    bool other = false;
    EACH (device, &gpu->devices) {
        if (device->listed)
            return false;
        other |= device->bound_to != NULL;
    }
    return other;
}

static void explain_no_module(const struct judge *judge, const struct stack *stack)
{
    const struct gpu *gpu = &judge->facts->gpu;
    struct arena *arena = judge->arena;
    if (gpu->module.file == MODULE_FILE_PRESENT && gpu->can_make_nodes && !has_other_owner(gpu)) {
        judge_unknown(judge,
                      "whether NVIDIA's kernel module loads: it is installed but not loaded, and CUDA will try. Secure "
                      "Boot refuses one that is not signed",
                      command_of(arena, "sudo modprobe nvidia", NULL), true);
        return;
    }
    const char *cause =
        gpu->module.version ? "NVIDIA's kernel module does not have the GPU" : "NVIDIA's kernel module is not loaded";
    struct finding *finding = stack_finding(judge, "driver-missing", stack->order, NULL, "%s", cause);
    cite_version(judge, finding, "found", stack->library);
    const struct device *held = cite_other_owner(judge, finding);
    if (!gpu->sign) {
        evidence_add(arena, &finding->evidence, "saw", "no NVIDIA GPU on the PCI bus either");
        judge_suggest(judge, finding,
                      "run it on a machine with a GPU; on a build machine or login node, --driver VERSION takes a "
                      "driver as present");
    } else if (held) {
        judge_advise(judge, finding, how_to_release(arena, held), (string_list){0}, true);
    } else if (gpu->module.file == MODULE_FILE_ABSENT) {
        evidence_add(arena, &finding->evidence, "saw",
                     "no module for the running kernel, %s; that follows a kernel update", gpu->module.kernel_release);
        judge_advise(judge, finding, "install this kernel's headers, and build the module",
                     command_of(arena, "dkms autoinstall", NULL), true);
    } else {
        evidence_add(arena, &finding->evidence, "saw", "%s, but no /proc/driver/nvidia", gpu->sign);
        judge_advise(judge, finding, "load it; if Secure Boot refuses it, enrol its key",
                     command_of(arena, "modprobe nvidia", NULL), true);
    }
}

static void judge_module_kind(const struct judge *judge, const struct stack *stack)
{
    EACH (device, &stack->devices) {
        if (device->capability < FIRST_FOR_OPEN_MODULE_ONLY || !judge->facts->gpu.module.is_proprietary ||
            judge->facts->gpu.assumed_devices)
            continue;
        struct finding *finding =
            stack_finding(judge, "driver-missing", stack->order, NULL,
                          "%s works only with NVIDIA's open kernel module, and the proprietary one is loaded",
                          device_in_words(judge->arena, device));
        judge_advise(judge, finding,
                     "install the driver's open variant (nvidia-open, or nvidia-driver-NNN-open), and reboot",
                     (string_list){0}, true);
        return;
    }
}

static void judge_nodes(const struct judge *judge, const struct stack *stack)
{
    const struct gpu *gpu = &judge->facts->gpu;
    string_list denied = {0};
    string_list absent = {0};
    EACH (node, &gpu->own_nodes)
        if (node->denied)
            list_add(judge->arena, &denied, node->path);
    denied.count = denied.count == gpu->own_nodes.count ? denied.count : 0; /* a scheduler leaves a job its share */
    EACH (node, &gpu->shared_nodes)
        if (node->denied || !node->exists)
            list_add(judge->arena, node->denied ? &denied : &absent, node->path);
    if (denied.count) {
        struct finding *finding = stack_finding(judge, "access-denied", stack->order, NULL, "this user may not open %s",
                                                strings_phrase(judge->arena, &denied, 3));
        judge_advise(judge, finding,
                     "join the group that owns it (often video), and log in again; this shows the group",
                     command_of(judge->arena, "ls -l", denied.items[0]), false);
        judge_suggest(judge, finding, "on a cluster, ask the scheduler for a GPU, as with `srun --gres=gpu:1`");
    } else if (absent.count && gpu->module.version && !gpu->is_jetson &&
               (!gpu->can_make_nodes || judge->facts->system.container)) {
        struct finding *finding = stack_finding(
            judge, "gpu-hidden", stack->order, NULL, "%s %s not there, and CUDA cannot make device nodes here",
            strings_phrase(judge->arena, &absent, 3), absent.count == 1 ? "is" : "are");
        judge_advise(judge, finding,
                     judge->facts->system.container
                         ? "on the host, make them with nvidia-modprobe; then start the container again"
                         : "install nvidia-modprobe, which makes them when they are needed",
                     command_of(judge->arena, "nvidia-modprobe -u -c 0", NULL), true);
    }
}

void rule_driver_kernel(const struct judge *judge, const struct stack *stack)
{
    const struct facts *facts = judge->facts;
    const struct gpu *gpu = &facts->gpu;
    bool is_elsewhere = !gpu->sign && (gpu->assumed_devices || facts->system.is_image);
    if (gpu->assumed_driver || is_elsewhere || !stack->library || (facts->system.is_wsl && gpu->sign) ||
        (judge_cuda_file(judge, stack->library->real_path)->driver == DRIVER_STUB && !gpu->module.version))
        return;
    if (explain_container(judge, stack->order, false))
        return;
    bool has_nodes = gpu->is_jetson || (gpu->shared_nodes.count && gpu->shared_nodes.items[0]->exists);
    bool is_running = gpu->module.version || gpu->reported_driver || gpu->is_jetson;
    bool is_unbound = gpu->devices.count && !gpu->assumed_devices && !gpu->devices.items[0]->listed;
    if (!is_running && has_nodes && !is_unbound) /* nodes outlive their module, but a sandbox shows nothing else */
        judge_unknown(judge, "whether NVIDIA's kernel module is loaded: only its device nodes show",
                      command_of(judge->arena, "nvidia-smi", NULL), false);
    if ((!is_running && (!has_nodes || is_unbound)) || has_other_owner(gpu)) {
        explain_no_module(judge, stack);
        return;
    }
    judge_module_kind(judge, stack);
    judge_nodes(judge, stack);
}

static void offer_unsetting(const struct judge *judge, struct finding *finding, const char *summary,
                            const char *variable)
{
    action_list actions = {0};
    action_add(judge->arena, &actions, ACTION_SET, variable, NULL);
    judge_offer(judge, finding, summary, actions, false);
}

void rule_gpu_hidden(const struct judge *judge, const struct stack *stack)
{
    const char *reason = gpu_hidden_because(judge->arena, &judge->facts->gpu);
    const char *own = judge->target->framework ? judge->target->framework->turned_off : NULL;
    if (reason) {
        struct finding *finding = stack_finding(judge, "gpu-hidden", stack->order, NULL,
                                                "CUDA_VISIBLE_DEVICES %s; that hides every GPU", reason);
        offer_unsetting(judge, finding, "unset it, unless a scheduler set it: then ask that for a GPU",
                        "CUDA_VISIBLE_DEVICES");
    }
    if (own)
        offer_unsetting(judge, stack_finding(judge, "gpu-hidden", stack->order, NULL, "%s keeps it off the GPU", own),
                        "unset it", str_until(judge->arena, own, "="));
}
