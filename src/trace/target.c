#include "trace/target.h"

#include "base/path.h"
#include "collect/loader/runtime_needs.h"
#include "collect/python/interpreter.h"
#include "facts/hip_code.h"
#include "facts/release_match.h"
#include "facts/soname.h"

struct replayed {
    struct resolved_target resolved; /* first, so that its replay can cast to this struct */
    const struct seen_loads *loads;
    bool is_corrected;      /* later runs of the model are simulations, which the trace did not see */
    struct map seen_anyway; /* the names that loaded although the model does not find them */
};

/* The folder of sys.path from which the call loads a part of the framework, or null. */
static const char *site_of(struct arena *arena, const struct seen_call *call, const char *module)
{
    const char *path = seen_path(arena, call->first);
    const char *native = framework_descriptor(module)->native_package;
    const char *package = strstr(path, str_format(arena, "/%s/", native ? native : module));
    bool counts = call->first->address && (!call->may_have_failed || call->need == NEED_START);
    for (const char *at = package; at; at = strstr(at + 1, str_format(arena, "/%s/", module)))
        package = str_ends(str_copy(arena, path, (size_t)(at - path)), "-packages") ? at : package;
    return package && counts ? str_copy(arena, path, (size_t)(package - path)) : NULL;
}

static const char *find_site(struct host *host, const struct seen_loads *loads, const char *module)
{
    EACH (call, &loads->calls) {
        const char *site = site_of(host->arena, call, module);
        if (site && host_exists(host, str_format(host->arena, "%s/%s/__init__.py", site, module)))
            return site;
    }
    return NULL;
}

const char *seen_framework(struct host *host, const struct seen_loads *loads)
{
    string_list modules = framework_modules(host->arena);
    EACH (module, &modules)
        if (loads->is_python && find_site(host, loads, module))
            return module;
    return NULL;
}

static void replay_call(const struct dlopen_context *dl, const struct seen_call *seen, enum need need)
{
    const struct load *load = process_facts(dl->process);
    const struct seen_search *search = seen->first;
    const char *caller_path = search->caller ? host_real_path(dl->host, seen_path(dl->arena, search->caller)) : NULL;
    const struct object *caller = load_find_file(load, caller_path);
    const char *cwd = dl->host->cwd;
    dl->host->cwd = *search->cwd ? search->cwd : cwd;
    process_dlopen(dl->process, caller && process_image(caller) ? caller : load->program,
                   &(struct dlopen_call){.names = seen->names,
                                         .need = need,
                                         .binds_now = search->dlopen_name ? search->dlopen_flags & DLOPEN_NOW
                                                                          : seen->may_have_failed,
                                         .is_global = !search->dlopen_name || (search->dlopen_flags & DLOPEN_GLOBAL),
                                         .may_fail = need == NEED_NONE});
    dl->host->cwd = cwd;
}

/* A framework keeps running without these, and its own model knows the cost of each. */
static bool is_left_to_framework(struct arena *arena, const struct resolved_target *resolved,
                                 const struct seen_call *call)
{
    const char *name = call->first->name;
    return resolved->installation && call->may_have_failed &&
           (soname_cuda_package(arena, name) || soname_is_driver(name) || soname_is_rocm(arena, name) ||
            str_starts(name, "libnvinfer") || str_eq(name, "libcuda.so"));
}

static void replay_framework(struct dlopen_context *dl, const struct replayed *replayed)
{
    const struct installation *installation = replayed->resolved.installation;
    installation->load(dl, installation);
    runtime_needs_open(dl);
    EACH (call, &replayed->loads->calls) {
        bool is_modelled = false;
        EACH (request, &process_facts(dl->process)->requests)
            is_modelled |= request_is_for(request, call->first->name);
        if (!is_modelled && is_left_to_framework(dl->arena, &replayed->resolved, call) && call->need == NEED_START)
            replay_call(dl, call, NEED_GPU);
    }
}

static bool was_loaded(const struct traced *traced, const char *name)
{
    EACH (search, &traced->mapped) /* far fewer than the searches that fail */
        if (str_eq(search->name, path_name(name)) && !search->was_unmapped && search == traced_search(traced, name))
            return true;
    return false;
}

/* Whether the object belongs to a start or a dlopen that was seen to fail, or was only predicted. */
static bool is_in_doubt(const struct seen_loads *loads, const struct object *object)
{
    const struct request *opening = object->request->cause ? object->request->cause : object->request;
    if (opening->asked != ASKED_DLOPEN)
        return !loads->calls.count && loads->lost_at_start && traced_failed(loads->traced);
    EACH (call, &loads->calls)
        if (strings_have(&call->names, opening->name) && call->may_have_failed && call->need != NEED_NONE)
            return true;
    return opening->need == NEED_GPU && !was_loaded(loads->traced, opening->name);
}

