#include "collect/gpu/nvidia/gpu.h"

#include "collect/gpu/device_node.h"
#include "host/folder.h"

static const char *jetson_sign(struct host *host)
{
    return host_first_match(host, "/dev/nvgpu /dev/nvhost-ctrl-gpu");
}

const char *gpu_sign(struct host *host)
{
    const char *sign =
        host_first_match(host, "/proc/driver/nvidia/version /dev/nvidiactl /dev/nvidia0 /usr/lib/wsl/lib/libcuda.so.1");
    if (!sign && host_exists(host, "/dev/dxg")) /* a container on WSL gets only the driver's own folder */
        sign = host_first_match(host, "/usr/lib/wsl/drivers/nv*/libcuda.so.1.1");
    sign = sign ? sign : jetson_sign(host);
    const char *address = sign ? NULL : gpu_on_pci_bus(host);
    if (address)
        return str_format(host->arena, "an NVIDIA GPU at PCI address %s", address);
    /* These tools also take the GPU off the bus. */
    const struct module_block *block = sign ? NULL : gpu_module_block(host);
    return block && block->switcher != SWITCHER_NONE ? block->file : sign;
}

static void read_nodes(struct host *host, struct gpu *gpu)
{
    string_list shared = str_words(host->arena, gpu->is_jetson ? "/dev/nvmap" : "/dev/nvidiactl /dev/nvidia-uvm", " ");
    EACH (path, &shared)
        list_add(host->arena, &gpu->shared_nodes, device_node_read(host, path));
    string_list own = host_glob(host, "/dev/nvidia[0-9]*");
    EACH (path, &own)
        list_add(host->arena, &gpu->own_nodes, device_node_read(host, path));
    gpu->can_make_nodes = host->root || host->uid == 0 || host_exists(host, "/usr/bin/nvidia-modprobe");
}

void gpu_collect(struct host *host, struct gpu *gpu)
{
    gpu->visible = host_getenv(host, "CUDA_VISIBLE_DEVICES");
    gpu->in_bus_order = str_eq(host_getenv(host, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    gpu->forces_ptx = str_eq(host_getenv(host, "CUDA_FORCE_PTX_JIT"), "1");
    gpu->forbids_ptx = str_eq(host_getenv(host, "CUDA_DISABLE_PTX_JIT"), "1");
    gpu->container_devices = host_getenv(host, "NVIDIA_VISIBLE_DEVICES");
    gpu->container_capabilities = host_getenv(host, "NVIDIA_DRIVER_CAPABILITIES");
    if (!gpu->sign)
        return;
    if (host_is_windows(host)) {
        gpu_read_windows(host, gpu);
        return;
    }
    gpu->is_jetson = jetson_sign(host) != NULL;
    gpu->module = gpu_read_module(host);
    read_nodes(host, gpu);
    if (!gpu->assumed_devices)
        gpu_find_devices(host, gpu);
    bool is_wsl = str_starts(gpu->sign, "/usr/lib/wsl/");
    gpu->lacks_dxg = is_wsl && !host_exists(host, "/dev/dxg");
    bool lacks_fact = is_wsl && (!gpu->assumed_driver || !gpu->assumed_devices);
    EACH (device, &gpu->devices)
        lacks_fact |= !device->capability && device->listed && !device->out_of_reach;
    if (lacks_fact || (!is_wsl && !gpu->devices.count))
        gpu_ask_nvidia_smi(host, gpu);
    if (gpu->matters && !gpu->assumed_devices && !gpu->assumed_driver)
        gpu->fabric = gpu_read_fabric(host, gpu);
}
