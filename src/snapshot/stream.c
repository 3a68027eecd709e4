#include "snapshot/stream.h"

#include "base/json.h"
#include "snapshot/channels.h"
#include "snapshot/chunks.h"

#include <ctype.h>

struct splitter {
    struct arena *arena;
    snapshot_input_list inputs;
    struct map heard; /* the labels that have an arrival, and their patterns */
    size_t ranks;     /* of the job, according to its chunks */
};

/* What the labels of one cluster have in common: "node" for node012, and nothing for ranks. */
static const char *pattern_of(struct arena *arena, const char *label)
{
    struct buffer pattern = buffer_new(arena);
    for (buffer_add(&pattern, "like "); *label; label++)
        if (!isdigit((unsigned char)*label))
            buffer_add_char(&pattern, *label);
    return pattern.text;
}

static void hear(struct splitter *splitter, const char *label)
{
    map_put(splitter->arena, &splitter->heard, label, splitter);
    map_put(splitter->arena, &splitter->heard, pattern_of(splitter->arena, label), splitter);
}

static void add_input(struct splitter *splitter, const char *label, const char *text, const char *problem)
{
    list_add(
        splitter->arena, &splitter->inputs,
        NEW(splitter->arena, struct snapshot_input, .label = *label ? label : NULL, .text = text, .problem = problem));
    if (*label)
        hear(splitter, label);
}

/* Where the word starts that ends before `at`, white space aside. Null if it is not there. */
static const char *word_before(const char *text, const char *at, const char *word)
{
    while (at && at > text && isspace((unsigned char)at[-1]))
        at--;
    size_t length = strlen(word);
    return at && (size_t)(at - text) >= length && strncmp(at - length, word, length) == 0 ? at - length : NULL;
}

static void find_whole(struct splitter *splitter, const struct channel *channel)
{
    const char *text = channel->text;
    for (const char *mark = strstr(text, SNAPSHOT_MARK); mark; mark = strstr(mark + 1, SNAPSHOT_MARK)) {
        const char *start = word_before(text, word_before(text, word_before(text, mark, ":"), "\"about\""), "{");
        if (start)
            add_input(splitter, channel->label, start, NULL);
    }
}

static void find_chunks(struct splitter *splitter, const char *text)
{
    bool is_labelled = str_has(text, ": " CHUNK_MARK); /* then the lines were lost, and not mixed */
    assembly_list assemblies = chunks_join(splitter->arena, text);
    EACH (assembly, &assemblies) {
        add_input(splitter, str_format(splitter->arena, "%zu", assembly->rank), assembly->text,
                  assembly->text ? NULL : "is cut short: lines of it were lost or mangled");
        list_last(&splitter->inputs)->may_be_mixed = !assembly->text && !is_labelled;
        splitter->ranks = assembly->ranks > splitter->ranks ? assembly->ranks : splitter->ranks;
    }
}

/* A label that looks like those of the other nodes is a node's. "Warning" and "srun" are not. */
static void add_silent_nodes(struct splitter *splitter, const channel_list *channels)
{
    struct arena *arena = splitter->arena;
    EACH (channel, channels) {
        bool is_node = *channel->label && map_get(&splitter->heard, pattern_of(arena, channel->label));
        if ((is_node || channel->is_surely_node) && !map_get(&splitter->heard, channel->label))
            add_input(splitter, channel->label, NULL,
                      str_format(arena, "sent no snapshot, but: %s", channel->first_line));
    }
    bool is_whole_job = splitter->inputs.count > 1; /* a launcher can also give each task's output a file */
    for (size_t rank = 0; is_whole_job && rank < splitter->ranks; rank++)
        if (!map_get(&splitter->heard, str_format(arena, "%zu", rank)))
            add_input(splitter, str_format(arena, "%zu", rank), NULL, "sent nothing");
}

/* A tool that rewrote one snapshot may have put its members in another order. */
static void find_reordered(struct splitter *splitter, const char *stream)
{
    const struct json *whole = json_parse(splitter->arena, stream);
    if (whole && str_eq(json_member_string(whole, "about"), "whyload-snapshot"))
        add_input(splitter, "", stream, NULL);
}

snapshot_input_list stream_split(struct arena *arena, const char *stream)
{
    struct splitter splitter = {.arena = arena};
    bool is_tagged = channels_are_tagged(stream);
    channel_list channels = (is_tagged ? channels_by_tag : channels_by_label)(arena, stream);
    if (!is_tagged) /* the second half of a line that was cut may start like a label */
        find_chunks(&splitter, stream);
    EACH (channel, &channels) {
        if (is_tagged)
            find_chunks(&splitter, channel->text);
        find_whole(&splitter, channel);
    }
    add_silent_nodes(&splitter, &channels);
    if (!splitter.inputs.count)
        find_reordered(&splitter, stream);
    return splitter.inputs;
}
