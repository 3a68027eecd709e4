/* The functions of base/libc.h that Windows' C library lacks. */
#include "base/libc.h"

#include <ctype.h>
#include <stdbool.h>
#include <strings.h>

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size)
{
    if (!part_size || part_size > size)
        return part_size ? NULL : (void *)bytes;
    const char *end = (const char *)bytes + size - part_size + 1;
    for (const char *at = bytes; (at = memchr(at, *(const char *)part, (size_t)(end - at))); at++)
        if (memcmp(at, part, part_size) == 0)
            return (void *)at;
    return NULL;
}

void *memrchr(const void *bytes, int byte, size_t size)
{
    for (const unsigned char *start = bytes; size--;)
        if (start[size] == (unsigned char)byte)
            return (void *)(start + size);
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strcasestr(const char *text, const char *part)
{
    for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strchrnul(const char *text, int character)
{
    char *found = strchr(text, character);
    return found ? found : (char *)text + strlen(text);
}

char *strsep(char **text, const char *separators)
{
    char *field = *text;
    char *end = field ? strpbrk(field, separators) : NULL;
    *text = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return field;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Of two numbers the longer is the greater. One with a leading zero is a fraction: 000 < 00 < 01 < 0 < 1 < 10. */
int strverscmp(const char *a, const char *b)
{
    size_t at = 0;
    size_t number = 0;
    for (; a[at] && a[at] == b[at]; at++)
        number = isdigit((unsigned char)a[at]) ? number : at + 1;
    size_t digits_a = count_digits(a + number);
    size_t digits_b = count_digits(b + number);
    if (digits_a && digits_b && a[number] != '0' && b[number] != '0' && digits_a != digits_b)
        return digits_a < digits_b ? -1 : 1;
    bool follows_zeros = at > number && strspn(a + number, "0") >= at - number;
    if (follows_zeros && (digits_a == at - number) != (digits_b == at - number))
        return digits_a < digits_b ? 1 : -1;
    return (unsigned char)a[at] - (unsigned char)b[at];
}

static unsigned char take_literal(const char **pattern, int flags)
{
    *pattern += **pattern == '\\' && !(flags & FNM_NOESCAPE) && (*pattern)[1];
    return (unsigned char)*(*pattern)++;
}

/* Reads a class such as "[:digit:]", if the pattern starts with one. */
static bool take_class(const char **pattern, unsigned char character, bool *is_in)
{
    static const struct {
        const char *name;
        int (*has)(int character);
    } classes[] = {{.name = "[:alnum:]", .has = isalnum}, {.name = "[:alpha:]", .has = isalpha},
                   {.name = "[:digit:]", .has = isdigit}, {.name = "[:lower:]", .has = islower},
                   {.name = "[:space:]", .has = isspace}, {.name = "[:upper:]", .has = isupper}};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strncmp(*pattern, classes[i].name, strlen(classes[i].name)) == 0) {
            *pattern += strlen(classes[i].name);
            *is_in |= classes[i].has(character) != 0;
            return true;
        }
    return false;
}

/* Reads one element other than a star, and returns whether the character matches it. */
static bool take_element(const char **pattern, unsigned char character, int flags)
{
    if (**pattern != '[')
        return **pattern == '?' ? *(*pattern)++ : take_literal(pattern, flags) == character;
    bool is_negated = (*pattern)[1] == '!' || (*pattern)[1] == '^';
    bool is_in = false;
    const char *first = *pattern + 1 + is_negated;
    const char *at = first;
    while (*at && (*at != ']' || at == first)) {
        if (take_class(&at, character, &is_in))
            continue;
        unsigned char low = take_literal(&at, flags);
        bool is_range = at[0] == '-' && at[1] && at[1] != ']';
        at += is_range;
        unsigned char high = is_range ? take_literal(&at, flags) : low;
        is_in |= low <= character && character <= high;
    }
    *pattern = *at ? at + 1 : *pattern + 1;
    return *at ? is_in != is_negated : character == '['; /* a bracket that is never closed is itself */
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    const char *after_star = NULL;
    const char *star_end = NULL; /* of the text that the last star has taken */
    if ((flags & FNM_PERIOD) && *text == '.' && *pattern && strchr("*?[", *pattern))
        return 1;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (!*pattern && (!*text || (*text == '/' && (flags & FNM_LEADING_DIR)))) {
            return 0;
        } else if (*pattern && *text && take_element(&pattern, (unsigned char)*text, flags)) {
            text++;
        } else if (after_star && *star_end) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return 1;
        }
    }
}
