/* What the loaders share. Private to loader/. */
#pragma once

#include "loader/process.h"

#include <stddef.h>

/* One operating system's loader. process.h describes most of these. */
struct loader_model {
    void (*create)(struct process *process);
    bool (*exec)(struct process *process, const char *name, const char *path);
    bool (*load_alone)(struct process *process, const char *name);
    /* Returns whether it loads completely. If it does not, what has loaded stays only with `keep`. */
    bool (*open)(struct process *process, struct request *request, const struct dlopen_call *call, bool keep);
    const struct object *(*definer)(struct process *process, const struct object *opened, const char *symbol);
    void (*finish)(struct process *process); /* may be null */
};

extern const struct loader_model elf_loader;
extern const struct loader_model pe_loader;

struct process {
    const struct loader_model *loader;
    struct arena *arena;
    struct catalog *catalog;
    struct host *host;
    const struct process_options *options;
    struct load load;
    size_t events;
    const struct request *opening; /* the dlopen or preload under way */
    enum need need;                /* of what is being loaded now */
    struct elf_process *elf;       /* one of these two is set */
    struct pe_process *pe;
};

/* Each loader's record of an object starts with the object and its image, so that process_image serves both. */
#define STARTS_WITH_OBJECT(type) \
    _Static_assert(offsetof(type, object) == 0 && offsetof(type, image) == sizeof(struct object), "for process_image")

struct request *process_request(struct process *process, const struct object *requester, const char *name,
                                enum asked asked);
struct attempt *probe_record(struct process *process, struct request *request, struct attempt attempt);
void probe_refuse(struct attempt *attempt, enum outcome outcome, const char *detail);
void process_cannot_tell(struct process *process, const char *what, const char *tool, const char *path);
