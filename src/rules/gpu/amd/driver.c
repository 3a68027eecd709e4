/* AMD's kernel driver, amdgpu, and what stands in for it under WSL. */
#include "base/path.h"
#include "facts/gpu_vendor.h"
#include "rules/gpu/amd/stack.h"

static const char *card_in_words(struct arena *arena, const struct pci_gpu *card)
{
    const char *target = row_get(amd_pci_row(arena, card->id), "target");
    return str_format(arena, "the AMD GPU at PCI address %s%s", card->address,
                      target ? str_format(arena, " (gfx%s)", target) : "");
}

/* The partitions of one GPU differ in the last digit of their address. */
static bool is_in_topology(const struct amd_gpu *amd, const struct pci_gpu *card)
{
    EACH (device, &amd->devices)
        if (device->address && strncmp(device->address, card->address, strcspn(card->address, ".")) == 0)
            return true;
    return false;
}

/* The GPU that the driver should show and does not, or null. A card that is kept for a virtual machine is no fault
 * while there is another GPU. */
static const struct pci_gpu *card_without_driver(const struct gpu *gpu)
{
    const struct amd_gpu *amd = &gpu->amd;
    const struct pci_gpu *best = NULL;
    EACH (device, &amd->devices)
        if (!device->is_integrated)
            return NULL;
    EACH (card, &gpu->bus)
        if (card->vendor == VENDOR_AMD && card->kind > (best ? best->kind : PCI_GPU_OTHER) &&
            !is_in_topology(amd, card) && !(amd->withheld && str_eq(card->bound_to, "amdgpu")))
            best = card;
    bool is_spare = best && (best->kind != PCI_GPU_CARD || str_eq(best->bound_to, "vfio-pci"));
    return amd->devices.count && is_spare ? NULL : best;
}

static void advise_driver(const struct rule_context *context, struct finding *finding, const struct pci_gpu *card)
{
    const struct amd_gpu *amd = &context->facts->gpu.amd;
    const char *where = context->facts->system.container ? "on the host, " : "";
    if (card->bound_to && !str_eq(card->bound_to, "amdgpu")) {
        fix_add_advice(context, finding,
                       "%stake it from %s, in /etc/modprobe.d or on the kernel's command line, and reboot", where,
                       card->bound_to);
    } else if (amd->module_block) {
        evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW, "%s", amd->module_block);
        fix_add_advice(context, finding, "%sremove that, and reboot", where);
    } else if (amd->has_module) {
        fix_add_advice(context, finding,
                       "%sinstall a kernel that is as new as the GPU, and the firmware for amdgpu; then reboot", where);
        fix_add_question(context, finding, "show what the driver said",
                         command_of(context->arena, "journalctl -k -b -g", "amdgpu|kfd"));
    } else {
        fix_add_command(context, finding, str_format(context->arena, "%sload it", where),
                        context->facts->system.container ? (string_list){0}
                                                         : command_of(context->arena, "modprobe amdgpu", NULL),
                        true);
        fix_add_advice(context, finding,
                       "if that fails, install amdgpu and its firmware for this kernel (a cloud's Ubuntu has them in "
                       "linux-modules-extra), and under Secure Boot enrol its key");
    }
}

static void explain_no_driver(const struct rule_context *context, const struct amd_stack *stack,
                              const struct pci_gpu *card)
{
    const char *name = card_in_words(context->arena, card);
    struct finding *finding = NULL;
    if (str_eq(card->bound_to, "amdgpu"))
        finding = amd_finding(context, stack, FINDING_DRIVER_MISSING, "amdgpu drives %s, but not for computing", name);
    else if (card->bound_to)
        finding = amd_finding(context, stack, FINDING_DRIVER_MISSING, "%s is held by %s, not by amdgpu", name,
                              card->bound_to);
    else if (context->facts->gpu.amd.has_module)
        finding = amd_finding(context, stack, FINDING_DRIVER_MISSING, "amdgpu is loaded, but has not taken %s", name);
    else
        finding = amd_finding(context, stack, FINDING_DRIVER_MISSING, "the driver amdgpu is not loaded for %s", name);
    if (stack->listing.gpus.count) {
        finding->severity = SEVERITY_WARNING;
        finding_set_loss(finding, "ROCm will use only the integrated GPU");
    }
    advise_driver(context, finding, card);
}

static void explain_kernel_runtime(const struct rule_context *context, const struct amd_stack *stack)
{
    const struct framework *framework = context->target->framework;
    const char *path = stack->hsa->tidy_path;
    bool is_bundled = framework && path_within(path, framework->folder);
    struct finding *finding = amd_finding(context, stack, FINDING_DRIVER_MISSING,
                                          "this %s needs /dev/kfd, which WSL does not have", path_name(path));
    evidence_add_file(context, finding, path, EVIDENCE_FOUND, "%s", path);
    evidence_add(context->arena, &finding->evidence, EVIDENCE_AVOID, "installing a kernel driver in WSL");
    fix_add_advice(context, finding, "install ROCm for WSL, with `amdgpu-install --usecase=wsl,rocm --no-dkms`%s",
                   is_bundled ? "; then replace this file with the libhsa-runtime64.so of /opt/rocm/lib"
                              : ", and use its libhsa-runtime64.so");
}

