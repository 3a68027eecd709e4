/* One file of a scan: what it is, and with which host it is checked. */
#pragma once

#include "collect/target.h"
#include "facts/load_fault.h"
#include "host/walk.h"

#include <stdatomic.h>

enum scan_role { SCAN_NOTHING, SCAN_PROGRAM, SCAN_LIBRARY, SCAN_FOREIGN, SCAN_OTHER_PYTHON, SCAN_UNREADABLE };

/* The process in which a library is checked. */
struct hosting {
    const char *program; /* null for none */
    string_list companions;
};

struct scan_file {
    const char *path;
    enum scan_role role;
    const char *detail;                  /* what it is built for, or why it cannot be read */
    const char *python;                  /* the interpreter in whose folders it lies, or null */
    const char *interpreter;             /* the same, or what it starts if it is only a launcher */
    const struct python *windows_python; /* only the folders that it adds to the search for DLLs; or null */
    bool is_extension;                   /* a module of Python's */
    bool can_host;                       /* a program whose loader gets to work */
    struct elf_filter exports;           /* of such a program */
    bool is_in_framework;                /* whose import loads it */
    bool is_beside_framework;            /* in its package, or in one of NVIDIA's, and its import does without it */
    bool is_imported;                    /* by another package, whose import is checked without the GPU */
    struct idle_files *idle;             /* its package's, if that is checked by its import; or null */
    struct hosting hosting;
    load_fault_list faults;
    /* These two are set by the threads that check other files. */
    atomic_bool loads_for_another;
    _Atomic(const struct scan_file *) first_user; /* the first program that loads it whole */
};

/* What the threads share. */
struct scan_index {
    struct scan_file *files; /* in the order of their paths */
    size_t count;
    struct map by_path;
    struct map by_name;                   /* of a library or link, folded on Windows -> string_list of paths */
    LIST(const struct scan_file *) hosts; /* the programs that can be */
    const char *machine;                  /* the system's own, or null */
    const char *python;                   /* as the user named it, or null */
    bool expects_gpu;
};

enum walk_test scan_test_for(const char *name);
bool scan_is_sysroot(const char *folder);
/* Whether it lies where commands do. */
bool scan_is_command(const char *path);

/* Makes the file's target. Every call gives the same target and load. */
struct resolved_target *scan_target(struct arena *arena, const struct scan_index *index, const struct scan_file *file);
/* Runs the model for the file as it is hosted now, and notes its faults in `kept`. */
const struct load *scan_load(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                             struct scan_file *file);
/* Finds out what the file is, and loads it. Null if it is nothing that loads here. */
const struct load *scan_examine(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                                struct scan_file *file);

/* Gives it a role that is not loaded. Returns null. */
const struct load *scan_set_aside(struct arena *kept, struct scan_file *file, enum scan_role role, const char *detail);

/* windows_file.c */
enum walk_test scan_test_on_windows(const char *name);
bool scan_is_windows_folder(const char *folder);
const struct load *scan_examine_windows(const struct collector *collector, struct arena *kept,
                                        const struct scan_index *index, struct scan_file *file);

/* plugin_hosts.c */
/* The interpreter whose module folders contain this path, or null. */
const char *scan_python_of(const struct collector *collector, const struct scan_index *index, const char *path);
/* The version that an extension is built for, if the Python in whose folder it lies finds no module by its name. */
const char *scan_other_python(const struct collector *collector, const char *path);
/* Of the files by this name that could serve it, the one nearest to the path. Null if there is none. */
const char *scan_nearest_copy(const struct collector *collector, const struct scan_index *index, const char *path,
                              const char *name);
/* For a library that fails by itself, once all files have been examined. */
void scan_seek_host(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                    struct scan_file *file);
