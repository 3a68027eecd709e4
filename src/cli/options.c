#include "cli/cli.h"
#include "facts/stated.h"
#include "host/own.h"

#include <stddef.h>

enum option_kind {
    OPTION_FLAG, /* these three go straight into a member of struct options */
    OPTION_TEXT,
    OPTION_LIST,
    OPTION_JSON,
    OPTION_MODULE,
    OPTION_DRIVER,
    OPTION_GPU,
    OPTION_OS,
    OPTION_FORMAT,
    OPTION_PYTHON_VERSION,
    OPTION_CUDA,
};

enum {
    FOR_TARGETS = FOR_CHECK | FOR_TREE | FOR_FIX | FOR_ENV | FOR_SNAPSHOT,
    FOR_SITUATIONS = FOR_TARGETS | FOR_MATCH | FOR_SCAN | FOR_EXPLAIN,
    FOR_FINDINGS = FOR_CHECK | FOR_TREE | FOR_RUN | FOR_EXPLAIN | FOR_SCAN,
    FOR_REPORTS = FOR_FINDINGS | FOR_MATCH | FOR_DIFF | FOR_FIX | FOR_UNDO,
    FOR_ALL = FOR_SITUATIONS | FOR_REPORTS,
};

#define MEMBER(name) offsetof(struct options, name)

static const struct option {
    const char *name;
    unsigned commands;
    enum option_kind kind;
    size_t member;
    const char *not_on_windows; /* why it has no meaning there, or null */
} known_options[] = {
    {.name = "-m", .commands = FOR_TARGETS | FOR_EXPLAIN, .kind = OPTION_MODULE},
    {.name = "--python", .commands = FOR_SITUATIONS, .kind = OPTION_TEXT, .member = MEMBER(request.python)},
    {.name = "--ask-python", .commands = FOR_TARGETS, .kind = OPTION_FLAG, .member = MEMBER(request.asks_python)},
    {.name = "--host", .commands = FOR_TARGETS, .kind = OPTION_TEXT, .member = MEMBER(request.host_program)},
    {.name = "--search", .commands = FOR_TARGETS | FOR_FINDINGS, .kind = OPTION_LIST, .member = MEMBER(request.search)},
    {.name = "--root", .commands = FOR_SITUATIONS, .kind = OPTION_TEXT, .member = MEMBER(root)},
    {.name = "--env-file", .commands = FOR_SITUATIONS, .kind = OPTION_TEXT, .member = MEMBER(env_file)},
    {.name = "--as",
     .commands = FOR_SITUATIONS,
     .kind = OPTION_TEXT,
     .member = MEMBER(launcher),
     .not_on_windows = "its launchers, such as sudo and cron, are those of Unix"},
    {.name = "--pid",
     .commands = FOR_SITUATIONS,
     .kind = OPTION_TEXT,
     .member = MEMBER(pid),
     .not_on_windows = "run whyload from that program instead, or give its variables with --env-file"},
    {.name = "--snapshot", .commands = FOR_CHECK, .kind = OPTION_TEXT, .member = MEMBER(snapshot)},
    {.name = "--driver", .commands = FOR_SITUATIONS | FOR_RUN, .kind = OPTION_DRIVER},
    {.name = "--gpu", .commands = FOR_SITUATIONS | FOR_RUN, .kind = OPTION_GPU},
    {.name = "--os", .commands = FOR_EXPLAIN | FOR_MATCH, .kind = OPTION_OS},
    {.name = "--require-gpu",
     .commands = FOR_TARGETS | FOR_FINDINGS,
     .kind = OPTION_FLAG,
     .member = MEMBER(request.require_gpu)},
    {.name = "--no-symbols",
     .commands = FOR_TARGETS | FOR_SCAN,
     .kind = OPTION_FLAG,
     .member = MEMBER(request.skip_symbols)},
    {.name = "--format", .commands = FOR_ALL, .kind = OPTION_FORMAT},
    {.name = "--json", .commands = FOR_REPORTS | FOR_SNAPSHOT, .kind = OPTION_JSON},
    {.name = "--output", .commands = FOR_ALL, .kind = OPTION_TEXT, .member = MEMBER(output)},
    {.name = "--why", .commands = FOR_TREE, .kind = OPTION_TEXT, .member = MEMBER(why)},
    {.name = "--python-version", .commands = FOR_MATCH, .kind = OPTION_PYTHON_VERSION},
    {.name = "--cuda", .commands = FOR_MATCH, .kind = OPTION_CUDA},
    {.name = "--torch", .commands = FOR_MATCH, .kind = OPTION_TEXT, .member = MEMBER(torch)},
    {.name = "--all", .commands = FOR_MATCH, .kind = OPTION_FLAG, .member = MEMBER(lists_all)},
    {.name = "--watch-all",
     .commands = FOR_RUN,
     .kind = OPTION_FLAG,
     .member = MEMBER(watches_all),
     .not_on_windows = "nothing is traced there"},
    {.name = "--here", .commands = FOR_EXPLAIN, .kind = OPTION_FLAG, .member = MEMBER(joins_here)},
    {.name = "--redact", .commands = FOR_SNAPSHOT, .kind = OPTION_FLAG, .member = MEMBER(redacts)},
    {.name = "--yes", .commands = FOR_FIX | FOR_UNDO, .kind = OPTION_FLAG, .member = MEMBER(says_yes)},
    {.name = "--dry-run", .commands = FOR_FIX | FOR_UNDO, .kind = OPTION_FLAG, .member = MEMBER(is_dry_run)},
    {.name = "--system",
     .commands = FOR_FIX | FOR_UNDO,
     .kind = OPTION_FLAG,
     .member = MEMBER(changes_system),
     .not_on_windows = "it changes the settings of Linux's loader"},
    {.name = "--install", .commands = FOR_FIX, .kind = OPTION_FLAG, .member = MEMBER(installs)},
    {.name = "--kernel",
     .commands = FOR_FIX,
     .kind = OPTION_TEXT,
     .member = MEMBER(kernel),
     .not_on_windows = "name the kernel's Python with --python; a repair holds for all its kernels"},
    {.name = "--unit",
     .commands = FOR_FIX,
     .kind = OPTION_TEXT,
     .member = MEMBER(unit),
     .not_on_windows = "there is no systemd"},
    {.name = "--list", .commands = FOR_UNDO, .kind = OPTION_FLAG, .member = MEMBER(lists_repairs)},
    {.name = "--forget", .commands = FOR_UNDO, .kind = OPTION_FLAG, .member = MEMBER(forgets)},
    {.name = "--jobs", .commands = FOR_SCAN, .kind = OPTION_TEXT, .member = MEMBER(jobs)},
    {.name = "--ignore", .commands = FOR_SCAN, .kind = OPTION_LIST, .member = MEMBER(ignored)},
    {.name = "--fail-on", .commands = FOR_SCAN, .kind = OPTION_TEXT, .member = MEMBER(fail_on)},
    {.name = "--help", .commands = FOR_ALL, .kind = OPTION_FLAG, .member = MEMBER(wants_help)},
    {.name = "-h", .commands = FOR_ALL, .kind = OPTION_FLAG, .member = MEMBER(wants_help)},
};

