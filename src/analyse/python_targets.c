#include "analyse/python_targets.h"

#include "analyse/queries.h"
#include "analyse/threads.h"
#include "collect/loader/cpu_level.h"
#include "collect/python/entry.h"
#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "collect/python/involved.h"
#include "collect/python/venv.h"
#include "facts/torch_names.h"
#include "rules/rules.h"

/* Any folder can be a namespace package, so only what is below one shows that a module was meant. */
static bool has_module(struct host *host, const struct python *python, const char *name)
{
    string_list parts = str_split(host->arena, name, ".");
    struct spot spot = python_locate_top(host, python, parts.items[0]);
    bool is_in_namespace = spot.kind == SPOT_NAMESPACE;
    for (size_t i = 1; i < parts.count && is_in_namespace && spot.folders.count; i++)
        spot = python_locate(host, python, &spot.folders, parts.items[i]);
    return spot.kind >= SPOT_SOURCE;
}

struct resolved_target *target_from_package(struct collector *collector, const char *name, const char *python_name)
{
    struct resolved_target *resolved = target_from_module(collector, name, python_name);
    const struct python *python = resolved ? resolved->facts.python : NULL;
    if (!resolved) {
        struct python *found = arena_alloc(collector->arena, sizeof *found);
        python = python_find(collector->catalog, collector->host, python_name, found) == PYTHON_FOUND ? found : NULL;
    }
    if (!python || !python->version || (resolved && has_module(collector->host, python, name)))
        return resolved;
    struct inventory *inventory = inventory_of(collector, python);
    const char *module = module_meant_by(inventory, name);
    resolved = module ? target_from_module(collector, module, python_name) : resolved;
    if (module && resolved)
        resolved->distribution = inventory_find(inventory, name);
    return resolved;
}

const uint64_t *weights_of_named(struct collector *collector, const struct analysis_request *request)
{
    size_t count = request->targets.count;
    uint64_t *weights = arena_alloc(collector->arena, count * sizeof *weights);
    struct inventory *inventory = NULL;
    for (size_t i = 0; i < count && count >= LEAST_TARGETS_FOR_THREAD && !collector->asks_python; i++) {
        const struct named_target *named = request->targets.items[i];
        const struct resolved_target *any =
            named->is_module && !inventory ? target_from_module(collector, "sys", request->python) : NULL;
        inventory = any && any->facts.python->version ? inventory_of(collector, any->facts.python) : inventory;
        installed_list owners =
            inventory && named->is_module ? inventory_claimants(inventory, named->name) : (installed_list){0};
        weights[i] = owners.count ? installed_weight(inventory, owners.items[0]) : 0;
    }
    return weights;
}

static bool lacks_torch(const struct load *load)
{
    EACH (request, &load->requests)
        if (request_failed(request) && request->need == NEED_START && torch_has_library(request->name))
            return true;
    return false;
}

/* An extension that is built on torch must be imported after it. If the user named it, it is still reported as failing
 * when that is its only fault. */
static void retry_after_torch(struct collector *collector, struct resolved_target *resolved)
{
    if (!resolved->facts.is_module || resolved->installation || !lacks_torch(resolved->facts.load) ||
        !has_module(collector->host, resolved->facts.python, "torch"))
        return;
    resolved->imported_first = "torch";
    if (resolved->facts.is_named && load_is_whole(target_reload(collector, resolved)))
        resolved->imported_first = NULL;
    else
        target_collect(collector, resolved);
}

void collect_with_packages(struct collector *collector, struct resolved_target *resolved)
{
    target_collect(collector, resolved);
    retry_after_torch(collector, resolved);
    packages_collect(collector, resolved, resolved->distribution);
    resolved->facts.cpu_shortfall = cpu_shortfall_of(collector->catalog, resolved->facts.load);
}

static bool is_fine(struct collector *collector, const struct facts *facts, struct resolved_target *resolved)
{
    const struct target *target = &resolved->facts;
    struct facts alone = {.targets = {.items = &target, .count = 1}, .system = facts->system, .gpu = facts->gpu};
    alone.gpu.matters = false;
    resolved->facts.queries = live_queries_new(collector, resolved, NULL);
    struct diagnosis diagnosis = rules_judge(collector->arena, &alone);
    return diagnosis.verdict == VERDICT_OK &&
           (!diagnosis.findings.count || diagnosis.findings.items[0]->severity == SEVERITY_NOTE);
}

static struct resolved_target *import_of(struct collector *collector, const struct analysis_request *request,
                                         const char *module, struct installed *installed)
{
    struct resolved_target *resolved = target_from_module(collector, module, request->python);
    if (resolved) {
        resolved->facts.is_named = false;
        resolved->facts.is_surveyed = true;
        resolved->distribution = installed;
        collect_with_packages(collector, resolved);
    }
    return resolved;
}

bool loads_own_code(const struct target *target)
{
    if (target->packages)
        EACH (distribution, &target->packages->distributions)
            if (distribution->is_target && distribution->is_loaded)
                return true;
    return false;
}

struct resolved_target *target_with_own_code(struct collector *collector, const struct resolved_target *resolved,
                                             const char *python)
{
    const struct target *target = &resolved->facts;
    if (!resolved->distribution || resolved->installation || !load_is_whole(target->load) || loads_own_code(target))
        return NULL;
    const char *module = installed_entry(inventory_of(collector, target->python), resolved->distribution).inner;
    struct resolved_target *inner = module ? target_from_module(collector, module, python) : NULL;
    if (inner)
        inner->distribution = resolved->distribution;
    return inner;
}

