/* Reads a log in pieces. The start and the end are matched in full, and so is the text around each hit of the
 * prefilter. */
#include "explain/facts/builder.h"
#include "explain/facts/sections.h"
#include "explain/text/log.h"
#include "explain/text/matches.h"
#include "explain/text/not_text.h"
#include "explain/text/prefilter.h"
#include "formats/text.h"

enum {
    HEAD = 64 * 1024,
    REACH = 8 * 1024,  /* around a hit */
    MARGIN = 4 * 1024, /* longer than any message */
    /* A log that is full of errors has shown its context early. After that much, little more than each message is read.
     */
    WIDELY_READ = 192 * 1024,
    DENSE_ONE_IN = 100,
    SHORT_REACH = 256,
    SHORT_MARGIN = 384,
    WINDOW = 128 * 1024,
    LONGEST_LINE = 512,
    SNIFFED = 4096,
    PADDING = 64,
};

/* Offsets count from the start of the input. */
struct input {
    const char *name;
    const char *refusal;
    bool is_utf16;
    bool is_big_endian;
    unsigned char start[SNIFFED]; /* later, UTF-16 that is yet to be converted */
    size_t held;
    bool is_sniffed;
    size_t base; /* of the window */
    size_t filled;
    size_t done;
    size_t filtered;
    size_t close_until;
    size_t closely_read;
    size_t counted;
    size_t lines;   /* before `counted` */
    size_t returns; /* the same, by carriage returns. They count as line ends until a newline comes. */
    bool has_newline;
};

