#include "snapshot/diff/differences.h"

#include "base/path.h"

#include <stdlib.h>

/* "+" is a library that only one side requests. The cause then lies in the requester. */
static const char last_suspects[] = "framework +";

struct candidate {
    const struct diff_key *sides[2];
    const struct diff_key *diff_key; /* one of them */
    size_t order;
    size_t rank; /* among the suspects, from one; or zero */
    bool explains;
};

struct comparer {
    struct arena *arena;
    const struct profile *profiles[2];
    LIST(struct candidate *) candidates;
    struct map by_key;
    size_t ranked;
};

static const struct diff_key *find(const struct comparer *comparer, size_t side, enum topic topic, const char *target,
                                   const char *name)
{
    return map_get(&comparer->profiles[side]->by_key, diff_key_name(comparer->arena, topic, target, name));
}

/* A side that failed early never requested the later libraries, so it may still have them. */
static bool was_not_looked_at(const struct comparer *comparer, const struct diff_key *diff_key, size_t side)
{
    const struct profile *profile = comparer->profiles[side];
    if (diff_key->target && !find(comparer, side, TOPIC_TARGET, NULL, diff_key->target))
        return true;
    if (diff_key->topic == TOPIC_DRIVER || diff_key->topic == TOPIC_GPU)
        return !profile->knows_gpu;
    bool is_follower =
        diff_key->topic == TOPIC_TOOL || diff_key->topic == TOPIC_LIBRARY || diff_key->topic == TOPIC_SYSTEM;
    return is_follower && !str_eq(diff_key->name, "secure mode") && profile->verdict != VERDICT_OK &&
           comparer->profiles[!side]->verdict == VERDICT_OK;
}

/* A file in another place is expected to be another build, so that is not reported. Another version is. */
static bool is_implied(const struct comparer *comparer, const struct diff_key *first, const struct diff_key *second)
{
    const struct diff_key *diff_key = first ? first : second;
    if ((!first || !second) && was_not_looked_at(comparer, diff_key, first != NULL))
        return true;
    if (diff_key->topic != TOPIC_BUILD)
        return false;
    const struct diff_key *places[] = {find(comparer, 0, TOPIC_LIBRARY, diff_key->target, diff_key->name),
                                       find(comparer, 1, TOPIC_LIBRARY, diff_key->target, diff_key->name)};
    if (places[0] && places[1] && str_eq(places[0]->value, places[1]->value))
        return false;
    return !first || !second || !first->version || !second->version || str_eq(first->version, second->version);
}

static void consider(struct comparer *comparer, const struct diff_key *first, const struct diff_key *second)
{
    if ((first && second && str_eq(first->value, second->value)) || is_implied(comparer, first, second))
        return;
    struct candidate *candidate = NEW(comparer->arena, struct candidate, .sides = {first, second},
                                      .diff_key = first ? first : second, .order = comparer->candidates.count);
    list_add(comparer->arena, &comparer->candidates, candidate);
    map_put(comparer->arena, &comparer->by_key, candidate->diff_key->key, candidate);
}

static const struct diff_key *key_for_path(struct arena *arena, const char *path)
{
    return path ? NEW(arena, struct diff_key, .key = diff_key_name(arena, TOPIC_VARIABLE, NULL, "PATH"),
                      .topic = TOPIC_VARIABLE, .target = NULL, .name = "PATH", .value = path, .shown = path)
                : NULL;
}

static void consider_path(struct comparer *comparer)
{
    bool leads_elsewhere = false;
    EACH (candidate, &comparer->candidates)
        leads_elsewhere |= candidate->diff_key->topic == TOPIC_PYTHON || str_eq(candidate->diff_key->name, "ptxas") ||
                           (candidate->diff_key->topic == TOPIC_LIBRARY && candidate->sides[0] && candidate->sides[1] &&
                            str_eq(candidate->diff_key->name, candidate->diff_key->target));
    EACH (candidate, &comparer->candidates)
        for (size_t side = 0; side < 2; side++)
            leads_elsewhere |= candidate->sides[side] && str_eq(candidate->sides[side]->variable, "PATH");
    if (leads_elsewhere && (comparer->profiles[0]->path || comparer->profiles[1]->path))
        consider(comparer, key_for_path(comparer->arena, comparer->profiles[0]->path),
                 key_for_path(comparer->arena, comparer->profiles[1]->path));
}

