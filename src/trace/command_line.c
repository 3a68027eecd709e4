#include "trace/command_line.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "collect/environment/launcher.h"
#include "formats/python/tree.h"
#include "host/command.h"
#include "host/find.h"
#include "trace/watch.h"

bool is_debugger_or_profiler(const char *name)
{
    return str_has_word("gdb gdbserver cuda-gdb lldb lldb-server rr strace ltrace valgrind perf py-spy ncu "
                        "nv-nsight-cu-cli nsys nvprof compute-sanitizer cuda-memcheck stap bpftrace",
                        name);
}

static const char *take_word(string_list *words)
{
    if (!words->count)
        return NULL;
    words->count--;
    return *words->items++;
}

static bool is_among(struct arena *arena, const char *word, const char *list)
{
    string_list words = str_words(arena, list, " ");
    return strings_have(&words, word);
}

static bool is_at_option(const string_list *words)
{
    return words->count && words->items[0][0] == '-';
}

static void take_assignments(struct inner_command *command)
{
    while (command->words.count && str_has(str_until(command->host->arena, command->words.items[0], "/"), "="))
        host_putenv(command->host, take_word(&command->words));
}

/* Returns whether a command follows. With -i or -s it goes to a shell, whose start-up files may set anything. */
static bool pass_sudo(struct inner_command *command)
{
    struct arena *arena = command->host->arena;
    while (is_at_option(&command->words)) {
        const char *option = take_word(&command->words);
        if (is_among(arena, option, "-i -s -l -v -e --login --shell --list --edit"))
            return false;
        if (is_among(arena, option, "-u -g -C -D -h -p -R -r -t -T -U --user --group --chdir --prompt"))
            take_word(&command->words);
    }
    launcher_enter(command->host, "sudo");
    take_assignments(command);
    return true;
}

static bool pass_env(struct inner_command *command)
{
    while (is_at_option(&command->words)) {
        const char *option = take_word(&command->words);
        if (is_among(command->host->arena, option, "- -i --ignore-environment"))
            command->host->environment = (string_list){0};
        else if (str_eq(option, "-u") && command->words.count)
            host_setenv(command->host, take_word(&command->words), NULL);
        else if (!str_eq(option, "--"))
            return false;
    }
    take_assignments(command);
    return true;
}

static bool is_program(struct host *host, const char *word)
{
    const char *path = strchr(word, '/') ? word : host_which(host, word);
    return path && host_is_file(host, path) && host_allows(host, path, ACCESS_EXECUTE);
}

/* Each tool has options of its own, so the command is taken to start at the first program that is no option's value. */
static bool pass_tool(struct inner_command *command, const char *tool)
{
    struct arena *arena = command->host->arena;
    string_list *words = &command->words;
    list_add(arena, &command->tools, tool);
    if (is_among(arena, path_name(tool), "perf nsys rr py-spy") && !is_at_option(words))
        take_word(words);
    bool has_divider = strings_have(words, "--") || strings_have(words, "--args");
    while (words->count && (has_divider || !is_program(command->host, words->items[0]))) {
        const char *word = take_word(words);
        has_divider &= !is_among(arena, word, "-- --args");
        if (!has_divider && is_among(arena, word, "-o -e -ex -x -p -u -E -k --output --set"))
            take_word(words);
    }
    return true;
}

static void read_python(struct inner_command *command)
{
    struct arena *arena = command->host->arena;
    string_list words = command->words;
    command->python = take_word(&words);
    while (is_at_option(&words) && !is_among(arena, words.items[0], "-c -m"))
        if (is_among(arena, take_word(&words), "-W -X"))
            take_word(&words);
    const char *first = take_word(&words);
    const char *value = take_word(&words);
    string_list modules = py_imported_names(arena, str_eq(first, "-c") && value ? value : "");
    EACH (module, &modules)
        strings_add_once(arena, &command->modules, module);
    if (str_eq(first, "-m") && value)
        list_add(arena, &command->modules, value);
    command->script = str_ends(first, ".py") ? first : NULL;
}

struct inner_command inner_command_read(const struct host *host, const string_list *words)
{
    struct inner_command command = {.words = *words, .host = host_fork(host)};
    while (command.words.count) {
        const char *name = path_name(command.words.items[0]);
        if (host_is_windows(host))
            name = case_fold(host->arena, path_name(path_with_slashes(host->arena, host_absolute(host, name))));
        if (str_starts(name, "python") || (host_is_windows(host) && str_eq(name, "py.exe")))
            read_python(&command);
        if (!str_eq(name, "sudo") && !str_eq(name, "env") && !is_debugger_or_profiler(name))
            break;
        const char *wrapper = take_word(&command.words);
        if (!(str_eq(name, "sudo")  ? pass_sudo(&command)
              : str_eq(name, "env") ? pass_env(&command)
                                    : pass_tool(&command, wrapper)))
            command.words.count = 0;
    }
    return command;
}
