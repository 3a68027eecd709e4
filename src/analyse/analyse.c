#include "analyse/analyse.h"

#include "analyse/python_targets.h"
#include "analyse/queries.h"
#include "analyse/simulation.h"
#include "analyse/threads.h"
#include "base/path.h"
#include "collect/environment/environment.h"
#include "collect/frameworks/framework.h"
#include "collect/gpu/amd/gpu.h"
#include "collect/gpu/amd/hsa_file.h"
#include "collect/gpu/nvidia/cuda_file.h"
#include "collect/gpu/vendors.h"
#include "collect/loader/stale_links.h"
#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "collect/python/inventory.h"
#include "collect/python/others.h"
#include "collect/system.h"
#include "facts/gpu_vendor.h"
#include "host/find.h"
#include "host/other_process.h"
#include "packages/releases.h"
#include "rules/rules.h"

static void collect_target(struct collector *collector, const struct analysis_request *request,
                           struct resolved_target *resolved)
{
    collect_with_packages(collector, resolved);
    resolved->facts.hsa = hsa_file_read(collector->arena, resolved->facts.load);
    resolved->facts.queries = live_queries_new(collector, resolved, request->skip_remedies ? NULL : &request->search);
}

static void list_target(struct collector *collector, const struct analysis_request *request, struct facts *facts,
                        const struct resolved_target *resolved)
{
    facts->gpu.matters |=
        !request->loader_only && (resolved->facts.framework || resolved->facts.profiler ||
                                  target_vendor(&resolved->facts, resolved->facts.load) != VENDOR_UNKNOWN);
    list_add(collector->arena, &facts->targets, &resolved->facts);
}

static void add_target(struct collector *collector, const struct analysis_request *request, struct facts *facts,
                       struct resolved_target *resolved)
{
    collect_target(collector, request, resolved);
    list_target(collector, request, facts, resolved);
}

/* Checks the GPU stack of each framework that a script imports. A framework that fails to load has a finding
 * already. */
static void add_frameworks_of(struct collector *collector, const struct analysis_request *request, struct facts *facts,
                              const struct resolved_target *script, string_list *done)
{
    EACH (module, &script->facts.imports.frameworks) {
        const struct python *python = script->facts.python;
        struct resolved_target *resolved =
            strings_have(done, module)
                ? NULL
                : target_from_module(collector, module, python->wrapper ? python->wrapper : python->program);
        list_add(collector->arena, done, module);
        if (resolved && resolved->installation && load_is_whole(script->facts.load)) {
            resolved->facts.is_named = false;
            resolved->importer = script->script;
            /* On Windows the others commonly live on the CUDA that torch has loaded. */
            if (resolved->installation->start_gpu && strings_have(&script->facts.imports.frameworks, "torch"))
                resolved->imported_first = "torch";
            add_target(collector, request, facts, resolved);
        }
    }
}

struct named_pass {
    const struct analysis_request *request;
    struct named_result {
        struct resolved_target *resolved;
        const char *problem; /* if there is no such target */
    } * results;
};

static void collect_named(struct collector *collector, void *context, size_t number)
{
    const struct named_pass *pass = context;
    const struct analysis_request *request = pass->request;
    const struct named_target *named = request->targets.items[number];
    const char *script = named->is_module || request->host_program ? NULL : script_named(collector, named->name);
    struct resolved_target *resolved = named->is_module ? target_from_package(collector, named->name, request->python)
                                       : script         ? target_from_script(collector, script, request->python)
                                                : target_from_name(collector, named->name, request->host_program);
    pass->results[number] = (struct named_result){.resolved = resolved, .problem = collector->problem};
    if (!resolved)
        return;
    collect_target(collector, request, resolved);
    struct resolved_target *inner = target_with_own_code(collector, resolved, request->python);
    if (inner) {
        collect_target(collector, request, inner);
        pass->results[number].resolved = inner;
    }
}

/* Returns whether they all exist. */
static bool add_named_targets(struct collector *collector, const struct analysis_request *request, struct facts *facts)
{
    resolved_target_list in_python = {0};
    string_list frameworks = {0};
    size_t count = request->targets.count;
    struct named_pass pass = {.request = request,
                              .results = arena_alloc(collector->arena, count * sizeof *pass.results)};
    for_each_target(
        collector, request,
        (struct target_pass){
            .count = count, .weights = weights_of_named(collector, request), .step = collect_named, .context = &pass});
    for (size_t i = 0; i < count; i++) {
        struct resolved_target *resolved = pass.results[i].resolved;
        collector->problem = pass.results[i].problem;
        if (!resolved)
            return false;
        list_target(collector, request, facts, resolved);
        if (!resolved->facts.python)
            continue;
        list_add(collector->arena, &in_python, resolved);
        if (!request->loader_only)
            add_frameworks_of(collector, request, facts, resolved, &frameworks);
    }
    if (!request->skip_remedies)
        python_seek_remedy(collector, &in_python, &request->search);
    return true;
}

