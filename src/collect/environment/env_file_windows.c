/* What `set` prints in cmd is literal: a backslash escapes nothing. A dotenv file differs only where it has quotes. */
#include "base/letter_case.h"
#include "collect/environment/env_file.h"
#include "formats/dotenv.h"
#include "formats/text.h"

/* In "C:\new" the quotes are part of the value, and "\n" is no escape. */
static bool is_dotenv_value(const char *value)
{
    if (*value != '"' && *value != '\'')
        return false;
    const char *at = value + 1;
    for (; *at && *at != *value; at++)
        if (*value == '"' && *at == '\\' && (!*++at || !strchr("\\\"", *at)))
            return false;
    return *at && !at[1];
}

struct env_file env_file_read_windows(struct arena *arena, struct bytes contents)
{
    const char *text = text_decode(arena, contents);
    if (!text)
        return (struct env_file){.problem = str_format(arena, "it %s", text_refusal(contents))};
    struct env_file file = {0};
    for (size_t number = 1; *text; text = text_next_line(text), number++) {
        const char *line = str_until(arena, text, "\r\n");
        const char *name = str_until(arena, line, "=");
        if (*line == '#' || *line == '=' || !line[strspn(line, " \t")]) /* cmd keeps "=C:" for itself */
            continue;
        bool is_command = case_after(name, "set ") || case_after(name, "export ") || strchr("$@ \t", *name);
        if (!line[strlen(name)] || is_command)
            return (struct env_file){
                .problem = str_format(arena, "line %zu is not NAME=value; save what `cmd /c set` prints", number)};
        const char *value = line + strlen(name) + 1;
        const char *unquoted = is_dotenv_value(value)
                                   ? dotenv_read_line(arena, &(struct map){0}, str_format(arena, "%s\n", line)).value
                                   : NULL;
        list_add(arena, &file.assignments, unquoted ? str_format(arena, "%s=%s", name, unquoted) : line);
    }
    return file;
}
