/* What every rule works with. Private to rules/. */
#pragma once

#include "facts/facts.h"
#include "facts/finding.h"

/* A fix that brings lost libraries in, and what loads with it. */
struct lookahead {
    action_list actions;
    const struct load *load;
};

struct judge {
    struct arena *arena;
    const struct facts *facts;
    const struct target *target; /* null in a rule about the whole situation */
    const struct load *load;
    struct diagnosis *diagnosis;
    string_list *blamed; /* the real paths of wrong copies that have their finding, so that their symptoms get none */
    struct lookahead *lookahead; /* the first such fix for the GPU's libraries, once there is one */
    action_list given;           /* taken as done: they led to `load`, and every trial starts with them */
};

struct finding *judge_finding(const struct judge *judge, const char *id, enum severity severity, const char *format,
                              ...) PRINTF(4);
/* A finding about a load that fails. Its title says what is lost, and then this cause. */
struct finding *judge_failure(const struct judge *judge, const char *id, const struct request *request,
                              const char *format, ...) PRINTF(4);
struct finding *judge_unbound(const struct judge *judge, const char *id, const struct unbound *unbound,
                              const char *format, ...) PRINTF(4);
void judge_unknown(const struct judge *judge, const char *what, string_list command, bool decides);

void judge_offer(const struct judge *judge, struct finding *finding, const char *summary, action_list actions,
                 bool needs_root);
/* A command that the model cannot try. An empty one leaves the summary as advice. */
void judge_advise(const struct judge *judge, struct finding *finding, const char *summary, string_list command,
                  bool needs_root);

/* Advice with no command. */
void judge_suggest(const struct judge *judge, struct finding *finding, const char *format, ...) PRINTF(3);
/* A line of evidence that is about one file or folder. */
void judge_cite_file(const struct judge *judge, struct finding *finding, const char *file, const char *label,
                     const char *format, ...) PRINTF(5);

void judge_blame(const struct judge *judge, const struct object *object);
/* The object may be null. */
bool judge_is_blamed(const struct judge *judge, const struct object *object);

/* Whether there is a GPU, or the user has asked to be judged as if there were. */
bool judge_expects_gpu(const struct judge *judge);
enum severity severity_of_need(enum need need);
enum severity severity_of_unbound(const struct load *load, const struct unbound *unbound);
copy_list judge_copies(const struct judge *judge, const char *name);

/* The rules. Those up to rule_summary judge one target. */
void rule_framework(const struct judge *judge);
void rule_imports(const struct judge *judge);
void rule_jpype(const struct judge *judge);
void rule_windows_pair(const struct judge *judge);
void rule_profiler(const struct judge *judge);
void rule_systemtap(const struct judge *judge);
void rule_interpreter(const struct judge *judge, const struct request *request);
void rule_refused(const struct judge *judge, const struct request *request);
void rule_not_found(const struct judge *judge, const request_list *requests);
void rule_stack(const struct judge *judge);
void rule_beaten_wheels(const struct judge *judge);
void rule_versions(const struct judge *judge);
void rule_symbols(const struct judge *judge);
void rule_executable_stack(const struct judge *judge);
void rule_summary(const struct judge *judge);
void rule_environment(const struct judge *judge);
void rule_driver_in_wait(const struct judge *judge);
void rule_gpu_absent(const struct judge *judge);
