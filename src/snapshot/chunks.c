/* A chunk is `MARK LABEL>text MARK LABEL<`. The label holds: rank, ranks, snapshot, index, count, checksum. If a line
 * is cut, both halves thus carry the label, and the checksum shows where the cut was. */
#include "snapshot/chunks.h"

#include "base/buffer.h"

#include <stdint.h>

enum { TEXT_SIZE = 880, MOST_DIGITS = 10, MOST_TASKS = 1 << 20 };
enum field { RANK, RANKS, SNAPSHOT, INDEX, CHUNKS, CHECKSUM, FIELDS };

static const uint64_t FACTOR = 0x9e3779b97f4a7c15U;

struct chunk {
    uint64_t label[FIELDS];
    const char *head; /* where the text starts, as each of the two labels has it; or null */
    const char *tail;
    const char *text; /* once its checksum is verified */
};

struct sender {
    const struct chunk *first;
    LIST(const struct chunk *) chunks;
};

/* A sum of terms, so that changing one byte needs no new pass. */
static uint64_t sum_of(const char *text, size_t length)
{
    uint64_t sum = 0;
    uint64_t weight = FACTOR;
    for (size_t i = 0; i < length; i++, weight *= FACTOR)
        sum += (unsigned char)text[i] * weight;
    return sum;
}

static uint64_t checksum(const uint64_t *label, uint64_t sum)
{
    for (size_t i = 0; i < CHECKSUM; i++)
        sum = (sum + label[i]) * FACTOR;
    return sum >> 32;
}

string_list chunks_cut(struct arena *arena, const char *text, size_t rank, size_t ranks)
{
    text += strlen(SNAPSHOT_OPENING); /* or the first chunk would look like a truncated snapshot */
    size_t length = strlen(text);
    uint64_t label[FIELDS] = {rank, ranks, sum_of(text, length) >> 32, 0, (length + TEXT_SIZE - 1) / TEXT_SIZE};
    string_list lines = {0};
    for (; label[INDEX] < label[CHUNKS]; label[INDEX]++) {
        const char *part = str_format(arena, "%-*.*s", TEXT_SIZE, TEXT_SIZE, text + label[INDEX] * TEXT_SIZE);
        label[CHECKSUM] = checksum(label, sum_of(part, TEXT_SIZE));
        struct buffer name = buffer_new(arena);
        for (size_t i = 0; i < FIELDS; i++)
            buffer_format(&name, "%s%llu", i ? " " : CHUNK_MARK, (unsigned long long)label[i]);
        list_add(arena, &lines, str_format(arena, "%s>%s%s<\n", name.text, part, name.text));
    }
    return lines;
}

/* Returns the character after it, or null. */
static const char *read_label(const char *at, uint64_t *label)
{
    for (size_t i = 0; i < FIELDS; i++) {
        if (i && *at++ != ' ')
            return NULL;
        label[i] = 0;
        for (size_t digits = 0; *at >= '0' && *at <= '9' && digits < MOST_DIGITS; digits++)
            label[i] = label[i] * 10 + (uint64_t)(*at++ - '0');
    }
    bool is_sound = label[RANK] < label[RANKS] && label[RANKS] <= MOST_TASKS && label[INDEX] < label[CHUNKS] &&
                    label[CHUNKS] <= UINT32_MAX;
    return is_sound && (*at == '>' || *at == '<') ? at : NULL;
}

static bool is_text_of(const struct chunk *chunk, uint64_t sum)
{
    return checksum(chunk->label, sum) == chunk->label[CHECKSUM];
}

/* Tries each position where the line may have been cut. */
static const char *mend(struct arena *arena, const struct chunk *chunk)
{
    uint64_t sum = sum_of(chunk->tail, TEXT_SIZE);
    uint64_t weight = FACTOR;
    for (size_t cut = 0; cut < TEXT_SIZE; cut++, weight *= FACTOR) {
        sum += ((uint64_t)(unsigned char)chunk->head[cut] - (unsigned char)chunk->tail[cut]) * weight;
        if (is_text_of(chunk, sum)) {
            char *text = str_copy(arena, chunk->tail, TEXT_SIZE);
            return memcpy(text, chunk->head, cut + 1);
        }
    }
    return NULL;
}

