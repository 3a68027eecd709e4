/* What every rule works with. Private to rules/. */
#pragma once

#include "facts/facts.h"
#include "facts/finding.h"

/* A fix that brings lost libraries in, and what loads with it. */
struct lookahead {
    action_list actions;
    const struct load *load;
};

struct rule_context {
    struct arena *arena;
    const struct facts *facts;
    const struct target *target; /* null in a rule about the whole machine */
    const struct load *load;
    struct diagnosis *diagnosis;
    string_list *blamed;         /* the real paths of wrong copies that are reported, so that their symptoms are not */
    struct lookahead *lookahead; /* the first such fix for the GPU's libraries, once there is one */
    action_list given;           /* taken as done: they led to `load`, and every simulation starts with them */
};

struct finding *finding_add(const struct rule_context *context, enum finding_kind kind, enum severity severity,
                            const char *format, ...) PRINTF(4);
/* A finding about a load that fails. Its title says what is lost, and then this cause. */
struct finding *finding_add_failure(const struct rule_context *context, enum finding_kind kind,
                                    const struct request *request, const char *format, ...) PRINTF(4);
struct finding *finding_add_unbound(const struct rule_context *context, enum finding_kind kind,
                                    const struct unbound *unbound, const char *format, ...) PRINTF(4);
/* For a cause written without a subject, such as "is empty": the subject is the target. */
void finding_blame_target(const struct rule_context *context, struct finding *finding);
void unknown_add(const struct rule_context *context, const char *what, string_list command, bool decides);

void fix_add(const struct rule_context *context, struct finding *finding, const char *summary, action_list actions,
             bool needs_root);
/* A command that the model cannot try. An empty one leaves the summary as advice. */
void fix_add_command(const struct rule_context *context, struct finding *finding, const char *summary,
                     string_list command, bool needs_root);
/* The same for a command that only shows something. */
void fix_add_question(const struct rule_context *context, struct finding *finding, const char *summary,
                      string_list command);

/* Advice with no command. */
void fix_add_advice(const struct rule_context *context, struct finding *finding, const char *format, ...) PRINTF(3);
/* A null value unsets the variable. */
void fix_add_setting(const struct rule_context *context, struct finding *finding, const char *summary,
                     const char *variable, const char *value);
/* A line of evidence that is about one file or folder. */
void evidence_add_file(const struct rule_context *context, struct finding *finding, const char *file,
                       enum evidence_kind kind, const char *format, ...) PRINTF(5);

void context_blame(const struct rule_context *context, const struct object *object);
/* The object may be null. */
bool context_is_blamed(const struct rule_context *context, const struct object *object);

/* Whether there is a GPU, or the user has asked to assume one. For a GPU build, only its own vendor's counts. */
bool context_expects_gpu(const struct rule_context *context);
bool context_expects_vendor(const struct rule_context *context, enum gpu_vendor vendor);
/* Of the findings from `first` on. On a machine of another vendor, mending them would be no gain. */
void drop_other_vendors_faults(const struct rule_context *context, size_t first);
/* The summary's lines on the driver, the GPUs and the versions. */
void cite_stack(const struct rule_context *context, struct summary *summary);
enum severity severity_of_need(enum need need);
enum severity severity_of_unbound(const struct load *load, const struct unbound *unbound);
copy_list query_copies(const struct rule_context *context, const char *name);

/* The rules. Those up to rule_summary check one target. */
void rule_framework(const struct rule_context *context);
void rule_imports(const struct rule_context *context);
void rule_jpype(const struct rule_context *context);
void rule_windows_pair(const struct rule_context *context);
void rule_profiler(const struct rule_context *context);
void rule_systemtap(const struct rule_context *context);
void rule_interpreter(const struct rule_context *context, const struct request *request);
void rule_refused(const struct rule_context *context, const struct request *request);
void rule_not_found(const struct rule_context *context, const request_list *requests);
void rule_stack(const struct rule_context *context);
/* A variable of the framework's own keeps it off the GPU. */
void rule_turned_off(const struct rule_context *context, size_t order);
void rule_beaten_wheels(const struct rule_context *context);
void rule_versions(const struct rule_context *context);
void rule_symbols(const struct rule_context *context);
void rule_cpu_level(const struct rule_context *context);
void rule_executable_stack(const struct rule_context *context);
void rule_summary(const struct rule_context *context);
void rule_environment(const struct rule_context *context);
/* In a check of the machine, or if a GPU is demanded, while no target uses its AMD card. */
void rule_amd_machine(const struct rule_context *context);
void rule_driver_in_wait(const struct rule_context *context);
void rule_gpu_absent(const struct rule_context *context);
