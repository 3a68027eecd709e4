/* A model of one process: the kernel starts it, the loader fills it, and it may dlopen more. Nothing is executed.
 * The host decides which loader that is: elf/ or pe/. pe/win32.h has the calls that only Windows has. */
#pragma once

#include "facts/load.h"
#include "loader/image.h"

struct process_options {
    bool skip_symbols;
    string_list assumed;         /* sonames that count as present */
    const string_list *ldconfig; /* as if ldconfig had just been run over these folders; null for the real cache */
    string_list companions;      /* the paths of libraries that are there from the start, as if preloaded */
    const char *loader;          /* as if the program were started through this loader */
    string_list dll_folders;     /* as if AddDllDirectory had been called for each, once the program has started */
    string_list first_folders;   /* of the added folders, these are searched first */
};

struct dlopen_call {
    string_list names; /* alternatives: the first that loads ends it */
    enum need need;
    const char *purpose;
    unsigned flags; /* of LoadLibraryExW; see pe/win32.h */
    bool binds_now;
    bool is_target;
    bool is_global; /* RTLD_GLOBAL */
    bool may_fail;  /* the caller goes on without it, so a failure is undone and is harmless */
};

struct process;

struct process *process_new(struct catalog *catalog, struct host *host, const struct process_options *options);
struct load *process_facts(struct process *process);

/* execve, through any #! lines. Returns whether a dynamic loader got to work, so that dlopen can follow. */
bool process_exec(struct process *process, const char *name, const char *path);
/* A library by path or soname, with the system's loader and no program. Returns as process_exec does. */
bool process_load_alone(struct process *process, const char *name);
/* The object that was opened, or null. If something that the target or the GPU needs loads only in part, that part
 * stays, so that one pass finds the later faults too. */
const struct object *process_dlopen(struct process *process, const struct object *caller,
                                    const struct dlopen_call *call);
/* Call it last. It follows what the loader leaves for later: the delay loads of Windows. */
void process_finish(struct process *process);

/* Null for a script. */
struct image *process_image(const struct object *object);
/* Whose definition a reference from within this object's dlopen would bind to, or null. On Windows: whose code
 * GetProcAddress would return. */
const struct object *process_definer(struct process *process, const struct object *opened, const char *symbol);
