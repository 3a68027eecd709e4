/* The methods of str with which names and paths are put together, and versions taken apart. */
#include "base/buffer.h"
#include "collect/python/evaluator/evaluator.h"

#include <ctype.h>
#include <stdlib.h>

#define SPACES " \t\n\r\f\v"

static struct value part_of(struct evaluator *ev, const char *start, const char *end)
{
    return value_text(str_copy(ev->arena, start, (size_t)(end - start)));
}

struct value text_percent(struct evaluator *ev, const char *format, struct value values)
{
    struct container all =
        values.type == VALUE_TUPLE ? *values.container : (struct container){.items = {.items = &values, .count = 1}};
    struct buffer text = buffer_new(ev->arena);
    size_t next = 0;
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            buffer_add_char(&text, *at);
            continue;
        }
        struct value value = next < all.items.count && !all.is_open ? all.items.items[next++] : UNKNOWN;
        const char *close = *at == '(' && values.type == VALUE_DICT ? strchr(at, ')') : NULL;
        if (close) {
            value = container_get(ev, values.container, part_of(ev, at + 1, close));
            at = close + 1;
        }
        const char *piece =
            *at == 's' || ((*at == 'd' || *at == 'i') && value.type == VALUE_INTEGER) ? value_as_text(ev, value) : NULL;
        if (!piece || text.length > LONGEST_TEXT)
            return UNKNOWN;
        buffer_add(&text, piece);
    }
    return value_text(text.text);
}

static struct value format(struct evaluator *ev, const struct arguments *arguments)
{
    const char *at = text_argument(arguments, 0);
    struct buffer text = buffer_new(ev->arena);
    for (size_t next = 1; at && *at; at++) {
        if (*at != '{' || at[1] == '{') {
            at += (*at == '{' || *at == '}') && at[1] == *at;
            buffer_add_char(&text, *at);
            continue;
        }
        const char *field = str_until(ev->arena, at + 1, "}");
        size_t place = !*field                               ? next++
                       : !field[strspn(field, "0123456789")] ? strtoul(field, NULL, 10) % MOST_ITEMS + 1
                                                             : SIZE_MAX;
        const char *piece = value_as_text(ev, argument(arguments, place, field));
        at += 1 + strlen(field);
        if (!piece || !*at || text.length > LONGEST_TEXT)
            return UNKNOWN;
        buffer_add(&text, piece);
    }
    return value_text(at ? text.text : NULL);
}

static struct value join(struct evaluator *ev, const struct arguments *arguments)
{
    const char *separator = text_argument(arguments, 0);
    struct container all = value_items(ev, argument(arguments, 1, NULL));
    struct buffer text = buffer_new(ev->arena);
    for (size_t i = 0; i < all.items.count; i++, ev->steps++) {
        if (!separator || all.items.items[i].type != VALUE_TEXT || text.length > LONGEST_TEXT)
            return UNKNOWN;
        buffer_add(&text, i ? separator : "");
        buffer_add(&text, all.items.items[i].text);
    }
    return all.is_open ? UNKNOWN : value_text(text.text);
}

static struct value split_from(struct evaluator *ev, const struct arguments *arguments, bool from_end)
{
    const char *text = text_argument(arguments, 0);
    struct value separator = argument(arguments, 1, "sep");
    struct value most = argument(arguments, 2, "maxsplit");
    if (text && (!separator.type || separator.type == VALUE_NONE) && !most.type) {
        string_list words = str_words(ev->arena, text, SPACES);
        return container_of_texts(ev, VALUE_LIST, &words);
    }
    if (!text || separator.type != VALUE_TEXT || !*separator.text || (most.type && !value_is_number(most)))
        return UNKNOWN;
    size_t width = strlen(separator.text);
    size_t cuts = 0;
    for (const char *at = strstr(text, separator.text); at; at = strstr(at + width, separator.text))
        cuts++;
    size_t wanted = most.type && (uint64_t)most.integer < cuts ? (size_t)most.integer : cuts;
    struct value parts = container_new(ev, VALUE_LIST);
    const char *at = text;
    for (size_t cut = 0; cut < cuts; cut++, at += width, ev->steps++) {
        at = strstr(at, separator.text);
        if (from_end ? cut >= cuts - wanted : cut < wanted) {
            container_add(ev, parts, part_of(ev, text, at));
            text = at + width;
        }
    }
    container_add(ev, parts, value_text(text));
    return parts;
}

