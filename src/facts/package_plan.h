/* What a rule wants done to packages. It names no installer: packages/resolve.h turns it into commands. */
#pragma once

#include "base/str.h"
#include "facts/installer.h"

/* Whose names and versions a step uses. */
enum ecosystem { ECOSYSTEM_PYPI, ECOSYSTEM_CONDA, ECOSYSTEM_SYSTEM };

enum package_verb {
    PACKAGE_INSTALL,   /* a release that meets the constraint; one that is there may stay */
    PACKAGE_UPGRADE,   /* the newest that meets it */
    PACKAGE_REPLACE,   /* another build, even if the one that is there meets it; nothing else changes */
    PACKAGE_REINSTALL, /* the release that is there, again; nothing else changes */
    PACKAGE_REBUILD,   /* from source, against what is installed; nothing else changes */
    PACKAGE_REMOVE,
    PACKAGE_DEVELOP,    /* build the step's folder in place */
    PACKAGE_DEBUG_INFO, /* of a system package */
};

struct wanted_package {
    const char *name;       /* null for whatever provides the soname */
    const char *extras;     /* "cuda,cudnn", or null */
    const char *constraint; /* ">=9.1,<10" or "==2.8.*", as in PEP 440; or null. A system package takes only "==". */
    const char *conda_build;
    const char *soname;
    const char *machine; /* a load's, if the package is for another processor than the system's; or null */
};

typedef LIST(struct wanted_package *) wanted_list;

struct package_step {
    enum ecosystem ecosystem;
    enum package_verb verb;
    wanted_list packages;
    wanted_list held;  /* installed packages that must stay as they are */
    const char *index; /* a name of data/package-indexes.tsv. If null, a version such as 2.8.0+cu126 implies one. */
    const char *folder;
    const char *cut_copy; /* the package's folder in conda's cache, if a file there is cut short */
    bool no_deps;
    bool cache_is_bad;  /* a file is cut short, and may be a hard link to the installer's cached copy */
    bool only_adds;     /* it supplies what is absent, in any version, so it can be joined with others that do */
    bool is_for_driver; /* or for the kernel: whyload only ever prints such a step */
};

/* The steps are taken in order. */
typedef LIST(struct package_step *) package_plan;

enum step_scope {
    SCOPE_ENVIRONMENT, /* the target's Python environment, and nothing else */
    SCOPE_SYSTEM,
    SCOPE_PROJECT,   /* the environment, and its project's manifest and lock file */
    SCOPE_ELSEWHERE, /* an environment that the target does not use yet */
};

/* A step as one installer takes it. */
struct resolved_step {
    const struct package_step *step;
    enum installer_id installer;
    enum step_scope scope;
    LIST(string_list *) commands; /* each is an argv, needs no shell, asks nothing, and must succeed before the next */
    bool needs_root;
};

struct package_step *plan_add(struct arena *arena, package_plan *plan, enum ecosystem ecosystem,
                              enum package_verb verb);
/* The constraint may be null. */
struct wanted_package *step_add(struct arena *arena, struct package_step *step, const char *name,
                                const char *constraint);
/* A copy, unless the step has a package of that name, or by that soname, already. */
void step_add_once(struct arena *arena, struct package_step *step, const struct wanted_package *wanted);
/* From text such as "jax[cuda12]>=0.4". A requirement that the step has already is left out. */
void step_add_requirement(struct arena *arena, struct package_step *step, const char *requirement);
void step_hold(struct arena *arena, struct package_step *step, const char *name, const char *version);
/* A plan of one step. The requirements are space-separated. */
package_plan plan_of(struct arena *arena, enum ecosystem ecosystem, enum package_verb verb, const char *requirements);
/* "jax[cuda12]>=0.4" */
const char *wanted_as_requirement(struct arena *arena, const struct wanted_package *package);
