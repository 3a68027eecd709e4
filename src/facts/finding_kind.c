#include "facts/finding_kind.h"

#include "facts/tables.h"

static const struct finding_traits traits[FINDING_KIND_COUNT] = {
    [FINDING_LIBRARY_MISSING] = {.id = "library-missing",
                                 .family = FAMILY_LIBRARY,
                                 .is_not_found = true,
                                 .log_alternatives = {FINDING_LIBRARY_OFF_PATH}},
    [FINDING_LIBRARY_OFF_PATH] = {.id = "library-off-path",
                                  .family = FAMILY_LIBRARY,
                                  .is_not_found = true,
                                  .log_topics = "inherited"},
    [FINDING_LIBRARY_WRONG_VERSION] = {.id = "library-wrong-version",
                                       .family = FAMILY_LIBRARY,
                                       .is_not_found = true,
                                       .log_topics = "cuda"},
    [FINDING_LIBRARY_SHADOWED] = {.id = "library-shadowed",
                                  .family = FAMILY_LIBRARY,
                                  .is_wrong_copy = true,
                                  .log_topics = "inherited exported"},
    [FINDING_LINK_MISSING] = {.id = "link-missing", .family = FAMILY_LINK, .is_not_found = true},
    [FINDING_LINK_BROKEN] = {.id = "link-broken", .family = FAMILY_LINK, .is_not_found = true, .log_topics = "refusal"},
    [FINDING_CACHE_STALE] = {.id = "cache-stale", .is_not_found = true, .log_alternatives = {FINDING_LIBRARY_OFF_PATH}},
    [FINDING_FILE_CORRUPT] = {.id = "file-corrupt", .log_alternatives = {FINDING_WRONG_ARCHITECTURE}},
    [FINDING_WRONG_ARCHITECTURE] = {.id = "wrong-architecture",
                                    .log_topics = "refusal",
                                    .diff_suspects = "* machine C"},
    [FINDING_WRONG_LIBC] = {.id = "wrong-libc", .diff_suspects = "* machine C"},
    [FINDING_INTERPRETER_MISSING] = {.id = "interpreter-missing"},
    [FINDING_SYMBOL_MISSING] = {.id = "symbol-missing",
                                .family = FAMILY_SYMBOL,
                                .log_alternatives = {FINDING_LIBRARY_SHADOWED},
                                .diff_suspects = "* build"},
    [FINDING_SYMBOL_VERSION_MISSING] = {.id = "symbol-version-missing",
                                        .family = FAMILY_SYMBOL,
                                        .log_alternatives = {FINDING_LIBRARY_SHADOWED},
                                        .diff_suspects = "* build"},
    [FINDING_STATIC_TLS_EXHAUSTED] = {.id = "static-tls-exhausted"},
    [FINDING_EXEC_STACK_REFUSED] = {.id = "exec-stack-refused"},
    [FINDING_ACCESS_DENIED] = {.id = "access-denied", .is_machine_wide = true},
    [FINDING_ENV_DROPPED] = {.id = "env-dropped",
                             .family = FAMILY_ENVIRONMENT,
                             .log_topics = "launcher exported inherited",
                             .diff_suspects = "secure *"},
    [FINDING_ENV_OVERRIDDEN] = {.id = "env-overridden", .family = FAMILY_ENVIRONMENT},
    [FINDING_ENV_SUSPECT] = {.id = "env-suspect", .family = FAMILY_ENVIRONMENT},
    [FINDING_REPAIR_STALE] = {.id = "repair-stale"},
    [FINDING_DRIVER_MISSING] = {.id = "driver-missing",
                                .family = FAMILY_DRIVER,
                                .rank = RANK_DRIVER,
                                .is_machine_wide = true,
                                .log_topics = "gpu",
                                .log_alternatives = {FINDING_CONTAINER_NO_GPU, FINDING_LIBRARY_OFF_PATH},
                                .diff_suspects = "NVIDIA_ driver /dev/kfd * GPUs"},
    [FINDING_DRIVER_TOO_OLD] = {.id = "driver-too-old",
                                .family = FAMILY_DRIVER,
                                .log_topics = "driver cuda",
                                .diff_suspects = "driver libcuda.so libcudart GPUs framework"},
    [FINDING_DRIVER_KERNEL_MISMATCH] = {.id = "driver-kernel-mismatch",
                                        .family = FAMILY_DRIVER,
                                        .rank = RANK_DRIVER,
                                        .is_machine_wide = true,
                                        .log_topics = "module libcuda",
                                        .diff_suspects = "driver * libcuda.so libnvidia"},
    [FINDING_DRIVER_STUB_LOADED] = {.id = "driver-stub-loaded",
                                    .family = FAMILY_DRIVER,
                                    .rank = RANK_DRIVER,
                                    .is_machine_wide = true,
                                    .log_topics = "libcuda inherited exported"},
    [FINDING_DRIVER_WEDGED] = {.id = "driver-wedged",
                               .family = FAMILY_DRIVER,
                               .rank = RANK_DRIVER,
                               .is_machine_wide = true},
    [FINDING_GPU_HIDDEN] =
        {.id = "gpu-hidden",
         .is_machine_wide = true,
         .log_topics = "visible",
         .diff_suspects =
             "CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HSA_ JAX_PLATFORMS NVIDIA_ GPUs"},
    [FINDING_CONTAINER_NO_GPU] = {.id = "container-no-gpu",
                                  .rank = RANK_DRIVER,
                                  .is_machine_wide = true,
                                  .log_topics = "container",
                                  .log_alternatives = {FINDING_DRIVER_MISSING, FINDING_LIBRARY_OFF_PATH},
                                  .diff_suspects = "NVIDIA_ /dev/kfd GPUs *"},
    [FINDING_WSL_LIBCUDA_LINK] = {.id = "wsl-libcuda-link", .log_topics = "wsl"},
    [FINDING_WSL_LINUX_DRIVER] = {.id = "wsl-linux-driver",
                                  .rank = RANK_DRIVER,
                                  .is_machine_wide = true,
                                  .log_topics = "libcuda module wsl"},
    [FINDING_GPU_ARCH_UNSUPPORTED] = {.id = "gpu-arch-unsupported",
                                      .log_topics = "gpu cuda",
                                      .diff_suspects = "GPUs HSA_ HIP_VISIBLE_DEVICES driver framework *"},
    [FINDING_CUDNN_MISMATCH] = {.id = "cudnn-mismatch", .diff_suspects = "* framework"},
    [FINDING_CUDA_MIXED_VERSIONS] = {.id = "cuda-mixed-versions",
                                     .is_wrong_copy = true,
                                     .diff_suspects = "* ptxas framework driver"},
    [FINDING_LIBDEVICE_MISSING] = {.id = "libdevice-missing",
                                   .is_deferred = true,
                                   .diff_suspects = "XLA_FLAGS CUDA_ libdevice"},
    [FINDING_PTXAS_MISSING] = {.id = "ptxas-missing", .is_deferred = true, .diff_suspects = "XLA_FLAGS ptxas driver"},
    [FINDING_PTX_TOO_NEW] = {.id = "ptx-too-new",
                             .is_deferred = true,
                             .log_topics = "driver cuda",
                             .diff_suspects = "XLA_FLAGS ptxas driver"},
    [FINDING_CPU_ONLY_BUILD] = {.id = "cpu-only-build", .log_topics = "variant", .diff_suspects = "python framework"},
    [FINDING_PYTHON_MODULE_OFF_PATH] = {.id = "python-module-off-path",
                                        .family = FAMILY_PYTHON,
                                        .rank = RANK_LATE,
                                        .log_topics = "elsewhere",
                                        .log_alternatives = {FINDING_PYTHON_MODULE_MISSING, FINDING_PYTHON_ABI_MISMATCH,
                                                             FINDING_ENV_DROPPED},
                                        .diff_suspects = "python PYTHON VIRTUAL_ENV CONDA_PREFIX framework *"},
    [FINDING_PYTHON_MODULE_MISSING] = {.id = "python-module-missing",
                                       .family = FAMILY_PYTHON,
                                       .rank = RANK_LATE,
                                       .log_alternatives = {FINDING_PYTHON_MODULE_OFF_PATH,
                                                            FINDING_PYTHON_ABI_MISMATCH},
                                       .diff_suspects = "python PYTHON VIRTUAL_ENV CONDA_PREFIX framework *"},
    [FINDING_PYTHON_ABI_MISMATCH] = {.id = "python-abi-mismatch",
                                     .family = FAMILY_PYTHON,
                                     .log_topics = "elsewhere python",
                                     .diff_suspects = "python PYTHON VIRTUAL_ENV CONDA_PREFIX framework *"},
    [FINDING_PACKAGE_MISMATCH] = {.id = "package-mismatch", .diff_suspects = "package framework python *"},
    [FINDING_PACKAGE_CONFLICT] = {.id = "package-conflict",
                                  .log_topics = "winner loser",
                                  .diff_suspects = "package framework python *"},
    [FINDING_PACKAGE_DAMAGED] = {.id = "package-damaged", .diff_suspects = "package framework python *"},
    [FINDING_EXTENSION_NOT_BUILT] = {.id = "extension-not-built"},
    [FINDING_COMPILER_MISSING] = {.id = "compiler-missing"},
    [FINDING_TOOLKIT_MISMATCH] = {.id = "toolkit-mismatch"},
    [FINDING_RUNTIME_DUPLICATE] = {.id = "runtime-duplicate"},
    [FINDING_CPU_UNSUPPORTED] = {.id = "cpu-unsupported"},
    [FINDING_LIBRARY_INIT_FAILED] = {.id = "library-init-failed"},
    [FINDING_MEMORY_EXHAUSTED] = {.id = "memory-exhausted"},
    [FINDING_PLATFORM_UNSUPPORTED] = {.id = "platform-unsupported", .log_topics = "os"},
    [FINDING_OS_TOO_OLD] = {.id = "os-too-old"},
    [FINDING_CODE_SIGNATURE_REFUSED] = {.id = "code-signature-refused"},
    [FINDING_WRONG_GPU_VENDOR] = {.id = "wrong-gpu-vendor", .rank = RANK_DRIVER, .log_topics = "card"},
    [FINDING_GPU_NO_PERMISSION] = {.id = "gpu-no-permission",
                                   .rank = RANK_DRIVER,
                                   .is_machine_wide = true,
                                   .diff_suspects = "/dev/kfd GPUs"},
    [FINDING_JVM_NOT_FOUND] = {.id = "jvm-not-found", .diff_suspects = "JAVA_HOME *"},
    [FINDING_PROFILER_UNSUPPORTED_GPU] = {.id = "profiler-unsupported-gpu",
                                          .log_topics = "gpu",
                                          .diff_suspects = "GPUs driver"},
    [FINDING_PROFILER_NO_PERMISSION] = {.id = "profiler-no-permission", .diff_suspects = "GPUs driver"},
    [FINDING_KERNEL_DEBUGINFO_MISMATCH] = {.id = "kernel-debuginfo-mismatch",
                                           .log_topics = "kernel",
                                           .diff_suspects = "kernel SYSTEMTAP"},
    [FINDING_GPU_ABSENT] = {.id = "gpu-absent"},
    [FINDING_NOISE_TENSORRT] = {.id = "noise-tensorrt"},
    [FINDING_NOISE_NO_VERSION_INFO] = {.id = "noise-no-version-info"},
    [FINDING_NOISE_NUMA] = {.id = "noise-numa"},
    [FINDING_NOISE_CPU_FEATURES] = {.id = "noise-cpu-features"},
    [FINDING_NOISE_PLUGIN_REGISTERED] = {.id = "noise-plugin-registered"},
    [FINDING_NOISE_MOFED] = {.id = "noise-mofed"},
    [FINDING_NOISE_CONTAINER_BANNER] = {.id = "noise-container-banner"},
    [FINDING_NOISE_NCCL_PLUGIN] = {.id = "noise-nccl-plugin"},
    [FINDING_NOISE_WSL_LDCONFIG] = {.id = "noise-wsl-ldconfig"},
    [FINDING_NOISE_OPTIONAL_PART] = {.id = "noise-optional-part"},
};

