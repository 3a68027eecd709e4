/* Whether what a target loads has code for an AMD GPU. */
#pragma once

#include "facts/cuda_release.h"
#include "facts/hip_code.h"
#include "rules/gpu/amd/stack.h"

/* What it costs if a library has no code for the GPU, worst first. */
enum code_cost { COST_ALL, COST_PART, COST_SPARE, COST_NONE };

/* A store whose code is not sure to run. */
struct code_gap {
    const struct object *object;
    const struct code_store *store;
    enum code_fit fit;
};

typedef LIST(const struct code_gap *) code_gap_list;

/* The gaps of that cost, for a target such as "gfx1031". Those that are certain come first. */
code_gap_list amd_code_gaps(const struct rule_context *context, const struct amd_stack *stack, const char *target,
                            enum code_cost cost);
/* Whether all that the use of the GPU depends on has code for it. Unknown also if nothing has any code. */
enum answer_kind amd_has_code(const struct rule_context *context, const struct amd_stack *stack, const char *target);
/* Whether the framework ignores that GPU, although it has the code. */
bool amd_is_refused(const struct rule_context *context, const char *target);
/* Before 5.5, HIP loads all code for all GPUs as it starts, and aborts if any is lacking. */
bool hip_needs_all_code(const struct rule_context *context, const struct amd_stack *stack);
bool amd_has_xnack(const struct rule_context *context);

void rule_amd_code(const struct rule_context *context, const struct amd_stack *stack);
void cite_amd_code(const struct rule_context *context, const struct amd_stack *stack, struct summary *summary);
