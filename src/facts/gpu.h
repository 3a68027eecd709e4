/* The machine's GPUs, and the kernel's part of their driver. */
#pragma once

#include "base/str.h"

struct device {
    const char *name;     /* null if it is not known */
    unsigned capability;  /* zero if it is not known */
    const char *kind;     /* "server", "consumer" or null, as in data/gpus.tsv */
    const char *address;  /* on the PCI bus, or null */
    const char *uuid;     /* "GPU-…", or null */
    const char *bound_to; /* the kernel driver that holds it, or null */
    bool listed;          /* by NVIDIA's driver */
    bool out_of_reach;    /* its device node is kept from us, as a scheduler or a container does */
};

typedef LIST(struct device *) device_list;

struct device_node {
    const char *path;
    bool exists;
    bool denied;
};

enum module_file { MODULE_FILE_UNKNOWN, MODULE_FILE_ABSENT, MODULE_FILE_PRESENT };

struct kernel_module {
    const char *version; /* null if none is loaded */
    const char *source;  /* the file that tells it */
    bool is_proprietary;
    const char *kernel_release;
    enum module_file file; /* whether one is installed for that kernel; looked at only if none is loaded */
};

struct gpu {
    const char *sign;           /* what shows that there is an NVIDIA GPU, or null */
    bool demanded;              /* by --gpu, --driver or --require-gpu */
    const char *assumed_driver; /* its version */
    bool assumed_devices;
    bool matters; /* a target would use one, or the machine itself is being checked */
    device_list devices;
    struct kernel_module module;
    LIST(const struct device_node *) shared_nodes; /* those that CUDA needs whichever GPU it uses */
    LIST(const struct device_node *) own_nodes;    /* /dev/nvidia0 and so on, as far as they exist */
    bool can_make_nodes;                           /* CUDA makes missing ones, as root or through nvidia-modprobe */
    bool is_jetson;
    const char *reported_driver;        /* by nvidia-smi */
    const char *visible;                /* CUDA_VISIBLE_DEVICES */
    bool in_bus_order;                  /* CUDA numbers the GPUs as nvidia-smi does */
    const char *container_devices;      /* NVIDIA_VISIBLE_DEVICES */
    const char *container_capabilities; /* NVIDIA_DRIVER_CAPABILITIES */
};

/* Fills in what data/gpus.tsv has for this PCI id, such as "2204", or else for the name that the device has. */
void device_identify(struct arena *arena, struct device *device, const char *pci_id);
/* For --gpu: a name, a part of one, "sm_86" or "8.6". If it is not clear, gives null and the nearest that are. */
struct device *device_from_words(struct arena *arena, const char *words, string_list *nearest);
/* "GeForce RTX 3090 (compute capability 8.6)" */
const char *device_in_words(struct arena *arena, const struct device *device);

bool device_is_usable(const struct gpu *gpu, const struct device *device);
/* The GPUs that CUDA would list. Where its numbering of unlike ones is not known, all that it may mean. */
device_list gpu_visible_devices(struct arena *arena, const struct gpu *gpu);
/* Whether that is more than CUDA_VISIBLE_DEVICES picks. */
bool gpu_choice_is_unclear(struct arena *arena, const struct gpu *gpu);
/* Why CUDA_VISIBLE_DEVICES leaves no GPU, as in "is empty"; or null. */
const char *gpu_hidden_because(struct arena *arena, const struct gpu *gpu);
