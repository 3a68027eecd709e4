/* Getting the build, and the libraries, that suit the machine's vendor. */
#pragma once

#include "rules/context.h"

struct rocm_wish {
    bool needs_own_code;   /* an override will not do */
    const char *installed; /* the major release of ROCm that it must be for, or null */
};

/* Offers the framework's release for ROCm that suits the GPUs. False if the tables have none, or it is no framework. */
bool offer_rocm_release(const struct rule_context *context, struct finding *finding, struct rocm_wish wish);
/* Offers the target's build for that vendor, as a command where the tables have one. */
void offer_build_for(const struct rule_context *context, struct finding *finding, enum gpu_vendor vendor);
/* Offers a part of a build that is split into packages. False if the build's version does not tell its index. */
bool offer_rocm_part(const struct rule_context *context, struct finding *finding, const char *summary,
                     const char *requirement);
/* For libraries of ROCm's that are missing, or here only in another release. */
void advise_rocm(const struct rule_context *context, struct finding *finding, const string_list *names);

/* Adds to `judged` the names of the other vendor's libraries that are missing: installing them would not help. */
void rule_wrong_vendor(const struct rule_context *context, string_list *judged);
void rule_intel_stack(const struct rule_context *context);

/* From rules/frameworks/other_release.c. They remove the installed build, and add one with the same add-ons. */
void plan_removal(struct arena *arena, const struct framework *framework, package_plan *plan);
void plan_build(struct arena *arena, const struct framework *framework, const struct package_step *build,
                package_plan *plan);
