#include "collect/environment/shell.h"

#include "base/limit.h"
#include "base/path.h"
#include "collect/environment/modules.h"
#include "facts/variables.h"
#include "formats/shell_tokens.h"
#include "formats/text.h"
#include "host/file.h"
#include "host/folder.h"

enum { MOST_ARGUMENTS = 3 };

static enum truth run(struct shell *shell, const struct shell_command *command);

static const char *expand(const struct shell *shell, const char *word)
{
    return shell_expand(shell->arena, &shell->variables, word, false);
}

bool shell_is_assignment(const char *word)
{
    size_t length = shell_name_length(word);
    return length && (word[length] == '=' || str_starts(word + length, "+="));
}

static void assign(struct shell *shell, const char *word)
{
    struct arena *arena = shell->arena;
    const char *name = str_copy(arena, word, shell_name_length(word));
    const char *written = strchr(word, '=') + 1;
    if (word[strlen(name)] == '+')
        written = str_format(arena, "${%s}%s", name, written);
    const char *value = *written == '(' ? SHELL_UNSEEN : shell_expand(arena, &shell->variables, written, true);
    const char *old = shell_value(&shell->variables, name);
    /* A single value that we inherited is most likely this line's own work. */
    bool holds_old = old && *old && str_has(value, old) && (variable_is_list(name) || !str_eq(value, old));
    bool keeps_old = str_has(written, name) || !shell_is_seen(value) || holds_old;
    shell_assign(shell, name, value, !keeps_old);
}

static void note_unread_code(struct shell *shell)
{
    if (!shell->unread_code)
        shell->unread_code = str_format(shell->arena, "%s line %zu", shell->file, shell->line);
}

/* zsh prints a list as `export -T PATH path=( /a /b )`. */
static void assign_tied(struct shell *shell, const char *name, const char *array)
{
    const char *open = strchr(array, '(');
    const char *inside = open ? str_format(shell->arena, ": %s", open + 1) : "";
    struct shell_lexer lexer = {.arena = shell->arena, .at = inside, .counted = inside};
    string_list entries = {0};
    shell_next_token(&lexer);
    for (struct shell_token token = shell_next_token(&lexer); !token.is_sign; token = shell_next_token(&lexer))
        list_add(shell->arena, &entries, expand(shell, token.text));
    if (open)
        shell_assign(shell, name, strings_join(shell->arena, &entries, ":"), true);
}

/* export, declare and their like. */
static void declare(struct shell *shell, const string_list *words, bool exports)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = shell_is_assignment(words->items[i]) ? words->items[i] : expand(shell, words->items[i]);
        exports = *word == '-' ? !strpbrk(word, "nf") && (exports || strchr(word, 'x')) : exports;
        if (!shell_is_seen(word) && !shell_is_assignment(word)) /* export $(cat file) */
            note_unread_code(shell);
        if (i > 2 && *words->items[i - 2] == '-' && strchr(words->items[i - 2], 'T'))
            assign_tied(shell, words->items[i - 1], word);
        else if (shell_is_assignment(word))
            assign(shell, word);
        if (shell_name_length(word) && (exports || strings_have(words, "-n")))
            (exports ? shell_export : shell_unexport)(shell, str_copy(shell->arena, word, shell_name_length(word)));
    }
}

static enum truth call(struct shell *shell, const struct shell_command *body, const string_list *words)
{
    static const char *const names[MOST_ARGUMENTS] = {"1", "2", "3"};
    const char *saved[MOST_ARGUMENTS];
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        saved[i] = shell_value(&shell->variables, names[i]);
        shell_define(shell, names[i], i + 1 < words->count ? words->items[i + 1] : NULL);
    }
    size_t return_line = shell->return_line;
    run(shell, body);
    shell->returns = false;
    shell->return_line = return_line;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        shell_define(shell, names[i], saved[i]);
    return TRUTH_UNSEEN;
}

