/* The rules about the loader of Windows. */
#pragma once

#include "rules/loader/causes.h"
#include "rules/proof.h"

/* One request for each name that fails. */
void rule_dlls_failed(const struct rule_context *context, const request_list *failed);
void rule_dll_imports(const struct rule_context *context);
void rule_openmp_twice(const struct rule_context *context);

/* dll_plan.c */
bool is_in_windows_folder(const struct rule_context *context, const char *path);
/* These offer what a simulation proves, and return whether there is a fix. */
/* Brings in copies of the request's DLL, and of what the rest of the goal needs. */
bool offer_dll_folders(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                       const struct request *request);
/* Lets a later copy load in the place of this file. */
bool offer_dll_set_aside(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                         const char *name, const char *path);

/* vc_runtime.c: Microsoft's runtimes for C and C++. Null unless the DLL is of one. */
explain_cause *cause_in_vc_runtime(const struct rule_context *context, const char *name);
explain_cause explain_llvm_openmp;
bool is_of_current_vc_runtime(const struct rule_context *context, const char *name);
void advise_vc_runtime(const struct rule_context *context, struct finding *finding, const char *name);
/* For a runtime's DLL that lacks names, or is too old although it has them. */
void explain_old_vc_runtime(const struct rule_context *context, const unbound_list *unbound);

/* cuda_dlls.c: a library of CUDA's that is sought by name, once the target has started. */
bool is_cuda_dll_for_gpu(const struct rule_context *context, const struct request *request);
void advise_cuda_dlls(const struct rule_context *context, struct finding *finding, const request_list *requests);

/* imports.c */
void cite_winning_dll(const struct rule_context *context, struct finding *finding, const struct object *winner);
/* "32-bit x86" or the like, for the process. */
const char *words_for_process_machine(const struct load *load);