static const struct {
    const char *name;
    unsigned commands;
} formats[] = {
    [FORMAT_TEXT] = {.name = "text", .commands = FOR_REPORTS},
    [FORMAT_JSON] = {.name = "json", .commands = FOR_REPORTS | FOR_SNAPSHOT},
    [FORMAT_MARKDOWN] = {.name = "markdown", .commands = FOR_FINDINGS | FOR_DIFF},
    [FORMAT_DOCKERFILE] = {.name = "dockerfile", .commands = FOR_CHECK | FOR_EXPLAIN},
    [FORMAT_DOT] = {.name = "dot", .commands = FOR_TREE},
    [FORMAT_DOTENV] = {.name = "dotenv", .commands = FOR_ENV},
    [FORMAT_SH] = {.name = "sh", .commands = FOR_ENV},
    [FORMAT_SYSTEMD] = {.name = "systemd", .commands = FOR_ENV},
    [FORMAT_JUPYTER] = {.name = "jupyter", .commands = FOR_ENV},
};

struct parser {
    struct arena *arena;
    enum command_bit command;
    struct options *options;
};

static void add_target(const struct parser *parser, const char *name, bool is_module)
{
    list_add(parser->arena, &parser->options->request.targets,
             NEW(parser->arena, struct named_target, .name = name, .is_module = is_module));
}

string_list option_names(struct arena *arena, unsigned command)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT(known_options); i++)
        if (known_options[i].commands & command)
            list_add(arena, &names, known_options[i].name);
    return names;
}

bool option_is_refused_on_windows(const char *name)
{
    for (size_t i = 0; i < COUNT(known_options); i++)
        if (str_eq(known_options[i].name, name))
            return known_options[i].not_on_windows != NULL;
    return false;
}

bool option_takes_value(const char *name)
{
    for (size_t i = 0; i < COUNT(known_options); i++)
        if (str_eq(known_options[i].name, name))
            return known_options[i].kind != OPTION_FLAG && known_options[i].kind != OPTION_JSON;
    return false;
}

string_list format_names(struct arena *arena, unsigned command)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT(formats); i++)
        if (formats[i].commands & command)
            list_add(arena, &names, formats[i].name);
    return names;
}

static enum status set_format(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if ((formats[i].commands & parser->command) && str_eq(formats[i].name, name)) {
            parser->options->format = (enum format)i;
            return STATUS_FINE;
        }
    string_list names = format_names(parser->arena, parser->command);
    return usage_error(parser->arena, "'%s' is not a format here; there are %s", name,
                       strings_phrase(parser->arena, &names, names.count));
}

static enum status unless_mistaken(const struct parser *parser, const char *mistake)
{
    return mistake ? usage_error(parser->arena, "%s", mistake) : STATUS_FINE;
}

