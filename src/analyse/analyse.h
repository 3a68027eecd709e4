/* Runs an analysis: collects the facts for a request, and applies the rules to them. */
#pragma once

#include "facts/facts.h"
#include "facts/finding.h"
#include "facts/release_match.h"
#include "host/host.h"

struct named_target {
    const char *name;
    bool is_module;
};

struct analysis;
struct catalog;
struct collector;
struct resolved_target;

typedef LIST(const struct named_target *) named_target_list;

struct analysis_request {
    named_target_list targets; /* none: this machine, and the frameworks of its Python */
    const char *python;
    const char *host_program;
    string_list search;
    const char *driver;
    device_list gpus;
    struct stated_os os; /* for explain and match */
    amd_device_list amd_gpus;
    bool require_gpu;
    bool skip_symbols;
    bool asks_python;
    bool loader_only; /* skip libraries that known software opens later, and environment checks */
    string_list arguments;
    bool skip_remedies;             /* only what fails matters: look for no other copies, and try no fixes */
    const struct analysis *earlier; /* for the same machine, so that its files and GPUs are not read again; or null */
    bool keeps_fine;                /* the distributions that the earlier one found fine are not checked again */
    bool only_faulty;     /* with that: nor are the frameworks, so the result shows only which faults remain */
    const char *launcher; /* check the targets as this one would start them; or null */
    string_list command;  /* the user's whole command, where it is known, for the advice */
    action_list imagined; /* changes to apply to the overlay first; pass a forked host */
    /* Is told, on the caller's thread, how many of the targets or distributions have been begun. May be null. */
    void (*progress)(void *context, size_t done, size_t count);
    void *progress_context;
    /* In place of the targets, or null. */
    struct resolved_target *(*make_target)(struct collector *collector, const struct analysis_request *request);
};

struct analysis {
    const char *problem; /* a usage error; nothing else is then set */
    struct facts facts;
    struct diagnosis diagnosis;
    struct catalog *catalog;
};

/* Also traces what fails to variables that were lost on the way, and says who set them. */
struct analysis analyse(struct host *host, const struct analysis_request *request);
/* Without that search for lost variables. */
struct analysis analyse_as_is(struct host *host, const struct analysis_request *request);
/* The variables that the result depends on, as NAME=value. */
string_list analyse_dependence(struct host *host, const struct analysis_request *request,
                               const struct analysis *analysis);
/* The absolute path of the interpreter that the request refers to, or null. */
const char *analyse_python_program(struct host *host, const struct analysis_request *request);
/* The GPU and driver that the request says to assume. */
static inline struct gpu analyse_assumed_gpu(const struct analysis_request *request)
{
    return (struct gpu){.amd = {.devices = request->amd_gpus, .assumed_devices = request->amd_gpus.count > 0},
                        .demanded =
                            request->driver || request->gpus.count || request->amd_gpus.count || request->require_gpu,
                        .assumed_driver = request->driver,
                        .assumed_devices = request->gpus.count > 0,
                        .devices = request->gpus};
}

/* Completes a target platform from the request and the machine. Returns null, or a usage error. */
const char *analyse_platform(struct host *host, const struct analysis_request *request,
                             struct target_platform *platform);
/* The same for the PyTorch that an add-on must suit. */
struct torch_build;
const char *analyse_torch(struct host *host, const struct analysis_request *request, struct torch_build *torch);
