/* Finds an environment in which a fault disappears, and reduces it to the entries that matter. */
#include "analyse/env_experiment.h"
#include "facts/faults.h"
#include "facts/variables.h"
#include "host/other_process.h"

struct candidate {
    struct lost_variable lost; /* `needed` starts as all the entries that the program lacks */
    string_list lacked;
    string_list whole;   /* the entries of a value that works */
    string_list foreign; /* the entries that only the program has */
};

typedef LIST(struct candidate *) candidate_list;

static string_list entries_lacked(struct arena *arena, const string_list *wanted, const string_list *present)
{
    struct map known = map_of_strings(arena, present);
    return map_add_all(arena, &known, wanted);
}

static void add_candidate(const struct env_experiment *experiment, candidate_list *candidates, const char *name,
                          string_list wanted)
{
    struct arena *arena = experiment->arena;
    const char *value = host_getenv(experiment->host, name);
    string_list present = variable_entries(arena, name, value);
    string_list lacked = entries_lacked(arena, &wanted, &present);
    string_list foreign = entries_lacked(arena, &present, &wanted);
    EACH (entry, &foreign)
        if (variable_is_list(name))
            list_add(arena, &wanted, entry);
    /* Every launcher has a PATH of its own. */
    bool was_replaced = foreign.count && !str_eq(name, "PATH");
    if (lacked.count)
        list_add(
            arena, candidates,
            NEW(arena, struct candidate,
                .lost = {.name = name, .value = value, .cure = NULL, .needed = lacked, .was_replaced = was_replaced},
                .lacked = lacked, .whole = wanted, .foreign = foreign));
}

static const char *value_with_needed(struct arena *arena, const struct candidate *candidate)
{
    string_list entries = {0};
    struct map lacked = map_of_strings(arena, &candidate->lacked);
    struct map needed = map_of_strings(arena, &candidate->lost.needed);
    EACH (entry, &candidate->whole)
        if (!map_get(&lacked, entry) || map_get(&needed, entry))
            list_add(arena, &entries, entry);
    return strings_join(arena, &entries, ":");
}

static string_list changes_of(struct arena *arena, const candidate_list *candidates)
{
    string_list changes = {0};
    EACH (candidate, candidates)
        if (candidate->lost.needed.count)
            list_add(arena, &changes,
                     str_format(arena, "%s=%s", candidate->lost.name, value_with_needed(arena, candidate)));
    return changes;
}

static bool supplies_file(const struct analysis *analysis, const char *folder)
{
    EACH (target, &analysis->facts.targets)
        EACH (request, &target->load->requests)
            EACH (attempt, &request->attempts)
                if (attempt->via == VIA_ENV && attempt->real_path && str_eq(attempt->folder, folder))
                    return true;
    return false;
}

/* Values made of the program's own entries: in the order that works, and without those that may hold a bad file. */
static string_list own_values(const struct env_experiment *experiment, const struct candidate *candidate)
{
    struct arena *arena = experiment->arena;
    string_list own = entries_lacked(arena, &candidate->whole, &candidate->lacked);
    string_list shared = entries_lacked(arena, &own, &candidate->foreign);
    string_list values = strings_of_one(arena, strings_join(arena, &own, ":"));
    EACH (entry, &candidate->foreign) {
        if (!supplies_file(experiment->analysis, entry))
            continue;
        string_list one = strings_of_one(arena, entry);
        string_list rest = entries_lacked(arena, &own, &one);
        strings_add_once(arena, &values, strings_join(arena, &rest, ":"));
        strings_add_once(arena, &values, strings_join(arena, &shared, ":"));
    }
    return values;
}

/* The faults that go with no entry given back. A bad file wins there, and another value would only hide it. */
static string_list faults_of_own_entries(const struct env_experiment *experiment, const candidate_list *candidates)
{
    struct arena *arena = experiment->arena;
    string_list faults = {0};
    EACH (candidate, candidates) {
        const struct lost_variable *lost = &candidate->lost;
        if (!str_eq(lost->name, "LD_LIBRARY_PATH") || !lost->value || experiment->analysis->problem)
            continue;
        string_list values = own_values(experiment, candidate);
        EACH (value, &values) {
            if (str_eq(value, lost->value))
                continue;
            string_list change =
                strings_of_one(arena, *value ? str_format(arena, "%s=%s", lost->name, value) : lost->name);
            string_list cured = experiment_cures(experiment, &change);
            list_add_all(arena, &faults, &cured);
        }
    }
    return faults;
}

static string_list cures_of(const struct env_experiment *experiment, const candidate_list *candidates)
{
    string_list changes = changes_of(experiment->arena, candidates);
    return changes.count ? experiment_cures(experiment, &changes) : (string_list){0};
}

/* Drops these entries if the same faults are fixed without them. Otherwise tries each half. */
static void pare(const struct env_experiment *experiment, const candidate_list *candidates, struct candidate *candidate,
                 string_list entries, const string_list *cures)
{
    string_list needed = candidate->lost.needed;
    candidate->lost.needed = entries_lacked(experiment->arena, &needed, &entries);
    string_list cured = cures_of(experiment, candidates);
    if (!faults_without(experiment->arena, cures, &cured).count)
        return;
    candidate->lost.needed = needed;
    size_t half = entries.count / 2;
    if (half) {
        pare(experiment, candidates, candidate,
             (string_list){.items = entries.items + half, .count = entries.count - half}, cures);
        pare(experiment, candidates, candidate, (string_list){.items = entries.items, .count = half}, cures);
    }
}

