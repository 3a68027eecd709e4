/* Failures that a Python package's own code raises during an import. Private to rules/. */
#pragma once

#include "rules/context.h"

/* The imports that lead from the target to a fault. Nothing if there are none. */
void cite_chain(const struct rule_context *context, struct finding *finding, const string_list *chain);
/* The same for the failed load that the finding's order lies in, with the line of code that asks for it. */
void cite_route(const struct rule_context *context, struct finding *finding);
/* Of a fault that has `lacking_in`. */
void explain_lacking_name(const struct rule_context *context, const struct import_fault *fault);
/* Reports a `raise`, and gives the target's findings so far their routes. */
void rule_import_errors(const struct rule_context *context);

/* windows.c */
/* Where other wheels cure a finding of the loader's, they become its first fix. */
void advise_windows_wheels(const struct rule_context *context, struct finding *finding);
void explain_lost_base(const struct rule_context *context);
/* Of an embedded Python that does not find a module. */
void cite_path_file(const struct rule_context *context, struct finding *finding);
