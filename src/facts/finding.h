/* What the rules conclude. */
#pragma once

#include "facts/action.h"
#include "facts/evidence.h"
#include "facts/finding_kind.h"
#include "facts/load.h"
#include "facts/platform.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };
enum basis { BASIS_PREDICTED, BASIS_OBSERVED, BASIS_INFERRED };
enum verdict { VERDICT_OK, VERDICT_BROKEN, VERDICT_UNKNOWN };

/* The kinds of loss that code needs to distinguish. */
enum loss_kind {
    LOSS_OTHER,
    LOSS_GPU_FEATURE, /* the GPU works until the program uses that feature */
    LOSS_PRELOAD,     /* the program runs without a preloaded library */
};

struct fix {
    const char *summary;
    action_list actions;
    bool needs_root;
};

typedef LIST(const struct fix *) fix_list;

struct finding {
    enum finding_kind kind;
    enum severity severity;
    const char *loss;  /* "ls will not start", or null if the cause says it all */
    const char *cause; /* with the loss, it makes the title */
    enum loss_kind loss_kind;
    const char *predicate;      /* the cause without its subject, if the subject is the target; or null */
    const char *variable;       /* the variable that hides the GPU or is misspelt, or null */
    const char *symbol_version; /* the newest one that is missing, or null */
    string_list targets;
    string_list libraries;
    kind_list candidates; /* other causes that the facts do not rule out */
    string_list decider;  /* for a log: the command that would show which of them it is */
    evidence_list evidence;
    fix_list fixes;
    const struct fix *repair; /* the `whyload fix` that would clear it, or null */
    size_t order;             /* when it would take effect, within its target */
    bool gpu_only;            /* it would stop nothing but the use of a GPU */
    enum gpu_vendor vendor;   /* of that GPU; unknown means NVIDIA */
    enum basis basis;
};

/* What a target with no error will use. */
struct summary {
    const char *title;
    evidence_list evidence;
};

typedef LIST(struct finding *) finding_list;

struct diagnosis {
    enum verdict verdict;
    finding_list findings;
    unknown_list unknowns;
    LIST(const struct summary *) summaries;
};

const char *finding_id(const struct finding *finding);
bool finding_in_family(const struct finding *finding, enum finding_family family);
const char *severity_name(enum severity severity);
const char *basis_name(enum basis basis);
const char *verdict_name(enum verdict verdict);
/* These replace the sentence together with the members that describe it. */
void finding_set_loss(struct finding *finding, const char *loss);
void finding_copy_loss(struct finding *finding, const struct finding *other);
void finding_set_cause(struct finding *finding, const char *cause);
/* The finding's repair, followed by its fixes. A repair that installs comes last: the fixes say what it installs. */
fix_list finding_ways_out(struct arena *arena, const struct finding *finding);
const char *finding_title(struct arena *arena, const struct finding *finding);
