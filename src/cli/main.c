#include "base/letter_case.h"
#include "base/secrets.h"
#include "cli/cli.h"
#include "cli/limits.h"
#include "host/output.h"
#include "host/own.h"
#include "host/pages.h"

#include <stdlib.h>

#define WHYLOAD_VERSION "0.2.0"

static void run_out_of_memory(void)
{
    (void)output_write_to(STANDARD_ERROR, "whyload: out of memory\n");
    _Exit(STATUS_USAGE);
}

/* The other commands get no limits: they take input of any length, or must not stop half way. */
static enum status run(struct arena *arena, const struct command *command, string_list words, const string_list *all,
                       const struct caller *caller)
{
    if (command->bit & (FOR_CHECK | FOR_TREE | FOR_MATCH | FOR_ENV | FOR_SNAPSHOT | FOR_SCAN))
        limits_start(words.count);
    return command_start(arena, command, &words, all, caller);
}

static enum status dispatch(struct arena *arena, const string_list *all, const struct caller *caller)
{
    string_list words = {.items = all->items + 1, .count = all->count - 1};
    string_list rest = words.count ? (string_list){.items = words.items + 1, .count = words.count - 1} : words;
    const char *first = words.count ? words.items[0] : NULL;
    if (str_eq(first, "--complete"))
        return command_complete(arena, &rest);
    if (str_eq(first, "--version"))
        return write_output(arena, NULL, "whyload " WHYLOAD_VERSION "\n");
    if (str_eq(first, "--help") || str_eq(first, "-h"))
        return print_usage(arena, "help");
    if (!first || first[0] == '-' || strpbrk(first, "/\\") || case_ends(first, ".exe") || case_ends(first, ".dll") ||
        case_ends(first, ".pyd") || str_ends(first, ".py"))
        return run(arena, command_named("check"), words, all, caller);
    const struct command *command = command_named(first);
    if (command)
        return run(arena, command, rest, all, caller);
    string_list names = command_names(arena, 0);
    list_add(arena, &names, "--version");
    const char *hint = suggestion(arena, first, &names);
    return usage_error(arena, "there is no command '%s'%s%s a Python module, use `whyload -m %s`", first,
                       *hint ? hint : str_format(arena, "; for a target, use `whyload check %s`", first),
                       *hint ? " For" : "; for", first);
}

int main(int argc, char **argv)
{
    arena_use_pages(&host_pages);
    struct arena arena = {.exhausted = run_out_of_memory};
    string_list all = {0};
    list_add(&arena, &all, argc > 0 ? argv[0] : "whyload");
    const struct caller *caller = argc > 2 && str_eq(argv[1], "--caller") ? caller_read(&arena, argv[2]) : NULL;
    for (int i = caller ? 3 : 1; i < argc; i++)
        list_add(&arena, &all, argv[i]);
    string_list environment = own_environment();
    secrets_remember(&arena, &all);
    secrets_remember(&arena, &environment);
    enum status status = dispatch(&arena, &all, caller);
#ifdef WHYLOAD_SANITIZE
    arena_free(&arena); /* otherwise the exit does it quicker */
#endif
    return (int)status;
}