static enum status apply(const struct parser *parser, const struct option *option, const char *value)
{
    struct options *options = parser->options;
    void *member = (char *)options + option->member;
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)member = true;
        break;
    case OPTION_TEXT:
        *(const char **)member = value;
        break;
    case OPTION_LIST:
        list_add(parser->arena, (string_list *)member, value);
        break;
    case OPTION_MODULE:
        add_target(parser, value, true);
        break;
    case OPTION_JSON:
        return set_format(parser, "json");
    case OPTION_FORMAT:
        return set_format(parser, value);
    case OPTION_DRIVER:
        return unless_mistaken(parser, stated_driver(parser->arena, value, &options->request.driver));
    case OPTION_GPU:
        return unless_mistaken(parser,
                               stated_gpu(parser->arena, value, &options->request.gpus, &options->request.amd_gpus));
    case OPTION_OS:
        return unless_mistaken(parser, stated_os(parser->arena, value, &options->request.os));
    case OPTION_PYTHON_VERSION:
        return unless_mistaken(parser, stated_python(parser->arena, value, &options->platform));
    case OPTION_CUDA:
        return unless_mistaken(parser, stated_cuda(parser->arena, value, &options->platform));
    }
    return STATUS_FINE;
}

static const struct option *find_option(const struct parser *parser, const char *name)
{
    for (size_t i = 0; i < COUNT(known_options); i++) {
        const struct option *option = &known_options[i];
        if (str_eq(option->name, name) && (option->commands & parser->command))
            return option;
        if (str_eq(option->name, name)) {
            usage_error(parser->arena, "%s is an option of `whyload %s`", name,
                        command_names(parser->arena, option->commands).items[0]);
            return NULL;
        }
    }
    string_list names = option_names(parser->arena, parser->command);
    if (parser->command == FOR_CHECK && !str_eq(name, "--version")) /* "check" may be omitted */
        list_add(parser->arena, &names, "--version");
    const char *hint = strlen(name) > 2 ? suggestion(parser->arena, name, &names) : "";
    usage_error(parser->arena, "there is no option %s%s", name,
                *hint ? hint
                      : str_format(parser->arena, "; `whyload %s --help` lists them",
                                   command_names(parser->arena, parser->command).items[0]));
    return NULL;
}

/* Moves *at past a value that is a word of its own. */
static enum status parse_option(const struct parser *parser, const string_list *words, size_t *at)
{
    const char *word = words->items[*at];
    bool is_long = str_starts(word, "--");
    const char *name = is_long ? str_until(parser->arena, word, "=") : str_copy(parser->arena, word, 2);
    const char *value = word[strlen(name)] ? word + strlen(name) + is_long : NULL;
    const struct option *option = find_option(parser, !is_long && !str_eq(name, "-m") ? word : name);
    if (!option)
        return STATUS_USAGE;
    if (option->not_on_windows)
        parser->options->refusal_on_windows =
            str_format(parser->arena, "%s has no meaning on Windows: %s", name, option->not_on_windows);
    if (!option_takes_value(option->name))
        return value ? usage_error(parser->arena, "%s takes no value", name) : apply(parser, option, NULL);
    if (!value && *at + 1 < words->count && !str_starts(words->items[*at + 1], "--"))
        value = words->items[++*at];
    return value && *value ? apply(parser, option, value) : usage_error(parser->arena, "%s needs a value", name);
}

static enum status check_combination(const struct parser *parser)
{
    const struct analysis_request *request = &parser->options->request;
    bool has_file = false;
    bool has_module = false;
    EACH (target, &request->targets) {
        has_file |= !target->is_module;
        has_module |= target->is_module || str_ends(target->name, ".py");
    }
    if (request->asks_python && parser->options->root)
        return usage_error(parser->arena, "--ask-python runs the interpreter, and nothing under --root is ever run");
    if (request->host_program && !has_file)
        return usage_error(parser->arena, "--host needs a library to check");
    if (request->python && has_file && !has_module)
        return usage_error(
            parser->arena,
            "--python goes with -m or a .py file; to check a library as Python would open it, use --host");
    return STATUS_FINE;
}

enum status options_parse(struct arena *arena, enum command_bit command, const string_list *words,
                          struct options *options)
{
    struct parser parser = {.arena = arena, .command = command, .options = options};
    bool only_targets = false;
    for (size_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        bool is_plain = only_targets || word[0] != '-' || !word[1];
        if (is_plain && (command == FOR_RUN || (command == FOR_FIX && only_targets))) {
            options->command = (string_list){.items = words->items + at, .count = words->count - at};
            break;
        }
        if (is_plain)
            add_target(&parser, word, false);
        else if (str_eq(word, "--"))
            only_targets = true;
        else if (parse_option(&parser, words, &at) != STATUS_FINE)
            return STATUS_USAGE;
    }
    if (options->format == FORMAT_SYSTEMD || (options->format == FORMAT_DOCKERFILE && command != FOR_EXPLAIN))
        options->refusal_on_windows = str_format(
            arena, "--format %s has no meaning on Windows: what it writes is for Linux", formats[options->format].name);
    if (options->refusal_on_windows && own_os == OS_WINDOWS)
        return usage_error(arena, "%s", options->refusal_on_windows);
    return options->wants_help || !(command & FOR_TARGETS) ? STATUS_FINE : check_combination(&parser);
}
