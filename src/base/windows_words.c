#include "base/windows_words.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/letter_case.h"

static const char *printable(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    for (size_t length = 0; *text; text += length ? length : 1) {
        length = escape_printable_length(text);
        buffer_add_bytes(&out, length ? text : "?", length ? length : 1);
    }
    return out.text;
}

/* Neither "=" nor ",": a batch file, such as conda's, splits its arguments there. */
static bool is_plain(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:\\";
    bool splits = word[0] == '-' && word[1] != '-' && strpbrk(word, ".:"); /* PowerShell does, in "-Da.b" */
    return *word && !word[strspn(word, plain)] && !splits;
}

/* PowerShell takes the curly quotes of typography, U+2018 to U+201E, for straight ones. */
static bool is_curly_quote(const char *at, unsigned char first, unsigned char last)
{
    return str_starts(at, "\xe2\x80") && (unsigned char)at[2] >= first && (unsigned char)at[2] <= last;
}

const char *powershell_string(struct arena *arena, const char *text)
{
    text = printable(arena, text);
    bool is_special = strpbrk(text, "$`\"");
    struct buffer out = buffer_new(arena);
    for (const char *at = text; *at; at++) {
        is_special |= is_curly_quote(at, 0x9c, 0x9e);
        if (*at == '\'' || is_curly_quote(at, 0x98, 0x9b))
            buffer_add_char(&out, '\'');
        buffer_add_char(&out, *at);
    }
    return is_special ? str_format(arena, "'%s'", out.text) : str_format(arena, "\"%s\"", text);
}

/* As the C runtime reads it. A quote is doubled, so that the shell too sees all as quoted. The quotes close before a
 * backslash that would escape them, and before "%", which cmd expands inside them. */
static const char *in_double_quotes(struct arena *arena, const char *word)
{
    struct buffer out = buffer_new(arena);
    do {
        buffer_add_char(&out, '"');
        size_t backslashes = 0;
        for (;; word++) {
            backslashes = strspn(word, "\\");
            word += backslashes;
            if (!*word || *word == '%')
                break;
            buffer_add_bytes(&out, word - backslashes, backslashes);
            if (*word == '"')
                buffer_add_bytes(&out, word - backslashes, backslashes + 1);
            buffer_add_char(&out, *word);
        }
        buffer_add_char(&out, '"');
        buffer_add_bytes(&out, word - backslashes, backslashes);
        if (*word)
            buffer_add(&out, "^%");
    } while (*word++);
    return out.text;
}

const char *windows_word(struct arena *arena, enum shell_dialect shell, const char *word)
{
    if (is_plain(word))
        return word;
    return shell == SHELL_CMD ? in_double_quotes(arena, printable(arena, word)) : powershell_string(arena, word);
}

/* PowerShell 5 and 7 pass these words on differently, and both give a batch file "numpy<2" without its quotes. After
 * "--%" the rest of the line goes as it stands, but for %NAME%. */
static bool must_stop_parsing(const string_list *words)
{
    bool is_batch = case_ends(words->items[0], ".bat") || case_ends(words->items[0], ".cmd");
    bool must = false;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strchr(word, '%'))
            return false;
        must |=
            !*word || strchr(word, '"') || (strchr(word, ' ') && str_ends(word, "\\")) || (is_batch && !is_plain(word));
    }
    return must;
}

const char *windows_command_line(struct arena *arena, enum shell_dialect shell, const string_list *words)
{
    if (!words->count)
        return "";
    string_list line = strings_of_one(arena, windows_word(arena, shell, words->items[0]));
    if (shell == SHELL_POWERSHELL && !is_plain(words->items[0]))
        line.items[0] = str_format(arena, "& %s", line.items[0]);
    if (shell == SHELL_POWERSHELL && must_stop_parsing(words)) {
        list_add(arena, &line, "--%");
        shell = SHELL_CMD;
    }
    for (size_t i = 1; i < words->count; i++)
        list_add(arena, &line, windows_word(arena, shell, words->items[i]));
    return strings_join(arena, &line, " ");
}

const char *cmd_with_carets(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    bool follows_percent = false; /* a caret there makes the name that of no variable */
    for (text = printable(arena, text); *text; text++) {
        if (follows_percent || strchr("^&|<>()\"%", *text))
            buffer_add_char(&out, '^');
        buffer_add_char(&out, *text);
        follows_percent = *text == '%';
    }
    return out.text;
}

const char *windows_inert(struct arena *arena, const char *word)
{
    char *inert = str_copy(arena, word, strlen(word));
    for (char *at = inert; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~' || strchr("\"$%!`", *at))
            *at = '?';
    return inert;
}
