/* Arithmetic, comparisons and subscripts, on what a package uses to choose a name or a path. */
#include "base/version.h"
#include "collect/python/evaluator/evaluator.h"

enum { UNORDERED = 2 };

static struct value calculate(enum py_token_kind op, int64_t a, int64_t b)
{
    int64_t result = 0;
    if ((op == PY_PLUS && !__builtin_add_overflow(a, b, &result)) ||
        (op == PY_MINUS && !__builtin_sub_overflow(a, b, &result)) ||
        (op == PY_STAR && !__builtin_mul_overflow(a, b, &result)) ||
        (op == PY_SHIFT_LEFT && b >= 0 && b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, &result)))
        return value_integer(result);
    if (op == PY_BAR || op == PY_AMPERSAND || op == PY_CARET)
        return value_integer(op == PY_BAR ? a | b : op == PY_AMPERSAND ? a & b : a ^ b);
    if ((op == PY_DOUBLE_SLASH || op == PY_PERCENT) && a >= 0 && b > 0)
        return value_integer(op == PY_PERCENT ? a % b : a / b);
    if (op == PY_SHIFT_RIGHT && b >= 0 && b < 63)
        return value_integer(a >> b);
    if (op != PY_DOUBLE_STAR || b < 0 || b > 63)
        return UNKNOWN;
    for (result = 1; b > 0; b--)
        if (__builtin_mul_overflow(result, a, &result))
            return UNKNOWN;
    return value_integer(result);
}

static struct value repeat(struct evaluator *ev, struct value items, int64_t times)
{
    enum { MOST_TIMES = 8 };
    struct value whole = container_copy(ev, items.type, times > MOST_TIMES ? UNKNOWN : container_new(ev, items.type));
    for (int64_t round = 0; round < times && round < MOST_TIMES; round++)
        container_add_all(ev, whole, items);
    return whole;
}

struct value operate(struct evaluator *ev, enum py_token_kind op, struct value left, struct value right)
{
    struct value repeated = value_is_number(left) ? right : left;
    if (op == PY_STAR && (value_is_number(left) || value_is_number(right)) &&
        (repeated.type == VALUE_LIST || repeated.type == VALUE_TUPLE))
        return repeat(ev, repeated, value_is_number(left) ? left.integer : right.integer);
    if (value_is_number(left) && value_is_number(right))
        return calculate(op, left.integer, right.integer);
    if (op == PY_PERCENT && left.type == VALUE_TEXT)
        return text_percent(ev, left.text, right);
    if (op == PY_PLUS && left.type == VALUE_TEXT && right.type == VALUE_TEXT) {
        struct value sum = value_text(str_format(ev->arena, "%s%s", left.text, right.text));
        sum.is_bytes = left.is_bytes;
        return sum;
    }
    if (op == PY_SLASH && (left.type == VALUE_PATH || right.type == VALUE_PATH) && text_of_value(left) &&
        text_of_value(right))
        return value_path(ev, path_joined(ev, left.text, right.text));
    struct value known = value_is_container(left) ? left : right;
    bool joins = op == (known.type >= VALUE_SET ? PY_BAR : PY_PLUS);
    if (!value_is_container(known) || !joins ||
        (left.type != right.type && left.type > VALUE_UNKNOWN && right.type > VALUE_UNKNOWN))
        return UNKNOWN;
    struct value sum = container_copy(ev, known.type, left);
    container_add_all(ev, sum, right);
    return sum;
}

static bool is_plain_release(const char *rest)
{
    rest += strspn(rest, "0123456789.");
    return !*rest;
}

/* Only the numbers are compared. If they are equal, a suffix such as "rc1" leaves the order unknown. */
static int order_of_versions(const char *a, const char *b)
{
    if (!a || !b || !strspn(a, "0123456789") || !strspn(b, "0123456789") || strchr(a, '!') || strchr(b, '!'))
        return UNORDERED;
    int order = version_compare(a, b);
    if (order)
        return order < 0 ? -1 : 1;
    return str_eq(a, b) || (is_plain_release(a) && is_plain_release(b)) ? 0 : UNORDERED;
}

/* Of a text that goes on beyond this start, and a whole one. */
static int order_by_start(const char *start, const char *whole)
{
    int order = strncmp(start, whole, strlen(start));
    return order ? (order > 0) - (order < 0) : UNORDERED;
}

static int order_of(struct evaluator *ev, struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (a.type == VALUE_VERSION || b.type == VALUE_VERSION)
        return order_of_versions(text_of_value(a), text_of_value(b));
    if (known_start_of(a) && b.type == VALUE_TEXT)
        return order_by_start(known_start_of(a), b.text);
    if (a.type == VALUE_TEXT && b.type == VALUE_TEXT)
        return (strcmp(a.text, b.text) > 0) - (strcmp(a.text, b.text) < 0);
    if (a.type != b.type || (a.type != VALUE_TUPLE && a.type != VALUE_LIST) || a.container->is_open ||
        b.container->is_open || !evaluator_enter(ev))
        return UNORDERED;
    const value_list *first = &a.container->items;
    const value_list *second = &b.container->items;
    int order = 0;
    for (size_t i = 0; !order && i < first->count && i < second->count; i++, ev->steps++)
        order = order_of(ev, first->items[i], second->items[i]);
    ev->depth--;
    return order ? order : (first->count > second->count) - (first->count < second->count);
}

