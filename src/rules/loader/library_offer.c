#include "base/path.h"
#include "facts/gpu_vendor.h"
#include "rules/loader/library_plan.h"
#include "rules/wording.h"

enum { MOST_OBSTACLES = 3 };

typedef LIST(const struct link_folder *) link_folder_list;

static const struct link_folder *private_folder(const struct rule_context *context)
{
    const char *home = context->facts->system.home;
    const char *top = home && home[0] == '/' ? path_join(context->arena, home, ".local") : "/usr/local";
    const char *path = str_format(context->arena, "%s/lib/whyload/%s", top, path_name(context->target->label));
    return NEW(context->arena, struct link_folder, .path = path);
}

static const char *words_for_copies(struct arena *arena, const string_list *found, const string_list *wanted)
{
    bool all = wanted->count > 2;
    EACH (name, wanted)
        all = all && strings_have(found, name);
    if (!all)
        return strings_phrase(arena, found, 3);
    return str_format(arena, "all %zu%s", wanted->count, found->count > wanted->count ? ", and what they need," : "");
}

static void cite_copies(const struct rule_context *context, struct finding *finding, const struct library_plan *plan)
{
    struct arena *arena = context->arena;
    string_list folders = {0};
    EACH (supplied, &plan->copies)
        strings_add_once(arena, &folders, supplied->copy->folder);
    EACH (folder, &folders) {
        string_list names = {0};
        EACH (supplied, &plan->copies)
            if (str_eq(supplied->copy->folder, folder))
                list_add(arena, &names, path_name(supplied->copy->path));
        const char *which = words_for_copies(arena, &names, &finding->libraries);
        evidence_add_file(context, finding, folder, EVIDENCE_FOUND, "%s in %s", which, folder);
    }
}

static void cite_obstacles(const struct rule_context *context, struct finding *finding, const struct library_plan *plan)
{
    for (size_t i = 0; i < plan->obstacles.count && i < MOST_OBSTACLES; i++)
        list_add(context->arena, &finding->evidence, plan->obstacles.items[i]);
}

/* pip gives each of NVIDIA's wheels a folder of its own. */
static bool is_environments_own(const struct rule_context *context, const struct copy *copy)
{
    const struct python *python = context->target->python;
    return copy->preferred && python && python->prefix && path_within(copy->folder, python->prefix);
}

/* Optional libraries that lie beside the supplied ones, or in the target's own environment. */
static string_list find_extras(const struct rule_context *context, const struct library_plan *plan)
{
    string_list extras = {0};
    EACH (request, &plan->simulation.load->requests) {
        if (request->need != NEED_NONE || load_find(context->load, request->name))
            continue;
        copy_list copies = query_copies(context, request->name);
        EACH (copy, &copies)
            EACH (supplied, &plan->copies)
                if (copy->match == COPY_EXACT &&
                    (str_eq(copy->folder, supplied->copy->folder) || is_environments_own(context, copy)))
                    strings_add_once(context->arena, &extras, request->name);
    }
    return extras;
}

static bool supplies_as_much(const struct goal *goal, const struct library_plan *plan, const struct library_plan *other)
{
    EACH (name, &goal->libraries)
        if (library_plan_has(other, name) && !library_plan_has(plan, name))
            return false;
    return plan->copies.count > 0;
}

static bool uses_links(const struct library_plan *plan)
{
    EACH (supplied, &plan->copies)
        if (supplied->linked)
            return true;
    return false;
}

static void look_ahead(const struct rule_context *context, const struct library_plan *plan)
{
    if (!context->lookahead->load && context_expects_gpu(context) &&
        (load_uses_gpu(plan->simulation.load) || load_uses_vendor(plan->simulation.load, VENDOR_AMD)))
        *context->lookahead = (struct lookahead){.actions = plan->actions, .load = plan->simulation.load};
}

