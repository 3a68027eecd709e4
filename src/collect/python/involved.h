/* Which installed packages have a part in a target, and in each of its faults. */
#pragma once

#include "collect/python/inventory.h"

struct involved {
    struct installed *installed;
    struct distribution *facts;      /* null while it is only used */
    LIST(const struct object *) own; /* its files in the load */
    changed_file_list changes;       /* this target's copies */
    bool is_compared;                /* with its RECORD */
};

/* Private to collect/python/. */
struct involvement {
    struct arena *arena;
    struct host *host;
    const struct collector *collector;
    struct inventory *inventory;
    const struct target *target;
    struct packages *packages;
    LIST(struct involved *) all;
};

/* Fills in the packages of a target that has been collected. `own` may be null: then the module's name tells. */
void packages_collect(struct collector *collector, struct resolved_target *resolved, struct installed *own);

struct involved *involve(struct involvement *involvement, struct installed *installed);
/* Gives it a place among the facts. */
struct distribution *involved_facts(struct involvement *involvement, struct involved *involved);
/* Whether a lost or damaged file explains this failed request or import. */
bool involvement_explains(const struct involvement *involvement, const char *name);

void find_misfits(struct involvement *involvement, struct involved *involved);
void find_torch_misfits(struct involvement *involvement, struct involved *involved);
void find_lost_conda_file(struct involvement *involvement, const struct request *request);
void find_cut_copy(const struct involvement *involvement, struct distribution *facts);
void find_unbuilt(struct involvement *involvement);
void find_toolchain(struct involvement *involvement);
void add_misfit(struct involvement *involvement, struct involved *involved, struct misfit misfit);
/* The text that a file of a distribution, such as torch/version.py, assigns to a name; or null. */
const char *assigned_in(const struct involvement *involvement, const struct installed *installed, const char *file,
                        const char *name);
