/* parse PARSER [ARGUMENT...] runs one parser on standard input, and prints its result as JSON for test_parsers.py. */
#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "base/table.h"
#include "base/version.h"
#include "formats/dotenv.h"
#include "formats/elf.h"
#include "formats/fatbin.h"
#include "formats/ld_cache.h"
#include "formats/modulefile.h"
#include "formats/notes.h"
#include "formats/offload_bundle.h"
#include "formats/pe/pe.h"
#include "formats/python/pep440.h"
#include "formats/python/record.h"
#include "formats/shebang.h"
#include "formats/shell.h"
#include "formats/shell_words.h"
#include "formats/text.h"
#include "formats/unit_file.h"
#include "formats/zip.h"
#include "report/commands.h"

#include <stdio.h>

static struct arena memory;
static struct arena *const arena = &memory;
static struct bytes input;
static const char *text; /* the input, up to its first NUL */
static char **arguments;

static struct bytes read_input(struct byte_source *source, uint64_t offset, uint64_t size)
{
    (void)source;
    return bytes_slice(input, offset, size);
}

static struct bytes peek_input(struct byte_source *source, uint64_t offset, uint8_t *block, size_t size)
{
    (void)block;
    return read_input(source, offset, size);
}

static struct byte_source *input_file(void)
{
    return NEW(arena, struct byte_source, .size = input.size, .read = read_input, .map = read_input,
               .peek = peek_input);
}

static struct json *string(const char *value)
{
    return json_string(arena, value);
}

static struct json *strings(string_list values)
{
    return json_strings(arena, &values);
}

static struct json *number(uint64_t value)
{
    return json_integer(arena, (long long)value);
}

static struct json *array_of(struct json *const *values)
{
    struct json *array = json_new(arena, JSON_ARRAY);
    while (*values)
        json_add(arena, array, NULL, *values++);
    return array;
}

#define ARRAY(...) array_of((struct json *[]){__VA_ARGS__, NULL})

/* The arguments, which are NAME=value, as a shell's variables. */
static struct map *variables(char **assignments)
{
    struct map *map = arena_alloc(arena, sizeof *map);
    for (; *assignments; assignments++)
        map_put(arena, map, str_until(arena, *assignments, "="),
                NEW(arena, struct shell_variable, .value = strchr(*assignments, '=') + 1));
    return map;
}

static struct json *parse_json(void)
{
    struct json *value = json_parse(arena, text);
    return value ? ARRAY(value) : string(NULL);
}

static struct json *parse_table(void)
{
    struct json *cells = ARRAY(NULL);
    table rows = table_parse(arena, text);
    EACH (row, &rows)
        json_add(arena, cells, NULL, string(row_get(row, arguments[0])));
    return cells;
}

static struct json *compare_versions(void)
{
    int order = version_compare(text, arguments[0]);
    return string(order < 0 ? "older" : order > 0 ? "newer" : "same");
}

static struct json *parse_range(void)
{
    return json_boolean(arena, version_in_range(arguments[0], text));
}

static struct json *parse_path(void)
{
    return ARRAY(string(path_folder(arena, text)), string(path_name(text)));
}

static struct json *fold_path(void)
{
    return string(path_fold(arena, text));
}

static struct json *quote_word(void)
{
    return string(escape_for_shell(arena, text));
}

static struct json *join_path(void)
{
    return string(path_join(arena, text, arguments[0]));
}

static struct json *path_under(void)
{
    const char *rest = path_below(text, arguments[0]);
    return ARRAY(string(rest ? rest : "outside"), string(path_key(arena, text)));
}

/* windows-action SHELL KIND SUBJECT VALUE... */
static struct json *write_action(void)
{
    static const char *const kinds[] = {
        [ACTION_PREPEND] = "prepend", [ACTION_SET] = "set",         [ACTION_MAKE_FOLDER] = "folder",
        [ACTION_LINK] = "copy",       [ACTION_SET_ASIDE] = "aside", [ACTION_RUN] = "run"};
    const struct facts facts = {
        .system = {.os = OS_WINDOWS, .shell = str_eq(arguments[0], "cmd") ? SHELL_CMD : SHELL_POWERSHELL}};
    size_t kind = 0;
    while (!str_eq(kinds[kind], arguments[1]))
        kind++;
    struct fix fix = {0};
    struct action *action = action_add(arena, &fix.actions, (enum action_kind)kind, arguments[2], NULL);
    for (char **value = arguments + 3; *value; value++)
        list_add(arena, &action->values, *value);
    return strings(commands_of_fix(&(struct report){.arena = arena, .facts = &facts}, &fix));
}

static struct json *decode_text(void)
{
    return string(text_decode(arena, input));
}