/* A program's own RPATH or RUNPATH serves as a framework's does. */
static link_folder_list folders_searched(const struct rule_context *context, const struct goal *goal)
{
    link_folder_list folders = {0};
    EACH (request, &context->load->requests) {
        if (!request_failed(request) || !str_eq(request->name, goal->libraries.items[0]))
            continue;
        EACH (attempt, &request->attempts) {
            bool is_own =
                (attempt->via == VIA_RPATH || attempt->via == VIA_RUNPATH) && str_starts(attempt->folder, "/");
            if (is_own && attempt->outcome == OUTCOME_ABSENT)
                list_add(context->arena, &folders,
                         NEW(context->arena, struct link_folder, .path = path_fold(context->arena, attempt->folder),
                             .exists = true));
        }
    }
    return folders;
}

/* Returns whether they need no root. */
static bool offer_links(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                        const struct library_plan *first)
{
    const struct framework *framework = context->target->framework;
    string_list extras = framework ? find_extras(context, first) : (string_list){0};
    link_folder_list folders = folders_searched(context, goal);
    if (framework)
        folders = (link_folder_list){.items = framework->link_folders.items, .count = framework->link_folders.count};
    EACH (folder, &folders) {
        struct library_plan plan = library_plan_make(context, goal, ROUTE_LINKS, folder, &extras);
        if (!supplies_as_much(goal, &plan, first) || (plan.simulation.needs_root && !framework))
            continue;
        fix_add(context, finding,
                str_format(context->arena, "link %s into %s; this works in an IDE and under cron too",
                           plan.copies.count == 1 ? "it" : "them",
                           framework ? "this environment" : "a folder that is searched already"),
                plan.actions, plan.simulation.needs_root);
        look_ahead(context, &plan);
        return !plan.simulation.needs_root;
    }
    return false;
}

static void offer_variable(const struct rule_context *context, struct finding *finding, const struct library_plan *plan)
{
    const char *summary = "extend LD_LIBRARY_PATH; this applies to programs that this shell starts";
    if (uses_links(plan))
        summary = "put a folder of links on LD_LIBRARY_PATH; this applies to programs that this shell starts";
    fix_add(context, finding, summary, plan->actions, plan->simulation.needs_root);
    look_ahead(context, plan);
}

/* A folder in someone's home or Python environment does not belong on every user's path. */
static bool suits_all_users(const struct rule_context *context, const struct library_plan *plan)
{
    EACH (supplied, &plan->copies) {
        const char *folder = supplied->copy->folder;
        const char *home = context->facts->system.home;
        bool personal = home && *home && !str_eq(home, "/") && path_within(folder, home);
        if (personal || str_has(folder, "-packages/") || supplied->copy->in_ld_so_conf)
            return false;
    }
    return true;
}

struct library_plan library_plan_offer(const struct rule_context *context, struct finding *finding,
                                       const struct goal *goal)
{
    static const string_list no_extras;
    static const char for_all[] = "add the folder to the system's list; this applies to every user and launcher";
    bool has_cache = str_eq(context->load->libc, "glibc");
    bool secure = context->load->secure != NULL;
    if (secure && !has_cache)
        return (struct library_plan){0};
    struct library_plan first =
        library_plan_make(context, goal, secure ? ROUTE_LDCONFIG : ROUTE_VARIABLE, private_folder(context), &no_extras);
    cite_copies(context, finding, &first);
    cite_obstacles(context, finding, &first);
    if (!first.copies.count)
        return first;
    if (secure) {
        fix_add(context, finding, for_all, first.actions, true);
        return first;
    }
    if (!offer_links(context, finding, goal, &first) || !uses_links(&first))
        offer_variable(context, finding, &first);
    if (has_cache && !uses_links(&first) && suits_all_users(context, &first)) {
        struct library_plan system = library_plan_make(context, goal, ROUTE_LDCONFIG, NULL, &no_extras);
        if (supplies_as_much(goal, &system, &first) && suits_all_users(context, &system))
            fix_add(context, finding, for_all, system.actions, true);
    }
    return first;
}
