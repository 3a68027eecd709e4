/* What is true of a framework in every release. facts/framework_list.h has the values.
 * What one installation's files say is in `struct framework`. */
#pragma once

#include "base/str.h"

/* Only the module and the title are required. A list is a string of words with spaces between them. */
struct framework_descriptor {
    const char *module;         /* as it is imported: "torch" */
    const char *title;          /* as reports name it: "PyTorch" */
    const char *gpu_package;    /* the start of the name of its package for GPUs, if that is not the module's name */
    const char *native_package; /* the package with its compiled code, if that is a separate one */
    const char *cuda_plugins;   /* the start of the names of packages that add one CUDA release's support to it */
    const char *addons;         /* the packages that are built for one release of it, and must change with it */
    const char *variables;      /* the environment variables of its own that affect loading. Snapshots save them */
    const char *cuda_index;   /* the start of the name of its index for a CUDA, if PyPI has no GPU build for Windows */
    const char *rocm_plugins; /* the same as `cuda_plugins`, for ROCm */
    const char *xpu_index;    /* the index of its build for Intel's GPUs */
    const char *last_windows_gpu; /* the last release that uses a GPU on Windows, if later ones do not */
    const char *nvrtc_feature;    /* what it loses if NVRTC cannot compile, unless that is all use of the GPU */
    bool lacks_windows_gpu;       /* no release uses a GPU on Windows */
    bool pins_cuda;        /* its wheels bring exact versions of CUDA and cuDNN, whichever toolkit is installed */
    bool takes_newer_cuda; /* it compiles with the installed toolkit, so its own CUDA is only a minimum */
};

/* Never null: any other module, which a snapshot may name, gets an empty descriptor. */
const struct framework_descriptor *framework_descriptor(const char *module);

string_list framework_modules(struct arena *arena);
string_list framework_titles(struct arena *arena);
/* "PyTorch" for "torch". Null if the module is not a framework. */
const char *framework_title(const char *module);

/* Whether the package is a part, a build or an add-on of any framework. */
bool is_framework_package(const char *name);
bool is_framework_variable(const char *name);
