/* The ROCm stack of one target: which runtime it loads, and which GPUs that lists. */
#pragma once

#include "rules/context.h"

/* A variable that hides every GPU or misnames one, and the setting that mends it. */
struct amd_slip {
    struct amd_gpu amd;         /* the machine that has it */
    struct amd_listing listing; /* of that machine */
    const char *variable;
    const struct listed_gpu *misnamed; /* or null */
    const char *mend_variable;
    const char *mend_value; /* null unsets it */
};

struct amd_stack {
    const struct object *hip; /* libamdhip64, or null */
    const struct object *hsa; /* libhsa-runtime64, or null */
    struct amd_runtime runtime;
    struct amd_listing listing; /* as things are */
    /* So that one pass finds every fault, the rest takes the driver, the device nodes and the slips as mended. */
    LIST(const struct amd_slip *) slips;
    struct amd_gpu amd;
    listed_gpu_list gpus; /* those listed; or those that the runtime is too old to list */
    size_t order;         /* of the request for the runtime */
};

struct amd_stack amd_stack_of(const struct rule_context *context);
/* A finding that stops only the use of the GPU. */
struct finding *amd_finding(const struct rule_context *context, const struct amd_stack *stack, enum finding_kind kind,
                            const char *format, ...) PRINTF(4);

/* Null if the variables are in order. */
const struct amd_slip *amd_find_slip(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime);

void rule_amd_driver(const struct rule_context *context, const struct amd_stack *stack);
/* Does nothing if the device nodes open. */
void explain_amd_nodes(const struct rule_context *context, const struct amd_stack *stack);
void rule_amd_variables(const struct rule_context *context, const struct amd_stack *stack);
void rule_amd_runtime_age(const struct rule_context *context, const struct amd_stack *stack);
void rule_amd_stack(const struct rule_context *context);
void cite_amd_stack(const struct rule_context *context, struct summary *summary);
