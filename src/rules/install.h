/* How to get libraries that are not here. The model cannot try these commands. */
#pragma once

#include "base/table.h"
#include "rules/plans.h"

void advise_install(const struct rule_context *context, struct finding *finding, const string_list *names);
/* The requirement of an installed package, such as torch, on the NVIDIA wheel that has this library, if that wheel is
 * absent or of another release. Otherwise null. */
const char *pinned_wheel_of(const struct rule_context *context, const char *soname);
/* False, with no advice, unless each of the libraries has such a wheel. */
bool advise_pinned_wheels(const struct rule_context *context, struct finding *finding, const string_list *names);
/* For a file that is damaged. */
void advise_reinstall(const struct rule_context *context, struct finding *finding, const char *path);
/* For a CUDA library of a framework that is older than those which use it. */
void advise_upgrade(const struct rule_context *context, struct finding *finding, const char *name);
/* The last cuDNN 9 with code for GPUs before compute capability 7.5. */
void advise_older_cudnn(const struct rule_context *context, struct finding *finding);
/* The framework's `cuda_extra`, unless no installer could resolve it. */
const char *installable_extra(const struct rule_context *context);
/* The CUDA runtime's headers, of this release in one or two parts. */
void advise_headers(const struct rule_context *context, struct finding *finding, const char *cuda);
/* libdevice and ptxas. */
void advise_compiler(const struct rule_context *context, struct finding *finding);

/* For a library of NVIDIA's driver, which no search for a package should supply. */
void advise_driver_part(const struct rule_context *context, struct finding *finding, const char *name);

/* Shared by install.c and install_cuda.c. */
void advise_for_framework(const struct rule_context *context, struct finding *finding, const string_list *names);
/* The wheel that has the library of this row of data/cuda-packages.tsv. Null before CUDA 11. */
const char *cuda_wheel_name(struct arena *arena, const struct row *row, const char *cuda);
