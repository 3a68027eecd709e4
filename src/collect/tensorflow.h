/* TensorFlow: what its own files say that it loads, and from which object. */
#pragma once

#include "facts/facts.h"
#include "loader/process.h"

struct tensorflow {
    struct framework facts;
    const char *release;    /* "2.14" */
    const char *header;     /* the text of its configuration headers */
    const char *build_info; /* the text of build_info.py */
    bool build_kind_known;  /* whether its files say if it has CUDA */
    string_list extensions; /* in the order in which the import opens them */
};

/* Null if the package does not look like TensorFlow. */
struct tensorflow *tensorflow_read(struct host *host, const struct python *python, const char *package);
/* The version that ends a soname: the first of these sources that gives one. See data/tensorflow-libraries.tsv. */
const char *tensorflow_soname_version(struct arena *arena, const struct tensorflow *tensorflow, const char *sources);
bool tensorflow_has_tensorrt(struct arena *arena, const struct tensorflow *tensorflow);

/* Models `import tensorflow`. Returns the first extension, or null if that does not load. */
const struct object *tensorflow_import(struct arena *arena, const struct tensorflow *tensorflow,
                                       struct process *process);
/* Models the listing of GPUs that follows. Returns the object that calls dlopen. */
const struct object *tensorflow_open_cuda(struct catalog *catalog, const struct tensorflow *tensorflow,
                                          struct process *process, const struct object *extension);
