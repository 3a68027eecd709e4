/* NVIDIA's GPUs and driver on Windows, from the list of devices and from version resources. Nothing is loaded. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/gpu/nvidia/gpu.h"
#include "formats/pe/pe.h"
#include "host/display.h"
#include "host/file.h"

#include <stdlib.h>

static const char *in_system_folder(struct host *host, const char *name)
{
    const char *windows = host_getenv(host, "SystemRoot");
    return path_join(host->arena, path_join(host->arena, windows ? windows : "C:\\Windows", "System32"), name);
}

/* A drive alone shows no devices, so there the driver's library stands for one. */
const char *gpu_sign_on_windows(struct host *host, const struct gpu *gpu)
{
    EACH (device, &gpu->bus)
        if (device->vendor == VENDOR_NVIDIA)
            return "an NVIDIA GPU among Windows' devices";
    return host->root ? host_real_path(host, in_system_folder(host, "nvcuda.dll")) : NULL;
}

/* NVIDIA's number is in the last five digits of Windows': 32.0.15.6094 is 560.94. */
static const char *nvidias_number(struct arena *arena, const char *version)
{
    enum { LEAST = 30000 };
    string_list parts = str_words(arena, version, ".");
    if (parts.count != 4)
        return NULL;
    unsigned long last = strtoul(parts.items[3], NULL, 10);
    unsigned long number = strtoul(parts.items[2], NULL, 10) % 10 * 10000 + last;
    return last < 10000 && number >= LEAST ? str_format(arena, "%lu.%02lu", number / 100, number % 100) : NULL;
}

static const char *version_of_library(struct host *host, const char *name)
{
    int error = 0;
    struct host_file *file = host_open_file(host, in_system_folder(host, name), &error);
    struct pe *pe = file ? pe_read(host->arena, &file->source) : NULL;
    return pe ? nvidias_number(host->arena, pe_version(pe)->file) : NULL;
}

void gpu_read_windows(struct host *host, struct gpu *gpu)
{
    struct arena *arena = host->arena;
    adapter_list adapters = host_display_adapters(host);
    EACH (adapter, &adapters) {
        if (!str_eq(adapter->vendor, "10de"))
            continue;
        /* Until then, Windows calls it a "Microsoft Basic Display Adapter". */
        bool has_driver = case_after(adapter->provider, "NVIDIA");
        struct device *device =
            NEW(arena, struct device, .name = has_driver ? adapter->name : NULL, .address = adapter->address,
                .listed = has_driver && !adapter->problem, .problem = adapter->problem);
        device_identify(arena, device, adapter->id);
        if (!gpu->assumed_devices)
            list_add(arena, &gpu->devices, device);
        if (has_driver && (device->listed || !gpu->reported_driver))
            gpu->reported_driver = nvidias_number(arena, adapter->driver_version);
    }
    if (!gpu->reported_driver)
        gpu->reported_driver = version_of_library(host, "nvcuda.dll");
    if (!gpu->reported_driver)
        gpu->reported_driver = version_of_library(host, "nvml.dll");
}
