#include "base/version.h"
#include "cli/cli.h"

enum option_id {
    OPTION_MODULE,
    OPTION_PYTHON,
    OPTION_HOST,
    OPTION_SEARCH,
    OPTION_ROOT,
    OPTION_ENV_FILE,
    OPTION_DRIVER,
    OPTION_GPU,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_WHY,
    OPTION_PYTHON_VERSION,
    OPTION_CUDA,
    FIRST_FLAG, /* those from here on take no value */
    OPTION_REQUIRE_GPU = FIRST_FLAG,
    OPTION_JSON,
    OPTION_NO_SYMBOLS,
    OPTION_ALL,
    OPTION_ASK_PYTHON,
    OPTION_HELP,
};

enum { FOR_BOTH = FOR_CHECK | FOR_TREE, FOR_ALL = FOR_BOTH | FOR_MATCH };

static const struct option {
    const char *name;
    enum option_id id;
    unsigned commands;
} known_options[] = {
    {"-m", OPTION_MODULE, FOR_BOTH},
    {"--python", OPTION_PYTHON, FOR_ALL},
    {"--ask-python", OPTION_ASK_PYTHON, FOR_BOTH},
    {"--host", OPTION_HOST, FOR_BOTH},
    {"--search", OPTION_SEARCH, FOR_BOTH},
    {"--root", OPTION_ROOT, FOR_ALL},
    {"--env-file", OPTION_ENV_FILE, FOR_ALL},
    {"--driver", OPTION_DRIVER, FOR_ALL},
    {"--gpu", OPTION_GPU, FOR_ALL},
    {"--require-gpu", OPTION_REQUIRE_GPU, FOR_BOTH},
    {"--format", OPTION_FORMAT, FOR_ALL},
    {"--json", OPTION_JSON, FOR_ALL},
    {"--output", OPTION_OUTPUT, FOR_ALL},
    {"--why", OPTION_WHY, FOR_TREE},
    {"--python-version", OPTION_PYTHON_VERSION, FOR_MATCH},
    {"--cuda", OPTION_CUDA, FOR_MATCH},
    {"--all", OPTION_ALL, FOR_MATCH},
    {"--no-symbols", OPTION_NO_SYMBOLS, FOR_BOTH},
    {"--help", OPTION_HELP, FOR_ALL},
    {"-h", OPTION_HELP, FOR_ALL},
};

struct parser {
    struct arena *arena;
    enum command_bit command;
    struct options *options;
};

static void add_target(const struct parser *parser, const char *name, bool is_module)
{
    list_add(parser->arena, &parser->options->question.targets,
             NEW(parser->arena, struct named_target, name, is_module));
}

static enum status set_format(const struct parser *parser, const char *name)
{
    string_list names = str_words(parser->arena,
                                  parser->command == FOR_TREE    ? "text json markdown dot"
                                  : parser->command == FOR_MATCH ? "text json"
                                                                 : "text json markdown",
                                  " ");
    for (size_t i = 0; i < names.count; i++) {
        if (str_eq(names.items[i], name)) {
            parser->options->format = (enum format)i;
            return STATUS_FINE;
        }
    }
    return usage_error(parser->arena, "'%s' is not a format here; there are %s", name,
                       strings_phrase(parser->arena, &names, names.count));
}

/* A number below 300 is no driver's; it is most likely a CUDA version. */
static enum status set_driver(const struct parser *parser, const char *version)
{
    if (!version_is_valid(version) || !version_at_least(version, "300") || version_at_least(version, "1000")) {
        string_list near = driver_branches_near(parser->arena, version);
        return usage_error(parser->arena, "'%s' is not a driver version such as 535.104.05; did you mean %s?", version,
                           strings_join(parser->arena, &near, " or "));
    }
    parser->options->question.driver = version;
    return STATUS_FINE;
}

static enum status add_gpu(const struct parser *parser, const char *words)
{
    string_list nearest = {0};
    struct device *device = device_from_words(parser->arena, words, &nearest);
    if (!device)
        return usage_error(parser->arena,
                           "'%s' does not name one GPU that whyload knows; the nearest are %s. A compute capability "
                           "such as sm_86 always works",
                           words, strings_phrase(parser->arena, &nearest, 8));
    list_add(parser->arena, &parser->options->question.gpus, device);
    return STATUS_FINE;
}

