#include "formats/unit_file.h"

#include "base/buffer.h"
#include "formats/text.h"

static void add_value(struct arena *arena, const char *line, const char *key, string_list *values)
{
    const char *sign = strchr(line, '=');
    if (!sign || !str_eq(str_trim(arena, str_until(arena, line, "=")), key))
        return;
    const char *value = str_trim(arena, sign + 1);
    if (*value)
        list_add(arena, values, value);
    else
        values->count = 0;
}

void unit_file_add_values(struct arena *arena, struct bytes file, const char *key, string_list *values)
{
    string_list lines = str_split(arena, text_decode(arena, file), "\n");
    struct buffer joined = buffer_new(arena);
    EACH (each, &lines) {
        const char *line = str_trim(arena, each);
        if (*line == '#' || *line == ';')
            continue;
        bool goes_on = str_ends(line, "\\");
        buffer_add_char(&joined, ' ');
        buffer_add_bytes(&joined, line, strlen(line) - goes_on);
        if (!goes_on) {
            add_value(arena, joined.text, key, values);
            joined.length = 0;
        }
    }
}

/* Returns what follows it. */
static const char *take_word(const char *text, struct buffer *word)
{
    for (char quote = 0; *text && (quote || !strchr(" \t", *text)); text++) {
        if (*text == '\\' && text[1])
            buffer_add_bytes(word, text++, 2);
        else if (*text == quote || (!quote && strchr("\"'", *text)))
            quote = (char)(quote ? 0 : *text);
        else
            buffer_add_char(word, *text);
    }
    return text + strspn(text, " \t");
}

string_list unit_file_assignments(struct arena *arena, const string_list *values)
{
    string_list assignments = {0};
    EACH (value, values) {
        for (const char *text = value; *text;) {
            struct buffer word = buffer_new(arena);
            text = take_word(text, &word);
            if (strchr(word.text, '='))
                list_add(arena, &assignments, word.text);
        }
    }
    return assignments;
}
