#include "facts/gpu_vendor.h"

#include "base/path.h"
#include "facts/soname.h"

static const struct {
    const char *name;
    const char *api;
} vendors[] = {
    [VENDOR_NVIDIA] = {.name = "NVIDIA", .api = "CUDA"},
    [VENDOR_AMD] = {.name = "AMD", .api = "ROCm"},
    [VENDOR_INTEL] = {.name = "Intel", .api = "XPU"},
    [VENDOR_APPLE] = {.name = "Apple", .api = "MPS"},
};

const char *gpu_vendor_name(enum gpu_vendor vendor)
{
    return vendors[vendor].name;
}

const char *gpu_vendor_api(enum gpu_vendor vendor)
{
    return vendors[vendor].api;
}

static const struct pci_gpu *on_bus(const struct gpu *gpu, enum gpu_vendor vendor, enum pci_gpu_kind least)
{
    EACH (device, &gpu->bus)
        if (device->vendor == vendor && device->kind >= least)
            return device;
    return NULL;
}

static const struct amd_device *amd_device(const struct gpu *gpu, enum pci_gpu_kind least)
{
    EACH (device, &gpu->amd.devices)
        if (!device->is_integrated || least < PCI_GPU_CARD)
            return device;
    return NULL;
}

/* --gpu and --driver describe another machine, so what this one has of other vendors does not count. */
static bool has(const struct gpu *gpu, enum gpu_vendor vendor, enum pci_gpu_kind least)
{
    bool assumes_nvidia = gpu->assumed_devices || gpu->assumed_driver;
    if (assumes_nvidia || gpu->amd.assumed_devices)
        return vendor == VENDOR_NVIDIA ? assumes_nvidia : vendor == VENDOR_AMD && gpu->amd.assumed_devices;
    if (vendor == VENDOR_NVIDIA)
        return gpu->sign != NULL;
    bool is_unseen = gpu->amd.withheld || gpu->amd.malformed || gpu->amd.wsl_driver;
    return on_bus(gpu, vendor, least) ||
           (vendor == VENDOR_AMD && (amd_device(gpu, least) || (is_unseen && least < PCI_GPU_CARD)));
}

bool gpu_has_any(const struct gpu *gpu, enum gpu_vendor vendor)
{
    return has(gpu, vendor, PCI_GPU_INTEGRATED);
}

bool gpu_has_card(const struct gpu *gpu, enum gpu_vendor vendor)
{
    return has(gpu, vendor, PCI_GPU_CARD);
}

enum gpu_vendor gpu_vendor_here(const struct gpu *gpu)
{
    for (enum gpu_vendor vendor = VENDOR_NVIDIA; vendor <= VENDOR_INTEL; vendor++)
        if (gpu_has_card(gpu, vendor))
            return vendor;
    for (enum gpu_vendor vendor = VENDOR_NVIDIA; gpu->demanded && vendor <= VENDOR_INTEL; vendor++)
        if (gpu_has_any(gpu, vendor))
            return vendor;
    return VENDOR_UNKNOWN;
}

bool gpu_is_expected(const struct gpu *gpu, enum gpu_vendor vendor)
{
    return gpu_has_any(gpu, vendor) || (gpu->demanded && gpu_vendor_here(gpu) == VENDOR_UNKNOWN);
}

const char *gpu_in_words(struct arena *arena, const struct gpu *gpu, enum gpu_vendor vendor)
{
    enum pci_gpu_kind kind = gpu_has_card(gpu, vendor) && !gpu->amd.assumed_devices ? PCI_GPU_CARD : PCI_GPU_INTEGRATED;
    const struct pci_gpu *device = on_bus(gpu, vendor, kind);
    if (vendor == VENDOR_NVIDIA && gpu->devices.count)
        return device_in_words(arena, gpu->devices.items[0]);
    if (vendor == VENDOR_AMD && amd_device(gpu, kind))
        return amd_device_in_words(arena, amd_device(gpu, kind));
    if (!device)
        return str_format(arena, "an %s GPU", gpu_vendor_name(vendor));
    return str_format(arena, "an %s%s GPU at PCI address %s", kind == PCI_GPU_CARD ? "" : "integrated ",
                      gpu_vendor_name(vendor), device->address);
}

/* Libraries for networks and profiling link the HSA runtime without needing a GPU, so only the target's own link
 * counts. */
static bool asks_for_rocm(const struct load *load, const struct request *request)
{
    const char *name = path_name(request->name);
    bool is_own = !request->requester || request->requester == load->target->object;
    return str_starts(name, "libamdhip64") || (is_own && str_starts(name, "libhsa-runtime64"));
}

bool load_uses_vendor(const struct load *load, enum gpu_vendor vendor)
{
    bool uses_rocm = false;
    bool uses_cuda = false;
    EACH (request, &load->requests) {
        uses_rocm |= request->need <= NEED_GPU && asks_for_rocm(load, request);
        uses_cuda |= request->need <= NEED_GPU && soname_is_cuda_driver(path_name(request->name));
    }
    if (vendor == VENDOR_NVIDIA)
        return uses_cuda || (!uses_rocm && load_uses_gpu(load));
    return vendor == VENDOR_AMD && uses_rocm;
}

bool target_uses_vendor(const struct target *target, const struct load *load, enum gpu_vendor vendor)
{
    if (target->framework && target->framework->vendor != VENDOR_UNKNOWN)
        return vendor == target->framework->vendor && (vendor != VENDOR_NVIDIA || load_uses_gpu(load));
    return load_uses_vendor(load, vendor);
}

enum gpu_vendor target_vendor(const struct target *target, const struct load *load)
{
    for (enum gpu_vendor vendor = VENDOR_NVIDIA; vendor <= VENDOR_INTEL; vendor++)
        if (target_uses_vendor(target, load, vendor))
            return vendor;
    return target->framework && target->framework->gpu_build ? VENDOR_NVIDIA : VENDOR_UNKNOWN;
}
