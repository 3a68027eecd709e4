#include "snapshot/diff/cluster.h"

#include "base/buffer.h"

#include <ctype.h>

enum { SHORTEST_OWN_WORD = 3, LONGEST_OWN_WORD = 64 };

/* The length of the longest of the words that starts here and ends where a word does, or zero. */
static size_t word_at(const struct map *words, const char *text)
{
    char word[LONGEST_OWN_WORD + 1];
    size_t found = 0;
    for (size_t length = 1; length <= LONGEST_OWN_WORD && text[length - 1] && text[length - 1] != '/'; length++) {
        word[length - 1] = text[length - 1];
        word[length] = '\0';
        if (!isalnum((unsigned char)text[length]) && map_get(words, word))
            found = length;
    }
    return found;
}

static const char *without_words(struct arena *arena, const struct map *words, const char *text)
{
    struct buffer out = buffer_new(arena);
    for (const char *at = text; *at;) {
        size_t length = at == text || !isalnum((unsigned char)at[-1]) ? word_at(words, at) : 0;
        buffer_add_bytes(&out, length ? "*" : at, 1);
        at += length ? length : 1;
    }
    return out.text;
}

static void add_word(struct arena *arena, struct map *words, const char *word)
{
    if (word && strlen(word) >= SHORTEST_OWN_WORD)
        map_put(arena, words, word, words);
}

static void mask(struct arena *arena, const struct map *words, struct map *masked, struct diff_key *diff_key)
{
    if (!strchr(diff_key->value, '/'))
        return;
    const char *value = map_get(masked, diff_key->value);
    if (!value) {
        value = without_words(arena, words, diff_key->value);
        map_put(arena, masked, diff_key->value, (void *)value);
    }
    diff_key->value = value;
}

/* Paths that differ only by the node's name or job, such as /scratch/node17/lib and /scratch/node18/lib, count as
 * equal. The names of all nodes are removed from every path, so a shared folder that is named after one node stays
 * equal too. */
static void merge_by_own_words(struct arena *arena, struct cluster *cluster)
{
    struct map words = {0};
    struct map masked = {0};
    struct map merged = {0};
    EACH (place, &cluster->places) {
        add_word(arena, &words, place->job);
        add_word(arena, &words, place->node);
        add_word(arena, &words, place->host);
        add_word(arena, &words, place->host ? str_until(arena, place->host, ".") : NULL);
    }
    EACH (place, &cluster->places) {
        const char *address = str_format(arena, "at %p", (void *)place->profile);
        if (place->profile && !map_get(&merged, address)) {
            EACH (diff_key, &place->profile->diff_keys)
                mask(arena, &words, &masked, diff_key);
            const char *signature = profile_signature(arena, place->profile);
            if (!map_get(&merged, signature))
                map_put(arena, &merged, signature, place->profile);
            map_put(arena, &merged, address, map_get(&merged, signature));
        }
        place->profile = map_get(&merged, address);
    }
}

static void make_groups(struct arena *arena, struct cluster *cluster)
{
    struct map groups = {0};
    struct map listed = {0};
    EACH (place, &cluster->places) {
        const char *key = place->profile ? str_format(arena, "%p", (void *)place->profile) : place->problem;
        struct group *group = map_get(&groups, key);
        if (!group) {
            group = NEW(arena, struct group, .profile = place->profile, .problem = place->problem, .is_slurms = true);
            map_put(arena, &groups, key, group);
            list_add(arena, place->profile ? &cluster->groups : &cluster->unread, group);
        }
        if (map_get(&listed, place->name) != group || !place->position) /* the ranks of one host are one node */
            list_add(arena, &group->names, place->name);
        group->is_slurms &= str_eq(place->name, place->node);
        map_put(arena, &listed, place->name, group);
    }
}

static bool is_broken(const struct group *group)
{
    return group->profile->verdict == VERDICT_BROKEN;
}

/* The largest group comes first, and on a tie one that works. Among the others, broken groups come first. */
static void order_groups(struct arena *arena, struct cluster *cluster)
{
    struct group *usual = cluster->groups.items[0];
    EACH (group, &cluster->groups)
        if (group->names.count > usual->names.count ||
            (group->names.count == usual->names.count && is_broken(usual) && !is_broken(group)))
            usual = group;
    group_list ordered = {0};
    list_add(arena, &ordered, usual);
    for (int broken = 1; broken >= 0; broken--)
        EACH (group, &cluster->groups)
            if (group != usual && is_broken(group) == broken)
                list_add(arena, &ordered, group);
    cluster->groups = ordered;
}

void cluster_compare(struct arena *arena, struct cluster *cluster)
{
    merge_by_own_words(arena, cluster);
    cluster_name_places(arena, cluster);
    make_groups(arena, cluster);
    if (cluster->places.count > 2 && cluster->groups.count)
        order_groups(arena, cluster);
    for (size_t i = 1; i < cluster->groups.count; i++)
        cluster->groups.items[i]->differences =
            differences_between(arena, cluster->groups.items[0]->profile, cluster->groups.items[i]->profile);
}
