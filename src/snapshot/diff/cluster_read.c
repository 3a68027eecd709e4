/* Reads a thousand snapshots in little time and memory. Most of each is its targets, and on most nodes those are the
 * same to the byte. */
#include "snapshot/diff/cluster.h"

enum { MOST_TAILS = 8 };

static const char targets_key[] = "\"targets\":";

/* A snapshot's text from its targets on. */
struct tail {
    const char *text;
    size_t length;
    struct map profiles; /* by the signature of the rest */
};

static const char *kept(struct arena *arena, const char *text)
{
    return text ? str_copy(arena, text, strlen(text)) : NULL;
}

static void identify(struct arena *arena, struct cluster *cluster, const struct snapshot *snapshot, struct place *place)
{
    place->host = kept(arena, snapshot->host);
    place->node = kept(arena, snapshot->node);
    cluster->step_nodes = cluster->step_nodes ? cluster->step_nodes : kept(arena, snapshot->step_nodes);
    place->job = kept(arena, snapshot->job);
    if (!place->label && snapshot->ranks)
        place->label = str_format(arena, "%zu", snapshot->rank);
}

static struct tail *known_tail(const struct cluster *cluster, const char *text)
{
    EACH (tail, &cluster->tails)
        if (strncmp(text, tail->text, tail->length) == 0)
            return tail;
    return NULL;
}

/* Skips a tail that identifies its node, as it might if a tool has reordered the members. */
static void keep_tail(struct arena *arena, struct cluster *cluster, const char *text, size_t length)
{
    static const char *const own[] = {"\"host\":", "\"node\":", "\"job\":", "\"rank"};
    for (size_t i = 0; i < COUNT(own); i++)
        if (memmem(text, length, own[i], strlen(own[i])))
            return;
    list_add(arena, &cluster->tails, NEW(arena, struct tail, .text = text, .length = length));
}

/* Only the profile outlives the reading, and only if it is new. Returns the length of the text. */
static size_t read_whole(struct arena *arena, struct arena *scratch, struct cluster *cluster, const char *text,
                         struct place *place)
{
    struct snapshot snapshot = {0};
    place->problem = kept(arena, snapshot_read(scratch, text, &snapshot));
    place->may_be_mixed = snapshot.is_not_json && !place->label;
    identify(arena, cluster, &snapshot, place);
    if (place->problem)
        return 0;
    const struct profile *profile = profile_of(scratch, &snapshot);
    const char *signature = profile_signature(arena, profile);
    if (!map_get(&cluster->profiles, signature))
        map_put(arena, &cluster->profiles, signature, profile_copy(arena, profile));
    place->profile = map_get(&cluster->profiles, signature);
    return snapshot.length;
}

/* Returns the signature of all that comes before the targets, or null if that is no snapshot by itself. */
static const char *read_head(struct arena *arena, struct arena *scratch, struct cluster *cluster, const char *text,
                             const char *targets, struct place *place)
{
    struct snapshot snapshot = {0};
    const char *head = str_format(scratch, "%s%s[]}", str_copy(scratch, text, (size_t)(targets - text)), targets_key);
    if (snapshot_read(scratch, head, &snapshot))
        return NULL;
    identify(arena, cluster, &snapshot, place);
    return profile_signature(arena, profile_of(scratch, &snapshot));
}

static void read_place(struct arena *arena, struct cluster *cluster, const char *text, struct place *place)
{
    enum { LONGEST_HEAD = 1 << 16 };
    struct arena scratch = {.exhausted = arena->exhausted};
    const char *targets = memmem(text, strnlen(text, LONGEST_HEAD), targets_key, strlen(targets_key));
    struct tail *tail = targets ? known_tail(cluster, targets) : NULL;
    const char *signature = tail ? read_head(arena, &scratch, cluster, text, targets, place) : NULL;
    place->profile = signature ? map_get(&tail->profiles, signature) : NULL;
    const char *end = place->profile ? text : text + read_whole(arena, &scratch, cluster, text, place);
    if (signature)
        map_put(arena, &tail->profiles, signature, place->profile);
    else if (!tail && targets && targets < end && cluster->tails.count < MOST_TAILS)
        keep_tail(arena, cluster, targets, (size_t)(end - targets));
    arena_free(&scratch);
}

void cluster_add(struct arena *arena, struct cluster *cluster, const char *file, const snapshot_input_list *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct snapshot_input *input = inputs->items[i];
        struct place *place =
            NEW(arena, struct place, .file = file, .position = inputs->count > 1 ? i + 1 : 0, .label = input->label,
                .problem = input->problem, .may_be_mixed = input->may_be_mixed);
        if (input->text)
            read_place(arena, cluster, input->text, place);
        list_add(arena, &cluster->places, place);
    }
}
