/* The platform that a log comes from. What the text does not show stays unknown, and advice must then suit any. */
#pragma once

#include "base/os.h"

/* Every Mac counts as Apple's: none runs CUDA or ROCm. */
enum gpu_vendor { VENDOR_UNKNOWN, VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_APPLE };

/* In a hosted notebook, such as Colab, the user cannot install the driver. */
enum notebook { NOTEBOOK_NONE, NOTEBOOK_LOCAL, NOTEBOOK_HOSTED };

/* What the user says that the system is. */
struct stated_os {
    enum os os;
    bool is_wsl;
    const char *distribution; /* with its release, a row of data/distributions.tsv; or null */
    const char *release;
};

struct platform {
    enum os os;
    enum shell_dialect shell;
    enum gpu_vendor gpu_vendor;   /* of the GPU that it has */
    enum gpu_vendor build_vendor; /* of the GPU that the framework is built for */
    enum notebook notebook;
    const char *amd_target;   /* "gfx1031", or null */
    const char *amd_override; /* the HSA_OVERRIDE_GFX_VERSION that suits it, or null */
    bool has_embedded_python; /* an application's own, which is not on PATH */
};

static inline bool platform_runs_whyload(const struct platform *platform)
{
    return platform->os != OS_MACOS;
}

/* Linux, or not known to be anything else. */
static inline bool platform_may_be_linux(const struct platform *platform)
{
    return platform->os == OS_UNKNOWN || platform->os == OS_LINUX;
}

static inline bool platform_may_run_cuda(const struct platform *platform)
{
    return platform->gpu_vendor == VENDOR_UNKNOWN || platform->gpu_vendor == VENDOR_NVIDIA;
}
