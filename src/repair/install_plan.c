#include "repair/install_plan.h"

#include "base/path.h"
#include "host/command.h"
#include "host/find.h"
#include "host/folder.h"
#include "host/trust.h"
#include "packages/installer.h"
#include "packages/transaction.h"
#include "repair/comparison.h"
#include "repair/plan.h"

/* A fix as tasks, or why it is left to the user. Neither, if it is not about packages. */
struct choice {
    install_tasks tasks;
    const char *refusal;
};

struct chooser {
    struct host *host;
    const struct facts *facts;
    const struct install_limits *limits;
    size_t depth;         /* of the search for links in site-packages */
    struct map links_out; /* prefix -> what that search found, or "" */
};

static const struct python *python_of(const struct facts *facts, const struct finding *finding)
{
    EACH (target, &facts->targets)
        if (target->python && strings_have(&finding->targets, target->label))
            return target->python;
    return NULL;
}

static const char *link_out_below(struct host *host, const char *path, const char *prefix, size_t depth)
{
    struct found found = host_find(host, path);
    if (found.link && host_is_windows(host)) /* few users may make one there, so none is kept */
        return path;
    if (!found.node || !node_is_folder(found.node))
        return NULL;
    if (!path_within(found.real_path, prefix))
        return path;
    if (!depth)
        return NULL;
    const struct listing *listing = host_list(host, path);
    EACH (name, &listing->names) {
        const char *below = path_join(host->arena, path, name);
        const char *link = link_out_below(host, below, prefix, host_find(host, below).link ? 0 : depth - 1);
        if (link)
            return link;
    }
    return NULL;
}

/* People move a large package, or a folder such as torch/lib, to another disk. An installer would follow the link. */
static const char *link_out_of(struct chooser *chooser, const struct python *python, const char *prefix)
{
    struct host *host = chooser->host;
    const char *link = map_get(&chooser->links_out, prefix);
    if (link)
        return *link ? link : NULL;
    EACH (site, &python->path)
        if (!link && str_ends(site, "-packages") && (path_within(site, python->prefix) || path_within(site, prefix)))
            link = link_out_below(host, site, prefix, chooser->depth);
    string_list others = str_words(host->arena, host_is_windows(host) ? "Scripts Library" : "", " ");
    EACH (name, &others)
        link = link ? link : link_out_below(host, path_join(host->arena, prefix, name), prefix, 0);
    map_put(host->arena, &chooser->links_out, prefix, (void *)(link ? link : ""));
    return link;
}

static const char *refusal_of_environment(struct chooser *chooser, const struct python *python, const char *prefix)
{
    struct host *host = chooser->host;
    struct arena *arena = host->arena;
    if (!prefix || str_eq(prefix, "/") || str_eq(prefix, "/usr"))
        return "whyload installs into an environment, and not into the system's own Python";
    if (!host_allows(host, prefix, ACCESS_WRITE))
        return str_format(arena, "you may not change %s", prefix);
    const char *open = host->uid == 0 ? host_open_to_others(host, prefix, 0) : NULL;
    if (open)
        return str_format(arena, "root installs nothing in %s, since another user can change %s; run it as that user",
                          prefix, open);
    const char *link = link_out_of(chooser, python, prefix);
    if (link && host_is_windows(host))
        return str_format(arena, "%s is a link or a junction, which whyload could not put back", link);
    return link ? str_format(arena, "%s leads out of the environment, where whyload would keep no old files", link)
                : NULL;
}

static const char *refusal_of_system(struct arena *arena, const struct resolved_step *install, bool is_allowed)
{
    if (!forecaster_of(install->installer))
        return str_format(arena, "whyload cannot undo what %s does", installer_get(install->installer)->program);
    EACH (package, &install->step->packages)
        if (package->machine)
            return "whyload does not add an architecture to the system";
    return is_allowed ? NULL : "system packages need root, and --system";
}

static const char *refusal_of(struct chooser *chooser, const struct python *python, const struct install_task *task)
{
    struct host *host = chooser->host;
    const struct resolved_step *install = task->install;
    if (install->step->is_for_driver)
        return "whyload never installs a driver";
    if (install->scope == SCOPE_PROJECT)
        return "whyload does not edit a project's lock file";
    if (install->scope == SCOPE_ELSEWHERE)
        return "the packages would go into another environment than the target's";
    if (install->step->verb == PACKAGE_DEVELOP)
        return "a build in the source folder could not be undone";
    if (install->step->cut_copy)
        return "conda's cache has the damage too, and whyload removes nothing there";
    EACH (command, &install->commands)
        if (!host_names_path(host, command->items[0]) && install->scope != SCOPE_SYSTEM &&
            !host_which(host->origin ? host->origin : host, command->items[0]))
            return str_format(host->arena, "%s is not on PATH", command->items[0]);
    return install->scope == SCOPE_SYSTEM ? refusal_of_system(host->arena, install, chooser->limits->changes_system)
                                          : refusal_of_environment(chooser, python, task->prefix);
}

