/* The inside of a Linux process. Private to loader/. */
#pragma once

#include "formats/ld_cache.h"
#include "loader/model.h"

#define NOT_EXCLUDED OUTCOME_LOADED

struct search_folder {
    const char *path;       /* empty for the current folder */
    const char *as_written; /* with any slashes at its end, which musl keeps */
    enum outcome exclusion; /* OUTCOME_SECURE_MODE or OUTCOME_PASSED_OVER, if the loader does not use it */
    const char *reason;
    bool examined;
    bool exists;
    string_list subfolders; /* those that glibc tries first, and that exist */
};

typedef struct {
    struct search_folder **items;
    size_t count;
    struct list_room *room;
    struct map by_path;
} search_list;

typedef LIST(struct module *) module_list;

struct module {
    struct object object; /* first, so that module_of can cast to this struct */
    struct image *image;
    struct module *parent; /* whose RPATH it inherits */
    search_list folders;   /* its RPATH or RUNPATH */
    module_list dependencies;
    bool expanded;          /* its dependencies have been asked for */
    bool has_searched_name; /* musl remembers only the first name under which it found a file */
    bool lacks_dependency;
    bool has_assumed_dependency;
    const struct module *provides_for; /* the last object that listed it among its providers */
    size_t visit;                      /* the last walk that reached it */
};

STARTS_WITH_OBJECT(struct module);

/* What the CPU makes glibc prefer. */
struct hwcaps {
    string_list levels;     /* glibc-hwcaps names, best first */
    string_list subfolders; /* all that are tried, best first */
    const char *platform;
    uint64_t legacy_mask; /* the bits that a cache entry may have */
};

/* How glibc and musl differ. */
struct libc_model {
    const char *name;
    void (*prepare)(struct process *process);
    void (*adopt)(struct process *process, struct module *module);
    void (*preload)(struct process *process);
    /* Sets request->object through process_accept or process_reuse, or leaves it null. */
    void (*resolve)(struct process *process, struct request *request, struct module *requester);
};

struct elf_process {
    const struct libc_model *libc;
    struct module *program;
    struct module *interpreter;
    module_list modules;
    module_list global_scope;
    struct map by_name;
    struct map by_identity;
    size_t walks;
    bool started;
    bool executable_stack;
    user_id uid; /* effective */
    group_id gid;
    search_list library_path;
    search_list default_folders;
    const struct glibc_build *glibc;
    struct hwcaps hwcaps;
    struct ld_cache cache;
    const char *cache_problem;
};

extern const struct libc_model glibc_model;
extern const struct libc_model musl_model;

static inline struct module *module_of(const struct object *object)
{
    return (struct module *)object;
}

static inline const struct object *object_of(const struct module *module)
{
    return (const struct object *)module;
}

/* process.c: the records */
struct module *process_add_module(struct process *process, struct request *request, const struct attempt *attempt,
                                  struct image *image);
/* Loads the file of a successful attempt, unless that very file is loaded already. */
struct module *process_accept(struct process *process, struct request *request, const struct attempt *attempt,
                              struct image *image);
/* What $ORIGIN stands for. Null if the loader cannot tell. */
const char *process_origin(const struct process *process, const struct module *module);
void process_adopt(struct process *process, struct module *module);
void process_reuse(struct request *request, const struct module *module);
struct module *process_named(const struct process *process, const char *name);
void process_name(struct process *process, struct module *module, const char *name);

/* exec.c and start.c: from the kernel to the loader */
/* Checks a file as execve would, and records the attempt. Null if it cannot be run. */
struct image *exec_open(struct process *process, struct request *request, const char *path, enum via via);
bool exec_program(struct process *process, const char *name, const char *path);
bool start_alone(struct process *process, const char *name);
bool start_program(struct process *process, struct request *request, struct image *image);

/* closure.c: loading an object's dependencies */
void closure_preload(struct process *process, const char *name, const char *source);
/* Loads what the program or library and the preloads need, and binds it. */
void closure_start(struct process *process, struct module *first);
void closure_start_alone(struct process *process, struct request *request);
bool closure_open(struct process *process, struct request *request, const struct dlopen_call *call, bool keep);
const struct object *closure_definer(struct process *process, const struct object *opened, const char *symbol);

/* probe.c: looking at one path */
/* Opens the attempt's path as the process would. Gives the file, or sets the outcome and gives null. */
struct image *probe_open(struct process *process, struct attempt *attempt, int *error);
void probe_refuse_damaged(struct attempt *attempt, const struct image *image, const char *damage);
const char *probe_other_machine(struct process *process, const struct image *image);
void search_list_add(struct process *process, search_list *list, const char *path, enum outcome exclusion,
                     const char *reason);
/* Records a good file in a folder that the loader does not use. */
void probe_excluded(struct process *process, struct request *request, struct attempt attempt, enum outcome exclusion,
                    const char *reason);

/* bind.c: symbols and versions. Returns whether all symbols that are not lazy could be bound. */
bool bind_modules(struct process *process, const module_list *fresh, const module_list *scope, bool now);

/* bind_proof.c: binds each library once, however many processes load it. The images in a scope are marked with its
 * number. */
void binding_remember(struct process *process, const struct module *needer, const module_list *providers);
bool binding_is_proved(const struct process *process, const struct module *needer);

/* bind_index.c: guesses where a symbol is. Built only for a scope that is searched often. */
struct scope_index {
    const module_list *scope;
    size_t symbols;
    size_t probes; /* of one object for one symbol; the caller counts them */
    struct index_slot *slots;
    size_t mask;
};

struct scope_index scope_index_start(const module_list *scope);
/* Null if it has no guess. */
struct module *scope_index_guess(struct arena *arena, struct scope_index *index, struct elf_name name);
