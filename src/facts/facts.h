/* All that is known about a situation and its targets. Rules see nothing else. */
#pragma once

#include "base/map.h"
#include "facts/environment.h"
#include "facts/gpu.h"
#include "facts/installer.h"
#include "facts/log_context.h"
#include "facts/packages.h"
#include "facts/queries.h"
#include "facts/runtimes.h"

struct python {
    const char *program;      /* as it would be started */
    const char *version;      /* "3.11" */
    const char *prefix;       /* its environment's folder */
    const char *conda;        /* the command that manages it, if it is a conda environment */
    string_list path;         /* the folders and zip files of sys.path that exist */
    const char *import_hook;  /* a .pth file whose code might supply a module, or null */
    string_list finder_files; /* the code that such files run, where it adds an import finder */
    struct map redirected;    /* submodule -> the folder in which a known finder looks for it first */
    const char *standard_library;
    const char *windows_tag;  /* "win_amd64", "win32" or "win_arm64"; null on any other system */
    const char *base_program; /* what `program` starts, if that is only a launcher; or null */
    bool base_is_gone;
    const char *path_file;     /* the ._pth file of an embedded Python, which then ignores PYTHONPATH; or null */
    bool lacks_site;           /* that file does not say `import site` */
    string_list dll_folders;   /* that it adds to the search for DLLs as it starts */
    const char *path_start;    /* the folders that its .pth files put in front of PATH, or null */
    bool conda_runtime_is_new; /* conda's record of the Visual C++ runtime is of 14.40 or later */
    struct python_management management;
    struct map mapped; /* top-level name -> path, from editable installs or the interpreter's answer */
    bool is_free_threaded;
    bool was_asked; /* the rest is set only then */
    string_list builtins;
    const char *library_path; /* LD_LIBRARY_PATH as it has it */
    const char *wrapper;      /* the script that starts it, or null */
};

struct link_folder {
    const char *path;
    bool exists;
};

struct least_version {
    const char *library; /* "libcublas" */
    const char *version;
};

/* The CUDA runtime's headers, which a framework compiles with and does not find. A root holds include/. */
struct missing_headers {
    string_list searched; /* the roots that it tries after NVIDIA's wheels */
    const char *spare;    /* another root that has them, or null */
};

struct framework {
    const char *module;
    const struct package *package; /* as which it was installed, or null */
    const char *version;
    const char *folder;
    const char *python; /* the version that it was built for, or null */
    bool gpu_build;
    enum gpu_vendor vendor;    /* of a GPU build; unknown means NVIDIA */
    const char *why_no_gpu;    /* what shows that it is not a build for CUDA */
    const char *other_gpu_api; /* by which such a build reaches a GPU all the same, or null */
    bool from_conda;
    const char *cuda;          /* the release that it was built with, or null */
    const char *rocm;          /* the same, for a build for AMD */
    const char *rocm_packages; /* the requirement that brings ROCm in AMD's wheels, if the build expects them */
    bool compares_gpu_lists;   /* it raises if HIP_VISIBLE_DEVICES is longer than ROCR_VISIBLE_DEVICES */
    const char *cudnn;         /* the least version that it accepts, in as many parts as are known; or null */
    bool cudnn_exactly;        /* it accepts no later minor version either */
    const char *cuda_extra;    /* the pip requirement that brings its CUDA libraries along, or null */
    string_list extra_brings;  /* NVIDIA's wheels that it names */
    LIST(const struct least_version *) least_versions; /* that it checks for itself */
    const char *mismatch;                              /* how its own packages fail to suit each other, or null */
    const char *turned_off; /* a variable of its own that keeps it off the GPU, as NAME=value; or null */
    const char *needs_call; /* a function that the user's code must call for the wheels to be found, or null */
    const struct missing_headers *missing_headers; /* or null */
    LIST(const struct link_folder *) link_folders; /* folders of its own environment that it searches */
    package_list installed;
};

struct target {
    const char *label; /* as it was typed */
    const char *title; /* "TensorFlow 2.14.0" */
    bool is_module;
    bool is_library;
    bool is_named;    /* false for a framework that a check of the machine found by itself */
    bool is_surveyed; /* it represents a package in a survey of the whole environment */
    bool module_missing;
    const struct load *load;
    const struct python *python;
    const struct framework *framework;
    const struct xla_tools *xla; /* null unless it compiles with XLA */
    const struct hsa_file *hsa;  /* null unless it loads ROCm's runtime */
    struct imports imports;
    const struct packages *packages;           /* null unless Python starts */
    const struct cpu_shortfall *cpu_shortfall; /* or null */
    const struct python_remedy *remedy;        /* for the faults of the imports, or null */
    const char *other_pip;                     /* what the pip on PATH installs for, if that is another Python */
    const struct jvms *jvms;                   /* these four are null unless the target is of that kind */
    const struct windows_pair *windows;
    const struct profiler *profiler;
    const struct kernel *kernel;
    unknown_list unknowns;
    struct queries *queries;
};

struct system {
    enum os os;               /* OS_WINDOWS, or unknown for Linux */
    enum shell_dialect shell; /* that the user types in */
    enum installer_id installer;
    const char *home;
    const char *preload; /* LD_PRELOAD */
    bool is_root_user;
    bool lacks_root;       /* the user is not root, and nothing shows that sudo would serve */
    bool is_administrator; /* root with its capabilities, which a container takes away */
    bool is_image;         /* inspected through --root */
    bool is_wsl;
    const char *container;        /* "Docker" for all of that kind, "Kubernetes" or "Apptainer"; or null */
    const char *wsl_linux_driver; /* a Linux driver's library that is installed inside WSL, or null */
};

struct facts {
    LIST(const struct target *) targets;
    const struct environment *environment; /* null if it is not to be checked */
    string_list toolkits;                  /* the CUDA releases that are installed outside any environment */
    bool found_no_framework;               /* in a check with no target */
    const struct survey *survey;           /* null unless there is no target */
    struct system system;
    struct gpu gpu;
    const struct stale_repairs *stale_repairs; /* of `whyload fix`; null if they were not looked for */
    const struct log_context *log_context;     /* the text that the facts come from; null for a machine */
    string_list arguments;                     /* whyload's own command line */
};

const struct platform *facts_platform(const struct facts *facts);
const struct os_descriptor *facts_os(const struct facts *facts);
bool facts_on_windows(const struct facts *facts);
/* The folder of the installation from which its environment was made. Null if that is not known. */
const char *python_base_prefix(struct arena *arena, const struct python *python);
/* Whether a file or folder is a part of its standard library. */
bool python_has_as_standard(struct arena *arena, const struct python *python, const char *path);
/* Whether anything in any target asks for this library. */
bool facts_ask_for(const struct facts *facts, const char *name);
bool framework_accepts_cudnn(const struct framework *framework, const char *version);
