/* Where links will not do, a variable must be set. An environment hook is the file that sets it at every start. */
#pragma once

#include "base/json.h"
#include "facts/facts.h"
#include "facts/journal.h"
#include "host/host.h"

enum env_hook_kind { ENV_HOOK_NONE, ENV_HOOK_CONDA, ENV_HOOK_KERNEL, ENV_HOOK_UNIT, ENV_HOOK_LAUNCHER, ENV_HOOK_PTH };

#define ENV_HOOK_BANNER "# Written by `whyload fix`; `whyload undo` takes it back.\n"

struct env_hook {
    enum env_hook_kind kind;
    const char *path;
    const char *subject; /* the environment, the kernel's or unit's name, or the program to launch */
    const char *python;  /* a kernel's, or null */
    const char *text;    /* of a kernel.json, or of a .pth file that exists */
    string_list own;     /* the variables that the kernel or unit sets by itself */
    string_list locked;  /* those of them that a drop-in cannot extend */
};

struct env_hook_file {
    const char *path;
    const char *text;
    unsigned mode;
};

typedef LIST(const struct env_hook_file *) env_hook_file_list;

/* These two give the host the variables that the kernel or unit sets. They return null, or the user's mistake. */
const char *env_hook_of_kernel(struct host *host, const char *name, const char *python, struct env_hook *hook);
const char *env_hook_of_unit(struct host *host, const char *name, struct env_hook *hook);
/* A conda environment's scripts, else a launcher, else none. On Windows, a .pth file or none. */
struct env_hook env_hook_of_targets(struct host *host, const struct facts *facts);
struct env_hook env_hook_of_windows(struct host *host, const struct python *python);

bool action_is_setting(const struct action *action);
/* A fix's setting in the form that this hook will write. That form is what must be simulated. */
const struct action *env_hook_adapt(struct host *host, const struct env_hook *hook, const action_list *earlier,
                                    const struct action *setting);
/* One for each variable. */
action_list settings_merge(struct arena *arena, const action_list *actions);
env_hook_file_list env_hook_files(struct host *host, const struct env_hook *hook, const action_list *actions);
/* What the user must do for the variables to take effect. */
const char *env_hook_next_step(struct arena *arena, const struct env_hook *hook);

/* It goes into names that outlive a release, so it must not change. */
uint32_t hash_of_path(const char *path);
/* Whether the text, which may be null, is a launcher of ours for some other program. */
bool script_launches_another(struct arena *arena, const char *text, const char *program);

/* The text of each kind, from merged settings. `loader` may be null. */
const char *script_to_activate(struct arena *arena, const char *prefix, const action_list *settings);
const char *script_to_deactivate(struct arena *arena, const char *prefix, const action_list *settings);
const char *script_to_launch(struct arena *arena, const char *loader, const char *program, const action_list *settings);
const char *kernel_with(struct arena *arena, const struct env_hook *hook, const action_list *settings);
/* From the actions themselves. Null if none is for it. */
const char *pth_with(struct arena *arena, const struct env_hook *hook, const action_list *actions);
const char *drop_in_with(struct host *host, const action_list *settings);
