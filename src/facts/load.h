/* What a loader does for one target: who asks for what, where it looks, and what it finds. */
#pragma once

#include "base/str.h"

enum via {
    VIA_NONE,
    VIA_TARGET,
    VIA_INTERPRETER,
    VIA_PRELOAD,
    VIA_DIRECT,
    VIA_RPATH,
    VIA_ENV,
    VIA_RUNPATH,
    VIA_CACHE,
    VIA_DEFAULT,
    /* The rest are of Windows. */
    VIA_API_SET,
    VIA_KNOWN_DLL,
    VIA_MANIFEST,
    VIA_LOCAL,      /* redirected by PROGRAM.exe.local */
    VIA_DLL_FOLDER, /* of the DLL that was opened by its path */
    VIA_PROGRAM_FOLDER,
    VIA_ADDED_FOLDER, /* by AddDllDirectory or SetDllDirectory */
    VIA_SYSTEM_FOLDER,
    VIA_CURRENT_FOLDER,
    VIA_PATH,
};

enum outcome {
    OUTCOME_LOADED,
    OUTCOME_ABSENT,
    OUTCOME_NO_FOLDER,
    OUTCOME_BROKEN_LINK,
    OUTCOME_DENIED,
    OUTCOME_NOT_EXECUTABLE,
    OUTCOME_NOEXEC_MOUNT,
    OUTCOME_OTHER_MACHINE,
    OUTCOME_CORRUPT,
    OUTCOME_EXEC_STACK,
    OUTCOME_SECURE_MODE, /* a good file, in a place that a privileged program ignores */
    OUTCOME_PASSED_OVER, /* a good file, in a place that another rule of the loader excludes */
    OUTCOME_UNSEEN,      /* we may not read it, although the program might */
};

/* What a corrupt file holds, where that has a fix of its own. */
enum content { CONTENT_OTHER, CONTENT_BAD_SHEBANG, CONTENT_MARKED_SCRIPT, CONTENT_LFS_POINTER, CONTENT_LINKER_SCRIPT };

/* One place where the loader looked. */
struct attempt {
    enum via via;
    const struct object *owner; /* whose RPATH or RUNPATH it was */
    const char *folder;         /* as the list has it; null for the cache and for a direct path */
    const char *path;           /* null where the cache had no entry */
    const char *real_path;      /* null unless there is a file */
    enum outcome outcome;
    enum content content;
    const char *detail;  /* the outcome in words, as in "is a text file" */
    const char *barrier; /* the file or folder whose permissions are in the way */
    bool barrier_is_file;
    bool barrier_is_ours;
    bool fatal;     /* the loader gives up here */
    bool ends_list; /* it goes on with the next list */
};

enum asked {
    ASKED_TARGET,
    ASKED_INTERPRETER,
    ASKED_PRELOAD,
    ASKED_NEEDED,
    ASKED_DLOPEN,
    ASKED_DELAYED /* a delay load: at the first call */
};

/* What is lost if a library does not load, worst first. */
enum need {
    NEED_START,     /* the target itself */
    NEED_GPU,       /* its use of the GPU */
    NEED_WANTED,    /* a preload, or a feature that its maker recommends */
    NEED_SUGGESTED, /* a minor feature */
    NEED_NONE,      /* nothing: a probe that may fail */
};

struct request {
    size_t order;
    const char *name;
    const struct object *requester; /* null for the target */
    enum asked asked;
    enum need need;
    const char *purpose;         /* what a dlopen is for, or where a preload was named */
    const char *stem;            /* if it stands for a search by ctypes.util.find_library, what that was for */
    const struct request *cause; /* the dlopen or preload on whose behalf it was made, or null */
    LIST(struct attempt *) attempts;
    const struct object *object; /* null if it failed */
    bool reused;                 /* the object was loaded already */
    bool assumed;                /* assumed present, because the user said so, or as a part of Windows */
    bool ignores_path;           /* on Windows: its search leaves out PATH and the current folder */
};

typedef LIST(const struct request *) request_list;

