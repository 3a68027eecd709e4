/* What is known of runtimes beyond the loader: Python's imports, JVMs, profilers and SystemTap. */
#pragma once

#include "base/str.h"

struct import_fault {
    const char *name;
    const char *importer; /* the file whose statement it is; null for the target itself */
    size_t line;
    const char *other_build; /* an extension module of that name for another Python, or null */
    const char *built_for;   /* that Python's version, or null */
    string_list elsewhere;   /* where else it is installed, in words */
    bool is_standard;        /* another Python has it in its standard library */
    const char *lacking_in;  /* if the name is no module, but one that this file should define; else null */
    string_list chain;       /* the modules whose imports lead to it, from the target on */
};

/* How the import comes to a load that fails. */
struct import_route {
    size_t first_order; /* of its requests and symbols */
    size_t last_order;
    string_list chain;
    const char *file; /* whose code asks for it, or null */
    size_t line;
};

/* An exception that is sure to end the import, with no absent module or failed load behind it. */
struct import_raise {
    const char *class;
    const char *message; /* null if it is not known */
    string_list chain;
    const char *file;
    size_t line;
    const char *requirement; /* the release of another package that the file was generated for, or null */
};

typedef LIST(struct import_fault *) import_fault_list;

struct imports {
    import_fault_list faults;
    const char *found; /* the target's own file, in words; or null */
    size_t extensions;
    string_list frameworks;   /* that a script imports itself */
    string_list reached;      /* the folder or file of each top-level module that is run, but for the standard ones */
    string_list guarded;      /* the real paths of the extension modules whose failure a handler would swallow */
    string_list done_without; /* absent submodules, and optional packages, whose ImportError a handler takes */
    LIST(const struct import_route *) routes;
    const struct import_raise *raised; /* or null */
};

/* With this interpreter and these folders on PYTHONPATH, every module that was asked for imports. */
struct python_remedy {
    const char *program;
    string_list folders;
};

struct jvm {
    const char *home;
    const char *library;
    const char *machine;
};

struct jvms {
    const char *java_home; /* the variable, or null */
    bool home_has_jvm;
    const char *chosen; /* by JPype; null if it finds none */
    bool by_jpype;
    LIST(const struct jvm *) installed;
};

struct windows_pair {
    const char *host;
    const char *host_machine;
    const char *library_machine;
};

struct profiler {
    const char *tool;    /* "nvprof", or "ncu" for Nsight Compute by either name */
    const char *version; /* null if it does not show */
    const char *cuda;    /* the toolkit that it lies in, or null */
    bool counters_are_restricted;
};

struct kernel_image {
    const char *path;
    const char *build_id;
    bool has_debug_information;
};

struct kernel {
    const char *release;
    const char *build_id; /* null if the kernel does not show it */
    const char *package_version;
    const char *distribution; /* "debian", "ubuntu" or "rhel", if it is the standard kernel of that; or null */
    string_list searched;
    LIST(const struct kernel_image *) images;
    bool has_headers;
    const char *headers_build_id; /* null if they do not state one */
    bool has_debuginfod;
};
