#include "base/path.h"
#include "base/version.h"
#include "collect/gpu.h"
#include "facts/kernels.h"
#include "facts/tables.h"
#include "host/child.h"
#include "host/command.h"
#include "host/file.h"
#include "host/folder.h"

#include <stdlib.h>

enum { SMI_LIMIT_IN_SECONDS = 5 };

static const char pci_devices[] = "/sys/bus/pci/devices";
static const char driver_devices[] = "/proc/driver/nvidia/gpus";

static const char *read_attribute(struct host *host, const char *folder, const char *address, const char *name)
{
    return host_read_text(host, str_format(host->arena, "%s/%s/%s", folder, address, name));
}

static bool is_nvidia_gpu(struct host *host, const char *address)
{
    return str_starts(read_attribute(host, pci_devices, address, "vendor"), "0x10de") &&
           str_starts(read_attribute(host, pci_devices, address, "class"), "0x03");
}

const char *gpu_on_pci_bus(struct host *host)
{
    EACH (address, &host_list(host, pci_devices)->names)
        if (is_nvidia_gpu(host, address))
            return address;
    return NULL;
}

/* An idle GPU can show "Unknown" or question marks. */
static const char *field_of(struct arena *arena, const char *information, const char *key)
{
    const char *line = information ? strstr(information, key) : NULL;
    const char *value = line ? str_trim(arena, str_until(arena, line + strlen(key), "\n")) : NULL;
    return value && *value && !str_eq(value, "Unknown") && !strchr(value, '?') ? value : NULL;
}

static bool is_out_of_reach(struct arena *arena, const struct gpu *gpu, const char *minor)
{
    bool any_open = false;
    EACH (node, &gpu->own_nodes) {
        if (minor && str_eq(node->path, str_format(arena, "/dev/nvidia%s", minor)) && !node->denied)
            return false;
        any_open |= !node->denied;
    }
    return minor && any_open; /* with none open, the fault is the nodes', and every GPU is still judged */
}

static struct device *read_device(struct host *host, const struct gpu *gpu, const char *address)
{
    struct arena *arena = host->arena;
    const char *information = read_attribute(host, driver_devices, address, "information");
    const char *id = str_after(read_attribute(host, pci_devices, address, "device"), "0x");
    const char *driver = host_find(host, str_format(arena, "%s/%s/driver", pci_devices, address)).link;
    struct device *device =
        NEW(arena, struct device, .name = field_of(arena, information, "Model:"), .address = address,
            .uuid = field_of(arena, information, "GPU UUID:"), .bound_to = driver ? path_name(driver) : NULL);
    device->listed = information || str_eq(device->bound_to, "nvidia");
    device->out_of_reach = is_out_of_reach(arena, gpu, field_of(arena, information, "Device Minor:"));
    device_identify(arena, device, id ? str_trim(arena, id) : NULL);
    return device;
}

/* The device tree lists what the board is compatible with, the chip last, each ended by a NUL. */
static struct device *read_jetson(struct host *host)
{
    struct bytes names = host_read_bytes(host, "/proc/device-tree/compatible");
    struct device *device = NEW(host->arena, struct device, .name = "this Jetson", .listed = true);
    table rows = table_load(host->arena, TABLE_ARCHITECTURES);
    EACH (row, &rows)
        if (row_get(row, "jetson") && bytes_find(names, row_get(row, "jetson")).size)
            device->capability = capability_of(row_get(row, "capability"));
    return device;
}

void gpu_find_devices(struct host *host, struct gpu *gpu)
{
    string_list addresses = {0};
    EACH (address, &host_list(host, pci_devices)->names)
        if (is_nvidia_gpu(host, address))
            list_add(host->arena, &addresses, address);
    EACH (address, &host_list(host, driver_devices)->names)
        strings_add_once(host->arena, &addresses, address);
    strings_sort(&addresses);
    EACH (address, &addresses)
        list_add(host->arena, &gpu->devices, read_device(host, gpu, address));
    if (gpu->is_jetson && !addresses.count)
        list_add(host->arena, &gpu->devices, read_jetson(host));
}

/* From our own PATH, not that of an environment which is only being inspected. */
static const char *find_nvidia_smi(struct host *host)
{
    struct host *own = host_fork(host);
    const char *path = getenv("PATH");
    host_setenv(own, "PATH",
                str_format(host->arena, "/usr/lib/wsl/lib:/usr/bin%s%s", path && *path ? ":" : "", path ? path : ""));
    const char *program = host_which(own, "nvidia-smi");
    return str_starts(program, "/") ? program : NULL;
}

static const char *query(struct host *host, const char *program, const char *fields)
{
    string_list command = {0};
    list_add(host->arena, &command, program);
    list_add(host->arena, &command, str_format(host->arena, "--query-gpu=%s", fields));
    list_add(host->arena, &command, "--format=csv,noheader");
    return host_ask(host, &command, NULL, SMI_LIMIT_IN_SECONDS);
}

void gpu_ask_nvidia_smi(struct host *host, struct gpu *gpu)
{
    struct arena *arena = host->arena;
    const char *program = host->root ? NULL : find_nvidia_smi(host);
    const char *answer = program ? query(host, program, "driver_version,uuid,name,compute_cap") : NULL;
    if (program && !answer) /* before driver 510 it does not know the last */
        answer = query(host, program, "driver_version,uuid,name");
    device_list devices = {0};
    string_list lines = str_words(arena, answer, "\r\n");
    EACH (line, &lines) {
        string_list cells = str_split(arena, line, ",");
        if (cells.count < 3 || !version_is_valid(cells.items[0]))
            continue;
        gpu->reported_driver = cells.items[0];
        struct device *device = NEW(arena, struct device, .name = str_trim(arena, cells.items[2]),
                                    .uuid = str_trim(arena, cells.items[1]), .listed = true);
        device->capability = cells.count > 3 ? capability_of(str_trim(arena, cells.items[3])) : 0;
        device_identify(arena, device, NULL);
        list_add(arena, &devices, device);
    }
    if (devices.count && !gpu->assumed_devices)
        gpu->devices = devices;
}
