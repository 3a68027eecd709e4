/* The inside of a Windows process. Private to loader/pe. */
#pragma once

#include "loader/model.h"
#include "loader/pe/win32.h"

struct dll {
    struct object object;
    struct image *image;
    struct pe *pe;
    string_list assemblies; /* that its manifest depends on */
    bool is_bound_to;       /* another module imports from it */
};

STARTS_WITH_OBJECT(struct dll);

/* How the names in one call to the loader are sought. */
struct dll_search {
    unsigned flags;
    const char *folder; /* of the DLL that the call names by its path, or null */
};

/* What this installation of Windows gives a process of one machine type. */
struct windows {
    const char *folder;
    const char *system32;
    const char *system;      /* System32, or SysWOW64 for a 32-bit process */
    enum pe_machine machine; /* PE_OTHER_MACHINE if its files do not show it */
    struct bytes api_schema;
    string_list known_names;       /* in small letters */
    struct map known_dependencies; /* filled when first needed */
    bool has_safe_search;
};

struct pe_process {
    struct windows windows;
    enum pe_machine machine;
    struct dll *program; /* null for a DLL that is checked alone */
    const char *program_folder;
    const char *local_folder; /* where PROGRAM.exe.local redirects to, or null */
    LIST(struct dll *) dlls;
    struct map by_name;
    struct map by_path;
    struct map api_sets; /* name -> the first request that found its host */
    string_list added_folders;
    dll_rival_list rivals;
    const char *dll_directory;
    unsigned default_flags;
    bool has_own_host; /* process->host is a fork, whose variables we may change */
    int last_error;
};

static inline struct dll *dll_of(const struct object *object)
{
    return (struct dll *)object;
}

/* windows.c: the installation */
void windows_read(struct process *process);
/* Sets the type of the process, and what depends on it. */
void windows_set_machine(struct process *process, enum pe_machine machine);
bool windows_runs(const struct windows *windows, enum pe_machine machine);
/* The path that the process really opens. */
const char *windows_redirect(struct process *process, const char *path);
bool windows_knows(struct process *process, const char *name);
bool windows_owns(struct process *process, struct image *image);
/* Whether a known DLL needs this one, which is then known too. */
bool windows_known_dll_needs(struct process *process, const char *name);

/* probe.c: looking at one path */
/* Records the attempt, and gives the file if it is whole and suits the process. */
struct image *dll_probe(struct process *process, struct request *request, struct attempt proposal);
/* Loads the file of the request's last attempt, unless that very file is loaded already. */
struct dll *dll_accept(struct process *process, struct request *request, struct image *image);
void dll_reuse(struct request *request, const struct dll *dll);
struct dll *dll_named(struct process *process, const char *name);
/* With backslashes, and with ".dll" if it has no extension. */
const char *dll_file_name(struct arena *arena, const char *name);
void dll_cannot_tell(struct process *process, const char *what);

/* search.c. Sets request->object or request->assumed, or neither if it fails. */
void dll_resolve(struct process *process, struct request *request, struct dll_search search);

/* side_by_side.c: manifests and .local */
void side_by_side_adopt(struct process *process, struct dll *dll);
/* Returns whether that settles the request. */
bool side_by_side_resolve(struct process *process, struct request *request, const char *name);
/* For a name that no search has found. Returns whether a manifest may supply it after all. */
bool side_by_side_may_supply(struct process *process, const struct request *request, const char *name);

/* imports.c: loading and binding what modules import */
/* For the modules from this index on, and those that they bring in. */
void imports_load(struct process *process, size_t first, struct dll_search search);
void imports_load_delayed(struct process *process);
const struct object *imports_definer(struct process *process, const struct object *opened, const char *symbol);
