#include "formats/hostlist.h"

#include <stdlib.h>

enum { MOST_DIGITS = 9, LONGEST_PREFIX = 255 };

/* Moves *at past the number. */
static bool read_number(const char **at, unsigned long *number)
{
    size_t digits = strspn(*at, "0123456789");
    *number = strtoul(*at, NULL, 10);
    *at += digits;
    return digits && digits <= MOST_DIGITS;
}

/* Reads "01-03,07]". The first number of a range gives the width of all. Returns what follows, or null. */
static const char *add_ranges(struct arena *arena, const char *prefix, const char *at, string_list *names, size_t most)
{
    for (;; at++) {
        const char *start = at;
        unsigned long first = 0;
        if (!read_number(&at, &first))
            return NULL;
        int width = (int)(at - start);
        unsigned long last = first;
        bool is_range = *at == '-';
        at += is_range;
        if ((is_range && !read_number(&at, &last)) || last < first || last - first >= most - names->count)
            return NULL;
        for (unsigned long number = first; number <= last; number++)
            list_add(arena, names, str_format(arena, "%s%0*lu", prefix, width, number));
        if (*at != ',')
            return *at == ']' ? at + 1 : NULL;
    }
}

string_list hostlist_expand(struct arena *arena, const char *text, size_t most)
{
    string_list names = {0};
    for (const char *at = text; at && names.count < most; at++) {
        const char *prefix = str_until(arena, at, ",[]");
        at += strlen(prefix);
        if (strlen(prefix) > LONGEST_PREFIX || (*at != '[' && !*prefix))
            break;
        if (*at == '[')
            at = add_ranges(arena, prefix, at + 1, &names, most);
        else
            list_add(arena, &names, prefix);
        if (at && !*at)
            return names;
        if (!at || *at != ',')
            break;
    }
    return (string_list){0};
}
