/* `whyload --complete WORD... PARTIAL`, which the scripts in packaging/completions call. The first line says what the
 * shell adds itself: "none", "files", "folders", "programs" (files, and commands on PATH), or "command N", for a
 * command line of its own that starts after N words. Each further line is a word, a tab and its meaning. The shell
 * picks those that match. */
#include "cli/cli.h"
#include "facts/launchers.h"
#include "facts/stated.h"
#include "facts/tables.h"
#include "packages/releases.h"

#include <ctype.h>

struct offer {
    struct arena *arena;
    const struct command *command;
    const char *from_shell;
    struct buffer lines;
};

/* A line of a help page, such as "  --root DIR        an unpacked image". */
struct entry {
    const char *value;
    const char *meaning;
};

static struct entry find_entry(struct arena *arena, const struct command *command, const char *term)
{
    const char *start = str_format(arena, "\n  %s ", term);
    const char *at = strstr(usage_page(arena, command), start);
    if (!at)
        return (struct entry){.value = "", .meaning = ""};
    const char *rest = str_until(arena, at + strlen(start) - 1, "\n");
    const char *gap = strstr(rest, "  ");
    return (struct entry){.value = str_until(arena, rest + 1, " "),
                          .meaning = gap ? str_trim(arena, str_until(arena, gap, ";")) : ""};
}

/* A page may leave a shared option to that of check. */
static struct entry option_entry(const struct offer *offer, const char *name)
{
    struct entry entry = find_entry(offer->arena, offer->command, name);
    bool is_own = *entry.meaning && !islower((unsigned char)*entry.value);
    return is_own ? entry : find_entry(offer->arena, command_named("check"), name);
}

static void add(struct offer *offer, const char *word, const char *meaning)
{
    buffer_format(&offer->lines, "%s\t%s\n", word, meaning);
}

static void add_words(struct offer *offer, string_list words)
{
    EACH (word, &words)
        add(offer, word, "");
}

static void add_commands(struct offer *offer)
{
    string_list names = command_names(offer->arena, 0);
    EACH (name, &names)
        add(offer, name,
            find_entry(offer->arena, command_named("help"), str_format(offer->arena, "whyload %s", name)).meaning);
}

static void add_options(struct offer *offer)
{
    string_list names = option_names(offer->arena, offer->command->bit);
    EACH (name, &names)
        add(offer, name, str_eq(name, "--format") ? "" : option_entry(offer, name).meaning);
}

static void add_findings(struct offer *offer)
{
    string_list lines = str_split(offer->arena, findings_help_text(), "\n");
    for (size_t i = 0; i + 1 < lines.count; i++)
        if (str_starts(lines.items[i], "## "))
            add(offer, str_after(lines.items[i], "## "), lines.items[i + 1]);
}

static void add_capabilities(struct offer *offer)
{
    table rows = table_load(offer->arena, TABLE_ARCHITECTURES);
    EACH (row, &rows) {
        string_list digits = str_split(offer->arena, row_get(row, "capability"), ".");
        add(offer, str_format(offer->arena, "sm_%s", strings_join(offer->arena, &digits, "")), row_get(row, "name"));
    }
}

static void add_systems(struct offer *offer)
{
    os_choice_list choices = os_choices(offer->arena);
    EACH (choice, &choices)
        add(offer, choice->word, "");
}

static const char *from_shell_for(const char *value)
{
    if (str_eq(value, "DIR"))
        return "folders";
    if (str_eq(value, "PATH") || str_eq(value, "PROGRAM"))
        return "programs";
    return str_eq(value, "FILE") ? "files" : "none";
}

static void offer_value(struct offer *offer, const char *option)
{
    struct arena *arena = offer->arena;
    offer->from_shell = from_shell_for(option_entry(offer, option).value);
    if (str_eq(option, "--format"))
        add_words(offer, format_names(arena, offer->command->bit));
    else if (str_eq(option, "--as"))
        add_words(offer, launchers_modelled(arena));
    else if (str_eq(option, "--fail-on"))
        add_words(offer, str_words(arena, "error warning", " "));
    else if (str_eq(option, "-m"))
        add_words(offer, framework_modules(arena));
    else if (str_eq(option, "--gpu"))
        add_capabilities(offer);
    else if (str_eq(option, "--os"))
        add_systems(offer);
    else if (str_eq(option, "--ignore"))
        add_findings(offer);
}

static void offer_operand(struct offer *offer)
{
    unsigned bit = offer->command->bit;
    if (str_eq(offer->command->name, "help")) {
        add_commands(offer);
        add(offer, "findings", "list the findings");
        add_findings(offer);
    } else if (bit == FOR_MATCH) {
        add_words(offer, framework_modules(offer->arena));
        add_words(offer, addon_names(offer->arena));
    } else if (bit == FOR_SCAN)
        offer->from_shell = "folders";
    else if (bit != FOR_UNDO)
        offer->from_shell = bit & (FOR_EXPLAIN | FOR_DIFF) ? "files" : "programs";
}

static void offer_after(struct offer *offer, const string_list *words, size_t at)
{
    size_t last = words->count - 1;
    unsigned bit = offer->command->bit;
    for (; at < last && !str_eq(words->items[at], "--") && (bit != FOR_RUN || words->items[at][0] == '-'); at++)
        at += option_takes_value(words->items[at]);
    bool has_options = at == last;
    if (at > last)
        offer_value(offer, words->items[last - 1]);
    else if (has_options && words->items[last][0] == '-')
        add_options(offer);
    else if (bit == FOR_RUN || (bit == FOR_FIX && !has_options))
        offer->from_shell = str_format(offer->arena, "command %zu", at + str_eq(words->items[at], "--"));
    else
        offer_operand(offer);
}

enum status command_complete(struct arena *arena, const string_list *words)
{
    const char *first = words->count ? words->items[0] : "";
    const struct command *named = words->count > 1 ? command_named(first) : NULL;
    struct offer offer = {.arena = arena,
                          .command = named ? named : command_named("check"),
                          .from_shell = "none",
                          .lines = buffer_new(arena)};
    if (words->count <= 1 && first[0] == '-')
        add(&offer, "--version", "");
    if (words->count <= 1 && first[0] != '-' && first[0] != '.' && !strchr(first, '/'))
        add_commands(&offer);
    else
        offer_after(&offer, words, named ? 1 : 0);
    return write_output(arena, NULL, str_format(arena, "%s\n%s", offer.from_shell, offer.lines.text));
}
