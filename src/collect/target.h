/* A target as the user named it, resolved to what must be loaded and how. It can be loaded many times. */
#pragma once

#include "collect/frameworks/framework.h"

struct resolved_target {
    struct target facts;
    const char *program; /* what is started: the target, its host or its Python; null for a library alone */
    const char *program_name;
    const char *library;              /* a path or a soname, or null */
    const struct python *host_python; /* on Windows, if that is the library's host; else null */
    struct installation *installation;
    const char *script;
    struct installed *distribution; /* that the module stands for; null if its name is to tell */
    const char *imported_first;     /* a module that its users import before it, or null */
    const char *importer;           /* the script that imports this framework, or null */
    bool follows_imports;           /* of the script, or of a module that is no framework */
    bool stands_alone;              /* a framework that nobody named, and that no script's import has run */
    bool starts_nothing;            /* its Python, on Windows, is a launcher or an alias that cannot be followed */
    /* These three serve a scan. */
    string_list companions; /* libraries that the library's host is taken to have opened before it */
    string_list dismissed;  /* the identities of faults that are reported elsewhere */
    bool awaits_driver;     /* there is no GPU here, so a missing driver stops nothing else */
    /* Of a watched process: opens what it was seen to open, in place of what is predicted. Else null. */
    void (*replay)(struct dlopen_context *dl, const struct resolved_target *resolved);
};

struct collector {
    struct arena *arena;
    struct catalog *catalog;
    struct host *host;
    bool runtime_needs; /* follow what known software opens later */
    bool asks_python;
    struct process_options options;
    const char *problem;                     /* why the last target could not be made: a usage error */
    const struct known_python *known_python; /* the last that was looked for */
    struct inventory *inventory;             /* the same */
};

/* These give null, and set the problem, if there is no such target. `host_program` and `python` may be null. */
struct resolved_target *target_from_name(struct collector *collector, const char *name, const char *host_program);
struct resolved_target *target_from_module(struct collector *collector, const char *module, const char *python);

/* The Python script that a name stands for: itself, or on Windows the path of a console script's .exe. Else null. */
const char *script_named(const struct collector *collector, const char *name);
struct resolved_target *target_from_script(struct collector *collector, const char *script, const char *python);

/* Runs the model, and fills in the target's facts. */
void target_collect(const struct collector *collector, struct resolved_target *resolved);
/* Runs it again on a collector with another host or options. */
const struct load *target_reload(const struct collector *collector, const struct resolved_target *resolved);