/* No system call shows a missing symbol. Two things do: its name in the error output, and a dlopen that was undone. */
static void correct_symbols(const struct seen_loads *loads, const struct load *load)
{
    const struct traced *traced = loads->traced;
    EACH (each, &load->unbound) {
        struct unbound *unbound = (struct unbound *)each;
        const struct said_line *line = traced_mention(traced, unbound->symbol ? unbound->symbol : unbound->version);
        bool was_fatal = line && traced_failed(traced) && unbound->need == NEED_START;
        if (!was_fatal && (unbound->lazy || !is_in_doubt(loads, unbound->needer)))
            unbound->need = NEED_NONE;
        unbound->lazy &= !was_fatal;
    }
}

/* A library may have been deleted since, or have been visible only to that process. */
static void correct_requests(struct arena *arena, struct replayed *replayed, const struct load *load)
{
    const struct traced *traced = replayed->loads->traced;
    bool has_failed = traced_failed(traced) || traced->forked_from;
    EACH (call, &replayed->loads->calls) /* a worker hands its failure on, and exits 0 */
        has_failed |= call->may_have_failed && call->need == NEED_START;
    EACH (request, &load->requests) {
        if (!request_failed(request))
            continue;
        bool got_past = request->need == NEED_START && !has_failed;
        bool was_cut_short = request_refusal(request) && traced_failed(traced);
        if (!replayed->is_corrected && (got_past || (was_loaded(traced, request->name) && !was_cut_short)))
            map_add(arena, &replayed->seen_anyway, request->name);
        ((struct request *)request)->assumed = map_get(&replayed->seen_anyway, request->name) != NULL;
    }
}

static void replay(struct dlopen_context *dl, const struct resolved_target *resolved)
{
    struct replayed *replayed = (struct replayed *)resolved;
    EACH (call, &replayed->loads->calls)
        if (!is_left_to_framework(dl->arena, resolved, call))
            replay_call(dl, call, call->need);
    if (resolved->installation)
        replay_framework(dl, replayed);
    correct_requests(dl->arena, replayed, process_facts(dl->process));
    if (!replayed->is_corrected)
        correct_symbols(replayed->loads, process_facts(dl->process));
    replayed->is_corrected = true;
}

/* The program may have changed sys.path, so the framework is sought where it was loaded from. */
static struct resolved_target *framework_target(struct collector *collector, const struct seen_loads *loads,
                                                const char *module)
{
    const char *program = loads->traced->launch.program;
    const char *site = host_real_path(collector->host, find_site(collector->host, loads, module));
    struct resolved_target *resolved = target_from_module(collector, module, program);
    if (resolved && resolved->installation &&
        path_within(host_real_path(collector->host, resolved->installation->facts.folder), site))
        return resolved;
    struct collector with_site = *collector;
    with_site.host = host_fork(collector->host);
    host_setenv(with_site.host, "PYTHONPATH", site);
    resolved = target_from_module(&with_site, module, program);
    return resolved && resolved->installation ? resolved : NULL;
}

struct resolved_target *target_from_trace(struct collector *collector, const struct seen_loads *loads,
                                          const char *framework)
{
    struct arena *arena = collector->arena;
    const struct invocation *launch = &loads->traced->launch;
    struct replayed *replayed = NEW(arena, struct replayed, .loads = loads);
    struct resolved_target *resolved = &replayed->resolved;
    const struct resolved_target *module = framework ? framework_target(collector, loads, framework) : NULL;
    struct python *python = arena_alloc(arena, sizeof *python);
    if (module) {
        *resolved = *module;
    } else {
        *resolved = (struct resolved_target){.program = launch->program, .program_name = launch->name};
        resolved->facts = (struct target){.label = launch->name, .title = path_name(launch->name)};
        if (loads->is_python &&
            python_find(collector->catalog, collector->host, launch->program, python) == PYTHON_FOUND)
            resolved->facts.python = python;
    }
    resolved->facts.is_named = false;
    resolved->replay = replay;
    return resolved;
}

bool traced_can_be_replayed(struct host *host, const struct traced *traced)
{
    const struct node *program = host_find(host, traced->launch.program).node;
    return program && (!traced->inode || program->inode == traced->inode);
}