/* Without a system program, we cannot tell which loader in the store would load the driver. */
static void add_unchecked_driver(struct collector *collector, struct facts *facts, const char *path)
{
    struct arena *arena = collector->arena;
    struct load *load = NEW(arena, struct load, .target = NEW(arena, struct request, .name = path));
    list_add(arena, &load->unknowns,
             NEW(arena, struct unknown,
                 .what = str_format(arena, "whether %s loads: there is no /bin/sh to try it in", path),
                 .command = command_of(arena, "whyload check --host PROGRAM", path), .decides = true));
    struct resolved_target *driver =
        NEW(arena, struct resolved_target, .library = path, .facts = {.label = path, .title = path, .load = load});
    driver->facts.queries = live_queries_new(collector, driver, NULL);
    list_add(arena, &facts->targets, &driver->facts);
}

/* On NixOS and Guix a program names the driver's folder in its RUNPATH, and has its loader in the store. */
static void add_driver(struct collector *collector, const struct analysis_request *request, struct facts *facts)
{
    const char *soname = collector->host->os->cuda_driver;
    const char *place = system_driver_library(collector->host);
    const char *name = place && !request->driver && host_exists(collector->host, place) ? place : soname;
    struct resolved_target *driver = target_from_name(collector, name, place ? "/bin/sh" : NULL);
    if (!driver) {
        add_unchecked_driver(collector, facts, name);
        return;
    }
    driver->facts.label = driver->facts.title = soname;
    driver->facts.is_named = false;
    add_target(collector, request, facts, driver);
}

static bool is_left_out(const struct analysis_request *request, const char *module)
{
    if (!request->only_faulty)
        return false;
    EACH (finding, &request->earlier->diagnosis.findings)
        if (finding->severity != SEVERITY_NOTE && (!finding->targets.count || strings_have(&finding->targets, module)))
            return false;
    return true;
}

/* Where no target leads to the driver. */
static void add_gpu_alone(struct collector *collector, const struct analysis_request *request, struct facts *facts)
{
    facts->gpu.matters = true;
    struct gpu gpu = facts->gpu;
    gpus_detect(collector->host, &gpu);
    if (gpu_is_expected(&gpu, VENDOR_NVIDIA))
        add_driver(collector, request, facts);
}

static bool add_machine(struct collector *collector, const struct analysis_request *request, struct facts *facts)
{
    bool has_gpu_framework = false;
    string_list modules = framework_modules(collector->arena);
    EACH (module, &modules) {
        struct resolved_target *resolved = target_from_module(collector, module, request->python);
        if (!resolved && request->python)
            return false;
        if (!resolved || resolved->facts.module_missing || is_left_out(request, module))
            continue;
        resolved->facts.is_named = false;
        resolved->stands_alone = true;
        add_target(collector, request, facts, resolved);
        has_gpu_framework |= resolved->installation && resolved->installation->facts.gpu_build;
        if (!resolved->facts.python->version) /* of a wrapper, the other modules are just as unknown */
            break;
    }
    facts->gpu.matters = true;
    facts->found_no_framework = !facts->targets.count;
    if (!has_gpu_framework)
        add_gpu_alone(collector, request, facts);
    return true;
}

/* If the process is itself a Python, check that Python and not the one on its PATH. */
static const struct analysis_request *with_python_of_process(const struct host *host,
                                                             const struct analysis_request *request)
{
    const char *command = host->pid && !request->python ? host_process_command(host) : NULL;
    if (!command || !str_starts(path_name(command), "python"))
        return request;
    struct analysis_request *own = arena_copy(host->arena, request, sizeof *request);
    own->python = command;
    return own;
}

const char *analyse_python_program(struct host *host, const struct analysis_request *request)
{
    struct python python = {0};
    python_find(catalog_new(host->arena), host, with_python_of_process(host, request)->python, &python);
    return python.program ? path_join(host->arena, host->cwd, python.program) : NULL;
}

static void add_gpu(struct collector *collector, const struct analysis *earlier, struct facts *facts)
{
    struct host *host = collector->host;
    if (earlier && earlier->facts.gpu.matters && facts->gpu.matters) {
        facts->gpu = earlier->facts.gpu;
        facts->toolkits = earlier->facts.toolkits;
        if (gpu_is_expected(&facts->gpu, VENDOR_AMD)) /* a lost override is a fault that an experiment can show */
            facts->gpu.amd.variables = amd_read_variables(host);
        return;
    }
    if (facts->gpu.matters || host->root)
        gpus_detect(host, &facts->gpu);
    if (!facts->gpu.matters)
        return;
    gpus_collect(host, &facts->gpu);
    if (gpu_is_expected(&facts->gpu, VENDOR_NVIDIA))
        facts->toolkits = system_toolkits(collector->catalog, host);
}