const struct finding_traits *kind_traits(enum finding_kind kind)
{
    return &traits[kind];
}

const char *kind_id(enum finding_kind kind)
{
    return traits[kind].id;
}

const char *kind_help(struct arena *arena, enum finding_kind kind)
{
    const char *heading = kind ? strstr(findings_help_text(), str_format(arena, "## %s\n", kind_id(kind))) : NULL;
    if (!heading)
        return NULL;
    const char *body = heading + strcspn(heading, "\n");
    const char *next = strstr(body, "\n## ");
    return str_trim(arena, next ? str_copy(arena, body, (size_t)(next - body)) : body);
}

enum finding_kind kind_from_id(const char *id)
{
    for (enum finding_kind kind = FINDING_NONE + 1; kind < FINDING_KIND_COUNT; kind++)
        if (str_eq(traits[kind].id, id))
            return kind;
    return FINDING_NONE;
}

kind_list kinds_all(struct arena *arena)
{
    kind_list kinds = {0};
    for (enum finding_kind kind = FINDING_NONE + 1; kind < FINDING_KIND_COUNT; kind++)
        list_add(arena, &kinds, kind);
    return kinds;
}

string_list kinds_ids(struct arena *arena, const kind_list *kinds)
{
    string_list ids = {0};
    EACH (kind, kinds)
        list_add(arena, &ids, kind_id(kind));
    return ids;
}

bool kinds_have(const kind_list *kinds, enum finding_kind kind)
{
    EACH (each, kinds)
        if (each == kind)
            return true;
    return false;
}

void kinds_add_once(struct arena *arena, kind_list *kinds, enum finding_kind kind)
{
    if (!kinds_have(kinds, kind))
        list_add(arena, kinds, kind);
}
