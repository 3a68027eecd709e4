#include "base/path.h"
#include "collect/gpu/nvidia/xla.h"
#include "collect/loader/dll_needs.h"
#include "collect/loader/dll_order.h"
#include "collect/loader/runtime_needs.h"
#include "collect/python/caller.h"
#include "collect/python/evaluator/import.h"
#include "collect/python/interpreter.h"
#include "collect/runtimes/jvm.h"
#include "collect/runtimes/tools.h"
#include "collect/target.h"
#include "facts/load_fault.h"
#include "loader/pe/win32.h"

/* What a run of the model starts from. */
struct run {
    const struct collector *collector;
    const struct resolved_target *resolved;
    struct imports imports;
    bool is_simulation;
    const char *patient_with;
};

static void open_in_host(const struct collector *collector, const struct resolved_target *resolved,
                         struct process *process)
{
    const struct object *program = process_facts(process)->program;
    /* Python binds all symbols at once. For an unknown host, assume lazy binding, which fails less. */
    struct dlopen_call call = {.need = NEED_START,
                               .is_target = true,
                               .binds_now = python_is_interpreter(collector->catalog, process_image(program))};
    /* On Windows, Python seeks an extension's DLLs in few places. An unknown host gets the search that finds most. */
    if (path_is_windows(resolved->library))
        call.flags = resolved->host_python ? DLL_SEARCH_DEFAULT_DIRS | DLL_SEARCH_LOAD_DIR : DLL_ALTERED_SEARCH_PATH;
    list_add(collector->arena, &call.names, resolved->library);
    process_dlopen(process, program, &call);
}

static void note_static_host(struct arena *arena, const struct resolved_target *resolved, struct load *load)
{
    const char *what = str_format(arena, "what %s can load: it is linked statically", resolved->program);
    list_add(arena, &load->unknowns,
             NEW(arena, struct unknown, .what = what, .command = command_of(arena, "ldd", resolved->program),
                 .decides = true));
}

static bool starts_jvm(const struct resolved_target *resolved)
{
    return resolved->follows_imports && resolved->facts.is_module &&
           (str_eq(resolved->facts.label, "jpype") || str_starts(resolved->facts.label, "jpype."));
}

static void follow_imports(struct dlopen_context *dl, const struct resolved_target *resolved, struct imports *imports)
{
    *imports = python_import(dl, resolved->script ? NULL : resolved->facts.label, resolved->script);
    dl->follows_known &= !imports->frameworks.count; /* each becomes a target, with its own GPU check */
    const struct load *load = process_facts(dl->process);
    const struct installation *installation = resolved->installation;
    if (installation && installation->start_gpu && dl->follows_known && load_is_whole(load))
        installation->start_gpu(dl, installation);
    bool wants_jvm = starts_jvm(resolved) && imports->found && dl->follows_known;
    const char *jvm = wants_jvm ? jvm_of_jpype(dl->catalog, dl->host, load) : NULL;
    if (jvm)
        dlopen_open(dl, load->program, jvm, (struct dlopen_call){.need = NEED_START, .is_global = true});
}

/* A framework's own model has loaded its libraries. Its Python code can still fail, and only then must a simulation run
 * it. */
static bool follows_framework(const struct dlopen_context *dl, const struct resolved_target *resolved,
                              bool is_simulation)
{
    const struct load *load = process_facts(dl->process);
    return resolved->installation && (resolved->facts.is_named || resolved->stands_alone) && load_is_whole(load) &&
           (!is_simulation || resolved->facts.imports.routes.count) && python_builtins(dl->catalog, load).count;
}

/* A wrapper script sets the loader's path for the interpreter behind it. */
static struct host *host_for(const struct collector *collector, const struct resolved_target *resolved)
{
    const struct python *python = resolved->facts.python;
    if (!python || !python->wrapper || !python->library_path || !*python->library_path)
        return collector->host;
    struct host *host = host_fork(collector->host);
    host_setenv(host, "LD_LIBRARY_PATH", python->library_path);
    return host;
}

/* What Python on Windows does to the search as it starts. */
static void run_site(struct dlopen_context *dl, const struct python *python)
{
    EACH (folder, &python->dll_folders)
        process_add_dll_directory(dl->process, folder);
    if (!python->path_start)
        return;
    const char *rest = host_getenv(dl->host, "PATH");
    const char *path = str_format(dl->arena, "%s%s", python->path_start, rest ? rest : "");
    dl->host = host_fork(dl->host);
    host_setenv(dl->host, "PATH", path);
    process_setenv(dl->process, "PATH", path);
}

