#include "base/escape.h"

#include "base/unicode.h"

size_t escape_printable_length(const char *text)
{
    uint32_t code = 0;
    size_t length = utf8_decode(text, &code);
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return control || reorders || code == 0xfeff ? 0 : length;
}

static const char *escape_unprintable(struct arena *arena, const char *text, const char *backslashed)
{
    struct buffer out = buffer_new(arena);
    while (*text) {
        size_t length = escape_printable_length(text);
        if (strchr(backslashed, *text))
            buffer_add_char(&out, '\\');
        if (length)
            buffer_add_bytes(&out, text, length);
        else if (*text == '\n' || *text == '\r')
            buffer_add(&out, *text == '\n' ? "\\n" : "\\r");
        else
            buffer_format(&out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return out.text;
}

const char *escape_for_terminal(struct arena *arena, const char *text)
{
    const char *at = text;
    while (*at >= ' ' && *at <= '~')
        at++;
    return *at ? escape_unprintable(arena, text, "") : text;
}

const char *escape_for_shell(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return word;
    if (!str_eq(word, escape_for_terminal(arena, word)))
        return str_format(arena, "$'%s'", escape_unprintable(arena, word, "\\'"));
    string_list parts = str_split(arena, word, "'");
    return str_format(arena, "'%s'", strings_join(arena, &parts, "'\\''"));
}