static enum status set_version(const struct parser *parser, enum option_id id, const char *version)
{
    bool is_python = id == OPTION_PYTHON_VERSION;
    bool is_plausible =
        is_python ? strchr(version, '.') && version_in_range(version, "2-4") : version_in_range(version, "8-99");
    if (!version_is_valid(version) || !is_plausible)
        return usage_error(parser->arena, "'%s' is not a version of %s", version,
                           is_python ? "Python, such as 3.11" : "CUDA, such as 12.4");
    *(is_python ? &parser->options->setting.python : &parser->options->setting.cuda) =
        version_prefix(parser->arena, version, 2);
    return STATUS_FINE;
}

static const char **text_setting_of(struct options *options, enum option_id id)
{
    const char **settings[FIRST_FLAG] = {
        [OPTION_PYTHON] = &options->question.python,
        [OPTION_HOST] = &options->question.host_program,
        [OPTION_ROOT] = &options->root,
        [OPTION_ENV_FILE] = &options->env_file,

        [OPTION_OUTPUT] = &options->output,
        [OPTION_WHY] = &options->why,
    };
    return settings[id];
}

static enum status apply_value(const struct parser *parser, enum option_id id, const char *value)
{
    if (id == OPTION_FORMAT)
        return set_format(parser, value);
    if (id == OPTION_DRIVER)
        return set_driver(parser, value);
    if (id == OPTION_GPU)
        return add_gpu(parser, value);
    if (id == OPTION_PYTHON_VERSION || id == OPTION_CUDA)
        return set_version(parser, id, value);
    if (id == OPTION_MODULE)
        add_target(parser, value, true);
    else if (id == OPTION_SEARCH)
        list_add(parser->arena, &parser->options->question.search, value);
    else
        *text_setting_of(parser->options, id) = value;
    return STATUS_FINE;
}

static void apply_flag(struct options *options, enum option_id id)
{
    options->question.require_gpu |= id == OPTION_REQUIRE_GPU;
    options->question.skip_symbols |= id == OPTION_NO_SYMBOLS;
    options->question.asks_python |= id == OPTION_ASK_PYTHON;
    options->lists_all |= id == OPTION_ALL;
    options->wants_help |= id == OPTION_HELP;
    options->format = id == OPTION_JSON ? FORMAT_JSON : options->format;
}

static const struct option *find_option(const struct parser *parser, const char *name)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT(known_options); i++) {
        const struct option *option = &known_options[i];
        if (str_eq(option->name, name) && (option->commands & parser->command))
            return option;
        if (str_eq(option->name, name)) {
            usage_error(parser->arena, "%s is an option of `whyload %s`", name,
                        option->commands & FOR_CHECK  ? "check"
                        : option->commands & FOR_TREE ? "tree"
                                                      : "match");
            return NULL;
        }
        list_add(parser->arena, &names, option->name);
    }
    usage_error(parser->arena, "there is no option %s%s", name,
                strlen(name) > 2 ? suggestion(parser->arena, name, &names) : "");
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
    if (option->id >= FIRST_FLAG) {
        apply_flag(parser->options, option->id);
        return value ? usage_error(parser->arena, "%s takes no value", name) : STATUS_FINE;
    }
    if (!value && *at + 1 < words->count && !str_starts(words->items[*at + 1], "--"))
        value = words->items[++*at];
    return value && *value ? apply_value(parser, option->id, value)
                           : usage_error(parser->arena, "%s needs a value", name);
}

static enum status check_combination(const struct parser *parser)
{
    const struct question *question = &parser->options->question;
    bool has_file = false;
    bool has_module = false;
    EACH (target, &question->targets) {
        has_file |= !target->is_module;
        has_module |= target->is_module || str_ends(target->name, ".py");
    }
    if (question->asks_python && parser->options->root)
        return usage_error(parser->arena, "--ask-python runs the interpreter, and nothing under --root is ever run");
    if (question->host_program && !has_file)
        return usage_error(parser->arena, "--host needs a library to check");
    if (question->python && has_file && !has_module)
        return usage_error(
            parser->arena,
            "--python goes with -m or a .py file; to check a library as Python would open it, use --host");
    return STATUS_FINE;
}

enum status options_parse(struct arena *arena, enum command_bit command, const string_list *words,
                          struct options *options)
{
    struct parser parser = {arena, command, options};
    bool only_targets = false;
    for (size_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        if (only_targets || word[0] != '-' || !word[1])
            add_target(&parser, word, false);
        else if (str_eq(word, "--"))
            only_targets = true;
        else if (parse_option(&parser, words, &at) != STATUS_FINE)
            return STATUS_USAGE;
    }
    return options->wants_help || command == FOR_MATCH ? STATUS_FINE : check_combination(&parser);
}