struct log {
    struct log_matcher matcher;
    struct prefilter *prefilter;
    char *window;
    size_t earlier; /* the bytes of the inputs before this one */
    struct input input;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t back(size_t at, size_t distance, size_t floor)
{
    return at > floor + distance ? at - distance : floor;
}

struct log *log_new(struct arena *arena)
{
    struct log *log = arena_alloc(arena, sizeof *log);
    log->matcher = log_matcher_new(arena, WINDOW);
    log->window = (char *)arena_alloc(arena, WINDOW + 2 * PADDING) + PADDING;
    log_begin(log, NULL);
    return log;
}

void log_begin(struct log *log, const char *name)
{
    log->earlier += log->input.filled;
    log->input = (struct input){.name = name, .close_until = HEAD};
}

static void count_up_to(struct log *log, size_t offset)
{
    struct input *input = &log->input;
    const char *text = log->window + (input->counted - input->base);
    input->lines += count_lines(text, offset - input->counted, '\n');
    input->returns += input->has_newline ? 0 : count_lines(text, offset - input->counted, '\r');
    input->counted = offset;
}

static bool is_dense(const struct input *input)
{
    return input->closely_read > WIDELY_READ && input->closely_read > input->done / DENSE_ONE_IN;
}

static void read_closely(struct log *log, size_t to)
{
    struct input *input = &log->input;
    size_t margin = is_dense(input) ? SHORT_MARGIN : MARGIN;
    size_t start = back(input->done, margin, input->counted);
    count_up_to(log, start);
    log_matcher_read(&log->matcher, &(struct stretch){.raw = log->window + (start - input->base),
                                                      .size = least(to + margin, input->filled) - start,
                                                      .from = input->done - start,
                                                      .to = to - start,
                                                      .file = input->name,
                                                      .line = (input->has_newline ? input->lines : input->returns) + 1,
                                                      .line_end = input->has_newline ? '\n' : '\r',
                                                      .order = log->earlier + start});
    input->closely_read += to - input->done;
    input->done = to;
}

/* Skips the text up to the next hit, or up to the limit. */
static size_t next_find(struct log *log, size_t from)
{
    const struct input *input = &log->input;
    return input->base + prefilter_next(log->prefilter, log->window, from - input->base, input->filled - input->base);
}

/* Passes over the text up to the next find, or up to the limit. */
static void skip(struct log *log, size_t limit)
{
    struct input *input = &log->input;
    if (!log->prefilter)
        log->prefilter = prefilter_new(log->matcher.arena, log->matcher.patterns);
    log->window[input->filled - input->base] = '\0';
    size_t reach = is_dense(input) ? SHORT_REACH : REACH;
    size_t from = input->filtered > input->base ? input->filtered : input->base;
    size_t find = next_find(log, from);
    /* The prefilter sees what was read closely too, so that it knows those messages when they come again. */
    while (find < input->filled && find + reach < input->close_until)
        find = next_find(log, from = find + 1);
    if (find == input->filled) {
        input->filtered = back(input->filled, LONGEST_LINE, from); /* a message may have been cut off */
        input->done = limit;
        return;
    }
    input->filtered = find + 1;
    input->done = back(find, reach, input->done);
    input->close_until = find + 2 * reach;
}

static void read_up_to(struct log *log, size_t limit)
{
    struct input *input = &log->input;
    while (input->done < limit) {
        if (input->done < input->close_until)
            read_closely(log, least(input->close_until, limit));
        else
            skip(log, limit);
    }
}

static void slide(struct log *log)
{
    struct input *input = &log->input;
    read_up_to(log, input->filled - REACH - MARGIN);
    count_up_to(log, back(input->done, MARGIN, input->counted));
    memmove(log->window, log->window + (input->counted - input->base), input->filled - input->counted);
    input->base = input->counted;
}

static void add_text(struct log *log, const char *text, size_t size)
{
    struct input *input = &log->input;
    while (size) {
        size_t piece = least(size, WINDOW - (input->filled - input->base));
        memcpy(log->window + (input->filled - input->base), text, piece);
        input->has_newline = input->has_newline || memchr(text, '\n', piece);
        input->filled += piece;
        text += piece;
        size -= piece;
        if (input->filled - input->base == WINDOW)
            slide(log);
    }
}

static void add_utf16(struct log *log, const unsigned char *bytes, size_t size)
{
    struct input *input = &log->input;
    char text[2 * SNIFFED];
    for (size_t piece = 0; size; bytes += piece, size -= piece) {
        piece = least(size, SNIFFED - input->held);
        memcpy(input->start + input->held, bytes, piece);
        struct bytes rest = {.data = input->start, .size = input->held + piece};
        add_text(log, text, text_from_utf16(&rest, input->is_big_endian, text, sizeof text));
        memmove(input->start, rest.data, rest.size);
        input->held = rest.size;
    }
}

static void add_bytes(struct log *log, const unsigned char *bytes, size_t size)
{
    if (log->input.refusal)
        return;
    if (!log->input.is_utf16)
        add_text(log, (const char *)bytes, size);
    else
        add_utf16(log, bytes, size);
}

static void sniff(struct log *log)
{
    struct input *input = &log->input;
    unsigned char copy[SNIFFED];
    struct bytes start = {.data = memcpy(copy, input->start, input->held), .size = input->held};
    input->is_sniffed = true;
    input->refusal = log_refusal(start);
    input->is_utf16 = text_is_utf16(start);
    input->is_big_endian = bytes_start_with(start, "\xfe");
    input->held = 0;
    add_bytes(log, start.data, start.size);
}

bool log_feed(struct log *log, const void *bytes, size_t size)
{
    struct input *input = &log->input;
    size_t taken = input->is_sniffed ? 0 : least(size, SNIFFED - input->held);
    if (taken)
        memcpy(input->start + input->held, bytes, taken);
    input->held += taken;
    if (!input->is_sniffed && input->held == SNIFFED)
        sniff(log);
    if (taken < size)
        add_bytes(log, (const unsigned char *)bytes + taken, size - taken);
    return !input->refusal;
}

const char *log_end(struct log *log)
{
    struct input *input = &log->input;
    if (!input->is_sniffed)
        sniff(log);
    if (input->base) /* else it is all in the window */
        read_up_to(log, back(input->filled, REACH, 0));
    if (input->done < input->filled)
        read_closely(log, input->filled);
    return input->refusal;
}

struct facts log_facts(const struct log *log, const struct facts *known)
{
    return build_facts(log->matcher.arena, NEW(log->matcher.arena, struct log_context, .matches = log->matcher.by_kind),
                       known);
}

log_facts_list log_facts_by_section(const struct log *log, const struct facts *known, struct stated_os os)
{
    struct arena *arena = log->matcher.arena;
    section_list sections = sections_of(arena, &log->matcher.by_kind, &log->matcher.kinds);
    log_facts_list all = {0};
    EACH (section, &sections) {
        section->stated_os = os;
        struct facts facts = build_facts(arena, section, known);
        list_add(arena, &all, arena_copy(arena, &facts, sizeof facts));
    }
    return all;
}
