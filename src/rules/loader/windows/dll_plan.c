/* Finds folders whose DLLs work together, and a way to make Windows search them. */
#include "base/letter_case.h"
#include "base/path.h"
#include "rules/loader/windows/dlls.h"
#include "rules/wording.h"

enum { MOST_SIMULATIONS = 16, MOST_OBSTACLES = 3 };

enum dll_route {
    BY_ADDED_FOLDER, /* os.add_dll_directory */
    BY_PATH,
    BY_COPY, /* into a folder that is searched already */
};

typedef LIST(const struct copy *) chosen_copies;

struct planner {
    const struct rule_context *context;
    const struct goal *goal;
    enum dll_route route;
    const char *home; /* where copies go */
    size_t simulations;
    chosen_copies chosen; /* once it works */
    struct simulation simulation;
    string_list obstacles;
};

static action_list actions_for(const struct planner *planner, const chosen_copies *copies)
{
    struct arena *arena = planner->context->arena;
    action_list actions = {0};
    struct action *setting = NULL;
    if (planner->route == BY_PATH)
        setting = action_add(arena, &actions, ACTION_PREPEND, "PATH", NULL);
    else if (planner->route == BY_ADDED_FOLDER)
        setting = action_add(arena, &actions, ACTION_ADD_DLL_FOLDER, NULL, NULL);
    EACH (copy, copies) {
        if (setting)
            list_add(arena, &setting->values, copy->folder);
        else
            action_add(arena, &actions, ACTION_LINK, path_join(arena, planner->home, path_name(copy->path)),
                       copy->path);
    }
    return actions;
}

static bool is_worth_trying(const struct planner *planner, const chosen_copies *chosen, const struct copy *copy)
{
    EACH (other, chosen)
        if (other == copy || (planner->route != BY_COPY && str_eq(other->folder, copy->folder)))
            return false;
    return copy->match == COPY_EXACT && copy->state == COPY_USABLE &&
           !load_find_file(planner->context->load, copy->real_path);
}

/* Tries each copy of the DLL, and then of the next one that is still not found. */
static bool extend(struct planner *planner, chosen_copies chosen, const char *name)
{
    const struct rule_context *context = planner->context;
    copy_list copies = query_copies(context, name);
    EACH (copy, &copies) {
        if (!is_worth_trying(planner, &chosen, copy) || planner->simulations++ >= MOST_SIMULATIONS)
            continue;
        chosen_copies more = chosen;
        list_add(context->arena, &more, copy);
        action_list actions = actions_for(planner, &more);
        planner->simulation = proof_try(context, &actions);
        if (proof_holds(context, planner->goal, planner->simulation)) {
            planner->chosen = more;
            return true;
        }
        const struct load *after = planner->simulation.load;
        struct fault fault = after ? proof_first_fault(context, planner->goal, after) : (struct fault){0};
        if (fault.request && case_eq(fault.request->name, name)) /* this route does not reach the search */
            return false;
        if (fault.request && extend(planner, more, fault.request->name))
            return true;
        if (fault.request || fault.unbound)
            strings_add_once(
                context->arena, &planner->obstacles,
                str_format(context->arena, "with %s, %s", copy->path, fault_in_words(context->arena, fault)));
    }
    return false;
}

bool is_in_windows_folder(const struct rule_context *context, const char *path)
{
    const string_list *system = &context->load->default_folders;
    return system->count && path_within(path, path_folder(context->arena, system->items[0]));
}

static bool is_sought_by_python(const struct rule_context *context, const struct request *request)
{
    return context->target->python || (request->ignores_path && context->target->is_library && context->load->program);
}

/* A package's folder is its installer's, so nothing is copied there. */
static bool may_take(const struct rule_context *context, const struct request *request, enum dll_route route)
{
    if (route == BY_PATH)
        return !request->ignores_path;
    return is_sought_by_python(context, request) == (route == BY_ADDED_FOLDER);
}

static const char *own_searched_folder(const struct request *request)
{
    EACH (attempt, &request->attempts)
        if (attempt->via == VIA_PROGRAM_FOLDER || attempt->via == VIA_DLL_FOLDER)
            return attempt->folder;
    return NULL;
}

static const char *summary_of(const struct planner *planner)
{
    struct arena *arena = planner->context->arena;
    bool is_one = planner->chosen.count == 1;
    const char *folders = is_one ? "that folder" : "those folders";
    if (planner->route == BY_ADDED_FOLDER)
        return str_format(arena, "add %s in your Python code, before the import", folders);
    if (planner->route == BY_PATH)
        return str_format(arena, "put %s first on PATH, in this shell", folders);
    return str_format(arena, "copy %s to %s", is_one ? "it" : "them", planner->home);
}

bool offer_dll_folders(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                       const struct request *request)
{
    size_t fixes = finding->fixes.count;
    string_list obstacles = {0};
    for (enum dll_route route = BY_ADDED_FOLDER; route <= BY_COPY; route++) {
        struct planner planner = {
            .context = context, .goal = goal, .route = route, .home = own_searched_folder(request)};
        if (!may_take(context, request, route) ||
            (route == BY_COPY && (!planner.home || is_in_windows_folder(context, planner.home))))
            continue;
        if (!extend(&planner, (chosen_copies){0}, request->name)) {
            obstacles = obstacles.count ? obstacles : planner.obstacles;
            continue;
        }
        EACH (copy, &planner.chosen)
            if (finding->fixes.count == fixes)
                evidence_add_file(context, finding, copy->path, EVIDENCE_FOUND, "%s", copy->path);
        fix_add(context, finding, summary_of(&planner), actions_for(&planner, &planner.chosen),
                planner.simulation.needs_root);
    }
    for (size_t i = 0; finding->fixes.count == fixes && i < obstacles.count && i < MOST_OBSTACLES; i++)
        evidence_add(context->arena, &finding->evidence, EVIDENCE_BUT, "%s", obstacles.items[i]);
    return finding->fixes.count > fixes;
}

/* What lies in Windows's folder, on PATH or in the current folder is there for other programs, which still need it. */
static bool serves_others(const struct rule_context *context, const struct attempt *file)
{
    return file->via == VIA_PATH || file->via == VIA_CURRENT_FOLDER || is_in_windows_folder(context, file->path) ||
           is_in_windows_folder(context, file->real_path);
}

bool offer_dll_set_aside(const struct rule_context *context, struct finding *finding, const struct goal *goal,
                         const char *name, const char *path)
{
    EACH (request, &context->load->requests)
        EACH (attempt, &request->attempts)
            if (path_equal(attempt->path, path) && serves_others(context, attempt))
                return false;
    action_list actions = {0};
    action_add(context->arena, &actions, ACTION_SET_ASIDE, path, NULL);
    struct simulation simulation = proof_try(context, &actions);
    const struct object *next = proof_holds(context, goal, simulation) ? load_find(simulation.load, name) : NULL;
    if (!next)
        return false;
    bool is_cited = false;
    EACH (evidence, &finding->evidence)
        is_cited |= evidence->kind == EVIDENCE_FOUND && path_equal(evidence->file, next->path);
    if (!is_cited)
        evidence_add_file(context, finding, next->path, EVIDENCE_FOUND, "%s%s%s, which comes later in the search",
                          next->path, next->file_version ? " " : "", next->file_version ? next->file_version : "");
    fix_add(context, finding, "rename the copy that comes first, so that Windows goes on to the good one", actions,
            simulation.needs_root);
    return true;
}
