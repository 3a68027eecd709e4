/* The facts of one place, saved as JSON with all that the rules asked about them. See docs/contributing/formats.md. */
#pragma once

#include "facts/facts.h"
#include "facts/finding.h"

/* Raise it only for a change that an older reader would misread: it passes over members that it does not know. */
enum { SNAPSHOT_SCHEMA = 1 };

/* How every snapshot starts, by which it is found in a stream. */
#define SNAPSHOT_MARK "\"whyload-snapshot\""
#define SNAPSHOT_OPENING "{\"about\":" SNAPSHOT_MARK ","

enum query_kind {
    CALL_COPIES,
    CALL_DEFINES,
    CALL_LOADS_ALONE,
    CALL_CUDA_FILE,
    CALL_KERNELS,
    CALL_SIMULATION,
    CALL_HIP_CODE
};

/* One query and its reply. Only the result for that kind of query is set. */
struct reply {
    enum query_kind call;
    string_list about; /* its arguments */
    copy_list copies;
    bool yes;
    struct cuda_file file;
    kernel_groups kernels;
    code_store_list stores;
    struct simulation simulation;
};

/* What tells one build of a loaded file from another. */
struct build {
    const char *id;      /* its build id, or a hash of its bytes; null if it cannot be read */
    const char *version; /* of a CUDA library, or null */
};

struct saved_target {
    struct target facts;
    LIST(const struct build *) builds; /* of the load's objects, in their order */
    LIST(const struct reply *) replies;
    size_t folders_searched;
    const char *search_stopped_at;
};

typedef LIST(struct saved_target *) saved_target_list;

/* The `whyload fix` that was proved for a finding. No rule can work that out. */
struct saved_repair {
    const char *summary;
    string_list command;
    bool needs_root;
};

/* The findings at the time of the snapshot. `diff` uses them, but `check` runs the rules again. */
struct saved_finding {
    const char *id;
    enum severity severity;
    const char *title;
    string_list libraries;
    const struct saved_repair *repair; /* or null */
};

struct snapshot {
    const char *host;       /* null if it is not known, or redacted */
    const char *node;       /* its name in Slurm, or null */
    const char *step_nodes; /* the nodes of all the tasks, as a list of Slurm's; or null */
    const char *job;        /* the scheduler's id, or null */
    size_t rank;
    size_t ranks; /* zero unless a launcher started several tasks */
    bool redacted;
    enum verdict verdict;
    LIST(const struct saved_finding *) findings;
    string_list variables; /* NAME=value */
    struct facts facts;    /* without its targets */
    saved_target_list targets;
    size_t length;    /* of its text, once it is read */
    bool is_not_json; /* set by a reading that fails for that reason */
};

/* One line of JSON, with no end of line. */
const char *snapshot_write(struct arena *arena, const struct snapshot *snapshot);
/* The same, without these names or any that appears as a home folder. The first user is the most important. */
const char *snapshot_write_redacted(struct arena *arena, const struct snapshot *snapshot, const string_list *users,
                                    const string_list *hosts);
/* Reads the snapshot at the start of the text. Returns null, or what is wrong, as in "is cut short". */
const char *snapshot_read(struct arena *arena, const char *text, struct snapshot *snapshot);
