/* Sorts any number of snapshots ("places") into groups of equal ones. */
#pragma once

#include "snapshot/diff/differences.h"
#include "snapshot/stream.h"

struct place {
    const char *file;
    size_t position; /* in that file, from one; zero if it is alone there */
    const char *label;
    const char *host;
    const char *node; /* its name in Slurm, or null */
    const char *job;
    const char *problem;     /* why it has no profile, or null */
    struct profile *profile; /* equal places share one */
    const char *name;
    bool may_be_mixed; /* the output of another node in its text would explain the problem */
};

struct group {
    string_list names;
    bool is_slurms;                /* each name is that of a node in Slurm */
    const struct profile *profile; /* null for places that have a problem in common */
    const char *problem;
    difference_list differences; /* from the first group */
};

typedef LIST(struct group *) group_list;

struct cluster {
    LIST(struct place *) places;
    struct map profiles; /* by signature */
    LIST(struct tail *) tails;
    const char *step_nodes; /* as the first snapshot to have them gives them; or null */
    group_list groups;      /* the usual one first */
    group_list unread;
};

void cluster_add(struct arena *arena, struct cluster *cluster, const char *file, const snapshot_input_list *inputs);
/* Names the places, groups them, and compares each group with the first. */
void cluster_compare(struct arena *arena, struct cluster *cluster);

/* Gives each place the simplest name that distinguishes it from the places that differ. */
void cluster_name_places(struct arena *arena, const struct cluster *cluster);
/* "node[01-03,07], login". With more than `most` ranges, it ends in "…". The nodes of a Slurm cluster are written
 * so that its options take them: with no space, and with no range inside a name. */
const char *names_as_ranges(struct arena *arena, const struct group *group, size_t most);