static struct value split(struct evaluator *ev, const struct arguments *arguments)
{
    return split_from(ev, arguments, false);
}

static struct value split_from_end(struct evaluator *ev, const struct arguments *arguments)
{
    return split_from(ev, arguments, true);
}

static struct value partition_from(struct evaluator *ev, const struct arguments *arguments, bool from_end)
{
    struct value values[] = {argument(arguments, 0, NULL), argument(arguments, 1, NULL), value_integer(1)};
    struct value halves = split_from(ev, &(struct arguments){.plain = {.items = values, .count = 3}}, from_end);
    if (halves.type != VALUE_LIST)
        return UNKNOWN;
    const value_list *parts = &halves.container->items;
    bool is_cut = parts->count == 2;
    struct value three =
        container_pair(ev, is_cut || !from_end ? parts->items[0] : value_text(""), is_cut ? values[1] : value_text(""));
    container_add(ev, three, is_cut || from_end ? list_last(parts) : value_text(""));
    return three;
}

static struct value partition(struct evaluator *ev, const struct arguments *arguments)
{
    return partition_from(ev, arguments, false);
}

static struct value partition_from_end(struct evaluator *ev, const struct arguments *arguments)
{
    return partition_from(ev, arguments, true);
}

static struct value replace(struct evaluator *ev, const struct arguments *arguments)
{
    struct value values[] = {argument(arguments, 0, NULL), argument(arguments, 1, NULL), argument(arguments, 3, NULL)};
    if (values[1].type != VALUE_TEXT)
        return UNKNOWN;
    struct value joined[] = {argument(arguments, 2, NULL),
                             split(ev, &(struct arguments){.plain = {.items = values, .count = 3}})};
    return join(ev, &(struct arguments){.plain = {.items = joined, .count = 2}});
}

static struct value has_affix(struct evaluator *ev, const struct arguments *arguments,
                              bool (*has)(const char *, const char *))
{
    const char *text = text_argument(arguments, 0);
    struct value wanted = argument(arguments, 1, NULL);
    struct container all = wanted.type == VALUE_TEXT ? (struct container){.items = {.items = &wanted, .count = 1}}
                                                     : value_items(ev, wanted);
    bool is_known = text && arguments->plain.count == 2 && !all.is_open;
    ev->steps += all.items.count;
    EACH (affix, &all.items) {
        if (is_known && affix.type == VALUE_TEXT && has(text, affix.text))
            return value_bool(true);
        is_known &= affix.type == VALUE_TEXT;
    }
    return is_known ? value_bool(false) : UNKNOWN;
}

static struct value starts_with(struct evaluator *ev, const struct arguments *arguments)
{
    return has_affix(ev, arguments, str_starts);
}

static struct value ends_with(struct evaluator *ev, const struct arguments *arguments)
{
    return has_affix(ev, arguments, str_ends);
}

static struct value change_case(struct evaluator *ev, const struct arguments *arguments, int (*change)(int))
{
    const char *text = text_argument(arguments, 0);
    char *copy = text && text_is_ascii(text) ? str_copy(ev->arena, text, strlen(text)) : NULL;
    for (char *at = copy; at && *at; at++)
        *at = (char)change(*at);
    return value_text(copy);
}

static struct value lower(struct evaluator *ev, const struct arguments *arguments)
{
    return change_case(ev, arguments, tolower);
}

static struct value upper(struct evaluator *ev, const struct arguments *arguments)
{
    return change_case(ev, arguments, toupper);
}

static struct value strip_ends(struct evaluator *ev, const struct arguments *arguments, bool front, bool back)
{
    const char *start = text_argument(arguments, 0);
    const char *set = arguments->plain.count > 1 ? text_argument(arguments, 1) : SPACES;
    if (!start || !set || !text_is_ascii(set))
        return UNKNOWN;
    start += front ? strspn(start, set) : 0;
    const char *end = start + strlen(start);
    while (back && end > start && strchr(set, end[-1]))
        end--;
    return part_of(ev, start, end);
}

static struct value strip(struct evaluator *ev, const struct arguments *arguments)
{
    return strip_ends(ev, arguments, true, true);
}

static struct value strip_front(struct evaluator *ev, const struct arguments *arguments)
{
    return strip_ends(ev, arguments, true, false);
}

static struct value strip_back(struct evaluator *ev, const struct arguments *arguments)
{
    return strip_ends(ev, arguments, false, true);
}

