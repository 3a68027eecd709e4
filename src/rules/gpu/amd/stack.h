/* The ROCm stack of one target: which runtime it loads, and which GPUs that lists. */
#pragma once

#include "rules/context.h"

struct amd_stack {
    const struct object *hip; /* libamdhip64, or null */
    const struct object *hsa; /* libhsa-runtime64, or null */
    struct amd_runtime runtime;
    struct amd_listing listing;
    listed_gpu_list gpus; /* those listed. If there are none, those that would be: they may be used later */
    size_t order;         /* of the request for the runtime */
};

struct amd_stack amd_stack_of(const struct rule_context *context);
/* A finding that stops only the use of the GPU. */
struct finding *amd_finding(const struct rule_context *context, const struct amd_stack *stack, enum finding_kind kind,
                            const char *format, ...) PRINTF(4);

void rule_amd_stack(const struct rule_context *context);
void cite_amd_stack(const struct rule_context *context, struct summary *summary);
