#include "formats/dotenv.h"

#include "base/buffer.h"
#include "formats/text.h"

#include <ctype.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static const char *after_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

/* Returns what follows the closing quote, or null if there is none. */
static const char *read_quoted(const char *text, struct buffer *value)
{
    char quote = *text++;
    for (; *text && *text != quote; text++) {
        bool escaped = quote == '"' && *text == '\\' && text[1] && strchr("\"\\$`", text[1]);
        text += escaped;
        buffer_add_char(value, *text);
    }
    return *text ? text + 1 : NULL;
}

static const char *read_value(struct arena *arena, const char *text, struct buffer *value)
{
    text = skip_blanks(text);
    size_t start = value->length;
    const char *rest = *text == '"' || *text == '\'' ? read_quoted(text, value) : NULL;
    if (rest && strchr("\n#", *skip_blanks(rest)))
        return after_line(rest);
    value->length = start;
    char *line = str_until(arena, text, "\n");
    for (char *at = line; *at; at++)
        if (*at == '#' && at > line && isblank((unsigned char)at[-1]))
            *at = '\0';
    buffer_add(value, str_trim(arena, line));
    return after_line(text);
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.%-", text[length])))
        length++;
    return length;
}

static const char *skip_keyword(const char *text)
{
    const char *rest = str_after(text, "export");
    if (!rest)
        rest = str_after(text, "declare -x");
    return rest && isblank((unsigned char)*rest) ? skip_blanks(rest) : text;
}

struct dotenv dotenv_read(struct arena *arena, struct bytes file)
{
    struct dotenv result = {0};
    const char *text = text_decode(arena, file);
    if (!text)
        return (struct dotenv){.problem = "it is not a text file"};
    const char *stray = NULL;
    while (*text) {
        const char *name = skip_keyword(skip_blanks(text));
        size_t length = name_length(name);
        const char *sign = skip_blanks(name + length);
        if (length && *sign == '=') {
            struct buffer assignment = buffer_new(arena);
            buffer_format(&assignment, "%.*s=", (int)length, name);
            text = read_value(arena, sign + 1, &assignment);
            list_add(arena, &result.assignments, assignment.text);
            continue;
        }
        /* env prints a value that has newlines over several lines, so a stray line alone is no fault. */
        if (!strchr("#\n", *name))
            stray = name;
        text = after_line(text);
    }
    if (stray && !result.assignments.count)
        result.problem = "it has no NAME=value line";
    return result;
}