static struct value remove_prefix(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    const char *text = text_argument(arguments, 0);
    const char *prefix = text_argument(arguments, 1);
    return value_text(!prefix ? NULL : str_starts(text, prefix) ? text + strlen(prefix) : text);
}

static struct value remove_suffix(struct evaluator *ev, const struct arguments *arguments)
{
    const char *text = text_argument(arguments, 0);
    const char *suffix = text_argument(arguments, 1);
    return text && suffix ? part_of(ev, text, text + strlen(text) - (str_ends(text, suffix) ? strlen(suffix) : 0))
                          : UNKNOWN;
}

static struct value find(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    const char *text = text_argument(arguments, 0);
    const char *part = text_argument(arguments, 1);
    if (!text || !part || arguments->plain.count != 2 || !text_is_ascii(text))
        return UNKNOWN;
    return value_integer(strstr(text, part) ? strstr(text, part) - text : -1);
}

static struct value is_digits(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    const char *text = text_argument(arguments, 0);
    return text && text_is_ascii(text) ? value_bool(*text && !text[strspn(text, "0123456789")]) : UNKNOWN;
}

static struct value encode(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    struct value bytes = value_text(text_argument(arguments, 0));
    bytes.is_bytes = bytes.type == VALUE_TEXT;
    return bytes;
}

static struct value decode(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    return value_text(text_argument(arguments, 0));
}

/* packaging.version.Version. It is a text here, which compares by its numbers. */
static struct value parse_version(struct evaluator *ev, const struct arguments *arguments)
{
    (void)ev;
    const char *text = text_argument(arguments, 0);
    return text && isdigit((unsigned char)*text) ? (struct value){.type = VALUE_VERSION, .text = text} : UNKNOWN;
}

struct value version_attribute(struct evaluator *ev, const char *version, const char *name)
{
    static const char *const places[] = {"major", "minor", "micro"};
    size_t length = strspn(version, "0123456789.");
    const char *base = str_copy(ev->arena, version, length - (length && version[length - 1] == '.'));
    string_list parts = str_words(ev->arena, base, ".");
    struct value release = container_new(ev, VALUE_TUPLE);
    EACH (part, &parts)
        container_add(ev, release, value_integer(strtoll(part, NULL, 10)));
    for (size_t i = 0; i < COUNT(places); i++)
        if (str_eq(name, places[i]))
            return i < parts.count ? release.container->items.items[i] : value_integer(0);
    return str_eq(name, "release") ? release : value_text(str_eq(name, "base_version") ? base : NULL);
}

const struct model text_models[] = {{.owner = ".str", .name = "format", .call = format},
                                    {.owner = ".str", .name = "join", .call = join},
                                    {.owner = ".str", .name = "split", .call = split},
                                    {.owner = ".str", .name = "rsplit", .call = split_from_end},
                                    {.owner = ".str", .name = "partition", .call = partition},
                                    {.owner = ".str", .name = "rpartition", .call = partition_from_end},
                                    {.owner = ".str", .name = "replace", .call = replace},
                                    {.owner = ".str", .name = "startswith", .call = starts_with},
                                    {.owner = ".str", .name = "endswith", .call = ends_with},
                                    {.owner = ".str", .name = "lower", .call = lower},
                                    {.owner = ".str", .name = "casefold", .call = lower},
                                    {.owner = ".str", .name = "upper", .call = upper},
                                    {.owner = ".str", .name = "strip", .call = strip},
                                    {.owner = ".str", .name = "lstrip", .call = strip_front},
                                    {.owner = ".str", .name = "rstrip", .call = strip_back},
                                    {.owner = ".str", .name = "removeprefix", .call = remove_prefix},
                                    {.owner = ".str", .name = "removesuffix", .call = remove_suffix},
                                    {.owner = ".str", .name = "find", .call = find},
                                    {.owner = ".str", .name = "isdigit", .call = is_digits},
                                    {.owner = ".str", .name = "encode", .call = encode},
                                    {.owner = ".str", .name = "decode", .call = decode},
                                    {.owner = "os", .name = "fsencode", .call = encode},
                                    {.owner = "os", .name = "fsdecode", .call = decode},
                                    {.owner = "os", .name = "fspath", .call = decode},
                                    {.owner = ".Path", .name = "__fspath__", .call = decode},
                                    {.owner = "packaging.version", .name = "Version", .call = parse_version},
                                    {.owner = "packaging.version", .name = "parse", .call = parse_version},
                                    {.owner = NULL}};
