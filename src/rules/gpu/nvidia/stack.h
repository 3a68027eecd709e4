/* The GPU stack of one target: which driver it gets, which CUDA it uses, and on which GPUs. */
#pragma once

#include "facts/cuda_release.h"
#include "rules/context.h"

struct stack {
    const struct object *library; /* the libcuda.so.1 that loads, or null */
    struct driver driver;         /* the one that counts once a stub or an unfit compat library is out of the way */
    const char *base_version;     /* of the kernel module, the assumed driver, or WSL's driver; or null */
    const char *compat_problem;   /* why the compat library that loads will not run here, or null */
    bool uses_compat;
    const char *image_compat;        /* the compat library that a container's runtime has to turn on, or null */
    const char *cuda;                /* the release that it runs on, or null */
    const struct object *cuda_shown; /* the file that shows it; null where the build does */
    device_list devices;
    size_t order; /* of the request for the driver */
};

struct stack stack_of(const struct rule_context *context);
const struct cuda_file *query_cuda_file(const struct rule_context *context, const char *path);
/* Whether it is loaded, and its loss would stop the target or its use of the GPU. */
bool stack_relies_on(const struct object *object);
/* The first such object whose soname starts so, or null. */
const struct object *stack_object(const struct rule_context *context, const char *start);
/* The part of cuDNN that reports its version, or null. */
const struct object *stack_cudnn(const struct rule_context *context);
/* Why that compat library would not run over this driver and these GPUs, or null. */
const char *compat_problem(const struct rule_context *context, const struct stack *stack,
                           const struct cuda_file *compat);

/* Whether the GPUs are all known to run one. */
bool gpus_take_compat(const struct stack *stack);
/* Whether it is known to run over this driver's branch. */
bool compat_knows_branch(const struct rule_context *context, const struct stack *stack, const struct cuda_file *compat);

/* A finding that stops only the use of the GPU. `when` ends "will fail on the GPU when", and may be null. */
struct finding *stack_finding(const struct rule_context *context, enum finding_kind kind, size_t order,
                              const char *when, const char *format, ...) PRINTF(5);
/* "won  /path (version 9.1.0), found through LD_LIBRARY_PATH" */
void cite_version(const struct rule_context *context, struct finding *finding, enum evidence_kind kind,
                  const struct object *object);
/* The other way out of a conflict: the newest release of the framework that works here.
 * With `keeps_toolkit` it must use an installed toolkit, and with `cudnn` accept that version. */
void offer_other_release(const struct rule_context *context, struct finding *finding, bool keeps_toolkit,
                         const char *cudnn);

void rule_driver_library(const struct rule_context *context, const struct stack *stack);
void rule_driver_kernel(const struct rule_context *context, const struct stack *stack);
void check_windows_devices(const struct rule_context *context, const struct stack *stack);
void rule_driver_version(const struct rule_context *context, const struct stack *stack);
void rule_gpu_hidden(const struct rule_context *context, const struct stack *stack);
void rule_architecture(const struct rule_context *context, const struct stack *stack);
/* For a GPU on which the object's machine code would run. Returns whether CUDA_FORCE_PTX_JIT makes it fail. */
bool explain_forced_ptx(const struct rule_context *context, const struct stack *stack, const struct device *device,
                        const struct object *object);
/* For a GPU that only the object's PTX serves. Returns whether the driver cannot compile PTX, and so has a finding. */
bool explain_no_ptx_compiler(const struct rule_context *context, const struct stack *stack, const struct device *device,
                             const struct object *object);
void doubt_cublas_without_ptx_compiler(const struct rule_context *context);
/* Returns whether the framework is known to fail on this GPU, and so has a finding. */
bool explain_known_failure(const struct rule_context *context, const struct stack *stack, const struct device *device,
                           bool has_code);
void rule_cudnn(const struct rule_context *context, const struct stack *stack);
void rule_cuda_versions(const struct rule_context *context, const struct stack *stack);
void rule_xla(const struct rule_context *context, const struct stack *stack);
void rule_nvidia_stack(const struct rule_context *context);
void cite_nvidia_stack(const struct rule_context *context, struct summary *summary);

/* `least` may be null. */
void advise_newer_driver(const struct rule_context *context, const struct stack *stack, struct finding *finding,
                         const char *least, const char *cuda);
/* It prints what cuInit returns. */
string_list command_to_start_cuda(struct arena *arena);
/* Returns whether a container's settings explain that the driver or the GPU is not there. */
bool explain_container(const struct rule_context *context, size_t order, bool lacks_library);
/* Says what holds the GPU if NVIDIA's module does not. Returns that GPU, or null. */
const struct device *cite_other_owner(const struct rule_context *context, struct finding *finding);
const char *how_to_release(struct arena *arena, const struct device *device);
/* Reports a symbol failure between two CUDA libraries as a mix of releases. */
void declare_mixed(const struct rule_context *context, struct finding *finding, const struct object *needer,
                   const struct object *provider);
/* The advice that gives this kind of container the GPU and its driver. */
const char *how_to_pass_in(const char *container);
