/* AMD's GPUs, as the kernel's compute driver (KFD) shows them, and which of them ROCm lists. */
#pragma once

#include "base/table.h"
#include "facts/device_node.h"

struct amd_device {
    const char *name;   /* null if it is not known */
    const char *target; /* "gfx1031"; null if it is not known */
    bool is_integrated;
    unsigned node;                    /* its number in the topology */
    const char *address;              /* on the PCI bus, or null */
    const char *uuid;                 /* "GPU-" and 16 hexadecimal digits, or null */
    const struct device_node *render; /* null if it is assumed */
};

typedef LIST(const struct amd_device *) amd_device_list;

enum amd_variable { AMD_ROCR_VISIBLE, AMD_HIP_VISIBLE, AMD_CUDA_VISIBLE, AMD_OVERRIDE, AMD_XNACK };

struct amd_gpu {
    amd_device_list devices; /* in the order of the topology */
    bool assumed_devices;
    unsigned withheld;             /* GPUs whose properties a device cgroup keeps from us */
    const char *malformed;         /* a file of the topology that makes no sense, or null */
    const struct device_node *kfd; /* null if nothing shows an AMD GPU */
    bool has_module;               /* amdgpu is loaded */
    const char *module_block;      /* a line that forbids loading it, with its file; or null */
    const char *wsl_driver;        /* the folder of AMD's Windows driver, as WSL shows it; or null */
    string_list variables;         /* NAME=value, for those that ROCm reads */
};

/* What the texts in a libhsa-runtime64 show. */
struct hsa_file {
    string_list targets; /* those that it knows, from gfx900 on; none if they could not be read */
    bool is_before_6_2;  /* it has no override for a single GPU, and its HIP takes no UUID */
    bool lacks_wsl;      /* it has no way to the driver in Windows */
};

/* The ROCm runtime that a target loads. What is not known is taken to be as in a current one. */
struct amd_runtime {
    bool is_hip;         /* false for HSA alone, as in rocminfo */
    const char *release; /* of HIP, such as "6"; or null */
    struct hsa_file hsa;
};

struct listed_gpu {
    const struct amd_device *device;
    const char *target; /* the one that the runtime takes it for, or null */
    unsigned index;     /* its number in HIP_VISIBLE_DEVICES */
};

typedef LIST(const struct listed_gpu *) listed_gpu_list;

/* The runtime drops GPUs in this order. */
enum amd_step {
    AMD_STEP_NONE,
    AMD_STEP_DRIVER,   /* the topology has none */
    AMD_STEP_ACCESS,   /* /dev/kfd or the render node does not open */
    AMD_STEP_OVERRIDE, /* HSA_OVERRIDE_GFX_VERSION is malformed, or names no GPU */
    AMD_STEP_ROCR,     /* ROCR_VISIBLE_DEVICES */
    AMD_STEP_UNKNOWN,  /* the runtime is older than the GPU */
    AMD_STEP_HIP,      /* HIP_VISIBLE_DEVICES, or else CUDA_VISIBLE_DEVICES */
};

struct amd_listing {
    listed_gpu_list gpus;
    enum amd_step emptied_by; /* the step that left none */
    listed_gpu_list before;   /* what that step started with */
    const char *variable;     /* the one that decided that step, or null */
};

const char *amd_variable_name(enum amd_variable variable);
/* Null if it is not set. */
const char *amd_variable(const struct amd_gpu *amd, const char *name);
/* The same machine with one variable changed. A null value unsets it. */
struct amd_gpu amd_with_variable(struct arena *arena, const struct amd_gpu *amd, const char *name, const char *value);
bool amd_reads_variable(const char *name);

/* The GPUs that the runtime lists, in its order. */
struct amd_listing amd_list_gpus(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime);
bool amd_runtime_knows(struct arena *arena, const struct amd_runtime *runtime, const char *target);
/* The variable that overrides this GPU's target, or null. */
const char *amd_override_variable(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime,
                                  const struct amd_device *device);

/* "gfx90a" for 9, 0 and 10. */
const char *amd_target_of(struct arena *arena, unsigned major, unsigned minor, unsigned step);
/* "gfx1030" for "10.3.0". Null if the runtime would not parse it. */
const char *amd_override_target(struct arena *arena, const char *value);
/* "10.3.0" for "gfx1030". Null if that is no target. */
const char *amd_target_version(struct arena *arena, const char *target);
/* Whether the value names the GPU itself, or a sibling with the same instructions. */
bool amd_override_suits(struct arena *arena, const char *value, const char *target);

/* Rows of data/amd-gpus.tsv, or null. */
const struct row *amd_target_row(struct arena *arena, const char *target);
const struct row *amd_pci_row(struct arena *arena, const char *pci_id);
/* For --gpu. Whether the words are meant for a GPU of AMD's, and that GPU; null if it is not known. */
bool amd_is_named(struct arena *arena, const char *words);
const struct amd_device *amd_device_from_words(struct arena *arena, const char *words);
/* "Radeon RX 6700 XT (gfx1031)" */
const char *amd_device_in_words(struct arena *arena, const struct amd_device *device);
