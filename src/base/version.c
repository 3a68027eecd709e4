#include "base/version.h"

#include <ctype.h>
#include <stdlib.h>

static bool at_number(const char *text)
{
    return isdigit((unsigned char)*text);
}

static unsigned long long take_number(const char **text)
{
    if (!at_number(*text))
        return 0;
    char *end = NULL;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = *end == '.' ? end + 1 : "";
    return number;
}

int version_compare(const char *a, const char *b)
{
    while (at_number(a) || at_number(b)) {
        unsigned long long first = take_number(&a);
        unsigned long long second = take_number(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

bool version_at_least(const char *version, const char *least)
{
    return version && version_compare(version, least) >= 0;
}

static size_t prefix_length(const char *text, size_t parts)
{
    size_t length = strspn(text, "0123456789");
    while (length && --parts && text[length] == '.' && at_number(text + length + 1))
        length += 1 + strspn(text + length + 1, "0123456789");
    return length;
}

const char *version_prefix(struct arena *arena, const char *text, size_t parts)
{
    return text && at_number(text) ? str_copy(arena, text, prefix_length(text, parts)) : NULL;
}

bool version_is_valid(const char *text)
{
    return text && at_number(text) && text[prefix_length(text, strlen(text))] == '\0';
}

bool version_same_major(const char *a, const char *b)
{
    return a && b && at_number(a) && at_number(b) && take_number(&a) == take_number(&b);
}

bool version_within(const char *version, const char *series)
{
    if (!version || !series || !at_number(version))
        return false;
    while (at_number(series))
        if (take_number(&version) != take_number(&series))
            return false;
    return true;
}

bool version_in_range(const char *version, const char *range)
{
    const char *dash = strchr(range, '-');
    if (!dash)
        return version_within(version, range);
    return version_at_least(version, range) &&
           (version_within(version, dash + 1) || version_compare(version, dash + 1) < 0);
}
