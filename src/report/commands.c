#include "report/commands.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/secrets.h"
#include "base/windows_words.h"
#include "report/commands_windows.h"

const char *command_line_in(struct arena *arena, enum shell_dialect shell, const string_list *words)
{
    string_list shown = mask_words(arena, words);
    if (shell != SHELL_POSIX)
        return windows_command_line(arena, shell, &shown);
    string_list quoted = {0};
    EACH (word, &shown)
        list_add(arena, &quoted, escape_for_shell(arena, word));
    return strings_join(arena, &quoted, " ");
}

const char *command_line(struct arena *arena, const string_list *words)
{
    return command_line_in(arena, SHELL_POSIX, words);
}

const char *command_line_for(const struct report *report, const string_list *words)
{
    enum shell_dialect shell = facts_platform(report->facts)->shell;
    if (shell == SHELL_POSIX || !report->facts->log_context)
        return command_line_in(report->arena, shell, words);
    string_list inert = {0}; /* a log only hints at the shell */
    string_list shown = mask_words(report->arena, words);
    EACH (word, &shown)
        list_add(report->arena, &inert, windows_inert(report->arena, word));
    return windows_command_line(report->arena, shell, &inert);
}

const char *words_for_privilege(const struct report *report, const struct fix *fix)
{
    return !fix->needs_root ? "" : facts_on_windows(report->facts) ? " (needs an administrator)" : " (needs root)";
}

/* A relative path that starts with a dash would be read as an option. */
static const char *quote_path(struct arena *arena, const char *path)
{
    return escape_for_shell(arena, str_starts(path, "-") ? str_format(arena, "./%s", path) : path);
}

static const char *variable_command(struct arena *arena, const struct action *action)
{
    const char *name = action->subject;
    const char *value = escape_for_shell(arena, strings_join(arena, &action->values, ":"));
    if (action->kind == ACTION_PREPEND) /* no stray colon, which would mean the current folder */
        return str_format(arena, "export %s=%s\"${%s:+:$%s}\"", name, value, name, name);
    return action->values.count ? str_format(arena, "export %s=%s", name, value) : str_format(arena, "unset %s", name);
}

static bool links_by_same_name(const struct action *action)
{
    return action->kind == ACTION_LINK && str_eq(path_name(action->subject), path_name(action->values.items[0]));
}

static bool links_alike(struct arena *arena, const struct action *a, const struct action *b)
{
    return links_by_same_name(a) && links_by_same_name(b) &&
           str_eq(path_folder(arena, a->subject), path_folder(arena, b->subject)) &&
           str_eq(path_folder(arena, a->values.items[0]), path_folder(arena, b->values.items[0]));
}

/* Links from one folder into another make one command. Moves *at to the last of them. */
static const char *link_command(struct arena *arena, const action_list *actions, size_t *at, const char *sudo)
{
    const struct action *first = actions->items[*at];
    const char *target = first->values.items[0];
    string_list names = {0};
    list_add(arena, &names, path_name(target));
    while (*at + 1 < actions->count && links_alike(arena, first, actions->items[*at + 1]))
        list_add(arena, &names, path_name(actions->items[++*at]->subject));
    if (names.count == 1)
        return str_format(arena, "%sln -sfn %s %s", sudo, quote_path(arena, target), quote_path(arena, first->subject));
    /* No braces: a Dockerfile's RUN is plain sh. */
    return str_format(arena, "for name in %s; do %sln -sf %s/\"$name\" %s/; done", command_line(arena, &names), sudo,
                      quote_path(arena, path_folder(arena, target)),
                      quote_path(arena, path_folder(arena, first->subject)));
}

const char *resolved_step_line(struct arena *arena, const struct resolved_step *install, const char *sudo)
{
    string_list lines = {0};
    EACH (command, &install->commands)
        list_add(arena, &lines,
                 str_format(arena, "%s%s", install->needs_root ? sudo : "", command_line(arena, command)));
    return strings_join(arena, &lines, " && ");
}

static const char *command_at(struct arena *arena, const action_list *actions, size_t *at, const char *sudo)
{
    const struct action *action = actions->items[*at];
    const char *subject = action->subject ? quote_path(arena, action->subject) : "";
    const char *values = command_line(arena, &action->values);
    switch (action->kind) {
    case ACTION_PREPEND:
    case ACTION_SET:
        return variable_command(arena, action);
    case ACTION_MAKE_FOLDER:
        return str_format(arena, "%smkdir -p %s", sudo, subject);
    case ACTION_LINK:
        return link_command(arena, actions, at, sudo);
    case ACTION_SET_ASIDE: { /* a new start to the name, since ldconfig looks at all that starts with "lib" */
        const char *aside =
            str_format(arena, "%s/unused-%s", path_folder(arena, action->subject), path_name(action->subject));
        return str_format(arena, "%smv -n %s %s", sudo, subject, quote_path(arena, aside));
    }
    case ACTION_REGISTER:
        return str_format(arena, "printf '%%s\\n' %s | %stee -a %s", values, sudo, subject);
    case ACTION_LDCONFIG:
        return str_format(arena, "%sldconfig", sudo);
    case ACTION_USE_LOADER:
        return str_format(arena, "%s %s", subject, values);
    case ACTION_INSTALL:
        return resolved_step_line(arena, action->install, sudo);
    case ACTION_ADD_DLL_FOLDER:
    case ACTION_ASK:
    case ACTION_REPAIR:
    case ACTION_RUN:
        break;
    }
    return str_format(arena, "%s%s", sudo, values);
}

string_list commands_of_fix(const struct report *report, const struct fix *fix)
{
    const struct system *system = &report->facts->system;
    const char *sudo = fix->needs_root && !system->is_root_user && !system->is_image ? "sudo " : "";
    string_list commands = {0};
    for (size_t at = 0; at < fix->actions.count; at++)
        if (facts_platform(report->facts)->shell == SHELL_POSIX)
            list_add(report->arena, &commands, command_at(report->arena, &fix->actions, &at, sudo));
        else
            commands_for_windows(report, fix->actions.items[at], &commands);
    return commands;
}