struct joiner {
    struct arena *arena;
    struct map chunks;  /* by label */
    struct map senders; /* by the start of the label */
    LIST(const struct sender *) in_order;
};

static void deliver(struct joiner *joiner, const struct chunk *chunk, const char *label)
{
    size_t length = 0;
    for (size_t field = 0; field < INDEX; field++)
        length += strcspn(label + length, " ") + 1;
    const char *key = str_copy(joiner->arena, label, length);
    struct sender *sender = map_get(&joiner->senders, key);
    if (!sender) {
        sender = NEW(joiner->arena, struct sender, .first = chunk);
        map_put(joiner->arena, &joiner->senders, key, sender);
        list_add(joiner->arena, &joiner->in_order, sender);
    }
    list_add(joiner->arena, &sender->chunks, chunk);
}

/* `text` has TEXT_SIZE bytes, of which those next to the label are this chunk's. */
static void take_half(struct joiner *joiner, const char *name, const uint64_t *label, const char *text, bool is_head)
{
    struct chunk *chunk = map_get(&joiner->chunks, name);
    if (!chunk) {
        chunk = arena_alloc(joiner->arena, sizeof *chunk);
        memcpy(chunk->label, label, sizeof chunk->label);
        map_put(joiner->arena, &joiner->chunks, name, chunk);
    }
    if (chunk->text)
        return;
    *(is_head ? &chunk->head : &chunk->tail) = text;
    if (is_text_of(chunk, sum_of(text, TEXT_SIZE)))
        chunk->text = text;
    else if (chunk->head && chunk->tail)
        chunk->text = mend(joiner->arena, chunk);
    if (chunk->text)
        deliver(joiner, chunk, name);
}

static const char *assemble(struct arena *arena, const struct sender *sender)
{
    size_t count = (size_t)sender->first->label[CHUNKS];
    if (sender->chunks.count != count)
        return NULL;
    char *text = arena_alloc(arena, sizeof SNAPSHOT_OPENING + count * TEXT_SIZE);
    char *rest = stpcpy(text, SNAPSHOT_OPENING);
    EACH (chunk, &sender->chunks)
        if (chunk->label[INDEX] < count)
            memcpy(rest + chunk->label[INDEX] * TEXT_SIZE, chunk->text, TEXT_SIZE);
    return text;
}

/* Nearer than TEXT_SIZE to an end of the stream, what is not there counts as spaces. */
static const char *text_beside(struct arena *arena, const char *stream, const char *at, bool follows)
{
    size_t length = follows ? strnlen(at, TEXT_SIZE) : (size_t)(at - stream);
    if (length >= TEXT_SIZE)
        return follows ? at : at - TEXT_SIZE;
    return str_format(arena, "%*.*s", follows ? -TEXT_SIZE : TEXT_SIZE, (int)length, follows ? at : stream);
}

assembly_list chunks_join(struct arena *arena, const char *stream)
{
    struct joiner joiner = {.arena = arena};
    for (const char *mark = strstr(stream, CHUNK_MARK); mark; mark = strstr(mark + 1, CHUNK_MARK)) {
        uint64_t label[FIELDS];
        const char *start = mark + strlen(CHUNK_MARK);
        const char *end = read_label(start, label);
        if (end)
            take_half(&joiner, str_copy(arena, start, (size_t)(end - start)), label,
                      text_beside(arena, stream, *end == '>' ? end + 1 : mark, *end == '>'), *end == '>');
    }
    assembly_list assemblies = {0};
    EACH (sender, &joiner.in_order)
        list_add(arena, &assemblies,
                 NEW(arena, struct assembly, .rank = (size_t)sender->first->label[RANK],
                     .ranks = (size_t)sender->first->label[RANKS], .text = assemble(arena, sender)));
    return assemblies;
}
