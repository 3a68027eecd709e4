#include "collect/gpu.h"

#include "base/path.h"
#include "base/version.h"
#include "host/file.h"
#include "host/folder.h"

#include <unistd.h>

static const char *first_existing(struct host *host, const char *patterns)
{
    string_list words = str_words(host->arena, patterns, " ");
    EACH (pattern, &words) {
        string_list matches = host_glob(host, pattern);
        if (matches.count)
            return matches.items[0];
    }
    return NULL;
}

static const char *jetson_sign(struct host *host)
{
    return first_existing(host, "/dev/nvgpu /dev/nvhost-ctrl-gpu");
}

const char *gpu_sign(struct host *host)
{
    const char *sign =
        first_existing(host, "/proc/driver/nvidia/version /dev/nvidiactl /dev/nvidia0 /usr/lib/wsl/lib/libcuda.so.1");
    if (!sign && host_exists(host, "/dev/dxg")) /* a container on WSL gets only the driver's own folder */
        sign = first_existing(host, "/usr/lib/wsl/drivers/nv*/libcuda.so.1.1");
    sign = sign ? sign : jetson_sign(host);
    const char *address = sign ? NULL : gpu_on_pci_bus(host);
    return address ? str_format(host->arena, "an NVIDIA GPU at PCI address %s", address) : sign;
}

static enum module_file find_module_file(struct host *host, const char *release)
{
    const char *index =
        release ? host_read_text(host, str_format(host->arena, "/lib/modules/%s/modules.dep", release)) : NULL;
    if (!index)
        return MODULE_FILE_UNKNOWN;
    bool present = str_has(index, "/nvidia.ko") || str_has(index, "/nvidia-current.ko") ||
                   str_has(index, "/nvidia-current-open.ko") || str_has(index, "/nvidia-tesla");
    return present ? MODULE_FILE_PRESENT : MODULE_FILE_ABSENT;
}

static struct kernel_module read_module(struct host *host)
{
    struct arena *arena = host->arena;
    struct kernel_module module = {.source = "/proc/driver/nvidia/version"};
    const char *banner = host_read_text(host, module.source);
    if (!banner)
        banner = host_read_text(host, module.source = "/sys/module/nvidia/version");
    const char *line = str_until(arena, banner ? banner : "", "\n");
    string_list words = str_words(arena, line, " \t");
    EACH (word, &words)
        if (!module.version && strchr(word, '.') && version_is_valid(word))
            module.version = word;
    module.is_proprietary = str_has(line, "Kernel Module") && !str_has(line, "Open");
    if (module.version)
        return module;
    const char *release = host_read_text(host, "/proc/sys/kernel/osrelease");
    module.kernel_release = release ? str_trim(arena, release) : NULL;
    module.file = find_module_file(host, module.kernel_release);
    return module;
}

static const struct device_node *read_node(struct host *host, const char *path)
{
    bool exists = host_exists(host, path);
    /* An image's modes say nothing about the user who will run it. */
    return NEW(host->arena, struct device_node, path, exists,
               exists && !host->root && !host_allows(host, path, R_OK | W_OK));
}

static void read_nodes(struct host *host, struct gpu *gpu)
{
    string_list shared = str_words(host->arena, gpu->is_jetson ? "/dev/nvmap" : "/dev/nvidiactl /dev/nvidia-uvm", " ");
    EACH (path, &shared)
        list_add(host->arena, &gpu->shared_nodes, read_node(host, path));
    string_list own = host_glob(host, "/dev/nvidia[0-9]*");
    EACH (path, &own)
        list_add(host->arena, &gpu->own_nodes, read_node(host, path));
    gpu->can_make_nodes = host->root || host->uid == 0 || host_exists(host, "/usr/bin/nvidia-modprobe");
}

void gpu_collect(struct host *host, struct gpu *gpu)
{
    gpu->visible = host_getenv(host, "CUDA_VISIBLE_DEVICES");
    gpu->in_bus_order = str_eq(host_getenv(host, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    gpu->container_devices = host_getenv(host, "NVIDIA_VISIBLE_DEVICES");
    gpu->container_capabilities = host_getenv(host, "NVIDIA_DRIVER_CAPABILITIES");
    if (!gpu->sign)
        return;
    gpu->is_jetson = jetson_sign(host) != NULL;
    gpu->module = read_module(host);
    read_nodes(host, gpu);
    if (!gpu->assumed_devices)
        gpu_find_devices(host, gpu);
    bool is_wsl = str_starts(gpu->sign, "/usr/lib/wsl/");
    bool lacks_fact = is_wsl && (!gpu->assumed_driver || !gpu->assumed_devices);
    EACH (device, &gpu->devices)
        lacks_fact |= !device->capability && device->listed;
    if (lacks_fact || (!is_wsl && !gpu->devices.count))
        gpu_ask_nvidia_smi(host, gpu);
}
