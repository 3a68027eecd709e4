/* What the places of a cluster are called. */
#include "snapshot/diff/cluster.h"

#include "base/buffer.h"
#include "formats/hostlist.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_DIGITS = 18 };

struct host_use {
    const struct profile *profile;
    size_t places;
    bool is_mixed;
};

static bool is_rank(const char *label)
{
    return label && !label[strspn(label, "0123456789")];
}

static const char *machine_of(const struct place *place)
{
    return place->node ? place->node : place->host;
}

/* Slurm deals the ranks out to its nodes in blocks, or one at a time. Null for a place that has no rank. */
static const char *node_dealt(const struct cluster *cluster, const string_list *nodes, const struct place *place,
                              bool in_blocks)
{
    size_t ranks = cluster->places.count;
    size_t rank = is_rank(place->label) ? strtoul(place->label, NULL, 10) : ranks;
    return rank < ranks ? nodes->items[in_blocks ? rank / (ranks / nodes->count) : rank % nodes->count] : NULL;
}

static bool was_dealt(const struct cluster *cluster, const string_list *nodes, bool in_blocks)
{
    EACH (place, &cluster->places) {
        const char *node = node_dealt(cluster, nodes, place, in_blocks);
        if (!node || (place->node && !str_eq(place->node, node)))
            return false;
    }
    return true;
}

/* A task that died has not named its node. The others show how the ranks were dealt, and so where it ran. */
static void find_silent_nodes(struct arena *arena, const struct cluster *cluster)
{
    string_list nodes = hostlist_expand(arena, cluster->step_nodes, cluster->places.count);
    if (!nodes.count || cluster->places.count % nodes.count)
        return;
    bool in_blocks = was_dealt(cluster, &nodes, true);
    if (in_blocks || was_dealt(cluster, &nodes, false))
        EACH (place, &cluster->places)
            place->node = node_dealt(cluster, &nodes, place, in_blocks);
}

static const char *name_of(struct arena *arena, const struct cluster *cluster, const struct map *hosts,
                           const struct place *place)
{
    const struct host_use *use = machine_of(place) ? map_get(hosts, machine_of(place)) : NULL;
    if (!place->position && (cluster->places.count <= 2 || place->problem))
        return place->file;
    if (place->label && !is_rank(place->label))
        return place->label;
    if (use && (use->places == 1 || (hosts->count > 1 && !use->is_mixed && place->label && place->position)))
        return machine_of(place);
    if (!place->position)
        return place->file;
    const char *start = use ? str_format(arena, "%s ", machine_of(place)) : "";
    if (place->label)
        return str_format(arena, "%srank %s", start, place->label);
    return str_format(arena, "%ssnapshot %zu", start, place->position);
}

void cluster_name_places(struct arena *arena, const struct cluster *cluster)
{
    find_silent_nodes(arena, cluster);
    struct map hosts = {0};
    EACH (place, &cluster->places) {
        if (!machine_of(place))
            continue;
        struct host_use *use = map_get(&hosts, machine_of(place));
        use = use ? use : NEW(arena, struct host_use, .profile = place->profile);
        use->places++;
        use->is_mixed |= use->profile != place->profile;
        map_put(arena, &hosts, machine_of(place), use);
    }
    EACH (place, &cluster->places)
        place->name = name_of(arena, cluster, &hosts, place);
}

/* A name, split at its last number before any dot: node017.cluster2.example */
struct numbered {
    const char *prefix;
    const char *digits;
    const char *suffix;
    unsigned long long number;
};

static struct numbered part(struct arena *arena, const char *name, bool is_slurms)
{
    const char *start = strrchr(name, '/') ? strrchr(name, '/') : name;
    const char *end =
        is_slurms || strchr(name, ' ') || isdigit((unsigned char)*name) ? name + strlen(name) : strchrnul(start, '.');
    while (!is_slurms && end > name && !isdigit((unsigned char)end[-1]))
        end--;
    for (start = end; start > name && isdigit((unsigned char)start[-1]) && end - start < MOST_DIGITS;)
        start--;
    if (start == end)
        return (struct numbered){.prefix = name, .digits = "", .suffix = ""};
    return (struct numbered){.prefix = str_copy(arena, name, (size_t)(start - name)),
                             .digits = str_copy(arena, start, (size_t)(end - start)),
                             .suffix = end,
                             .number = strtoull(start, NULL, 10)};
}

static int compare_families(const struct numbered *a, const struct numbered *b)
{
    int order = strcmp(a->prefix, b->prefix);
    order = order ? order : strcmp(a->suffix, b->suffix);
    return order ? order : !!*a->digits - !!*b->digits;
}

static int compare_names(const void *first, const void *second)
{
    const struct numbered *a = first;
    const struct numbered *b = second;
    int order = compare_families(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* 10 follows 9 and 09, but 010 does not. */
static bool follows(const struct numbered *last, const struct numbered *next)
{
    bool same_style = strlen(next->digits) == strlen(last->digits) || (*next->digits != '0' && *last->digits != '0');
    return compare_families(last, next) == 0 && next->number == last->number + 1 && same_style;
}

/* Adds the names from `first` up to `end`, which differ only in their numbers. */
static void add_family(struct buffer *out, const struct numbered *first, const struct numbered *end, size_t *room)
{
    bool is_alone = end - first == 1;
    buffer_format(out, "%s%s", first->prefix, is_alone ? "" : "[");
    const struct numbered *at = first;
    for (; at < end && *room; at++, --*room) {
        const struct numbered *start = at;
        while (at + 1 < end && follows(at, at + 1))
            at++;
        buffer_format(out, "%s%s%s%s", start == first ? "" : ",", start->digits, at == start ? "" : "-",
                      at == start ? "" : at->digits);
    }
    buffer_format(out, "%s%s%s", at < end ? ",…" : "", is_alone ? "" : "]", first->suffix);
}

const char *names_as_ranges(struct arena *arena, const struct group *group, size_t most)
{
    const string_list *names = &group->names;
    struct numbered *all = arena_alloc(arena, (names->count + 1) * sizeof *all);
    for (size_t i = 0; i < names->count; i++)
        all[i] = part(arena, names->items[i], group->is_slurms);
    qsort(all, names->count, sizeof *all, compare_names);
    struct buffer out = buffer_new(arena);
    for (const struct numbered *first = all, *end = NULL; first < all + names->count; first = end) {
        for (end = first + 1; end < all + names->count && *first->digits && compare_families(first, end) == 0;)
            end++;
        buffer_add(&out, !out.length ? "" : group->is_slurms ? "," : ", ");
        if (!most) {
            buffer_add(&out, "…");
            break;
        }
        add_family(&out, first, end, &most);
    }
    return out.text;
}
