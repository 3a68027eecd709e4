#include "collect/gpu/amd/gpu.h"

#include "collect/gpu/device_node.h"
#include "facts/gpu_vendor.h"
#include "formats/kfd.h"
#include "host/file.h"
#include "host/folder.h"

#include <stdlib.h>

static const char nodes_folder[] = "/sys/devices/virtual/kfd/kfd/topology/nodes";

/* Beyond the table: AMD numbers its integrated GPUs 1xxx, and its recent cards from 7400. */
enum pci_gpu_kind amd_kind(struct arena *arena, const char *pci_id)
{
    const struct row *row = amd_pci_row(arena, pci_id);
    if (row)
        return str_eq(row_get(row, "kind"), "card") ? PCI_GPU_CARD : PCI_GPU_INTEGRATED;
    if (str_starts(pci_id, "7") && strcmp(pci_id, "7400") >= 0 && strcmp(pci_id, "7900") < 0)
        return PCI_GPU_CARD;
    return str_starts(pci_id, "1") ? PCI_GPU_INTEGRATED : PCI_GPU_OTHER;
}

static const char *read_attribute(struct host *host, const char *address, const char *name)
{
    const char *text = host_read_text(host, str_format(host->arena, "/sys/bus/pci/devices/%s/%s", address, name));
    text = text ? str_trim(host->arena, str_until(host->arena, text, "\n")) : "";
    return *text ? text : NULL;
}

/* Server cards tell their name. For the others, libdrm has a list: "73DF,\tC1,\tAMD Radeon RX 6700 XT". */
static const char *read_name(struct host *host, const char *address, unsigned id)
{
    const char *own = read_attribute(host, address, "product_name");
    const char *revision = own ? NULL : read_attribute(host, address, "revision");
    if (!revision)
        return own;
    const char *key = str_format(host->arena, "\n%04X,\t%02lX,\t", id, strtoul(revision, NULL, 16));
    const char *names = host_read_text(host, "/usr/share/libdrm/amdgpu.ids");
    const char *line = names ? strstr(names, key) : NULL;
    return line ? str_until(host->arena, line + strlen(key), "\n") : NULL;
}

static const struct amd_device *device_of(struct host *host, unsigned number, const struct kfd_node *node)
{
    struct arena *arena = host->arena;
    unsigned version = (unsigned)node->gfx_target_version;
    unsigned place = (unsigned)node->location_id;
    const char *id = str_format(arena, "%04x", (unsigned)node->device_id);
    const char *tabled = row_get(amd_pci_row(arena, id), "target");
    struct amd_device *device = NEW(arena, struct amd_device, .node = number);
    if (version)
        device->target = amd_target_of(arena, version / 10000, version / 100 % 100, version % 100);
    else if (tabled)
        device->target = str_format(arena, "gfx%s", tabled);
    const struct row *row = amd_target_row(arena, device->target);
    device->is_integrated =
        row ? str_eq(row_get(row, "kind"), "integrated") : amd_kind(arena, id) == PCI_GPU_INTEGRATED;
    device->address =
        str_format(arena, "%04x:%02x:%02x.%u", (unsigned)node->domain, place >> 8 & 0xff, place >> 3 & 0x1f, place & 7);
    device->name = read_name(host, device->address, (unsigned)node->device_id);
    if (node->unique_id)
        device->uuid = str_format(arena, "GPU-%016llx", (unsigned long long)node->unique_id);
    device->render = device_node_read(host, str_format(arena, "/dev/dri/renderD%u", (unsigned)node->drm_render_minor));
    return device;
}

/* The nodes are numbered from 0 without a gap. For a GPU that a device cgroup denies, the file opens but cannot be
 * read. */
static void read_topology(struct host *host, struct amd_gpu *amd)
{
    size_t count = host_list(host, nodes_folder)->names.count;
    for (unsigned number = 0; number < count && !amd->malformed; number++) {
        const char *path = str_format(host->arena, "%s/%u/properties", nodes_folder, number);
        const char *text = host_read_text(host, path);
        struct kfd_node node;
        if (!text && host_is_file(host, path))
            amd->withheld++;
        else if (!text || !kfd_node_parse(text, &node))
            amd->malformed = path;
        else if (node.simd_count)
            list_add(host->arena, &amd->devices, device_of(host, number, &node));
    }
}

void amd_detect(struct host *host, struct gpu *gpu)
{
    if (gpu->amd.assumed_devices)
        return;
    read_topology(host, &gpu->amd);
    if (host_exists(host, "/dev/dxg") || host_exists(host, "/usr/lib/wsl/lib"))
        gpu->amd.wsl_driver =
            host_first_match(host, "/usr/lib/wsl/drivers/u0*.inf_amd64_* /usr/lib/wsl/drivers/amdwin-u0*");
}

static const char *module_block(struct host *host)
{
    struct arena *arena = host->arena;
    string_list options = str_words(arena, host_read_text(host, "/proc/cmdline"), " \n");
    EACH (option, &options) {
        string_list parts = str_words(arena, option, "=,");
        if (str_has_word("nomodeset amdgpu.modeset=0", option) ||
            (str_has(option, "blacklist=") && strings_have(&parts, "amdgpu")))
            return str_format(arena, "`%s` on the kernel's command line", option);
    }
    string_list files = host_glob(host, "/etc/modprobe.d/*.conf");
    EACH (file, &files) {
        string_list lines = str_words(arena, host_read_text(host, file), "\n");
        EACH (line, &lines) {
            string_list words = str_words(arena, line, " \t");
            if (words.count > 1 && str_eq(words.items[0], "blacklist") && str_eq(words.items[1], "amdgpu"))
                return str_format(arena, "`blacklist amdgpu` in %s", file);
        }
    }
    return NULL;
}

string_list amd_read_variables(const struct host *host)
{
    string_list variables = {0};
    EACH (assignment, &host->environment)
        if (strchr(assignment, '=') && amd_reads_variable(str_until(host->arena, assignment, "=")))
            list_add(host->arena, &variables, assignment);
    return variables;
}

void amd_collect(struct host *host, struct gpu *gpu)
{
    struct amd_gpu *amd = &gpu->amd;
    amd->variables = amd_read_variables(host);
    if (amd->assumed_devices || !gpu_has_any(gpu, VENDOR_AMD))
        return;
    amd->kfd = device_node_read(host, amd->wsl_driver ? "/dev/dxg" : "/dev/kfd");
    amd->has_module = host_exists(host, "/sys/module/amdgpu");
    amd->module_block = amd->devices.count ? NULL : module_block(host);
}
