/* Which libraries' code matters, and which of it is lacking. */
#include "base/path.h"
#include "base/version.h"
#include "facts/release_match.h"
#include "facts/soname.h"
#include "rules/gpu/amd/code.h"

bool hip_needs_all_code(const struct rule_context *context, const struct amd_stack *stack)
{
    const struct framework *framework = context->target->framework;
    const char *version = stack->hip ? soname_version(path_name(stack->hip->real_path)) : NULL;
    if (!str_has(version, ".")) /* only the file's name, or the build, has the minor release */
        version = framework && framework->rocm ? framework->rocm : stack->runtime.release;
    return version_is_valid(version_prefix(context->arena, version, 2)) && !version_at_least(version, "5.5");
}

bool amd_has_xnack(const struct rule_context *context)
{
    return str_eq(amd_variable(&context->facts->gpu.amd, amd_variable_name(AMD_XNACK)), "1");
}

bool amd_is_refused(const struct rule_context *context, const char *target)
{
    const struct framework *framework = context->target->framework;
    return framework && rocm_release_refuses(context->arena, framework->module, framework->version, target);
}

static bool links_hip(const struct object *object)
{
    EACH (request, &object->requests)
        if (request->asked == ASKED_NEEDED && str_starts(path_name(request->name), "libamdhip64"))
            return !object->unloaded && object->request->need <= NEED_WANTED;
    return false;
}

static enum code_cost listed_cost(const struct row *row)
{
    static const char *const names[] = {[COST_ALL] = "all", [COST_PART] = "part", [COST_SPARE] = "spare"};
    enum code_cost cost = COST_ALL;
    while (cost < COST_NONE && !str_eq(row_get(row, "code"), names[cost]))
        cost++;
    return cost;
}

/* Such software brings libraries that it uses only on some GPUs. */
static bool has_known_software(const struct rule_context *context)
{
    EACH (object, &context->load->objects) {
        const struct row *row = links_hip(object) ? hip_library_row(context->arena, object->name) : NULL;
        if (str_eq(row_get(row, "maker"), "other"))
            return true;
    }
    return context->target->framework != NULL;
}

static enum code_cost cost_of(const struct rule_context *context, const struct object *object, bool is_known_software)
{
    const struct target *target = context->target;
    const struct row *row = hip_library_row(context->arena, object->name);
    const struct object *own = target->python ? NULL : context->load->target->object;
    if (!target->framework && target->imports.frameworks.count) /* each of those is a target too */
        return !row && object->request->asked == ASKED_DLOPEN ? COST_PART : COST_NONE;
    if (object == own && (target->is_named || !row))
        return COST_ALL;
    if (row) {
        enum code_cost cost = listed_cost(row);
        bool is_direct = own && object->request->requester == own && !is_known_software;
        cost = is_direct && (cost == COST_PART || cost == COST_SPARE) ? cost - 1 : cost;
        return cost == COST_ALL && object->request->need > NEED_GPU ? COST_PART : cost;
    }
    if (is_known_software)
        return COST_NONE;
    return own && object->request->requester == own && object->request->need <= NEED_GPU ? COST_ALL : COST_PART;
}

/* A wheel that bundles rocBLAS has its files for just the targets that the wheel was built for. */
static bool has_own_files(const struct rule_context *context, const char *target)
{
    const struct framework *framework = context->target->framework;
    struct queries *queries = context->target->queries;
    EACH (object, &context->load->objects) {
        if (!framework || !path_within(object->tidy_path, framework->folder) ||
            !str_starts(path_name(object->name), "librocblas.so"))
            continue;
        code_store_list stores = queries->hip_code(queries, object->path, target);
        EACH (store, &stores)
            if (store->kind == STORE_FILES && !store->doubt)
                return true;
    }
    return false;
}

/* Returns how many stores there are. */
static size_t find_gaps(const struct rule_context *context, const struct amd_stack *stack, const char *target,
                        enum code_cost cost, code_gap_list *gaps)
{
    struct queries *queries = context->target->queries;
    bool is_known_software = has_known_software(context);
    bool needs_all = hip_needs_all_code(context, stack);
    code_gap_list doubts = {0};
    size_t count = 0;
    EACH (object, &context->load->objects) {
        bool is_needed = needs_all && object->request->need <= NEED_GPU;
        if (!links_hip(object) || (is_needed ? COST_ALL : cost_of(context, object, is_known_software)) != cost)
            continue;
        code_store_list stores = queries->hip_code(queries, object->path, target);
        count += stores.count;
        EACH (store, &stores) {
            enum code_fit fit = code_store_fit(store, target, amd_has_xnack(context));
            if (fit != CODE_RUNS && !(store->doubt == STORE_NEEDS_ZSTD && has_own_files(context, target)))
                list_add(context->arena, fit == CODE_MAY_RUN ? &doubts : gaps,
                         NEW(context->arena, struct code_gap, .object = object, .store = store, .fit = fit));
        }
    }
    list_add_all(context->arena, gaps, &doubts);
    return count;
}

code_gap_list amd_code_gaps(const struct rule_context *context, const struct amd_stack *stack, const char *target,
                            enum code_cost cost)
{
    code_gap_list gaps = {0};
    find_gaps(context, stack, target, cost, &gaps);
    return gaps;
}

enum answer_kind amd_has_code(const struct rule_context *context, const struct amd_stack *stack, const char *target)
{
    code_gap_list gaps = {0};
    size_t stores = target ? find_gaps(context, stack, target, COST_ALL, &gaps) : 0;
    if (amd_is_refused(context, target) || (gaps.count && gaps.items[0]->fit != CODE_MAY_RUN))
        return ANSWER_NO;
    return stores && !gaps.count ? ANSWER_YES : ANSWER_UNKNOWN;
}