static struct choice choice_of_fix(struct chooser *chooser, const struct python *python, const struct fix *fix)
{
    struct host *host = chooser->host;
    struct choice choice = {0};
    EACH (action, &fix->actions) {
        if (action->kind != ACTION_INSTALL || !action->install)
            return (struct choice){0};
        bool has_prefix = action->install->scope != SCOPE_SYSTEM && python && python->prefix;
        struct install_task *task = NEW(host->arena, struct install_task, .install = action->install,
                                        .prefix = has_prefix ? host_real_path(host, python->prefix) : NULL);
        choice.refusal = choice.refusal ? choice.refusal : refusal_of(chooser, python, task);
        list_add(host->arena, &choice.tasks, task);
    }
    return choice.refusal ? (struct choice){.refusal = choice.refusal} : choice;
}

static const char *words_of(struct arena *arena, const struct install_task *task)
{
    return strings_join(arena, list_last(&task->install->commands), "\n");
}

static bool is_among(struct arena *arena, const struct install_task *task, const install_tasks *tasks)
{
    EACH (other, tasks)
        if (str_eq(words_of(arena, task), words_of(arena, other)))
            return true;
    return false;
}

/* The rules put the best fix first. */
static struct choice choose(struct chooser *chooser, const struct finding *finding)
{
    const struct facts *facts = chooser->facts;
    const struct install_limits *limits = chooser->limits;
    const char *refusal = NULL;
    bool is_wanted = finding_is_fault(finding) && finding->severity <= limits->least && !facts->log_context;
    for (size_t at = 0; is_wanted && at < finding->fixes.count; at++) {
        struct choice choice = choice_of_fix(chooser, python_of(facts, finding), finding->fixes.items[at]);
        if (choice.tasks.count && !is_among(chooser->host->arena, list_last(&choice.tasks), &limits->done))
            return choice;
        refusal = refusal ? refusal : choice.refusal;
    }
    return (struct choice){.refusal = refusal};
}

enum severity install_least_severity(const struct diagnosis *diagnosis)
{
    return diagnosis->verdict == VERDICT_BROKEN ? SEVERITY_ERROR : SEVERITY_WARNING;
}

struct install_plan install_plan_for(struct host *host, const struct analysis *analysis,
                                     const struct install_limits *limits)
{
    struct arena *arena = host->arena;
    struct install_plan plan = {0};
    string_list refusals = {0};
    struct chooser chooser = {.host = host, .facts = &analysis->facts, .limits = limits, .depth = SIZE_MAX};
    EACH (finding, &analysis->diagnosis.findings) {
        struct choice choice = choose(&chooser, finding);
        if (choice.refusal)
            strings_add_once(arena, &refusals, choice.refusal);
        if (choice.tasks.count)
            list_add(arena, &plan.aimed_at, finding);
        EACH (task, &choice.tasks)
            if (!is_among(arena, task, &plan.tasks))
                list_add(arena, &plan.tasks, task);
    }
    EACH (refusal, &refusals)
        evidence_add(arena, &plan.refusals, EVIDENCE_REFUSED, "%s", refusal);
    return plan;
}

bool install_plan_aims_at(const struct install_plan *plan, const struct finding *finding)
{
    EACH (aim, &plan->aimed_at)
        if (aim == finding)
            return true;
    return false;
}

struct diagnosis install_plan_leaves(struct arena *arena, const struct install_plan *plan,
                                     const struct diagnosis *diagnosis)
{
    struct diagnosis left = {0};
    EACH (finding, &diagnosis->findings)
        if (!install_plan_aims_at(plan, finding))
            list_add(arena, &left.findings, finding);
    return left;
}

const struct fix *install_offer(struct host *host, const struct analysis *analysis, const struct finding *finding,
                                const struct analysis_request *request)
{
    struct arena *arena = host->arena;
    struct install_limits limits = {.changes_system = true, .least = install_least_severity(&analysis->diagnosis)};
    /* A check does not wait for a walk through every package. */
    struct chooser chooser = {.host = host, .facts = &analysis->facts, .limits = &limits, .depth = 1};
    struct choice choice = choose(&chooser, finding);
    if (!choice.tasks.count)
        return NULL;
    struct fix *offer =
        NEW(arena, struct fix, .summary = "let whyload install it; it asks first, checks the result, and can undo it");
    EACH (task, &choice.tasks)
        offer->needs_root |= !task->prefix;
    string_list command = command_of(arena, "whyload fix --install", offer->needs_root ? "--system" : NULL);
    const struct python *python = python_of(&analysis->facts, finding);
    if (offer->needs_root && host->uid != 0 && python && !request->python) { /* sudo has a PATH of its own */
        list_add(arena, &command, "--python");
        list_add(arena, &command, python->program);
    }
    action_add_command(arena, &offer->actions, ACTION_REPAIR, repair_command(arena, command, &request->arguments));
    return offer;
}