struct object {
    const char *name;      /* as first asked for */
    const char *path;      /* as the loader has it */
    const char *tidy_path; /* the same without "..", for people */
    const char *real_path;
    const char *soname;       /* on Windows, the file's name in small letters */
    const char *file_version; /* from its version resource, or null */
    enum via via;
    const struct request *request; /* the one that loaded it */
    request_list requests;
    bool is_program;
    bool is_shim;  /* a script of pyenv's */
    bool unloaded; /* its dlopen failed, and was undone */
    bool wants_executable_stack;
    bool has_runpath;
    bool is_system;             /* a part of Windows, whose own needs are not followed */
    bool is_sole_openmp;        /* an OpenMP runtime in use, which aborts if it finds that another has started */
    const char *built_for_libc; /* "glibc", "musl", or null if it does not show */
    string_list named_folders;  /* its RPATH or RUNPATH, expanded */
};

enum unbound_kind {
    UNBOUND_VERSION, /* the library lacks a version that is needed */
    UNBOUND_SYMBOL,
    UNBOUND_NO_VERSIONS,      /* it defines none at all: the loader warns and goes on */
    UNBOUND_NO_VERSION_TABLE, /* the same, where the loader stops on an assertion */
    UNBOUND_OLD_RUNTIME,      /* every name binds, but the code crashes with so old a msvcp140.dll */
};

struct unbound {
    size_t order;
    enum unbound_kind kind;
    enum need need;
    const struct object *needer;
    const struct object *provider; /* the library that the version names, or null */
    const char *symbol;
    const char *version;
    const char *newest_version; /* the provider's newest of that family */
    bool lazy;                  /* bound only when first called */
};

typedef LIST(const struct unbound *) unbound_list;

/* A fact that whyload could not get. */
struct unknown {
    const char *what;
    string_list command; /* would show it */
    bool decides;        /* whether the target loads depends on it */
};

typedef LIST(const struct unknown *) unknown_list;

struct load {
    LIST(const struct object *) objects; /* in load order */
    request_list requests;
    unbound_list unbound;
    unknown_list unknowns;
    const struct request *target;
    const struct object *program; /* null for a library with no host */
    const char *machine;
    const char *libc; /* "glibc", "musl" or "Windows"; null for a static program, or if it never starts */
    const char *libc_version;
    const char *own_loader;   /* the system's loader for this machine, where the program names another that is absent */
    const char *secure;       /* why the program runs in secure mode, or null */
    const char *library_path; /* LD_LIBRARY_PATH, or null */
    string_list default_folders;
    bool is_static;
    bool is_windows;
    bool dlopen_refuses_executable_stack;
};

const char *via_name(enum via via);
/* Of a place on Windows, such as "the program's folder". Null for the others. */
const char *via_words(enum via via);
bool request_failed(const struct request *request);
/* "required" by its requester, and so on. */
const char *request_verb(const struct request *request);
/* By its whole name, or by the last part of a path. */
bool request_is_for(const struct request *request, const char *name);
/* The first attempt with this outcome, or null. */
const struct attempt *request_attempt(const struct request *request, enum outcome outcome);
/* The attempt at which the loader gave up, or null. */
const struct attempt *request_refusal(const struct request *request);
/* The attempt that stopped the search of a list before it reached a good file, or null. */
const struct attempt *request_list_cutter(const struct request *request);
/* Whether it keeps something from loading, or kills the program when it is reached. */
bool unbound_is_fault(const struct unbound *unbound);
/* Whether the unknown program that opens the library may define it. On Windows, each import names its DLL. */
bool load_host_may_supply(const struct load *load, const struct unbound *unbound);
/* Whether anything in it asks for the driver, or for a library that only the GPU needs. */
bool load_uses_gpu(const struct load *load);
/* Whether all that it needs to start loads and binds. */
bool load_is_whole(const struct load *load);
const struct object *load_find(const struct load *load, const char *name);
const struct object *load_find_file(const struct load *load, const char *real_path);
