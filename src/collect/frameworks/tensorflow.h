/* TensorFlow: what its own files say that it loads, and from which object. */
#pragma once

#include "collect/frameworks/framework.h"

struct tensorflow {
    struct installation installation;
    const char *release;    /* "2.14" */
    const char *header;     /* the text of its configuration headers */
    const char *build_info; /* the text of build_info.py */
    bool build_kind_known;  /* whether its files say if it has CUDA */
    string_list extensions; /* in the order in which the import opens them */
};

/* The version that ends a soname: the first of these sources that gives one. See data/tensorflow-libraries.tsv. */
const char *tensorflow_soname_version(struct arena *arena, const struct tensorflow *tensorflow, const char *sources);
bool tensorflow_has_tensorrt(struct arena *arena, const struct tensorflow *tensorflow);

/* Models the import, and the listing of GPUs that follows. */
void tensorflow_load(struct dlopen_context *dl, const struct installation *installation);
/* The listing of GPUs on Windows, where the import is followed like any other. */
void tensorflow_start_on_windows(struct dlopen_context *dl, const struct installation *installation);
