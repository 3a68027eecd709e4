/* The installed Python packages that affect a target, and how they differ from what was installed. */
#pragma once

#include "facts/load.h"

#include <stdint.h>

struct package {
    const char *name;
    const char *version;
    const char *conda_build; /* null for a package of pip's */
};

typedef LIST(const struct package *) package_list;

enum file_change { FILE_LOST, FILE_CUT_SHORT, FILE_OVERWRITTEN };

/* A file that is not as its package's RECORD says. */
struct changed_file {
    const char *path;
    enum file_change change;
    uint64_t size;
    uint64_t recorded_size;
    const struct package *winner; /* whose file is there now, if it was overwritten */
    string_list wanted_as;        /* the failed requests and imports that lead to it */
    bool is_module;               /* and no other file stands in for it */
    bool fails_silently;          /* Python still imports the module, without all or some of its code */
    bool is_target;               /* it is the module that was asked for, or a package above that */
};

typedef LIST(struct changed_file *) changed_file_list;

/* A requirement on another package, which is installed. */
struct pin {
    const char *name;
    const char *specifiers;
    const char *installed; /* that package's version */
};

enum misfit_kind {
    MISFIT_NUMPY_1,       /* built for NumPy 1, under a later one */
    MISFIT_TORCH_SYMBOLS, /* a file that the import does not load needs symbols that torch lacks */
    MISFIT_TORCH_CUDA,    /* the package compares its CUDA with torch's as it is imported */
    MISFIT_JAXLIB,
    MISFIT_JAX_PLUGIN,
    MISFIT_NO_BINARY, /* it has one for each of several CUDA releases, and none for torch's */
    MISFIT_CUDNN,     /* it bundles cuDNN's main library, but not its other parts */
};

/* A sign, other than a failed load, that a package was built for another release of what it depends on. */
struct misfit {
    enum misfit_kind kind;
    const char *file;   /* that shows it */
    const char *wanted; /* a version, a range or a soname; of symbols, their names */
    const char *found;  /* a version */
    bool is_survivable; /* the import goes on without what fails */
};

enum package_source { SOURCE_INDEX, SOURCE_DIRECT, SOURCE_SYSTEM };

/* What `pip list` shows as one line. */
struct distribution {
    struct package package;
    const struct package *conda; /* as which conda installed it, or null */
    enum package_source source;
    const char *unreadable; /* its METADATA or RECORD, if that is damaged; or null */
    bool is_target;
    bool raises;                /* its code ends the import with an exception of its own */
    bool is_loaded;             /* some of its native code is */
    bool is_for_other_machine;  /* its wheel is for another processor than Python's; set only if a load fails so */
    string_list objects;        /* its files that have a part in a fault of the load, by real path */
    string_list failed_imports; /* the modules that its code fails to import */
    string_list lacked_modules; /* those that would lie in it, and that it never had */
    changed_file_list changes;  /* those that affect the target, and a few others */
    size_t lost_count;
    size_t cut_count;
    const char *cut_copy;          /* its folder in conda's cache, if a file is cut short there too; or null */
    LIST(const struct pin *) pins; /* those on torch, and those that are not met */
    string_list lacked_wheels;     /* its requirements on NVIDIA's wheels that are absent or of another release */
    LIST(const struct misfit *) misfits;
};

/* A package's Python code, without the part that a build would make. */
struct unbuilt {
    const char *folder;
    string_list wanted_as;          /* the failed requests and imports */
    const char *source;             /* a file from which it would be compiled, or null */
    const char *project;            /* the folder of its setup.py or pyproject.toml, or null */
    const struct package *shadowed; /* an installed one that comes later on the path, or null */
    bool is_in_current_folder;
};

/* Triton compiles a C module the first time that it runs on a GPU. */
struct toolchain {
    const char *missing_compiler; /* CC's value, or the names that were sought; null if there is one */
    const char *missing_header;   /* where Python.h should be; null if it is there */
};

struct packages {
    package_list used; /* the target's own, and each whose code it runs */
    LIST(struct distribution *) distributions;
    LIST(struct unbuilt *) unbuilt;
    const struct package *torch;       /* null unless a distribution is built on it */
    const char *torch_cuda;            /* null for a build without */
    const struct toolchain *toolchain; /* null unless Triton is loaded */
};

/* The check of every package of an environment that has or loads native code. */
struct survey {
    const char *prefix;
    package_list fine;        /* the others are targets */
    const char *stranded;     /* a site-packages of another Python than the environment now runs, or null */
    const char *dead_python;  /* the active environment's interpreter, if it is a link that leads nowhere; or null */
    const char *dead_link_to; /* where that link ends */
    const char *python;       /* the one that was checked, or null */
};

/* A loaded file that declares a higher x86-64 level than the processor has. */
struct cpu_shortfall {
    const char *path;
    enum need need;
    size_t level; /* 3 for x86-64-v3 */
    size_t own_level;
};
