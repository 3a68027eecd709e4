/* Runs a command, and diagnoses what it was seen to load. */
#pragma once

#include "analyse/analyse.h"

struct run_request {
    string_list command;
    bool watches_all; /* these two are as in struct watch */
    bool drops_streams;
};

enum run_outcome {
    RUN_SUCCEEDED,
    RUN_FAILED_TO_LOAD, /* the verdict is broken, even if the command exited 0 */
    RUN_FAILED_OTHERWISE,
};

struct run_result {
    int status;          /* as a shell gives it */
    int signal;          /* that ended it, or zero */
    const char *refusal; /* why it could not be started, in a shell's words; or null */
    const char *remark;  /* on a status that has a meaning to the system; or null */
    enum run_outcome outcome;
    struct analysis analysis;
};

/* In the host's environment, and on our own streams. The request's targets are ignored. */
struct run_result analyse_run(struct host *host, const struct analysis_request *analysis_request,
                              const struct run_request *request);
/* Sets the targets and the Python that stand for a command. Returns whether the command shows any. */
bool request_of_command(struct host *host, const string_list *command, struct analysis_request *analysis_request);
/* Adds them to its arguments, as they would be typed. */
void request_spell_targets(struct arena *arena, struct analysis_request *analysis_request);