struct analysis analyse_as_is(struct host *host, const struct analysis_request *request)
{
    struct arena *arena = host->arena;
    const struct analysis *earlier = request->earlier;
    struct catalog *catalog = earlier && earlier->catalog ? earlier->catalog : catalog_new(arena);
    struct collector *collector = NEW(arena, struct collector, .arena = arena, .catalog = catalog, .host = host,
                                      .runtime_needs = !request->loader_only);
    request = with_python_of_image(host, with_python_of_process(host, request));
    collector->asks_python = request->asks_python;
    collector->options.skip_symbols = request->skip_symbols;
    if (request->driver)
        collector->options.assumed = str_words(arena, "libcuda.so.1 libnvidia-ml.so.1 nvcuda.dll nvml.dll", " ");
    struct facts facts = {.arguments = request->arguments, .gpu = analyse_assumed_gpu(request)};
    if (!simulation_imagine(collector, &request->imagined))
        return (struct analysis){.problem = "the changes cannot be made together"};
    if (request->make_target)
        add_target(collector, request, &facts, request->make_target(collector, request));
    else if (!(request->targets.count ? add_named_targets : add_machine)(collector, request, &facts))
        return (struct analysis){.problem = collector->problem};
    /* A target may reach the GPU in a way that is not known here. Without a working driver it cannot. */
    if (request->require_gpu && !facts.gpu.matters && !request->make_target && !request->loader_only)
        add_gpu_alone(collector, request, &facts);
    facts.system = system_collect(host);
    add_gpu(collector, earlier, &facts);
    if (!request->targets.count && !request->make_target)
        survey_environment(collector, request, &facts);
    if (!request->loader_only && !request->skip_remedies && !host_is_windows(host)) {
        facts.environment = environment_collect(collector->catalog, host);
        facts.stale_repairs = stale_links_collect(host, &facts);
    }
    return (struct analysis){.facts = facts, .diagnosis = rules_judge(arena, &facts), .catalog = catalog};
}

/* The kernel module tells the driver's version, and without one the library does. */
static const char *driver_version(struct collector *collector, const struct gpu *gpu)
{
    if (gpu->assumed_driver || !gpu->sign || gpu->is_jetson)
        return gpu->assumed_driver;
    if (gpu->module.version || gpu->reported_driver)
        return gpu->module.version ? gpu->module.version : gpu->reported_driver;
    const struct object *library =
        target_reload(collector, &(struct resolved_target){.library = "libcuda.so.1"})->target->object;
    return library ? cuda_file_read(collector->catalog, collector->host, library->real_path)->version : NULL;
}

const char *analyse_platform(struct host *host, const struct analysis_request *request,
                             struct target_platform *platform)
{
    struct arena *arena = host->arena;
    struct collector collector = {.arena = arena, .catalog = catalog_new(arena), .host = host};
    struct gpu gpu = analyse_assumed_gpu(request);
    gpus_detect(host, &gpu);
    gpus_collect(host, &gpu);
    struct python python = {0};
    request = with_python_of_process(host, request);
    if (!platform->python && python_find(collector.catalog, host, request->python, &python) != PYTHON_FOUND &&
        request->python)
        return str_format(arena, "cannot tell which Python %s is; give --python-version", request->python);
    platform->python = platform->python ? platform->python : python.version;
    platform->is_free_threaded |= python.is_free_threaded;
    const struct resolved_target probe = {.program = python.version ? python.program : NULL,
                                          .library = python.version ? NULL : host->os->base_library};
    platform->is_arm = str_eq(target_reload(&collector, &probe)->machine, "aarch64");
    platform->driver = driver_of_version(arena, driver_version(&collector, &gpu),
                                         host_is_windows(host) || system_collect(host).is_wsl);
    platform->os = host->os->id;
    platform->shell = host_shell(host);
    platform->devices = gpu_visible_devices(arena, &gpu);
    platform->vendor = gpu_vendor_here(&gpu);
    platform->amd_devices = gpu_has_any(&gpu, VENDOR_AMD) ? gpu.amd.devices : (amd_device_list){0};
    platform->toolkits = system_toolkits(collector.catalog, host);
    if (platform->cuda) {
        platform->toolkits = (string_list){0};
        list_add(arena, &platform->toolkits, platform->cuda);
    }
    return NULL;
}

const char *analyse_torch(struct host *host, const struct analysis_request *request, struct torch_build *torch)
{
    struct arena *arena = host->arena;
    struct collector collector = {.arena = arena, .catalog = catalog_new(arena), .host = host};
    struct python python = {0};
    request = with_python_of_process(host, request);
    torch->on_windows = host_is_windows(host);
    if (torch->python) /* the question is about another environment */
        return NULL;
    if (python_find(collector.catalog, host, request->python, &python) != PYTHON_FOUND)
        return request->python
                   ? str_format(arena, "cannot tell which Python %s is; give --python-version", request->python)
                   : NULL;
    torch->python = python.version;
    const struct installed *installed =
        torch->version ? NULL : inventory_find(inventory_of(&collector, &python), "torch");
    if (!installed)
        return NULL;
    const struct installation *build =
        framework_reader("torch")(host, &python, path_join(arena, installed->site, "torch"));
    torch->version = installed->package.version;
    torch->cuda = torch->cuda || !build ? torch->cuda : build->facts.cuda;
    return NULL;
}
