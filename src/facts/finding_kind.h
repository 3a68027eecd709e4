/* The kinds of finding. Logic tests a kind or its traits. The ID is only printed, or read from the user or a file. */
#pragma once

#include "base/str.h"

/* Each has a row in finding_kind.c, and help in data/findings.txt. The values are never stored. */
enum finding_kind {
    FINDING_NONE,
    FINDING_LIBRARY_MISSING,
    FINDING_LIBRARY_OFF_PATH,
    FINDING_LIBRARY_WRONG_VERSION,
    FINDING_LIBRARY_SHADOWED,
    FINDING_LINK_MISSING,
    FINDING_LINK_BROKEN,
    FINDING_CACHE_STALE,
    FINDING_FILE_CORRUPT,
    FINDING_WRONG_ARCHITECTURE,
    FINDING_WRONG_LIBC,
    FINDING_INTERPRETER_MISSING,
    FINDING_SYMBOL_MISSING,
    FINDING_SYMBOL_VERSION_MISSING,
    FINDING_STATIC_TLS_EXHAUSTED,
    FINDING_EXEC_STACK_REFUSED,
    FINDING_ACCESS_DENIED,
    FINDING_ENV_DROPPED,
    FINDING_ENV_OVERRIDDEN,
    FINDING_ENV_SUSPECT,
    FINDING_REPAIR_STALE,
    FINDING_DRIVER_MISSING,
    FINDING_DRIVER_TOO_OLD,
    FINDING_DRIVER_KERNEL_MISMATCH,
    FINDING_DRIVER_STUB_LOADED,
    FINDING_DRIVER_WEDGED,
    FINDING_GPU_HIDDEN,
    FINDING_CONTAINER_NO_GPU,
    FINDING_WSL_LIBCUDA_LINK,
    FINDING_WSL_LINUX_DRIVER,
    FINDING_GPU_ARCH_UNSUPPORTED,
    FINDING_CUDNN_MISMATCH,
    FINDING_CUDA_MIXED_VERSIONS,
    FINDING_LIBDEVICE_MISSING,
    FINDING_PTXAS_MISSING,
    FINDING_PTX_TOO_NEW,
    FINDING_CPU_ONLY_BUILD,
    FINDING_PYTHON_MODULE_OFF_PATH,
    FINDING_PYTHON_MODULE_MISSING,
    FINDING_PYTHON_ABI_MISMATCH,
    FINDING_PACKAGE_MISMATCH,
    FINDING_PACKAGE_CONFLICT,
    FINDING_PACKAGE_DAMAGED,
    FINDING_EXTENSION_NOT_BUILT,
    FINDING_COMPILER_MISSING,
    FINDING_TOOLKIT_MISMATCH,
    FINDING_RUNTIME_DUPLICATE,
    FINDING_CPU_UNSUPPORTED,
    FINDING_LIBRARY_INIT_FAILED,
    FINDING_MEMORY_EXHAUSTED,
    FINDING_PLATFORM_UNSUPPORTED,
    FINDING_OS_TOO_OLD,
    FINDING_CODE_SIGNATURE_REFUSED,
    FINDING_WRONG_GPU_VENDOR,
    FINDING_GPU_NO_PERMISSION,
    FINDING_JVM_NOT_FOUND,
    FINDING_PROFILER_UNSUPPORTED_GPU,
    FINDING_PROFILER_NO_PERMISSION,
    FINDING_KERNEL_DEBUGINFO_MISMATCH,
    FINDING_GPU_ABSENT,
    FINDING_NOISE_TENSORRT,
    FINDING_NOISE_NO_VERSION_INFO,
    FINDING_NOISE_NUMA,
    FINDING_NOISE_CPU_FEATURES,
    FINDING_NOISE_PLUGIN_REGISTERED,
    FINDING_NOISE_MOFED,
    FINDING_NOISE_CONTAINER_BANNER,
    FINDING_NOISE_NCCL_PLUGIN,
    FINDING_NOISE_WSL_LDCONFIG,
    FINDING_NOISE_OPTIONAL_PART,
    FINDING_KIND_COUNT,
};

enum finding_family {
    FAMILY_OTHER,
    FAMILY_LIBRARY,     /* the search finds no copy of a library, or the wrong copy */
    FAMILY_LINK,        /* a symbolic link to a library */
    FAMILY_SYMBOL,      /* binding */
    FAMILY_ENVIRONMENT, /* a variable */
    FAMILY_DRIVER,      /* the GPU's driver */
    FAMILY_PYTHON,      /* an import */
};

/* The order of a log's findings. */
enum finding_rank {
    RANK_DEFAULT,   /* first if it stops the program, or RANK_LATE if it stops only the use of a GPU */
    RANK_DRIVER,    /* before other GPU faults, since no library helps without a driver */
    RANK_LATE,      /* often the result of another fault */
    RANK_PREDICTED, /* for any finding that the log does not show yet; no row has it */
};

enum { MOST_ALTERNATIVES = 3 };

struct finding_traits {
    const char *id;
    enum finding_family family;
    enum finding_rank rank;
    bool is_not_found;    /* one of the explanations for a library that is not found */
    bool is_machine_wide; /* as a GPU error, it is reported once for all targets */
    bool is_wrong_copy;   /* one copy fails many objects, and is reported once for all of them */
    bool is_deferred;     /* it fails only when GPU code is compiled, which a run may never do */
    /* For a log: the topics of log_source() whose lines are cited, and the causes that it can seldom rule out. */
    const char *log_topics;
    enum finding_kind log_alternatives[MOST_ALTERNATIVES + 1];
    /* For `diff`: what can cause it, likeliest first, by the start of the names. "*" is the finding's own libraries,
     * and is the default. */
    const char *diff_suspects;
};

typedef LIST(enum finding_kind) kind_list;

/* An array of kinds that ends with FINDING_NONE. */
#define KINDS(...) ((const enum finding_kind[]){__VA_ARGS__, FINDING_NONE})

const struct finding_traits *kind_traits(enum finding_kind kind);
const char *kind_id(enum finding_kind kind);
/* Its part of data/findings.txt: a line that sums it up, then paragraphs. Null for FINDING_NONE. */
const char *kind_help(struct arena *arena, enum finding_kind kind);
/* FINDING_NONE if there is no such ID. */
enum finding_kind kind_from_id(const char *id);

kind_list kinds_all(struct arena *arena);
string_list kinds_ids(struct arena *arena, const kind_list *kinds);
bool kinds_have(const kind_list *kinds, enum finding_kind kind);
void kinds_add_once(struct arena *arena, kind_list *kinds, enum finding_kind kind);
