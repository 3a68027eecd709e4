/* Which releases of a framework suit a driver, GPUs, a Python and a toolkit. What is not given rules nothing out. */
#pragma once

#include "base/os.h"
#include "facts/cuda_release.h"
#include "facts/framework_descriptor.h"
#include "facts/gpu.h"
#include "facts/package_plan.h"

struct target_platform {
    enum os os; /* OS_WINDOWS, or else Linux is meant */
    enum shell_dialect shell;
    enum gpu_vendor vendor; /* whose builds are wanted; unknown means NVIDIA's */
    struct driver driver;
    device_list devices;
    amd_device_list amd_devices;
    const char *python;
    const char *cuda;     /* the toolkit that the release must use, or null */
    string_list toolkits; /* those that are installed */
    bool is_free_threaded;
    bool is_arm;       /* the processor is, whatever the GPUs imply */
    const char *exact; /* a version such as 1.23.0, to check in place of the last of its series; or null */
};

struct release {
    const struct framework_descriptor *framework;
    const struct row *row; /* of data/releases.tsv or rocm-releases.tsv */
    const char *version;
    const char *cuda; /* one of these two is null */
    const char *rocm;
    const char *override;  /* the HSA_OVERRIDE_GFX_VERSION that it needs, or null */
    const char *cudnn;     /* or null */
    bool bundled;          /* pip brings CUDA or ROCm along */
    bool by_ptx;           /* a GPU has to compile its code first */
    const char *toolkit;   /* an installed one that serves it, or null */
    string_list obstacles; /* why it does not work, as in "driver 410.48 or newer" */
    string_list doubts;    /* why it may not */
    package_plan plan;     /* one step, whose first package is the framework */
};

typedef LIST(const struct release *) release_list;

enum failure_outcome { FAILS_EARLY, FAILS_PARTLY, FAILS_PERHAPS };

/* A row of data/releases-failing.tsv. */
struct known_failure {
    enum failure_outcome outcome;
    const char *how;
    const char *source;
};

struct gpu_build {
    const char *module;
    const char *version;
    const char *cuda;      /* that compiles its kernels at run time, or null */
    bool has_machine_code; /* for the GPU in question */
};

/* Null if none is known. */
const struct known_failure *known_failure_of(struct arena *arena, const struct gpu_build *build, unsigned capability);
/* Whether it has no obstacles and no doubts. */
bool release_works(const struct release *release);
/* The name of the framework's own index for the release's CUDA. It must have one. */
const char *release_cuda_index(struct arena *arena, const struct release *release);
bool platform_is_arm(struct arena *arena, const struct target_platform *platform);

/* Every release of the framework, newest first. */
release_list match_releases(struct arena *arena, const char *module, const struct target_platform *platform);
release_list match_rocm_releases(struct arena *arena, const char *module, const struct target_platform *platform);
const char *newest_rocm_index(struct arena *arena, const char *module);
/* Whether that build for ROCm ignores a GPU that it has code for. */
bool rocm_release_refuses(struct arena *arena, const char *module, const char *version, const char *target);
/* The row of an installed release, by the parts of the version that the table has; or null. */
const struct row *release_row(struct arena *arena, const char *module, const char *version);
/* Whether data/extras-failing.tsv has it. The version of Python may be null. */
bool extra_is_failing(struct arena *arena, const char *requirement, const char *python);
bool release_is_beyond_table(struct arena *arena, const char *module, const char *version);
