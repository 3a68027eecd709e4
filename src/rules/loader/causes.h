/* Why libraries are not found. not_found.c decides; each function here words one cause and finds its fixes. */
#pragma once

#include "rules/context.h"

/* The requests share the cause, and the first of them costs the most. */
typedef void explain_cause(const struct rule_context *context, const request_list *requests);

explain_cause explain_off_path;
explain_cause explain_cache_stale;
explain_cause explain_link_missing;
explain_cause explain_link_broken;
explain_cause explain_list_cut;
explain_cause explain_env_dropped;

explain_cause explain_missing;
explain_cause explain_wrong_version;
explain_cause explain_wrong_architecture;
explain_cause explain_wrong_libc;
explain_cause explain_denied;
explain_cause explain_driver_missing;
explain_cause explain_wsl_link;
explain_cause explain_jvm;

explain_cause explain_unlisted_install;
explain_cause explain_build_tree;
explain_cause explain_presumed;
explain_cause explain_presumed_link;
explain_cause explain_listed_in_vain;

/* For a stub that hides the lack of a driver. */
void explain_no_driver_behind(const struct rule_context *context, size_t order);

/* A finding with the libraries, the search, and whatever the loader met on it. The cause follows "libz.so.1 is". */
struct finding *start_not_found(const struct rule_context *context, enum finding_kind kind,
                                const request_list *requests, const char *cause);
/* A finding about the file that the loader would not take. `machine` is the process's, in words. */
struct finding *start_refused(const struct rule_context *context, const struct request *request,
                              const struct attempt *attempt, bool is_target, const char *machine);
/* The first copy of this kind, or null. */
const struct copy *find_copy(const struct rule_context *context, const char *name, enum copy_match match,
                             enum copy_state state);
/* Whether looking for copies and fixes is worth it: not for what will fold into the note that there is no GPU. */
bool wants_fixes(const struct rule_context *context, const struct finding *finding);
void advise_chmod(const struct rule_context *context, struct finding *finding, const struct attempt *attempt);
void advise_other_libc(const struct rule_context *context, struct finding *finding);
/* Files of the wanted name, off the search path, that would not do. */
void cite_unusable_copies(const struct rule_context *context, struct finding *finding, const struct request *request);
