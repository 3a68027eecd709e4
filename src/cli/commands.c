/* The commands by name, each with its page of --help. */
#include <string.h>

#include "cli/cli.h"
#include "facts/embed.h"
#include "host/output.h"
#include "host/own.h"

EMBED(usage_whyload, "usage/whyload.txt");
EMBED(usage_shared, "usage/shared-options.txt");
EMBED(usage_check, "usage/check.txt");
EMBED(usage_tree, "usage/tree.txt");
EMBED(usage_run, "usage/run.txt");
EMBED(usage_explain, "usage/explain.txt");
EMBED(usage_match, "usage/match.txt");
EMBED(usage_fix, "usage/fix.txt");
EMBED(usage_undo, "usage/undo.txt");
EMBED(usage_env, "usage/env.txt");
EMBED(usage_snapshot, "usage/snapshot.txt");
EMBED(usage_diff, "usage/diff.txt");
EMBED(usage_scan, "usage/scan.txt");

static const struct command commands[] = {
    {.name = "check", .bit = FOR_CHECK, .run = command_check, .usage = usage_check},
    {.name = "tree", .bit = FOR_TREE, .run = command_tree, .usage = usage_tree},
    {.name = "run", .bit = FOR_RUN, .run = command_run, .usage = usage_run},
    {.name = "explain", .bit = FOR_EXPLAIN, .run = command_explain, .usage = usage_explain},
    {.name = "match", .bit = FOR_MATCH, .run = command_match, .usage = usage_match},
    {.name = "fix", .bit = FOR_FIX, .run = command_fix, .usage = usage_fix},
    {.name = "undo", .bit = FOR_UNDO, .run = command_undo, .usage = usage_undo},
    {.name = "env", .bit = FOR_ENV, .run = command_env, .usage = usage_env},
    {.name = "snapshot", .bit = FOR_SNAPSHOT, .run = command_snapshot, .usage = usage_snapshot},
    {.name = "diff", .bit = FOR_DIFF, .run = command_diff, .usage = usage_diff},
    {.name = "scan", .bit = FOR_SCAN, .run = command_scan, .usage = usage_scan},
    {.name = "help", .bit = 0, .run = NULL, .usage = usage_whyload},
};

const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < COUNT(commands); i++)
        if (str_eq(commands[i].name, name))
            return &commands[i];
    return NULL;
}

enum status command_start(struct arena *arena, const struct command *command, const string_list *words,
                          const string_list *all, const struct caller *caller)
{
    if (!command->run)
        return command_help(arena, words);
    struct options options = {.request.arguments = *all};
    output_choose(NULL);
    if (options_parse(arena, command->bit, words, &options) != STATUS_FINE)
        return STATUS_USAGE;
    if (options.wants_help)
        return print_usage(arena, command->name);
    if (caller)
        caller_apply(arena, caller, command->bit, &options);
    options.wants_standard_output = str_eq(options.output, "-");
    options.output = options.wants_standard_output ? NULL : options.output;
    output_choose(options.output);
    return spare_inputs(arena, &options, command->bit) ? STATUS_USAGE : command->run(arena, &options);
}

string_list command_names(struct arena *arena, unsigned bits)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT(commands); i++)
        if (!bits || (commands[i].bit & bits))
            list_add(arena, &names, commands[i].name);
    return names;
}

const char *usage_page(struct arena *arena, const struct command *command)
{
    bool shares = command->bit & (FOR_CHECK | FOR_TREE);
    return shares ? str_format(arena, "%s\n%s", command->usage, usage_shared) : command->usage;
}

/* An entry is an option with its description, or an example. */
static bool entry_suits_windows(struct arena *arena, const char *first_line)
{
    static const char *const linux_tools[] = {"sudo", "systemd", "srun", "pdsh", "zcat"};
    string_list words = str_words(arena, first_line, " ");
    for (size_t i = 0; i < COUNT(linux_tools); i++)
        if (strings_have(&words, linux_tools[i]))
            return false;
    EACH (word, &words)
        if (option_is_refused_on_windows(word))
            return false;
    return true;
}

/* Entries are indented by two spaces, and their further lines by more. */
static const char *page_for_windows(struct arena *arena, const char *page)
{
    struct buffer out = buffer_new(arena);
    bool is_kept = true;
    while (*page) {
        const char *line = str_until(arena, page, "\n");
        if (!str_starts(line, "   "))
            is_kept = !str_starts(line, "  ") || entry_suits_windows(arena, line);
        if (is_kept)
            buffer_format(&out, "%s\n", line);
        page += strlen(line);
        page += *page == '\n';
    }
    return out.text;
}

enum status print_usage(struct arena *arena, const char *name)
{
    const char *page = usage_page(arena, command_named(name));
    return write_output(arena, NULL, own_os == OS_WINDOWS ? page_for_windows(arena, page) : page);
}
