#include "formats/text.h"

#include "base/unicode.h"

#include <ctype.h>
#include <strings.h>

bool text_is_utf16(struct bytes start)
{
    return bytes_start_with(start, "\xff\xfe") || bytes_start_with(start, "\xfe\xff");
}

bool text_lacks_utf16_mark(struct bytes start)
{
    uint64_t units = bytes_number(start, 0, 8);
    size_t zeros = 0;
    for (size_t i = 0; units && i < sizeof units; i++)
        zeros += !start.data[i];
    return zeros == 4 && (!(units & 0x00ff00ff00ff00ffU) || !(units & 0xff00ff00ff00ff00U));
}

static uint32_t unit_at(const uint8_t *bytes, bool is_big_endian)
{
    return (uint32_t)bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

/* Not iconv: Windows has none, and a static glibc would load a library for it, which may be what is broken here. */
size_t text_from_utf16(struct bytes *rest, bool is_big_endian, char *out, size_t room)
{
    enum { LONGEST_CHARACTER = 4, SURROGATE_MASK = 0xf800, SURROGATE = 0xd800 };
    size_t length = 0;
    while (rest->size >= 2 && room - length >= LONGEST_CHARACTER) {
        uint32_t unit = unit_at(rest->data, is_big_endian);
        bool is_half = (unit & SURROGATE_MASK) == SURROGATE;
        if (is_half && rest->size < 4)
            break;
        uint32_t pair = is_half ? utf16_join(unit, unit_at(rest->data + 2, is_big_endian)) : 0;
        length += utf8_write(pair ? pair : is_half ? '?' : unit, out + length);
        size_t used = pair ? 4 : 2;
        *rest = (struct bytes){.data = rest->data + used, .size = rest->size - used};
    }
    return length;
}

bool text_may_follow(struct bytes start)
{
    return text_is_utf16(start) || !start.size || !memchr(start.data, 0, start.size);
}

const char *text_refusal(struct bytes file)
{
    return text_lacks_utf16_mark(file) ? TEXT_LACKS_MARK : "is not a text file";
}

const char *text_windows_flaw(struct bytes file)
{
    bool has_mark = bytes_start_with(file, "\xef\xbb\xbf");
    if (text_is_utf16(file))
        return "UTF-16 encoding";
    if (bytes_find(file, "\r\n").size)
        return has_mark ? "byte-order mark and CRLF line ends" : "CRLF line ends";
    return has_mark ? "byte-order mark" : NULL;
}

void text_unify_line_ends(char *to, struct bytes from)
{
    while (from.size) {
        const uint8_t *end = memchr(from.data, '\r', from.size);
        size_t length = end ? (size_t)(end - from.data) : from.size;
        to = (char *)memmove(to, from.data, length) + length;
        from = bytes_slice(from, length + 1, UINT64_MAX);
        if (end && !(from.size && *from.data == '\n'))
            *to++ = '\n';
    }
    *to = '\0';
}

const char *text_decode(struct arena *arena, struct bytes file)
{
    if (text_is_utf16(file)) {
        char *utf8 = arena_alloc(arena, 2 * file.size);
        size_t length = text_from_utf16(&file, file.data[0] == 0xfe, utf8, 2 * file.size);
        file = (struct bytes){.data = (const uint8_t *)utf8, .size = length};
    }
    if (bytes_start_with(file, "\xef\xbb\xbf"))
        file = bytes_slice(file, 3, UINT64_MAX);
    char *text = arena_alloc(arena, file.size + 1);
    if (file.size && memchr(file.data, 0, file.size))
        return NULL;
    text_unify_line_ends(text, file);
    return text;
}

const char *text_next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

const char *text_setting(struct arena *arena, const char *text, const char *key)
{
    string_list lines = str_words(arena, text, "\n");
    EACH (line, &lines) {
        const char *sign = strchr(line, '=');
        if (!sign || strcasecmp(str_trim(arena, str_until(arena, line, "=")), key) != 0)
            continue;
        const char *value = str_trim(arena, sign + 1);
        return *value == '"' || *value == '\'' ? str_until(arena, value + 1, "\"'") : value;
    }
    return NULL;
}

const char *text_word_after(struct arena *arena, const char *text, const char *key)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
        const char *rest = at + strlen(key);
        if (isalnum((unsigned char)*rest) || *rest == '_')
            continue;
        const char *word = str_until(arena, rest + strspn(rest, " \t\"',:="), " \t\r\n\"',)}");
        return *word ? word : NULL;
    }
    return NULL;
}

string_list text_quoted_words(struct arena *arena, const char *start, const char *end)
{
    string_list words = {0};
    for (const char *at = start; at && *(at += strcspn(at, "\"'#")) && (!end || at < end);) {
        size_t length = strcspn(at + 1, *at == '#' ? "\n" : *at == '"' ? "\"\n" : "'\n");
        if (*at != '#' && length)
            list_add(arena, &words, str_copy(arena, at + 1, length));
        at += 1 + length + (at[1 + length] != '\0');
    }
    return words;
}
