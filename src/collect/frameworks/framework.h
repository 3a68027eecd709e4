/* The reader of each framework: what the package's files say about its build, and a model of its import. */
#pragma once

#include "collect/loader/dlopen.h"

/* How a framework's copy of XLA looks for ptxas and libdevice. */
struct xla_build {
    const char *folder;         /* of the library that holds XLA; null if the framework trains without it */
    const char *toolkit;        /* the toolkit's path at build time, or null */
    const char *data_folder;    /* what the framework sets in place of the folder in XLA_FLAGS, or null */
    bool checks_ptxas;          /* it tries the data folder before PATH, and skips some versions of ptxas */
    bool finds_nvcc_wheel;      /* the framework's Python code points XLA at NVIDIA's wheel, if that is installed */
    bool may_search_more_roots; /* it may search a root of data/xla-roots.tsv before the release listed there */
};

/* A reader that needs more state puts this first in a struct of its own, and casts the pointer back in `load`. */
struct installation {
    struct framework facts;
    /* Opens the libraries in the order of the real import. If null, the import is followed like any package's. */
    void (*load)(struct dlopen_context *dl, const struct installation *installation);
    /* Without `load`: opens, after the import, what the first use of a GPU does. May be null. */
    void (*start_gpu)(struct dlopen_context *dl, const struct installation *installation);
    struct xla_build xla;
};

/* Reads the package in this folder. Returns null if the folder does not look like that framework. */
typedef struct installation *read_installation(struct host *host, const struct python *python, const char *package);
#define FRAMEWORK(name, ...) read_installation name##_read;
#include "facts/framework_list.h"
#undef FRAMEWORK
/* Null if the module is not a framework. */
read_installation *framework_reader(const char *module);

/* The text of a file below the framework's folder; empty if there is none. */
const char *framework_file(struct host *host, const struct framework *framework, const char *name);
/* The first installed package whose name starts so: pip's if there is one. Null if there is none. */
const struct package *framework_package(const struct framework *framework, const char *start);
/* Takes the version, the Python and the installer from a package's record. Returns its METADATA, or "". */
const char *framework_adopt(struct host *host, struct framework *framework, const struct package *package);
/* Notes the requirement, such as "jax[cuda12]", that installs the CUDA wheels which the METADATA names. */
void framework_set_extra(struct arena *arena, struct framework *framework, const char *requirement,
                         const char *metadata);
/* The least version, in two parts, that METADATA asks of a wheel whose name starts so; or null. */
const char *least_version_of_wheel(struct arena *arena, const char *metadata, const char *start);
/* The same from the records of conda packages of these names. The first of them becomes the framework's package. */
const char *least_cudnn_from_conda(struct host *host, const struct python *python, struct framework *framework,
                                   const char *names);