static enum truth run_builtin(struct shell *shell, const char *name, const string_list *words)
{
    const char *first = words->count > 1 ? words->items[1] : "";
    if (str_eq(name, "return") || str_eq(name, "exit")) {
        shell->returns = !shell->in_doubt;
        shell->return_line = shell->returns ? shell->line : shell->return_line;
    } else if (str_eq(name, ".") || str_eq(name, "source")) {
        if (!shell_source(shell, first) && (!shell_is_seen(first) || shell->is_strict))
            note_unread_code(shell);
    } else if (str_eq(name, "unset") && !str_eq(first, "-f")) {
        for (size_t i = 1; i < words->count; i++)
            shell_assign(shell, words->items[i], NULL, true);
    } else if (str_eq(name, "set") && (str_eq(first + !!*first, "a") || strings_have(words, "allexport"))) {
        shell->exports_all = *first == '-';
    } else if (str_eq(name, "module") || str_eq(name, "ml")) {
        modules_obey(shell, words);
        if (shell->is_strict && !shell->module_path)
            note_unread_code(shell);
    } else if (str_eq(name, "eval") || str_eq(first, "activate") || str_eq(name, "spack")) {
        note_unread_code(shell);
    }
    return str_eq(name, "false") ? TRUTH_NO : str_eq(name, "true") || str_eq(name, ":") ? TRUTH_YES : TRUTH_UNSEEN;
}

static enum truth run_simple(struct shell *shell, const string_list *words)
{
    if (!words->count || (shell_is_assignment(words->items[0]) && shell_is_assignment(list_last(words)))) {
        EACH (word, words)
            if (shell_is_assignment(word))
                assign(shell, word);
        return TRUTH_YES;
    }
    const char *name = words->items[0];
    if (str_eq(name, "[") || str_eq(name, "[[") || str_eq(name, "test"))
        return shell_test(shell, words);
    if (str_eq(name, "export") || str_eq(name, "declare") || str_eq(name, "typeset") || str_eq(name, "readonly")) {
        declare(shell, words, str_eq(name, "export"));
        return TRUTH_YES;
    }
    string_list expanded = {0};
    EACH (word, words)
        list_add(shell->arena, &expanded, expand(shell, word));
    const struct shell_command *function = map_get(&shell->functions, name);
    return function && !str_eq(name, "module") ? call(shell, function, &expanded) : run_builtin(shell, name, &expanded);
}

/* `A = b`, `A =b` and `A= b`, exported or not, as other languages would read them. Empty for any other command. */
static string_list without_spaces(struct arena *arena, const string_list *words)
{
    size_t at = words->count && str_eq(words->items[0], "export");
    if (words->count < at + 2 || words->count > at + 3)
        return (string_list){0};
    const char *name = words->items[at];
    const char *sign = name + shell_name_length(name);
    const char *next = words->items[at + 1];
    bool has_two = words->count == at + 2;
    bool is_parted = *sign ? has_two && str_eq(sign, "=") && !shell_is_assignment(next)
                           : *next == '=' && has_two == (next[1] != '\0');
    if (sign == name || !is_parted)
        return (string_list){0};
    string_list joined = str_words(arena, at ? "export" : "", " ");
    list_add(arena, &joined,
             strings_join(arena, &(string_list){.items = words->items + at, .count = words->count - at}, ""));
    return joined;
}

static enum truth run_as_written(struct shell *shell, const string_list *words)
{
    string_list meant = shell->is_supposed ? (string_list){0} : without_spaces(shell->arena, words);
    bool matters = meant.count && variable_bears_on_loading(str_until(shell->arena, list_last(&meant), "="));
    struct shell *supposed = matters ? shell_suppose(shell) : NULL;
    if (supposed)
        run_simple(supposed, &meant);
    enum truth truth = run_simple(shell, words);
    if (supposed)
        shell_note_misread(shell, supposed, "a shell trips on the space beside the `=`; take that out");
    return truth;
}

/* A command that may or may not run is treated as run, and marked as unsure. */
static enum truth run_if(struct shell *shell, const struct shell_command *command, enum truth condition)
{
    bool in_doubt = shell->in_doubt;
    shell->in_doubt |= condition == TRUTH_UNSEEN;
    enum truth truth = condition == TRUTH_NO ? TRUTH_UNSEEN : run(shell, command);
    shell->in_doubt = in_doubt;
    return truth;
}

static enum truth run_chain(struct shell *shell, const struct shell_command *chain)
{
    enum truth truth = run(shell, chain->parts.items[0]);
    for (size_t i = 1; i < chain->parts.count; i++) {
        bool needs_both = str_eq(chain->words.items[i - 1], "&&");
        truth =
            truth_join(truth, run_if(shell, chain->parts.items[i], needs_both ? truth : truth_not(truth)), needs_both);
    }
    return truth;
}

/* Returns whether the branches after it are still open. */
static enum truth run_branch(struct shell *shell, const struct shell_command *branch, enum truth open, enum truth holds)
{
    run_if(shell, branch, truth_join(open, holds, true));
    return truth_join(open, truth_not(holds), true);
}