/* If a value is known to work, advise all of it: the program may open libraries that the model does not see. */
static string_list settle(const struct env_experiment *experiment, const candidate_list *candidates,
                          const char *works_in, struct launch *launch)
{
    struct arena *arena = experiment->arena;
    string_list cures = cures_of(experiment, candidates);
    string_list own_faults = cures.count ? faults_of_own_entries(experiment, candidates) : (string_list){0};
    cures = faults_without(arena, &cures, &own_faults);
    if (!cures.count)
        return (string_list){0};
    EACH (candidate, candidates)
        pare(experiment, candidates, candidate, candidate->lacked, &cures);
    EACH (candidate, candidates) {
        candidate->lost.cure =
            works_in ? strings_join(arena, &candidate->whole, ":") : value_with_needed(arena, candidate);
        candidate->lost.was_replaced &= works_in != NULL;
        if (candidate->lost.needed.count)
            list_add(arena, &launch->lost, &candidate->lost);
    }
    launch->cured = cures;
    launch->works_in = works_in;
    return changes_of(arena, candidates);
}

/* `only` may be null. */
static candidate_list from_environment(const struct env_experiment *experiment, const string_list *environment,
                                       const char *only)
{
    struct arena *arena = experiment->arena;
    candidate_list candidates = {0};
    string_list assignments = variables_of_interest(arena, experiment->host->os, environment);
    EACH (assignment, &assignments) {
        const char *name = str_until(arena, assignment, "=");
        if (!only || str_eq(name, only))
            add_candidate(experiment, &candidates, name, variable_entries(arena, name, strchr(assignment, '=') + 1));
    }
    return candidates;
}

/* Every entry that any line meant to add, the last line's first. */
static string_list entries_meant(const struct env_experiment *experiment, const setter_list *setters, const char *name)
{
    string_list present = variable_entries(experiment->arena, name, host_getenv(experiment->host, name));
    struct map known = map_of_strings(experiment->arena, &present);
    string_list meant = {0};
    for (size_t i = setters->count; i-- > 0;)
        EACH (entry, &setters->items[i]->added)
            if (str_eq(setters->items[i]->variable, name) && *entry && !strchr(entry, '*') &&
                (variable_is_list(name) || !(meant.count || present.count)) &&
                map_add(experiment->arena, &known, entry))
                list_add(experiment->arena, &meant, entry);
    return meant;
}

static candidate_list from_setters(const struct env_experiment *experiment, const setter_list *setters)
{
    candidate_list candidates = {0};
    string_list names = {0};
    EACH (setter, setters)
        if (variable_bears_on_loading(setter->variable))
            strings_add_once(experiment->arena, &names, setter->variable);
    EACH (name, &names)
        add_candidate(experiment, &candidates, name, entries_meant(experiment, setters, name));
    return candidates;
}

/* If a parent has another PATH and no launcher lies between, the user changed Python on purpose. */
static string_list seek_in_parents(const struct env_experiment *experiment, struct launch *launch)
{
    struct arena *arena = experiment->arena;
    process_list parents = host_ancestors(experiment->host);
    string_list tried = {0};
    EACH (parent, &parents) {
        candidate_list candidates =
            from_environment(experiment, &parent->environment, launch->launcher ? NULL : "LD_LIBRARY_PATH");
        string_list changes = changes_of(arena, &candidates);
        const char *key = strings_join(arena, &changes, "\n");
        if (strings_have(&tried, key))
            continue;
        list_add(arena, &tried, key);
        changes = settle(experiment, &candidates,
                         str_eq(parent->name, "sudo")
                             ? "the shell that called sudo"
                             : str_format(arena, "the parent process %s (%d)", parent->name, (int)parent->pid),
                         launch);
        if (changes.count)
            return changes;
    }
    return (string_list){0};
}

static const char *words_for_origin(struct arena *arena, const struct host *origin)
{
    if (origin->variables_file)
        return origin->variables_file;
    return origin->pid ? str_format(arena, "process %d", (int)origin->pid) : "this shell";
}

string_list seek_lost_variables(const struct env_experiment *experiment, struct launch *launch)
{
    const struct host *host = experiment->host;
    string_list changes = {0};
    for (const struct host *origin = host->origin; origin && !changes.count; origin = origin->origin) {
        candidate_list candidates = from_environment(experiment, &origin->environment, NULL);
        changes = settle(experiment, &candidates, words_for_origin(experiment->arena, origin), launch);
    }
    if (!changes.count && !host->root && !host->launcher && !host->variables_file)
        changes = seek_in_parents(experiment, launch);
    if (changes.count || experiment->analysis->problem)
        return changes;
    candidate_list candidates = from_setters(experiment, &launch->setters);
    return settle(experiment, &candidates, NULL, launch);
}
