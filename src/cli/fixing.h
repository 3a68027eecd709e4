/* The state of one `whyload fix`, and its steps once the changes are made. */
#pragma once

#include "cli/dialogue.h"
#include "repair/install_check.h"

struct installing {
    struct install_plan plan; /* of this round */
    size_t rounds;
    install_tasks done;
    string_list commands; /* all that were shown */
    struct journal journal;
    struct analysis before;
    struct baseline baseline;
    struct map changed_modules;
};

struct fixing {
    struct dialogue dialogue;
    struct arena *arena;
    const struct options *options;
    struct host situation;
    struct store store;
    evidence_list recovered; /* unfinished repairs that were undone first */
    evidence_list run_notes; /* how the command was helped, and why the repair was rolled back */
    struct repair_request request;
    struct plan plan;
    struct installing installing;
    struct analysis result; /* the target's final state */
    bool is_applied;
    int command_status;  /* of what follows `--`; negative if it was not run */
    bool failed_to_load; /* that command, whose findings are then the result */
    bool must_plan_again;
    bool was_rolled_back;
    LIST(struct host *) hosts; /* on Linux open until the end, since findings point into their files */
};

typedef enum status fixing_step(struct fixing *fixing, struct host *host);
/* Each step reads the disk again. */
enum status fixing_in_situation(struct fixing *fixing, fixing_step *step);
/* Before a change: Windows does not let a file be deleted or replaced while we have it mapped. The facts stay valid
 * there, but nothing more may be asked of a host that was open. */
void fixing_release_files(struct fixing *fixing);
/* Plans the links and launchers. Returns null, or a usage error. */
const char *fixing_plan(struct fixing *fixing, struct host *host);
void fixing_show_plan(struct fixing *fixing);
/* Asks, takes the lock, and notes the command line in the journal. */
enum status fixing_ask_to_begin(struct fixing *fixing, struct journal *journal, bool *may_begin);
enum status fixing_roll_back(struct fixing *fixing, const char *why);

/* Whether --install has work to do on the faults that the plan leaves. */
bool fixing_plan_installs(struct fixing *fixing, struct host *host);
fixing_step fixing_install;
fixing_step fixing_check_installs;
/* The `whyload fix --install` for a fault that this run may not cure, or null. */
const struct fix *fixing_install_offer(const struct fixing *fixing, struct host *host, const struct analysis *analysis,
                                       const struct finding *finding);

/* Both roll the repair back if it has not worked. */
fixing_step fixing_check_again;
fixing_step fixing_run_command;
/* Suggests a `whyload fix` for each library that only the run showed to be needed. */
fixing_step fixing_offer_for_run;
/* Adds to each finding of `whyload run` the repair that `check` offers, if `check` has the same finding. */
void offer_after_run(struct host *host, const struct options *options, const struct diagnosis *seen);

/* Whether every planned change has been made. */
bool fixing_is_in_place(const struct fixing *fixing);
enum status fixing_report(struct fixing *fixing);