/* Null if it is fine. */
static struct resolved_target *faulty_import(struct collector *collector, const struct analysis_request *request,
                                             const struct facts *facts, struct installed *installed, struct entry entry)
{
    struct resolved_target *resolved = import_of(collector, request, entry.module, installed);
    if (!resolved || !is_fine(collector, facts, resolved))
        return resolved;
    resolved =
        entry.inner && !loads_own_code(&resolved->facts) ? import_of(collector, request, entry.inner, installed) : NULL;
    return resolved && !is_fine(collector, facts, resolved) ? resolved : NULL;
}

static bool is_checked(const struct facts *facts, const char *module)
{
    EACH (target, &facts->targets)
        if (str_eq(target->label, module))
            return true;
    return false;
}

struct survey_pass {
    const struct analysis_request *request;
    const struct facts *facts;
    const struct inventory *inventory; /* of the first thread */
    const struct survey *earlier;      /* whose fine distributions are taken to be fine still; or null */
    struct surveyed {
        bool is_checked;
        struct resolved_target *faulty;
    } * results;
};

static bool was_fine(const struct survey *earlier, const struct installed *installed)
{
    EACH (package, &earlier->fine)
        if (str_eq(package->name, installed->package.name))
            return true;
    return false;
}

static void check_distribution(struct collector *collector, void *context, size_t number)
{
    const struct survey_pass *pass = context;
    const struct analysis_request *request = pass->request;
    const struct installed *listed = pass->inventory->all.items[number];
    if (pass->earlier && !listed->is_shadowed && was_fine(pass->earlier, listed)) {
        pass->results[number].is_checked = true;
        return;
    }
    struct inventory *inventory = inventory_of(collector, pass->inventory->python);
    struct installed *installed = listed->is_shadowed ? NULL : inventory_find(inventory, listed->package.name);
    struct entry entry = installed ? installed_entry(inventory, installed) : (struct entry){0};
    if (!entry.is_native || !entry.module || is_checked(pass->facts, entry.module) ||
        (request->only_faulty && framework_reader(entry.module)))
        return;
    struct resolved_target *faulty = faulty_import(collector, request, pass->facts, installed, entry);
    if (faulty)
        faulty->facts.queries = live_queries_new(collector, faulty, request->skip_remedies ? NULL : &request->search);
    pass->results[number] = (struct surveyed){.is_checked = true, .faulty = faulty};
}

static void add_distributions(struct collector *collector, const struct analysis_request *request, struct facts *facts,
                              const struct inventory *inventory, struct survey *survey)
{
    size_t count = inventory->all.count;
    struct survey_pass pass = {.request = request,
                               .facts = facts,
                               .inventory = inventory,
                               .results = arena_alloc(collector->arena, count * sizeof *pass.results)};
    const struct survey *earlier = request->keeps_fine ? request->earlier->facts.survey : NULL;
    pass.earlier = earlier && str_eq(earlier->prefix, survey->prefix) ? earlier : NULL;
    uint64_t *weights = arena_alloc(collector->arena, count * sizeof *weights);
    for (size_t i = 0; i < count && !pass.earlier; i++)
        weights[i] = installed_weight(inventory, inventory->all.items[i]);
    for_each_target(
        collector, request,
        (struct target_pass){.count = count, .weights = weights, .step = check_distribution, .context = &pass});
    for (size_t i = 0; i < count; i++) {
        const struct resolved_target *faulty = pass.results[i].faulty;
        if (faulty && !is_checked(facts, faulty->facts.label))
            list_add(collector->arena, &facts->targets, &faulty->facts);
        else if (!faulty && pass.results[i].is_checked)
            list_add(collector->arena, &survey->fine, &inventory->all.items[i]->package);
    }
}

void survey_environment(struct collector *collector, const struct analysis_request *request, struct facts *facts)
{
    struct arena *arena = collector->arena;
    struct survey *survey = arena_alloc(arena, sizeof *survey);
    struct resolved_target *any = target_from_module(collector, "sys", request->python);
    const struct python *python = any && any->facts.python->version ? any->facts.python : NULL;
    venv_check(collector->host, request->python, python, survey);
    if (python) {
        struct collector *own = arena_copy(arena, collector, sizeof *collector);
        own->runtime_needs = false; /* the GPU stack is checked with the frameworks */
        survey->prefix = python->prefix;
        survey->python = python->program;
        add_distributions(own, request, facts, inventory_of(own, python), survey);
    }
    facts->survey = survey;
}

static bool default_python_has_all(struct host *host, const struct analysis_request *request)
{
    struct python python = {0};
    bool has_all = python_find(catalog_new(host->arena), host, NULL, &python) == PYTHON_FOUND;
    EACH (target, &request->targets)
        has_all = has_all && (!target->is_module || has_module(host, &python, target->name));
    return has_all;
}

const struct analysis_request *with_python_of_image(struct host *host, const struct analysis_request *request)
{
    bool wants_python = !request->targets.count && !request->make_target;
    EACH (target, &request->targets)
        wants_python |= target->is_module;
    bool is_open = host->root && !host->pid && !request->python && str_eq(host_getenv(host, "PATH"), ROOTS_PATH);
    const char *program = is_open && wants_python ? venv_of_image(host) : NULL;
    if (!program || (request->targets.count && default_python_has_all(host, request)))
        return request;
    struct analysis_request *own = arena_copy(host->arena, request, sizeof *request);
    own->python = program;
    return own;
}