static enum truth contains(struct evaluator *ev, struct value whole, struct value part)
{
    if (value_is_container(whole))
        return container_find(ev, whole.container, part, &(size_t){0});
    if (whole.type == VALUE_INSTANCE)
        return value_truth(call_method(ev, whole, "__contains__", 1, &part));
    bool is_text = whole.type == VALUE_TEXT || whole.type == VALUE_VERSION;
    return is_text && part.type == VALUE_TEXT ? str_has(whole.text, part.text) : TRUTH_MAYBE;
}

enum truth compare_values(struct evaluator *ev, enum py_token_kind op, struct value left, struct value right)
{
    if (op == PY_IN || op == PY_NOT_IN)
        return op == PY_IN ? contains(ev, right, left) : truth_not(contains(ev, right, left));
    if (op == PY_IS || op == PY_IS_NOT)
        return op == PY_IS ? value_is(left, right) : truth_not(value_is(left, right));
    if (op == PY_NOT_EQUAL)
        return truth_not(value_equals(ev, left, right));
    if (op == PY_EQUAL && left.type != VALUE_VERSION && right.type != VALUE_VERSION)
        return value_equals(ev, left, right);
    int order = order_of(ev, left, right);
    if (order == UNORDERED)
        return TRUTH_MAYBE;
    if (order == 0)
        return op != PY_LESS && op != PY_GREATER;
    return order < 0 ? op == PY_LESS || op == PY_LESS_EQUAL : op == PY_GREATER || op == PY_GREATER_EQUAL;
}

struct value subscript_get(struct evaluator *ev, struct value owner, struct value index)
{
    if (owner.type == VALUE_INSTANCE) {
        struct value item = call_method(ev, owner, "__getitem__", 1, &index);
        return item.type ? item : blind_step(ev);
    }
    if (owner.type == VALUE_DICT) {
        struct value item = container_get(ev, owner.container, index);
        if (item.type == VALUE_UNKNOWN || owner.container->is_open)
            blind_step(ev);
        return item.type ? item : raise_if_expected(ev, "KeyError");
    }
    struct container items = value_items(ev, owner);
    if (items.is_open || !value_is_number(index))
        return blind_step(ev);
    int64_t count = (int64_t)items.items.count;
    if (index.integer >= count || index.integer < -count)
        return raise_if_expected(ev, "IndexError");
    return items.items.items[index.integer < 0 ? index.integer + count : index.integer];
}

void subscript_set(struct evaluator *ev, struct value owner, struct value index, struct value value)
{
    if (owner.type == VALUE_DICT) {
        container_put(ev, owner, index, value);
    } else if (owner.type == VALUE_INSTANCE) {
        call_method(ev, owner, "__setitem__", 2, (struct value[]){index, value});
    } else if (owner.type == VALUE_LIST) {
        bool is_within = value_is_number(index) && (uint64_t)index.integer < owner.container->items.count;
        if (!container_touch(ev, owner.container) && is_within)
            owner.container->items.items[index.integer] = value;
        else
            owner.container->is_open = true;
    }
}

static size_t bound_within(struct value bound, size_t count, size_t fallback)
{
    if (bound.type == VALUE_NONE)
        return fallback;
    int64_t place = bound.integer < 0 ? bound.integer + (int64_t)count : bound.integer;
    return place < 0 ? 0 : (uint64_t)place > count ? count : (size_t)place;
}

struct value slice_get(struct evaluator *ev, struct value owner, const struct value bounds[3])
{
    const char *known = known_start_of(owner);
    if (known && value_is_number(bounds[1]) && (uint64_t)bounds[1].integer <= strlen(known) &&
        !(value_is_number(bounds[0]) && bounds[0].integer < 0))
        owner = value_text(known);
    bool is_text = owner.type == VALUE_TEXT || owner.type == VALUE_VERSION;
    if (!is_text && owner.type != VALUE_TUPLE && owner.type != VALUE_LIST)
        return UNKNOWN;
    for (int i = 0; i < 3; i++)
        if (bounds[i].type != VALUE_NONE && (i == 2 || !value_is_number(bounds[i])))
            return UNKNOWN;
    if (!is_text && bounds[0].type == VALUE_NONE && bounds[1].type == VALUE_NONE)
        return container_copy(ev, owner.type, owner);
    size_t count = is_text ? strlen(owner.text) : owner.container->items.count;
    size_t start = bound_within(bounds[0], count, 0);
    size_t end = bound_within(bounds[1], count, count);
    if (is_text)
        return value_text(
            text_is_ascii(owner.text) ? str_copy(ev->arena, owner.text + start, end > start ? end - start : 0) : NULL);
    struct value part = container_new(ev, owner.type);
    for (size_t i = start; i < end; i++, ev->steps++)
        container_add(ev, part, owner.container->items.items[i]);
    return owner.container->is_open ? UNKNOWN : part;
}
