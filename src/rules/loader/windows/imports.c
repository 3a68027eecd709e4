/* DLLs that load, but are not the ones that their importers were built for. */
#include "base/path.h"
#include "rules/loader/windows/dlls.h"
#include "rules/wording.h"

const char *words_for_process_machine(const struct load *load)
{
    return str_eq(load->machine, "i386")      ? "32-bit x86"
           : str_eq(load->machine, "aarch64") ? "64-bit Arm"
                                              : "64-bit x86-64";
}

void cite_winning_dll(const struct rule_context *context, struct finding *finding, const struct object *winner)
{
    const struct object *asker = winner->request->asked == ASKED_DLOPEN ? NULL : winner->request->requester;
    strings_add_once(context->arena, &finding->libraries, winner->name);
    evidence_add_file(context, finding, winner->path, EVIDENCE_WON, "%s, %s%s%s", winner->path,
                      words_for_route(context->arena, winner), asker ? " for " : "",
                      asker ? words_for_object(asker) : "");
}

static const char *words_for_symbol(struct arena *arena, const struct unbound *unbound)
{
    return unbound->symbol[0] == '#' ? str_format(arena, "ordinal %s", unbound->symbol + 1) : unbound->symbol;
}

static void explain_entry_points(const struct rule_context *context, const unbound_list *unbound)
{
    struct arena *arena = context->arena;
    const struct unbound *first = unbound->items[0];
    const struct object *provider = first->provider;
    string_list names = {0};
    EACH (one, unbound)
        if (one->needer == first->needer)
            list_add(arena, &names, words_for_symbol(arena, one));
    const char *needer = words_for_object(first->needer);
    struct finding *finding = finding_add_unbound(
        context, provider->is_system ? FINDING_OS_TOO_OLD : FINDING_SYMBOL_MISSING, first,
        "%s needs %s that %s%s lacks", needer, words_for_count(arena, names.count, "entry point", "entry points"),
        provider->is_system ? "this Windows's " : "", words_for_object(provider));
    evidence_add(arena, &finding->evidence, EVIDENCE_NEEDS, "%s", strings_phrase(arena, &names, 3));
    cite_winning_dll(context, finding, provider);
    strings_add_once(arena, &finding->libraries, first->needer->name);
    if (provider->request->requester != first->needer && !provider->is_system)
        evidence_add(arena, &finding->evidence, EVIDENCE_NOTE,
                     "once a DLL is loaded, it serves all that ask for its name");
    struct goal goal = {.need = first->need, .unbound = *unbound};
    if (provider->via > VIA_KNOWN_DLL && wants_fixes(context, finding)) {
        offer_dll_folders(context, finding, &goal, provider->request);
        offer_dll_set_aside(context, finding, &goal, provider->name, provider->path);
    }
    if (finding->fixes.count)
        finding->kind = FINDING_LIBRARY_SHADOWED;
    else if (provider->is_system)
        fix_add_advice(context, finding, "update Windows, or use an older build of %s", needer);
    else
        fix_add_advice(context, finding,
                       "install the release of %s that %s was built for, or a build of %s for this one",
                       words_for_object(provider), needer, needer);
}

/* A DLL that is in the map already has its finding. */
static void explain_by_dll(const struct rule_context *context, enum need need, struct map *by_dll)
{
    LIST(unbound_list *) groups = {0};
    EACH (unbound, &context->load->unbound) {
        if (unbound->need != need || context_is_blamed(context, unbound->provider) ||
            context_is_blamed(context, unbound->needer))
            continue;
        unbound_list *group = map_get(by_dll, unbound->provider->real_path);
        if (!group) {
            group = arena_alloc(context->arena, sizeof *group);
            map_put(context->arena, by_dll, unbound->provider->real_path, group);
            list_add(context->arena, &groups, group);
        }
        list_add(context->arena, group, unbound);
    }
    EACH (group, &groups) {
        if (is_of_current_vc_runtime(context, group->items[0]->provider->soname))
            explain_old_vc_runtime(context, group);
        else
            explain_entry_points(context, group);
    }
}

/* One wrong DLL is one finding, at its highest cost, however many others it fails. */
void rule_dll_imports(const struct rule_context *context)
{
    struct map by_dll = {0};
    for (enum need need = NEED_START; need < NEED_NONE; need++)
        explain_by_dll(context, need, &by_dll);
}

static const struct object *first_user_of(const struct load *load, const struct object *runtime)
{
    EACH (request, &load->requests)
        if (request->object == runtime && request->asked == ASKED_NEEDED)
            return request->requester;
    return NULL;
}

/* A runtime starts at its first parallel region, which a program may never reach. So this is a warning. */
void rule_openmp_twice(const struct rule_context *context)
{
    LIST(const struct object *) runtimes = {0};
    EACH (object, &context->load->objects)
        if (object->is_sole_openmp && first_user_of(context->load, object))
            list_add(context->arena, &runtimes, object);
    if (runtimes.count < 2)
        return;
    struct finding *finding = finding_add(context, FINDING_RUNTIME_DUPLICATE, SEVERITY_WARNING,
                                          "it loads %zu OpenMP runtimes", runtimes.count);
    finding->order = list_last(&runtimes)->request->order;
    finding_set_loss(finding,
                     str_format(context->arena, "%s will abort with \"OMP: Error #15\" once it has used two of them",
                                context->target->title));
    EACH (runtime, &runtimes) {
        strings_add_once(context->arena, &finding->libraries, runtime->name);
        evidence_add_file(context, finding, runtime->path, EVIDENCE_USES, "%s, for %s", runtime->path,
                          words_for_object(first_user_of(context->load, runtime)));
    }
    fix_add_advice(
        context, finding,
        "use builds that share one runtime: take all such packages from one source, such as PyPI or conda-forge");
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_SET, "KMP_DUPLICATE_LIB_OK", "TRUE");
    fix_add(context, finding, "as a stopgap, turn the check off. It can then crash, or compute wrongly", actions,
            false);
}
