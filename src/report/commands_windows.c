#include "report/commands_windows.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/windows_words.h"
#include "report/commands.h"

/* An empty entry means the current folder, in any list but PATH, which is always set. */
static bool may_be_unset(const struct action *action)
{
    return !str_eq(action->subject, "PATH");
}

static const char *variable_in_powershell(struct arena *arena, const struct action *action, const char *value)
{
    const char *name = str_format(arena, "$env:%s", action->subject);
    if (action->kind == ACTION_SET)
        return str_format(arena, "%s = %s", name, action->values.count ? powershell_string(arena, value) : "$null");
    const char *joined = str_format(arena, "%s + %s", powershell_string(arena, str_format(arena, "%s;", value)), name);
    return may_be_unset(action) ? str_format(arena, "%s = (%s).TrimEnd(\";\")", name, joined)
                                : str_format(arena, "%s = %s", name, joined);
}

/* Nothing escapes "%" inside quotes, and the old value needs them. So such a new value takes a line of its own. */
static void add_variable_in_cmd(struct arena *arena, const struct action *action, const char *value, string_list *lines)
{
    const char *name = action->subject;
    if (strpbrk(value, "%\"") || !str_eq(escape_for_terminal(arena, value), value)) {
        const char *holder = action->kind == ACTION_SET ? name : "WHYLOAD_NEW";
        list_add(arena, lines,
                 str_format(arena, "set %s", cmd_with_carets(arena, str_format(arena, "\"%s=%s\"", holder, value))));
        if (action->kind == ACTION_SET)
            return;
        value = "%WHYLOAD_NEW%";
    }
    const char *alone = str_format(arena, "set \"%s=%s\"", name, value);
    const char *joined = str_format(arena, "set \"%s=%s;%%%s%%\"", name, value, name);
    if (may_be_unset(action))
        joined = str_format(arena, "if defined %s (%s) else %s", name, joined, alone);
    list_add(arena, lines, action->kind == ACTION_SET ? alone : joined);
}

/* A link needs a privilege on Windows, so the file is copied. */
static const char *file_command(struct arena *arena, enum shell_dialect shell, const struct action *action)
{
    bool in_cmd = shell == SHELL_CMD;
    const char *subject = windows_word(arena, shell, action->subject);
    if (action->kind == ACTION_MAKE_FOLDER)
        return str_format(arena, in_cmd ? "mkdir %s" : "New-Item -ItemType Directory -Force -Path %s", subject);
    if (action->kind == ACTION_LINK) {
        const char *source = path_join(arena, path_folder(arena, action->subject), action->values.items[0]);
        return str_format(arena, in_cmd ? "copy %s %s" : "Copy-Item -LiteralPath %s -Destination %s",
                          windows_word(arena, shell, source), subject);
    }
    return str_format(arena, in_cmd ? "ren %s %s" : "Rename-Item -LiteralPath %s -NewName %s", subject,
                      windows_word(arena, shell, path_name(windows_unused_path(arena, action->subject))));
}

/* A raw string can hold any path of Windows, which has no quote, unless it ends with a backslash. */
static const char *python_line(struct arena *arena, const char *folder)
{
    char *shown = str_format(arena, "%s", report_shown(arena, folder));
    for (char *quote = strchr(shown, '"'); quote; quote = strchr(quote, '"')) /* only under a root */
        *quote = '?';
    return str_format(arena, "import os; os.add_dll_directory(r\"%s%s\")", shown, str_ends(folder, "\\") ? "." : "");
}

void commands_for_windows(const struct report *report, const struct action *action, string_list *lines)
{
    struct arena *arena = report->arena;
    enum shell_dialect shell = facts_platform(report->facts)->shell;
    if (action->kind == ACTION_INSTALL) {
        EACH (command, &action->install->commands)
            list_add(arena, lines, command_line_for(report, command));
    } else if (action_is_command(action)) {
        list_add(arena, lines, command_line_for(report, &action->values));
    } else if (action->kind == ACTION_SET || action->kind == ACTION_PREPEND) {
        const char *value = strings_join(arena, &action->values, ";");
        if (shell == SHELL_CMD)
            add_variable_in_cmd(arena, action, value, lines);
        else
            list_add(arena, lines, variable_in_powershell(arena, action, value));
    } else if (action->kind == ACTION_ADD_DLL_FOLDER) {
        EACH (folder, &action->values)
            list_add(arena, lines, python_line(arena, folder));
    } else if (action->kind == ACTION_MAKE_FOLDER || action->kind == ACTION_LINK || action->kind == ACTION_SET_ASIDE) {
        list_add(arena, lines, file_command(arena, shell, action));
    }
}
