#include "explain/text/matches.h"

#include "base/buffer.h"
#include "base/limit.h"
#include "explain/text/excerpt.h"
#include "explain/text/folder_name.h"
#include "explain/text/prefilter.h"
#include "explain/text/token.h"
#include "explain/text/traceback.h"

#include <stdio.h>
#include <strings.h>

enum { LONGEST_HEADING = 80, MOST_REPEATS = 4 };
enum { QUOTED_BEFORE = 56, QUOTED_AFTER = 40, LONGEST_QUOTE = 230 };

struct log_matcher log_matcher_new(struct arena *arena, size_t longest_stretch)
{
    return (struct log_matcher){.arena = arena,
                                .patterns = patterns_load(arena),
                                .normalised = normalised_new(arena, longest_stretch),
                                .claimed = arena_alloc(arena, 2 * longest_stretch + LONGEST_HEADING)};
}

static bool ends_line(char c)
{
    return !c || c == '\n';
}

/* The match with some of its line round it, cut between words. */
static struct span quoted_span(struct span span)
{
    struct span wide = span;
    while (span.start - wide.start < QUOTED_BEFORE && !ends_line(wide.start[-1]))
        wide.start--;
    while (wide.start < span.start && !ends_line(wide.start[-1]) && wide.start[-1] != ' ')
        wide.start++;
    while (wide.end - span.end < QUOTED_AFTER && !ends_line(*wide.end))
        wide.end++;
    while (wide.end - span.end < 2 * QUOTED_AFTER && !ends_line(*wide.end) && *wide.end != ' ')
        wide.end++;
    while (wide.end > span.end && !ends_line(*wide.end) && *wide.end != ' ')
        wide.end--;
    return wide;
}

/* A link in a paste may lead anywhere, so none is repeated. */
static bool is_link(const char *word)
{
    return str_has(word, "://") || str_has(word, "www.");
}

static const char *quote(struct arena *arena, struct span hit)
{
    struct span span = quoted_span(hit);
    struct buffer out = buffer_new(arena);
    buffer_add(&out, ends_line(span.start[-1]) ? "" : "...");
    char *rest = excerpt_of(arena, span);
    const char *word = NULL;
    while ((word = strsep(&rest, " ")) && out.length < LONGEST_QUOTE)
        if (*word)
            buffer_format(&out, "%s%s", out.length ? " " : "", is_link(word) ? "(a link)" : word);
    buffer_add(&out, word || !ends_line(*span.end) ? " ..." : "");
    return out.text;
}

static size_t origin_of(const struct log_matcher *matcher, const char *at)
{
    return matcher->normalised.origins[at - matcher->normalised.text];
}

static struct log_match *new_match(struct log_matcher *matcher, const struct stretch *stretch,
                                   const struct pattern *pattern, const struct pattern_match *hit)
{
    size_t origin = origin_of(matcher, hit->whole.start);
    struct log_match *match =
        NEW(matcher->arena, struct log_match, .kind = pattern->kind, .tag = pattern->tag, .file = stretch->file,
            .line = stretch->line + count_lines(stretch->raw, origin, stretch->line_end),
            .order = stretch->order + origin, .is_weak = pattern->is_weak);
    const char **values[] = {&match->subject, &match->other, &match->word, &match->version, &match->wanted};
    for (enum slot slot = 0; slot < SLOTS; slot++) {
        char text[LONGEST_TOKEN + 1];
        size_t length = token_text(hit->slots[slot], slot, text);
        *values[slot] = hit->slots[slot].start ? str_copy(matcher->arena, text, length) : NULL;
    }
    if (match->subject) /* the matcher has stopped at LONGEST_TOKEN or LONGEST_PATH */
        limit_reached(str_has(match->subject, ":/") ? LIMIT_LOG_SEARCH_PATH : LIMIT_LOG_PATH, strlen(match->subject));
    match->quote = quote(matcher->arena, hit->whole);
    if (pattern->text && !pattern->is_weak)
        match->frames = traceback_before(matcher->arena, hit->whole.start);
    matcher->bytes_kept += 2 * strlen(match->quote);
    EACH (frame, &match->frames)
        matcher->bytes_kept += strlen(frame);
    return match;
}

