#include "cli/cli.h"
#include "facts/finding_kind.h"

static enum status list_findings(struct arena *arena)
{
    struct buffer out = buffer_new(arena);
    kind_list kinds = kinds_all(arena);
    EACH (kind, &kinds) {
        const char *help = kind_help(arena, kind);
        buffer_format(&out, "%-23s %s\n", kind_id(kind), help ? str_until(arena, help, "\n") : "");
    }
    return write_output(arena, NULL, out.text);
}

enum status command_help(struct arena *arena, const string_list *words)
{
    if (words->count > 1)
        return usage_error(arena, "help takes one finding ID or command");
    const char *name = words->count ? words->items[0] : "help";
    if (command_named(name))
        return print_usage(arena, name);
    if (str_eq(name, "whyload") || str_eq(name, "--help") || str_eq(name, "-h"))
        return print_usage(arena, "help");
    if (str_eq(name, "findings"))
        return list_findings(arena);
    const char *help = kind_help(arena, kind_from_id(name));
    if (help)
        return write_output(arena, NULL, str_format(arena, "%s: %s\n", name, help));
    kind_list kinds = kinds_all(arena);
    string_list ids = kinds_ids(arena, &kinds);
    string_list names = command_names(arena, 0);
    list_add(arena, &names, "findings");
    list_add_all(arena, &names, &ids);
    const char *hint = suggestion(arena, name, &names);
    return usage_error(arena, "there is no finding '%s'%s", name,
                       *hint ? hint : "; `whyload help findings` lists them");
}
