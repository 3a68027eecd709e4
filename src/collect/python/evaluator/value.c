#include "collect/python/evaluator/evaluator.h"

#include <inttypes.h>

struct value value_text(const char *text)
{
    return text && strnlen(text, LONGEST_TEXT) < LONGEST_TEXT ? (struct value){.type = VALUE_TEXT, .text = text}
                                                              : UNKNOWN;
}

const char *value_as_text(struct evaluator *ev, struct value value)
{
    if (value.type == VALUE_INTEGER)
        return str_format(ev->arena, "%" PRId64, value.integer);
    if (value.type == VALUE_BOOL || value.type == VALUE_NONE)
        return value.type == VALUE_NONE ? "None" : value.integer ? "True" : "False";
    if (value.type == VALUE_INSTANCE && value.instance->class->is_exception)
        value = value.instance->inner;
    return value.is_bytes ? NULL : text_of_value(value);
}

enum truth value_truth(struct value value)
{
    if (value_is_number(value))
        return value.integer != 0;
    if (value.type == VALUE_TEXT)
        return *value.text != '\0';
    if (value_is_container(value))
        return value.container->is_open ? TRUTH_MAYBE : value.container->items.count > 0;
    if (value.type == VALUE_INSTANCE && value.instance->class->has_own_truth)
        return TRUTH_MAYBE;
    return value.type <= VALUE_UNKNOWN ? TRUTH_MAYBE : value.type != VALUE_NONE;
}

static bool is_vague(struct value value)
{
    return value.type <= VALUE_UNKNOWN || value.type == VALUE_OPAQUE;
}

enum truth value_is(struct value a, struct value b)
{
    if (a.type <= VALUE_UNKNOWN || b.type <= VALUE_UNKNOWN)
        return TRUTH_MAYBE;
    if (a.type == VALUE_NONE || b.type == VALUE_NONE)
        return a.type == b.type;
    if (is_vague(a) || is_vague(b))
        return TRUTH_MAYBE;
    if (a.type != b.type)
        return TRUTH_NO;
    if (text_of_value(a))
        return str_eq(a.text, b.text) ? TRUTH_YES : TRUTH_NO;
    return value_is_number(a) ? a.integer == b.integer : a.container == b.container;
}

static enum truth sequences_equal(struct evaluator *ev, const struct container *a, const struct container *b)
{
    if (a->is_open || b->is_open || !evaluator_enter(ev))
        return TRUTH_MAYBE;
    enum truth all = a->items.count == b->items.count;
    for (size_t i = 0; i < a->items.count && all != TRUTH_NO; i++, ev->steps++) {
        enum truth same = value_equals(ev, a->items.items[i], b->items.items[i]);
        all = same == TRUTH_YES ? all : same;
    }
    ev->depth--;
    return all;
}

/* An unknown value that is one of some texts keeps a bit for each in its tag. Zero if it may be anything else. */
static uint16_t possible_texts(struct value value)
{
    if (value.type != VALUE_TEXT)
        return value.type == VALUE_UNKNOWN ? value.tag : 0;
    unsigned hash = 0;
    for (const char *at = value.text; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return (uint16_t)(1U << hash % 13);
}

enum truth value_equals(struct evaluator *ev, struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return a.integer == b.integer;
    if (a.type == VALUE_VERSION || b.type == VALUE_VERSION)
        return a.type == VALUE_NONE || b.type == VALUE_NONE ? TRUTH_NO : compare_values(ev, PY_EQUAL, a, b);
    if (a.type == b.type && (a.type == VALUE_TUPLE || a.type == VALUE_LIST))
        return sequences_equal(ev, a.container, b.container);
    if ((a.type == VALUE_UNKNOWN || b.type == VALUE_UNKNOWN) && possible_texts(a) && possible_texts(b) &&
        !(possible_texts(a) & possible_texts(b)))
        return TRUTH_NO;
    enum truth same = value_is(a, b);
    if (same == TRUTH_YES) /* bytes equal a string in Python 2 only */
        return a.is_bytes == b.is_bytes ? TRUTH_YES : TRUTH_MAYBE;
    bool by_contents = a.type == VALUE_INSTANCE || b.type == VALUE_INSTANCE ||
                       (a.type == b.type && (value_is_container(a) || a.type == VALUE_METHOD));
    return by_contents && a.type != VALUE_NONE && b.type != VALUE_NONE ? TRUTH_MAYBE : same;
}

struct value value_join(struct value a, struct value b)
{
    if (a.type == VALUE_UNSET || a.type >= VALUE_ABSENT)
        return b;
    if (b.type == VALUE_UNSET || b.type >= VALUE_ABSENT || value_is(a, b) == TRUTH_YES)
        return a;
    if (a.type >= VALUE_MODULE && b.type >= VALUE_MODULE && value_truth(a) == TRUTH_YES && value_truth(b) == TRUTH_YES)
        return OPAQUE;
    struct failure *failure = a.type <= VALUE_NONE ? a.failure : NULL;
    uint16_t texts = possible_texts(a) && possible_texts(b) ? possible_texts(a) | possible_texts(b) : 0;
    return (struct value){
        .type = VALUE_UNKNOWN, .tag = texts, .failure = failure || b.type > VALUE_NONE ? failure : b.failure};
}