/* "//host/x" is what is left of a link once its scheme is cut off. */
static bool captures_link(const struct pattern_match *hit)
{
    for (enum slot slot = SLOT_SUBJECT; slot <= SLOT_OTHER; slot++) {
        struct span span = hit->slots[slot];
        if (span.start && ((span.start[-1] == ':' && str_starts(span.start, "//")) || str_starts(span.start, "www.") ||
                           memmem(span.start, (size_t)(span.end - span.start), "://", 3)))
            return true;
    }
    return false;
}

static log_match_list *list_of(struct log_matcher *matcher, const char *kind)
{
    if (!map_get(&matcher->by_kind, kind)) {
        map_put(matcher->arena, &matcher->by_kind, kind, arena_alloc(matcher->arena, sizeof(log_match_list)));
        list_add(matcher->arena, &matcher->kinds, kind);
    }
    return map_get(&matcher->by_kind, kind);
}

static void insert(struct arena *arena, log_match_list *list, const struct log_match *match)
{
    list_add(arena, list, match);
    for (size_t i = list->count - 1; i && list->items[i - 1]->order > match->order; i--) {
        list->items[i] = list->items[i - 1];
        list->items[i - 1] = match;
    }
}

/* In a thread, the same launcher or version may belong to several failures. */
static void keep_again(struct log_matcher *matcher, const struct stretch *stretch, const struct pattern *pattern,
                       const struct pattern_match *hit, struct log_match *last)
{
    size_t repeats = 0;
    for (; last->again; last = (struct log_match *)last->again)
        repeats++;
    if (repeats < MOST_REPEATS && stretch->order + origin_of(matcher, hit->whole.start) > last->order + LONGEST_QUOTE)
        last->again = new_match(matcher, stretch, pattern, hit);
}

static void keep(struct log_matcher *matcher, const struct stretch *stretch, const struct pattern *pattern,
                 const struct pattern_match *hit)
{
    char key[SLOTS * (LONGEST_TOKEN + 2) + LONGEST_HEADING];
    size_t length = (size_t)(stpcpy(stpcpy(key, pattern->kind), pattern->tag ? pattern->tag : "") - key);
    for (enum slot slot = 0; slot < SLOTS; slot++) {
        key[length++] = '\n';
        length += token_text(hit->slots[slot], slot, key + length);
    }
    bool is_listing = str_eq(pattern->kind, "file") || str_eq(pattern->kind, "package");
    struct log_match *match = pattern->is_placed ? NULL : map_get(&matcher->by_content, key);
    if (match && pattern->is_weak && !is_listing)
        keep_again(matcher, stretch, pattern, hit, match);
    if (match) {
        size_t order = stretch->order + origin_of(matcher, hit->whole.start);
        match->repeats |= !pattern->is_weak && order > match->order + strlen(match->quote);
        return;
    }
    log_match_list *list = list_of(matcher, pattern->kind);
    if (captures_link(hit) ||
        limit_reached(is_listing || pattern->is_placed ? LIMIT_LOG_FILES : LIMIT_LOG_MESSAGES, list->count) ||
        (list->count && limit_reached(LIMIT_LOG_MEGABYTES, matcher->bytes_kept >> 20)))
        return;
    match = new_match(matcher, stretch, pattern, hit);
    matcher->bytes_kept += 2 * length;
    map_put(matcher->arena, &matcher->by_content, str_copy(matcher->arena, key, length), match);
    insert(matcher->arena, list, match);
}

/* A progress bar may run straight into a message. In running text, "clip-torch" is not "torch". */
static bool may_start(const char *at, bool is_weak)
{
    if (!is_alphanumeric(*at))
        return !is_filler(*at);
    if (!is_weak)
        return !is_letter(at[-1]) || (at[-1] >= 'a' && *at <= 'Z');
    return !is_alphanumeric(at[-1]) && at[-1] != '_' && !(at[-1] == '-' && is_alphanumeric(at[-2]));
}