/* Only the runtime can ask Windows which GPUs there are. */
static void check_wsl(const struct rule_context *context, const struct amd_stack *stack)
{
    const struct device_node *bridge = context->facts->gpu.amd.kfd;
    if (bridge && !bridge->exists) {
        struct finding *finding =
            amd_finding(context, stack, FINDING_GPU_HIDDEN, "there is no /dev/dxg, through which WSL reaches the GPU");
        fix_add_advice(context, finding, "%s",
                       context->facts->system.container
                           ? "start the container with `--device /dev/dxg`"
                           : "in Windows, run `wsl --update` and `wsl --shutdown`, and update AMD's driver; `wsl -l "
                             "-v` must show version 2");
    } else if (stack->hsa && stack->runtime.hsa.lacks_wsl) {
        explain_kernel_runtime(context, stack);
    } else {
        unknown_add(context, "which AMD GPU Windows gives to WSL. Name the one that this lists with --gpu",
                    command_of(context->arena, "rocminfo", NULL), true);
    }
}

static void explain_no_gpu(const struct rule_context *context, const struct amd_stack *stack)
{
    struct finding *finding = amd_finding(context, stack, FINDING_DRIVER_MISSING, "this machine shows no AMD GPU");
    evidence_add(context->arena, &finding->evidence, EVIDENCE_SAW,
                 "none on the PCI bus, and none in the driver's topology");
    fix_add_advice(context, finding,
                   "run this where the GPU is; to check the build for another machine, name its GPU, as with `--gpu "
                   "gfx1100`");
}

void rule_amd_driver(const struct rule_context *context, const struct amd_stack *stack)
{
    const struct facts *facts = context->facts;
    const struct amd_gpu *amd = &facts->gpu.amd;
    bool has_any = gpu_has_any(&facts->gpu, VENDOR_AMD);
    const struct pci_gpu *card = card_without_driver(&facts->gpu);
    if (amd->assumed_devices)
        return;
    if (!has_any && facts->system.is_image)
        unknown_add(context, "which AMD GPU the machine that runs this image has; --gpu NAME gives it",
                    command_of(context->arena, "rocminfo", NULL), true);
    else if (facts->system.is_wsl)
        check_wsl(context, stack);
    else if (!has_any)
        explain_no_gpu(context, stack);
    else if (amd->malformed)
        unknown_add(context, str_format(context->arena, "which AMD GPUs there are: %s is malformed", amd->malformed),
                    command_of(context->arena, "rocminfo", NULL), true);
    else if (card)
        explain_no_driver(context, stack, card);
    if (!facts->system.is_wsl && (amd->devices.count || amd->withheld) && !stack->listing.gpus.count)
        explain_amd_nodes(context, stack);
}

static const struct listed_gpu *card_unknown_to(struct arena *arena, const struct amd_stack *stack)
{
    struct amd_runtime current = {.hsa = stack->runtime.hsa};
    current.hsa.targets = (string_list){0};
    struct amd_listing all = amd_list_gpus(arena, &stack->amd, &current);
    const struct listed_gpu *unknown = NULL;
    bool knows_one = false;
    EACH (gpu, &all.gpus) {
        bool is_known = amd_runtime_knows(arena, &stack->runtime, gpu->target);
        if (is_known && !gpu->device->is_integrated)
            return NULL;
        knows_one |= is_known;
        if (!is_known && (!unknown || (unknown->device->is_integrated && !gpu->device->is_integrated)))
            unknown = gpu;
    }
    return unknown && knows_one && unknown->device->is_integrated ? NULL : unknown;
}

/* A build that is too old for the GPU has no code for it either, and that finding names the build to get. */
static bool is_reported(const struct rule_context *context, const struct amd_stack *stack, const struct listed_gpu *gpu)
{
    bool is_judged = false;
    EACH (other, &stack->gpus)
        is_judged |= other->device == gpu->device;
    EACH (finding, &context->diagnosis->findings)
        if (is_judged && finding->kind == FINDING_GPU_ARCH_UNSUPPORTED && finding->libraries.count &&
            finding->severity == SEVERITY_ERROR && strings_have(&finding->targets, context->target->label))
            return true;
    return false;
}

void rule_amd_runtime_age(const struct rule_context *context, const struct amd_stack *stack)
{
    struct arena *arena = context->arena;
    const struct listed_gpu *gpu = stack->hsa ? card_unknown_to(arena, stack) : NULL;
    if (!gpu || is_reported(context, stack, gpu))
        return;
    struct finding *finding =
        amd_finding(context, stack, FINDING_GPU_ARCH_UNSUPPORTED,
                    "its ROCm runtime is older than %s, and leaves it out", amd_device_in_words(arena, gpu->device));
    evidence_add_file(context, finding, stack->hsa->path, EVIDENCE_FOUND, "%s, which does not know %s",
                      stack->hsa->tidy_path, gpu->target);
    const char *value = row_get(amd_target_row(arena, gpu->device->target), "override");
    const char *sibling = value ? amd_override_target(arena, value) : NULL;
    if (sibling && amd_runtime_knows(arena, &stack->runtime, sibling) && stack->amd.devices.count == 1)
        fix_add_setting(context, finding,
                        str_format(arena, "make it take the GPU for %s, a sibling that it knows", sibling),
                        amd_variable_name(AMD_OVERRIDE), value);
    fix_add_advice(context, finding, "use a newer ROCm, or a build that brings one");
}