static struct json *parse_setting(void)
{
    return string(text_setting(arena, text, arguments[0]));
}

static struct json *parse_dotenv(void)
{
    return strings(dotenv_read(arena, input));
}

static struct json *parse_unit(void)
{
    string_list values = {0};
    unit_file_add_values(arena, input, "Environment", &values);
    return strings(unit_file_assignments(arena, &values));
}

static struct json *parse_shebang(void)
{
    const struct shebang *line = shebang_read(arena, input);
    return line ? ARRAY(string(line->interpreter), string(line->argument)) : string(NULL);
}

static struct json *parse_env_call(void)
{
    struct env_call call = env_call_read(arena, text);
    return ARRAY(string(call.command), strings(call.assignments), strings(call.unset),
                 json_boolean(arena, call.clears_environment));
}

static struct json *parse_specifiers(void)
{
    static const char *const fits[] = {[PEP440_FITS] = "fits",
                                       [PEP440_TOO_OLD] = "too old",
                                       [PEP440_TOO_NEW] = "too new",
                                       [PEP440_EXCLUDED] = "excluded",
                                       [PEP440_INVALID] = "invalid"};
    return string(fits[pep440_fit(arena, arguments[0], text)]);
}

static struct json *parse_record(void)
{
    struct json *found = ARRAY(NULL);
    struct record record = record_read(arena, input);
    EACH (row, &record.rows)
        json_add(arena, found, NULL, ARRAY(string(row->path), row->has_size ? number(row->size) : string(NULL)));
    return record.is_malformed ? string(NULL) : found;
}

static struct json *parse_modulefile(void)
{
    static const char *const verbs[] = {
        [MODULE_SET] = "set", [MODULE_PREPEND] = "prepend", [MODULE_APPEND] = "append", [MODULE_LOAD] = "load"};
    struct json *found = ARRAY(NULL);
    module_steps steps =
        modulefile_read(arena, text, str_eq(arguments[0], "lua"), "cuda/11.8", variables(arguments + 1));
    EACH (step, &steps)
        json_add(arena, found, NULL, ARRAY(string(verbs[step->verb]), string(step->variable), string(step->value)));
    return found;
}

static struct json *expand_word(void)
{
    return string(shell_expand(arena, variables(arguments), text, true));
}

/* A list of one command is shown as that command. */
static struct json *command_tree(const struct shell_command *command)
{
    static const char *const kinds[] = {
        [SHELL_SIMPLE] = "run", [SHELL_LIST] = "list", [SHELL_CHAIN] = "chain", [SHELL_NOT] = "not",
        [SHELL_IF] = "if",      [SHELL_FOR] = "for",   [SHELL_CASE] = "case",   [SHELL_FUNCTION] = "function",
        [SHELL_APART] = "apart"};
    bool only_wraps = command->kind == SHELL_LIST || command->kind == SHELL_CHAIN;
    if (only_wraps && command->parts.count == 1 && !command->words.count)
        return command_tree(command->parts.items[0]);
    struct json *tree = strings(command->words);
    if (command->kind == SHELL_SIMPLE)
        return tree;
    tree = ARRAY(string(kinds[command->kind]), tree);
    EACH (part, &command->parts)
        json_add(arena, tree, NULL, command_tree(part));
    return tree;
}

static struct json *parse_shell(void)
{
    return command_tree(shell_read(arena, text));
}

static struct json *parse_elf(void)
{
    static const char *const damage[] = {
        [ELF_TOO_SHORT] = "too short",     [ELF_BIG_ENDIAN] = "big-endian", [ELF_WRONG_TYPE] = "wrong type",
        [ELF_BAD_HEADERS] = "bad headers", [ELF_TRUNCATED] = "truncated",   [ELF_BAD_DYNAMIC] = "bad dynamic section"};
    const struct elf *elf = elf_read(arena, input_file());
    if (elf->damage != ELF_SOUND)
        return string(damage[elf->damage]);
    string_list needed = {0};
    EACH (dependency, &elf->dependencies)
        list_add(arena, &needed, dependency->name);
    return ARRAY(string(elf_machine_name(arena, elf)), string(elf->soname), strings(needed), string(elf->rpath),
                 string(elf->runpath));
}

static struct json *parse_bundles(void)
{
    struct bundle_walk walk = bundle_start(elf_read(arena, input_file()));
    string_list targets = {0};
    while (bundle_next(arena, &walk, &targets))
        continue;
    return array_of((struct json *[]){strings(targets), json_boolean(arena, !walk.obstacle), NULL});
}

