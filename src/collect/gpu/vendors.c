#include "collect/gpu/vendors.h"

#include "base/path.h"
#include "collect/gpu/amd/gpu.h"
#include "collect/gpu/nvidia/gpu.h"
#include "facts/gpu_vendor.h"
#include "host/display.h"
#include "host/file.h"
#include "host/folder.h"

static const char pci_devices[] = "/sys/bus/pci/devices";

static void nvidia_detect(struct host *host, struct gpu *gpu)
{
    gpu->sign = host_is_windows(host) ? gpu_sign_on_windows(host, gpu) : gpu_sign(host);
}

/* The cards are Arc (56, e2), Iris Xe MAX (490) and Data Center GPU Max (0bd, 0b6). */
static enum pci_gpu_kind intel_kind(struct arena *arena, const char *id)
{
    string_list starts = str_words(arena, "56 e2 490 0bd 0b6", " ");
    EACH (start, &starts)
        if (str_starts(id, start))
            return PCI_GPU_CARD;
    return PCI_GPU_INTEGRATED;
}

/* Only the vendor and its number are required. */
static const struct vendor_reader {
    enum gpu_vendor vendor;
    const char *pci_vendor;
    enum pci_gpu_kind (*kind_of)(struct arena *arena, const char *pci_id); /* without it, all are cards */
    void (*detect)(struct host *host, struct gpu *gpu);
    void (*collect)(struct host *host, struct gpu *gpu);
} readers[] = {
    {.vendor = VENDOR_NVIDIA, .pci_vendor = "10de", .detect = nvidia_detect, .collect = gpu_collect},
    {.vendor = VENDOR_AMD, .pci_vendor = "1002", .kind_of = amd_kind, .detect = amd_detect, .collect = amd_collect},
    {.vendor = VENDOR_INTEL, .pci_vendor = "8086", .kind_of = intel_kind},
};

/* The digits of "0x1002", or null. */
static const char *read_number(struct host *host, const char *address, const char *name)
{
    const char *text = host_read_text(host, str_format(host->arena, "%s/%s/%s", pci_devices, address, name));
    return str_starts(text, "0x") ? str_trim(host->arena, text + strlen("0x")) : NULL;
}

static void read_pci_device(struct host *host, struct gpu *gpu, const char *address)
{
    struct arena *arena = host->arena;
    const char *class = read_number(host, address, "class");
    bool is_display = str_starts(class, "03");
    const char *maker = is_display || str_starts(class, "12") ? read_number(host, address, "vendor") : NULL;
    for (const struct vendor_reader *reader = readers; reader < readers + COUNT(readers); reader++) {
        /* An Instinct MI300 is of the class "accelerator". So is Intel's NPU, which is no GPU. */
        if (!str_eq(maker, reader->pci_vendor) || (!is_display && reader->vendor != VENDOR_AMD))
            continue;
        const char *id = read_number(host, address, "device");
        const char *driver = host_find(host, str_format(arena, "%s/%s/driver", pci_devices, address)).link;
        list_add(arena, &gpu->bus,
                 NEW(arena, struct pci_gpu, .vendor = reader->vendor,
                     .kind = reader->kind_of ? reader->kind_of(arena, id) : PCI_GPU_CARD, .address = address, .id = id,
                     .bound_to = driver ? path_name(driver) : NULL));
    }
}

static void add_adapter(struct arena *arena, struct gpu *gpu, const struct display_adapter *adapter)
{
    for (const struct vendor_reader *reader = readers; reader < readers + COUNT(readers); reader++)
        if (str_eq(adapter->vendor, reader->pci_vendor))
            list_add(arena, &gpu->bus,
                     NEW(arena, struct pci_gpu, .vendor = reader->vendor,
                         .kind = reader->kind_of ? reader->kind_of(arena, adapter->id) : PCI_GPU_CARD,
                         .address = adapter->address, .id = adapter->id));
}

void gpus_detect(struct host *host, struct gpu *gpu)
{
    adapter_list adapters = host_display_adapters(host);
    EACH (adapter, &adapters)
        add_adapter(host->arena, gpu, adapter);
    EACH (address, &host_list(host, pci_devices)->names)
        read_pci_device(host, gpu, address);
    for (size_t i = 0; i < COUNT(readers); i++)
        if (readers[i].detect)
            readers[i].detect(host, gpu);
}

void gpus_collect(struct host *host, struct gpu *gpu)
{
    for (size_t i = 0; i < COUNT(readers); i++)
        if (readers[i].collect && gpu_is_expected(gpu, readers[i].vendor))
            readers[i].collect(host, gpu);
}
