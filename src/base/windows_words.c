#include "base/windows_words.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/letter_case.h"
#include "base/path.h"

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
 * backslash that would escape them, and around "%": no variable has them in its name. */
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
            buffer_add_char(&out, '%');
    } while (*word++);
    return out.text;
}

const char *windows_word(struct arena *arena, enum shell_dialect shell, const char *word)
{
    if (is_plain(word))
        return word;
    return shell == SHELL_CMD ? in_double_quotes(arena, printable(arena, word)) : powershell_string(arena, word);
}

/* PowerShell 5 and 7 pass these words on differently, and both give a batch file "numpy<2" without its quotes. */
static bool needs_own_quotes(const char *program, const char *word)
{
    bool is_batch = case_ends(program, ".bat") || case_ends(program, ".cmd");
    return !*word || strchr(word, '"') || (strchr(word, ' ') && str_ends(word, "\\")) || (is_batch && !is_plain(word));
}

const char *windows_command_line(struct arena *arena, enum shell_dialect shell, const string_list *words)
{
    string_list line = {0};
    bool has_own_quotes = false;
    EACH (word, words) {
        bool is_special = shell == SHELL_POWERSHELL && line.count && needs_own_quotes(words->items[0], word);
        has_own_quotes |= is_special;
        list_add(arena, &line, windows_word(arena, shell, is_special ? in_double_quotes(arena, word) : word));
    }
    const char *call = shell == SHELL_POWERSHELL && line.count && !is_plain(words->items[0]) ? "& " : "";
    const char *text = str_format(arena, "%s%s", call, strings_join(arena, &line, " "));
    /* With this setting, 7 does as 5 does: it passes a word that is in quotes as it stands. */
    return has_own_quotes ? str_format(arena, "& { $PSNativeCommandArgumentPassing = \"Legacy\"; %s }", text) : text;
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

const char *windows_unused_path(struct arena *arena, const char *path)
{
    return path_join(arena, path_folder(arena, path), str_format(arena, "unused-%s", path_name(path)));
}