static struct dlopen_context run_once(const struct run *run, struct imports *imports, string_list first_folders)
{
    const struct collector *collector = run->collector;
    const struct resolved_target *resolved = run->resolved;
    struct process_options *options = arena_copy(collector->arena, &collector->options, sizeof *options);
    options->companions = resolved->companions;
    options->first_folders = first_folders;
    struct process *process = process_new(collector->catalog, host_for(collector, resolved), options);
    struct dlopen_context dl = {.arena = collector->arena,
                                .catalog = collector->catalog,
                                .host = collector->host,
                                .process = process,
                                .python = resolved->facts.python,
                                .follows_known = collector->runtime_needs};
    bool running = resolved->program ? process_exec(process, resolved->program_name, resolved->program)
                                     : process_load_alone(process, resolved->library);
    if (process_facts(process)->is_static && (resolved->library || resolved->facts.python))
        note_static_host(collector->arena, resolved, process_facts(process));
    if (!running)
        return dl;
    if (resolved->replay) {
        resolved->replay(&dl, resolved);
        return dl;
    }
    const struct python *python = dl.python ? dl.python : resolved->host_python;
    if (python)
        run_site(&dl, python);
    if (resolved->program && resolved->library)
        open_in_host(collector, resolved, process);
    if (resolved->installation && resolved->installation->load)
        resolved->installation->load(&dl, resolved->installation);
    dl.collector = (struct collector *)collector;
    dl.patient_with = run->patient_with;
    dl.importer = resolved->importer;
    dl.framework = resolved->installation ? resolved->installation->facts.module : NULL;
    if (resolved->imported_first)
        python_import(&dl, resolved->imported_first, NULL);
    if (resolved->follows_imports || follows_framework(&dl, resolved, run->is_simulation))
        follow_imports(&dl, resolved, imports);
    if (collector->runtime_needs && process_facts(process)->is_windows)
        dll_needs_open(&dl);
    runtime_needs_open(&dl);
    process_finish(process);
    return dl;
}

static struct process *run_in_order(const void *context, struct imports *imports, string_list first_folders)
{
    const struct run *run = context;
    *imports = run->imports;
    return run_once(run, imports, first_folders).process;
}

/* The evaluator skips long computations, since few decide an import. If it ends in doubt, one of them may have. */
static struct dlopen_context run_model(const struct collector *collector, const struct resolved_target *resolved,
                                       struct imports *imports)
{
    struct run run = {.collector = collector,
                      .resolved = resolved,
                      .imports = *imports,
                      .is_simulation = imports != &resolved->facts.imports};
    struct dlopen_context dl = run_once(&run, imports, (string_list){0});
    run.patient_with = dl.doubted;
    if (run.patient_with)
        dl = run_once(&run, imports, (string_list){0});
    dll_order_check(&dl, imports, run_in_order, &run);
    return dl;
}

/* The package's own folder is best, since links there go when it is removed; then one that exists; then a new one. */
static void find_link_folders(struct host *host, struct resolved_target *resolved, const struct object *caller)
{
    struct framework *framework = &resolved->installation->facts;
    const char *package = host_real_path(host, framework->folder);
    const char *site = path_folder(host->arena, package);
    const char *choices[3] = {0};
    EACH (folder, &caller->named_folders) {
        const char *real = host_real_path(host, folder);
        const char *path = real ? real : path_fold(host->arena, folder);
        size_t rank = !real ? 2 : !path_within(real, package);
        if (!choices[rank] && path_within(path, site) && !str_eq(path, site) && !str_has(path, "/_solib_"))
            choices[rank] = path;
    }
    for (size_t rank = 0; rank < COUNT(choices); rank++)
        if (choices[rank])
            list_add(host->arena, &framework->link_folders,
                     NEW(host->arena, struct link_folder, .path = choices[rank], .exists = rank < 2));
    const struct python *python = resolved->facts.python;
    if (python->conda)
        list_add(host->arena, &framework->link_folders,
                 NEW(host->arena, struct link_folder, .path = path_join(host->arena, python->prefix, "lib"),
                     .exists = true));
}

static void collect_other_runtimes(const struct collector *collector, struct resolved_target *resolved)
{
    struct target *facts = &resolved->facts;
    bool by_jpype = starts_jvm(resolved) && facts->imports.found && collector->runtime_needs;
    bool lacks_jvm = false;
    EACH (request, &facts->load->requests)
        lacks_jvm |= request_failed(request) && request_is_for(request, collector->host->os->jvm_library);
    if (by_jpype || lacks_jvm)
        facts->jvms = jvms_collect(collector->catalog, collector->host, facts, by_jpype);
    if (resolved->program && !resolved->library && collector->runtime_needs) {
        facts->profiler = profiler_collect(collector->host, resolved->program);
        facts->kernel = systemtap_collect(collector->host, resolved->program);
    }
}

void target_collect(const struct collector *collector, struct resolved_target *resolved)
{
    if (resolved->facts.windows || resolved->starts_nothing) {
        resolved->facts.load = NEW(collector->arena, struct load,
                                   .target = NEW(collector->arena, struct request, .name = resolved->facts.label));
        return;
    }
    struct imports before = resolved->facts.imports;
    struct dlopen_context dl = run_model(collector, resolved, &resolved->facts.imports);
    while (python_add_callers_libraries(collector, resolved, process_facts(dl.process))) {
        resolved->facts.imports = before;
        dl = run_model(collector, resolved, &resolved->facts.imports);
    }
    resolved->facts.load = process_facts(dl.process);
    collect_other_runtimes(collector, resolved);
    if (!resolved->installation || !collector->runtime_needs)
        return;
    resolved->installation->facts.needs_call = dl.needs_call;
    resolved->installation->facts.missing_headers = dl.missing_headers;
    if (!dl.caller)
        return;
    find_link_folders(collector->host, resolved, dl.caller);
    resolved->facts.xla =
        xla_collect(collector->catalog, collector->host, resolved->facts.python, resolved->installation);
}

const struct load *target_reload(const struct collector *collector, const struct resolved_target *resolved)
{
    const struct load *load = process_facts(run_model(collector, resolved, &(struct imports){.found = NULL}).process);
    if (resolved->awaits_driver)
        load_await_driver(load);
    if (resolved->dismissed.count)
        load_dismiss(collector->arena, load, &resolved->dismissed);
    return load;
}
