/* Finding a set of copies that works, and a way to put them before the loader. */
#pragma once

#include "rules/proof.h"

enum supply_way {
    SUPPLY_BY_VARIABLE, /* their folders on LD_LIBRARY_PATH; a folder that would do harm there is replaced by links */
    SUPPLY_BY_LINKS,    /* links in a folder that is searched already */
    SUPPLY_BY_LDCONFIG, /* their folders in ld.so.conf.d */
};

struct supplied {
    const char *name;
    const struct copy *copy;
    bool linked;
};

struct supply {
    LIST(const struct supplied *) copies; /* with what they need in turn; none if nothing works */
    action_list actions;
    struct trial trial;
    evidence_list obstacles; /* why other copies would not do */
};

/* Supplies as many of the goal's libraries as it can, and proves the result. `extras` come along if they can. */
struct supply supply_plan(const struct judge *judge, const struct goal *goal, enum supply_way way,
                          const struct link_folder *link_folder, const string_list *extras);
bool supply_has(const struct supply *supply, const char *name);
bool copy_could_serve(const struct copy *copy);

/* Cites the copies, and offers each way that works, least invasive first. Returns the first plan. */
struct supply supply_offer(const struct judge *judge, struct finding *finding, const struct goal *goal);
