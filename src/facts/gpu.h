/* The machine's GPUs, and the kernel's part of their driver. */
#pragma once

#include "facts/amd_gpu.h"
#include "facts/platform.h"

struct device {
    const char *name;       /* null if it is not known */
    unsigned capability;    /* zero if it is not known */
    const char *kind;       /* "server", "workstation", "consumer" or null, as in data/gpus.tsv */
    const char *address;    /* on the PCI bus, or null */
    const char *uuid;       /* "GPU-…", or null */
    const char *bound_to;   /* the kernel driver that holds it, or null */
    bool listed;            /* by NVIDIA's driver */
    bool out_of_reach;      /* a scheduler or a container denies us its device node */
    bool shows_mig;         /* the driver's list of its MIG instances could be read */
    unsigned problem;       /* the error code in Windows' Device Manager, or zero */
    unsigned mig_instances; /* the GPU instances there that have a compute instance */
};

typedef LIST(struct device *) device_list;

enum module_file {
    MODULE_FILE_UNKNOWN,
    MODULE_FILE_ABSENT,
    MODULE_FILE_PRESENT,
    MODULE_FILE_KERNEL_GONE, /* an update has removed every module of the running kernel */
};

/* How this machine gets the module for a new kernel. */
enum module_supply { SUPPLY_UNKNOWN, SUPPLY_DKMS, SUPPLY_AKMODS, SUPPLY_PACKAGE, SUPPLY_RUNFILE };

/* The tool that wrote a line of modprobe.d to switch the GPU off. */
enum gpu_switcher { SWITCHER_NONE, SWITCHER_PRIME_SELECT, SWITCHER_ENVYCONTROL };

struct module_block {
    const char *file; /* in modprobe.d, or /proc/cmdline */
    size_t line;
    const char *text;
    enum gpu_switcher switcher;
};

struct kernel_module {
    const char *version; /* null if none is loaded, or it has no number */
    bool is_unnumbered;  /* it is loaded, as on Jetson Thor, whose banner says "TempVersion" */
    const char *source;  /* the file that tells it */
    bool is_proprietary;
    bool is_open; /* the one that is loaded, or else the one that is installed */
    /* The rest is looked at only if none is loaded. */
    const char *kernel_release;
    enum module_file file; /* whether one is installed for that kernel */
    enum module_supply supply;
    bool lacks_headers;               /* of that kernel, which dkms and akmods need */
    const char *package;              /* that has it prebuilt for that kernel, or null */
    const char *other_kernel;         /* the newest that has one, or null */
    const struct module_block *block; /* what forbids loading it, or null */
};

/* On a board with NVSwitch, CUDA starts only once the fabric manager has set the switches up. */
enum fabric {
    FABRIC_NOT_NEEDED,
    FABRIC_READY,
    FABRIC_UNKNOWN,
    FABRIC_NO_MANAGER, /* none is installed */
    FABRIC_STOPPED,
    FABRIC_WAITING, /* nvidia-smi says that a GPU has not joined it */
};

/* nvidia-smi was asked, and listed no GPU. */
struct smi_failure {
    const char *program;
    const char *message; /* the first line that it printed, or null */
    unsigned status;     /* its exit status; zero if it hung or crashed */
};

/* PCI_GPU_OTHER computes nothing: a very old card, or the chip behind a server's console. */
enum pci_gpu_kind { PCI_GPU_OTHER, PCI_GPU_INTEGRATED, PCI_GPU_CARD };

struct pci_gpu {
    enum gpu_vendor vendor;
    enum pci_gpu_kind kind;
    const char *address;
    const char *id;       /* "73df", or null */
    const char *bound_to; /* the kernel driver that holds it, or null */
};

/* Apart from `demanded`, `matters`, `bus` and `amd`, the members are about NVIDIA's GPUs. */
struct gpu {
    LIST(const struct pci_gpu *) bus;
    struct amd_gpu amd;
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
    bool lacks_dxg; /* WSL has the driver's libraries, but not the device through which they reach Windows */
    enum fabric fabric;
    const struct smi_failure *smi_failure; /* or null */
    const char *reported_driver;           /* by nvidia-smi, or by Windows */
    const char *visible;                   /* CUDA_VISIBLE_DEVICES */
    bool in_bus_order;                     /* CUDA numbers the GPUs as nvidia-smi does */
    bool forces_ptx;                       /* CUDA_FORCE_PTX_JIT: the driver ignores machine code */
    bool forbids_ptx;                      /* CUDA_DISABLE_PTX_JIT */
    const char *container_devices;         /* NVIDIA_VISIBLE_DEVICES */
    const char *container_capabilities;    /* NVIDIA_DRIVER_CAPABILITIES */
};

/* Fills in what data/gpus.tsv has for this PCI id, such as "2204", or else for the name that the device has. */
void device_identify(struct arena *arena, struct device *device, const char *pci_id);
/* For --gpu: a name, a part of one, "sm_86" or "8.6". If that is ambiguous or unknown, returns null and the nearest
 * names. */
struct device *device_from_words(struct arena *arena, const char *words, string_list *nearest);
/* Whether it exists only beside an Arm processor, as GH200 and a Jetson do. */
bool device_is_on_arm(struct arena *arena, const struct device *device);
/* "GeForce RTX 3090 (compute capability 8.6)" */
const char *device_in_words(struct arena *arena, const struct device *device);

bool module_is_loaded(const struct kernel_module *module);
bool device_is_usable(const struct gpu *gpu, const struct device *device);
/* The GPUs that CUDA would list. If they differ and CUDA's numbering is unknown, all that it may mean. */
device_list gpu_visible_devices(struct arena *arena, const struct gpu *gpu);
/* Whether that is more than CUDA_VISIBLE_DEVICES picks. */
bool gpu_choice_is_unclear(struct arena *arena, const struct gpu *gpu);
/* Why CUDA_VISIBLE_DEVICES leaves no GPU, as in "is empty"; or null. */
const char *gpu_hidden_because(struct arena *arena, const struct gpu *gpu);
