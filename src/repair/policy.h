/* What a repair never does, whatever the model says of it. */
#pragma once

#include "analyse/analyse.h"
#include "host/find.h"
#include "repair/env_hook.h"

struct limits {
    const struct env_hook *hook;
    bool changes_system;
    const struct analysis *today;
};

struct objection {
    const char *why;    /* null if there is none */
    const char *source; /* the folder of copies that is to blame, or null */
};

/* Whether it is of a kind that can be applied and undone. The others are left to the user. */
bool fix_is_repair(struct host *host, const struct fix *fix);
bool fix_has(const struct fix *fix, enum action_kind kind);
struct objection policy_check_fix(struct host *host, const struct limits *limits, const struct fix *fix);

/* These give null, or the objection in words. */
const char *policy_check_write(struct host *host, const char *path);
const char *policy_check_path_entry(struct host *host, const char *folder);

/* Shared by the files of the policy. */
/* A DLL of the Visual C++ runtime, for which any newer copy will do. */
bool is_replaceable_runtime(const char *path);
struct objection policy_check_on_windows(struct host *host, const struct limits *limits, const struct action *action);
const char *nearest_folder(struct host *host, const char *path);
const char *policy_check_place(struct host *host, const struct limits *limits, const char *path);
struct objection policy_check_link(struct host *host, const struct limits *limits, const struct action *link);