static bool counts(const struct log_matcher *matcher, const struct stretch *stretch, const char *at)
{
    size_t origin = origin_of(matcher, at);
    return origin >= stretch->from && origin < stretch->to;
}

static bool names_framework(const char *kind)
{
    return str_has_word("speaks framework names-tensorflow names-other", kind);
}

/* For program messages, the first pattern that matches a place wins. Prose can match several patterns at once. */
static void read_place(struct log_matcher *matcher, const struct stretch *stretch, const char *at,
                       const pattern_list *patterns)
{
    const char *kind = NULL;
    if (!patterns->count)
        return;
    struct opening opening = opening_of(at, NULL);
    EACH (pattern, patterns) {
        struct pattern_match hit;
        if (!pattern_may_open(pattern, opening) || pattern->kind == kind || !match_pattern(pattern, at, &hit))
            continue;
        if (names_framework(pattern->kind) && is_in_users_folder(at))
            continue;
        kind = pattern->kind;
        bool is_nothing = str_eq(kind, "nothing");
        if (str_eq(kind, "unreal"))
            matcher->negation = negation_after(pattern, &hit);
        else if (!is_nothing && counts(matcher, stretch, at) && !negation_voids(&matcher->negation, kind, at))
            keep(matcher, stretch, pattern, &hit);
        if (pattern->is_weak && !is_nothing)
            continue;
        memset(matcher->claimed + (hit.whole.start - matcher->normalised.text), true,
               (size_t)(hit.whole.end - hit.whole.start));
        return;
    }
}

/* A bare name shows that a file exists only in a listing: alone, among similar names, or after the time in `ls -l`. */
static bool is_listed(struct span name)
{
    const char *before = name.start - (name.start[-1] == ' ');
    const char *after = name.end + strspn(name.end, "*@`");
    bool ends_column = ends_line(*after) || str_starts(after, "  ") || str_starts(after, " lib");
    return ends_column &&
           (ends_line(before[-1]) || before[-1] == ' ' || is_digit(before[-1]) || str_starts(after, " lib"));
}

static void read_file_name(struct log_matcher *matcher, const struct stretch *stretch, const char *dot)
{
    static const struct pattern listed = {.kind = "file"};
    struct span name = library_around(dot);
    bool has_folder = memchr(name.start, '/', (size_t)(name.end - name.start)) ||
                      memchr(name.start, '\\', (size_t)(name.end - name.start));
    if (name.start < name.end && (has_folder || is_listed(name)) && counts(matcher, stretch, dot) &&
        !negation_voids(&matcher->negation, listed.kind, dot))
        keep(matcher, stretch, &listed, &(struct pattern_match){.whole = name, .slots = {name}});
}

void log_matcher_read(struct log_matcher *matcher, const struct stretch *stretch)
{
    struct normalised_text *normalised = &matcher->normalised;
    normalised_decode(normalised, stretch->raw, stretch->size);
    normalised_mend_lines(normalised);
    memset(matcher->claimed, false, normalised->length);
    matcher->negation = (struct negation){.words = {.start = normalised->text, .end = normalised->text}};
    for (const char *at = normalised->text; *at; at++)
        if (may_start(at, false))
            read_place(matcher, stretch, at, &matcher->patterns->starting[false][pattern_bucket(at)]);
    for (const char *at = normalised->text; *at; at++) {
        if (matcher->claimed[at - normalised->text] || !may_start(at, true))
            continue;
        read_place(matcher, stretch, at, &matcher->patterns->starting[true][pattern_bucket(at)]);
        if (ends_line(at[-1]) && is_letter(*at))
            read_place(matcher, stretch, at, &matcher->patterns->of_lines);
        if (*at == '.' && (at[1] == 's' || lower(at[1]) == 'd' || at[1] == 'p' || at[1] == WRAP))
            read_file_name(matcher, stretch, at);
    }
}