/* The variable through which one side finds the library, if the other side lacks that entry. */
static struct candidate *variable_behind(const struct comparer *comparer, const struct candidate *library)
{
    for (size_t side = 0; side < 2; side++) {
        const struct diff_key *place = library->sides[side];
        struct candidate *variable =
            place && place->variable
                ? map_get(&comparer->by_key, diff_key_name(comparer->arena, TOPIC_VARIABLE, NULL, place->variable))
                : NULL;
        const struct diff_key *other = variable ? variable->sides[!side] : NULL;
        const char *separators =
            place && str_eq(place->variable, "PATH") ? ";" : ":; "; /* only Windows loads from it */
        string_list entries = str_split(comparer->arena, other ? other->shown : NULL, separators);
        const struct diff_key *rival = library->sides[!side];
        bool is_reordered = place && rival && rival->variable && !str_eq(rival->entry, place->entry);
        if (variable && (is_reordered || !paths_have(&entries, place->entry)))
            return variable;
    }
    return NULL;
}

static bool is_meant(const struct candidate *candidate, const struct diff_key *finding, const char *word)
{
    const struct diff_key *diff_key = candidate->diff_key;
    if (diff_key->topic == TOPIC_FINDING || diff_key->topic == TOPIC_TARGET)
        return false;
    if (str_eq(word, "*") || str_eq(word, "+"))
        return strings_have(&finding->libraries, diff_key->name) &&
               (*word == '+' || (candidate->sides[0] && candidate->sides[1]) || diff_key->variable);
    return str_starts(diff_key->name, word) || str_eq(topic_name(diff_key->topic), word);
}

static void accuse(struct comparer *comparer, struct candidate *candidate, bool *is_explained)
{
    if (!candidate)
        return;
    candidate->rank = candidate->rank ? candidate->rank : ++comparer->ranked;
    candidate->explains |= !*is_explained;
    *is_explained = true;
}

static const char *suspects_for(const struct diff_key *finding)
{
    const char *suspects = finding->is_undecided ? "python framework" : kind_traits(finding->kind)->diff_suspects;
    return suspects ? suspects : "*";
}

static void explain(struct comparer *comparer, const struct diff_key *finding)
{
    string_list words =
        str_words(comparer->arena, str_format(comparer->arena, "%s %s", suspects_for(finding), last_suspects), " ");
    bool is_explained = false;
    EACH (word, &words) {
        EACH (candidate, &comparer->candidates) {
            if (is_meant(candidate, finding, word)) {
                accuse(comparer, variable_behind(comparer, candidate), &is_explained);
                accuse(comparer, candidate, &is_explained);
            }
        }
    }
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = *(struct candidate *const *)first;
    const struct candidate *b = *(struct candidate *const *)second;
    if (a->rank != b->rank)
        return a->rank - 1 < b->rank - 1 ? -1 : 1; /* zero wraps round to the end */
    if (a->diff_key->topic != b->diff_key->topic)
        return a->diff_key->topic < b->diff_key->topic ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static difference_list fold(const struct comparer *comparer)
{
    struct arena *arena = comparer->arena;
    difference_list differences = {0};
    struct map moves = {0};
    EACH (candidate, &comparer->candidates) {
        const struct diff_key *diff_key = candidate->diff_key;
        const char *first = candidate->sides[0] ? candidate->sides[0]->shown : NULL;
        const char *second = candidate->sides[1] ? candidate->sides[1]->shown : NULL;
        const char *move = str_format(arena, "%s\n%s\n%s", diff_key->target ? diff_key->target : "", first ? first : "",
                                      second ? second : "");
        struct difference *difference = diff_key->topic == TOPIC_LIBRARY ? map_get(&moves, move) : NULL;
        if (!difference) {
            difference = NEW(arena, struct difference, .topic = diff_key->topic, .target = diff_key->target,
                             .sides = {first, second});
            list_add(arena, &differences, difference);
        }
        if (diff_key->topic == TOPIC_LIBRARY)
            map_put(arena, &moves, move, difference);
        difference->explains |= candidate->explains;
        list_add(arena, &difference->names, diff_key->name);
    }
    return differences;
}

difference_list differences_between(struct arena *arena, const struct profile *first, const struct profile *second)
{
    struct comparer comparer = {.arena = arena, .profiles = {first, second}};
    EACH (diff_key, &first->diff_keys)
        consider(&comparer, diff_key, map_get(&second->by_key, diff_key->key));
    EACH (diff_key, &second->diff_keys)
        if (!map_get(&first->by_key, diff_key->key))
            consider(&comparer, NULL, diff_key);
    consider_path(&comparer);
    for (size_t side = 2; side--;)
        EACH (candidate, &comparer.candidates)
            if (candidate->diff_key->topic == TOPIC_FINDING && candidate->sides[side] &&
                !candidate->sides[side]->is_warning)
                explain(&comparer, candidate->sides[side]);
    if (comparer.candidates.count)
        qsort(comparer.candidates.items, comparer.candidates.count, sizeof(struct candidate *), compare_candidates);
    return fold(&comparer);
}