static struct json *parse_fat_binary(void)
{
    string_list found = {0};
    struct fatbin_walk walk = {.source = input_file(), .end = input.size};
    struct fatbin_entry entry;
    while (fatbin_next(&walk, &entry))
        list_add(arena, &found,
                 str_format(arena, "%s%u%.1s", entry.is_ptx ? "ptx" : "", entry.architecture, &entry.variant));
    if (walk.damaged)
        list_add(arena, &found, "damaged");
    return strings(found);
}

static struct json *parse_ld_cache(void)
{
    struct json *found = ARRAY(NULL);
    struct ld_cache cache = ld_cache_read(input);
    uint32_t at = 0;
    for (uint32_t end = ld_cache_find(&cache, arguments[0], &at); at < end; at++)
        json_add(arena, found, NULL, string(ld_cache_at(&cache, at).path));
    return cache.valid ? found : string(NULL);
}

static struct json *parse_build_id(void)
{
    return string(notes_build_id(arena, notes_read(arena, input)));
}

static struct json *parse_pe(void)
{
    const struct pe *pe = pe_read(arena, input_file());
    return string(pe ? pe_machine_words(pe->machine) : NULL);
}

static struct json *parse_pe_contents(void)
{
    struct pe *pe = pe_read(arena, input_file());
    struct json *imports = ARRAY(NULL);
    if (!pe)
        return string(NULL);
    EACH (import, &pe_imports(pe)->dlls) {
        string_list symbols = {0};
        EACH (symbol, &import->symbols)
            list_add(arena, &symbols, pe_symbol_text(arena, symbol));
        json_add(arena, imports, NULL,
                 ARRAY(string(import->dll), json_boolean(arena, import->is_delayed), strings(symbols)));
    }
    string_list names = pe_export_names(pe);
    string_list found = {0};
    EACH (name, &names)
        if (pe_export(pe, name).rva)
            list_add(arena, &found, name);
    return ARRAY(string(pe->linker), imports, strings(found), string(pe_version(pe)->file),
                 string(pe_version(pe)->product_name));
}

static struct json *parse_zip(void)
{
    return strings(zip_names(arena, input_file()));
}

/* Steps on the lists a to z: "a+word" adds, "b=a" copies, "a<2" lowers the count and "a!2" truncates. */
static struct json *run_list_steps(void)
{
    string_list lists['z' - 'a' + 1] = {0};
    string_list steps = str_words(arena, text, " ");
    size_t moves = 0;
    EACH (step, &steps) {
        string_list *list = &lists[step[0] - 'a'];
        const char **before = list->items;
        if (step[1] == '+')
            list_add(arena, list, step + 2);
        else if (step[1] == '=')
            *list = lists[step[2] - 'a'];
        else if (step[1] == '<')
            list->count = (size_t)(step[2] - '0');
        else
            list_truncate(list, (size_t)(step[2] - '0'));
        moves += step[1] == '+' && list->items != before;
    }
    string_list contents = {0};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (lists[i].count)
            list_add(arena, &contents, strings_join(arena, &lists[i], ""));
    list_add(arena, &contents, str_format(arena, "arrays: %zu", moves));
    return strings(contents);
}

static const struct {
    const char *name;
    struct json *(*parse)(void);
} parsers[] = {
    {"json", parse_json},
    {"table", parse_table},
    {"version", compare_versions},
    {"range", parse_range},
    {"path", parse_path},
    {"fold", fold_path},
    {"join", join_path},
    {"below", path_under},
    {"windows-action", write_action},
    {"quote", quote_word},
    {"text", decode_text},
    {"setting", parse_setting},
    {"dotenv", parse_dotenv},
    {"unit", parse_unit},
    {"shebang", parse_shebang},
    {"env", parse_env_call},
    {"specifiers", parse_specifiers},
    {"record", parse_record},
    {"modulefile", parse_modulefile},
    {"word", expand_word},
    {"shell", parse_shell},
    {"elf", parse_elf},
    {"bundles", parse_bundles},
    {"fatbin", parse_fat_binary},
    {"ld_cache", parse_ld_cache},
    {"build_id", parse_build_id},
    {"pe", parse_pe},
    {"pe_contents", parse_pe_contents},
    {"zip", parse_zip},
    {"list", run_list_steps},
};

int main(int count, char **words)
{
    struct buffer in = buffer_new(arena);
    struct buffer out = buffer_new(arena);
    for (int byte = getchar(); byte != EOF; byte = getchar())
        buffer_add_char(&in, (char)byte);
    text = in.text;
    input = (struct bytes){.data = (const uint8_t *)in.text, .size = in.length};
    arguments = words + 2;
    for (size_t i = 0; i < COUNT(parsers); i++)
        if (count > 1 && str_eq(words[1], parsers[i].name))
            json_print_compact(&out, parsers[i].parse());
    int failed = !out.length || puts(out.text) < 0;
    arena_free(arena);
    return failed;
}
