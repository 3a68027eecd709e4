/* The dlopen calls that software makes after its start, in a modelled process. */
#pragma once

#include "facts/facts.h"
#include "loader/process.h"

struct dlopen_context {
    struct arena *arena;
    struct catalog *catalog;
    struct host *host;
    struct process *process;
    const struct python *python; /* null outside Python */
    bool follows_known;          /* go on to what known software opens later, such as a framework's CUDA */
    struct collector *collector; /* which knows what is installed; or null */
    const char *framework;       /* the module whose model has been loaded already, or null */
    const char *importer;        /* the script that imports that framework, or null */
    const char *patient_with;    /* a top-level module whose code is to be followed much further; or null */
    const char *doubted;         /* the first whose code has left the import in doubt, or null */
                                 /* What a framework's model finds out on the way: */
    const struct object *caller; /* whose search path counts for CUDA */
    const char *needs_call;
    const struct missing_headers *missing_headers;
};

const struct object *dlopen_open(const struct dlopen_context *dl, const struct object *caller, const char *name,
                                 struct dlopen_call call);
/* The flags with which Python loads an extension module on Windows. */
unsigned dlopen_import_flags(const struct dlopen_context *dl);
/* As an import or ctypes does it: from the interpreter, and bound at once. */
const struct object *dlopen_from_python(const struct dlopen_context *dl, const char *name, struct dlopen_call call);
/* The file of an extension module, given without its suffix. If there is none, the name that it would have. */
const char *dlopen_extension(const struct dlopen_context *dl, const char *folder, const char *module);
/* The first match of a pattern below the folders of Python's path, or null. */
const char *dlopen_on_python_path(const struct dlopen_context *dl, const char *pattern);
/* A library of NVIDIA's wheels: in nvidia/FOLDER/lib, or from CUDA 13 on in nvidia/cu13/lib. Null if there is none. */
const char *dlopen_wheel_library(const struct dlopen_context *dl, const char *folder, const char *cuda,
                                 const char *pattern);
/* The soname that a CUDA release gives a library such as "cublas", or null. */
const char *cuda_soname(struct arena *arena, const char *library, const char *cuda);
/* Records an unknown that decides the verdict, with Python code that would show the answer. */
const struct unknown *unknown_to_python(struct arena *arena, const char *what, const char *program, const char *code);
void dlopen_cannot_tell(const struct dlopen_context *dl, const char *what, const char *python_code);