static void run_branches(struct shell *shell, const struct shell_command *command)
{
    enum truth open = TRUTH_YES;
    size_t at = 0;
    for (; at + 1 < command->parts.count; at += 2)
        open = run_branch(shell, command->parts.items[at + 1], open, run_if(shell, command->parts.items[at], open));
    if (at < command->parts.count)
        run_if(shell, command->parts.items[at], open);
}

static void run_case(struct shell *shell, const struct shell_command *command)
{
    const char *text = expand(shell, command->words.items[0]);
    enum truth open = TRUTH_YES;
    EACH (arm, &command->parts) {
        enum truth holds = TRUTH_NO;
        EACH (pattern, &arm->words)
            holds = truth_join(holds, shell_matches(shell, text, pattern), false);
        open = run_branch(shell, arm, open, holds);
    }
}

static void run_for(struct shell *shell, const struct shell_command *command)
{
    for (size_t i = 1; i < command->words.count; i++) {
        const char *word = expand(shell, command->words.items[i]);
        string_list values =
            strpbrk(word, "*?") ? host_glob(shell->host, word) : (string_list){.items = &word, .count = 1};
        EACH (value, &values) {
            shell_define(shell, command->words.items[0], value);
            run(shell, command->parts.items[0]);
        }
    }
}

static enum truth run_kind(struct shell *shell, const struct shell_command *command)
{
    enum truth truth = TRUTH_UNSEEN;
    switch (command->kind) {
    case SHELL_SIMPLE:
        return run_as_written(shell, &command->words);
    case SHELL_CHAIN:
        return run_chain(shell, command);
    case SHELL_NOT:
        return truth_not(run(shell, command->parts.items[0]));
    case SHELL_LIST:
        EACH (part, &command->parts)
            truth = run(shell, part);
        break;
    case SHELL_IF:
        run_branches(shell, command);
        break;
    case SHELL_FOR:
        run_for(shell, command);
        break;
    case SHELL_CASE:
        run_case(shell, command);
        break;
    case SHELL_FUNCTION:
        map_put(shell->arena, &shell->functions, command->words.items[0],
                NEW(shell->arena, struct shell_command, .kind = SHELL_LIST, .parts = command->parts));
        break;
    case SHELL_APART:
        if (shell->is_strict && command->is_loop)
            note_unread_code(shell);
        break;
    }
    return truth;
}

static enum truth run(struct shell *shell, const struct shell_command *command)
{
    if (shell->returns)
        return TRUTH_UNSEEN;
    shell->memory_before = shell->depth ? shell->memory_before : shell->arena->size;
    if (limit_reached(LIMIT_SHELL_CALLS, shell->depth) || limit_reached(LIMIT_SHELL_COMMANDS, shell->steps++) ||
        limit_reached(LIMIT_SHELL_SETTERS, shell->setters.count) ||
        limit_reached(LIMIT_SHELL_MEGABYTES, (shell->arena->size - shell->memory_before) >> 20)) {
        note_unread_code(shell);
        return TRUTH_UNSEEN;
    }
    shell->line = command->line ? command->line : shell->line;
    shell->depth++;
    enum truth truth = run_kind(shell, command);
    shell->depth--;
    return truth;
}

void shell_run(struct shell *shell, const struct shell_command *command)
{
    run(shell, command);
}

/* Editors on Windows save files in ways that a shell misreads. What the user meant is then recorded as evidence. */
static void run_file(struct shell *shell, struct bytes file)
{
    const char *flaw = shell->is_supposed ? NULL : text_windows_flaw(file);
    const char *meant = flaw ? text_decode(shell->arena, file) : NULL;
    struct shell *supposed = meant ? shell_suppose(shell) : NULL;
    if (supposed)
        run(supposed, shell_read(shell->arena, meant));
    run(shell, shell_read(shell->arena, (const char *)file.data));
    if (supposed)
        shell_note_misread(
            shell, supposed,
            str_format(shell->arena, "a shell trips on the %s of %s; dos2unix repairs that", flaw, shell->file));
}

bool shell_source(struct shell *shell, const char *path)
{
    struct bytes text = host_read_bytes(shell->host, path);
    if (!text.data)
        return false;
    strings_add_once(shell->arena, &shell->files_read, path);
    if (modules_start(shell, path) || str_has(path_name(path), "completion"))
        return true;
    const char *file = shell->file;
    size_t return_line = shell->return_line;
    shell->file = path;
    run_file(shell, text);
    shell->returns = false;
    shell->file = file;
    shell->return_line = shell->depth ? return_line : shell->return_line;
    return true;
}
