/* A module or a script, with the interpreter that is to import it. */
#include "collect/target.h"
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/caller.h"
#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "collect/python/launcher.h"
#include "collect/python/windows.h"
#include "facts/release_match.h"
#include "formats/python/tree.h"
#include "formats/shebang.h"
#include "formats/text.h"
#include "host/command.h"

#include <ctype.h>

/* Or several, with commas, which are then imported in that order. */
static bool is_module_name(const char *name)
{
    if (strlen(name) > PYTHON_LONGEST_NAME)
        return false;
    bool at_start = true;
    for (; *name; name++) {
        unsigned char letter = (unsigned char)*name;
        if (!(isalpha(letter) || letter == '_' || letter > 127 ||
              (!at_start && (isdigit(letter) || strchr(".,", letter)))))
            return false;
        at_start = letter == '.' || letter == ',';
    }
    return !at_start;
}

static void cannot_tell(struct arena *arena, struct resolved_target *resolved, const char *what)
{
    const char *code = resolved->script
                           ? "import sys; print(sys.path)"
                           : str_format(arena, "import %s as module; print(module)", resolved->facts.label);
    list_add(arena, &resolved->facts.unknowns, unknown_to_python(arena, what, resolved->facts.python->program, code));
}

static void find_framework(struct collector *collector, struct resolved_target *resolved, const char *module)
{
    struct arena *arena = collector->arena;
    struct target *facts = &resolved->facts;
    const char *title = framework_title(module);
    const char *package = python_find_module(collector->host, facts->python, module);
    resolved->installation = package ? framework_reader(module)(collector->host, facts->python, package) : NULL;
    facts->module_missing = !package;
    resolved->follows_imports = !package || (resolved->installation && !resolved->installation->load);
    if (resolved->installation) {
        resolved->installation->facts.module = module;
        facts->framework = &resolved->installation->facts;
        const char *inner = strchr(facts->label, '.');
        if (inner && !python_locate(collector->host, facts->python, &(string_list){.items = &package, .count = 1},
                                    str_until(arena, inner + 1, "."))
                          .kind)
            cannot_tell(arena, resolved,
                        str_format(arena, "whether %s exists: no file holds it, but %s makes modules in its code",
                                   facts->label, title));
        facts->title = facts->framework->version ? str_format(arena, "%s %s", title, facts->framework->version) : title;
    } else if (package) {
        cannot_tell(arena, resolved,
                    str_format(arena, "what `import %s` does: it takes %s, which is not %s", module, package, title));
    }
}

struct known_python {
    const struct host *host;
    const char *name;
    enum python_search search;
    struct python python;
};

/* A check of the machine asks for the same interpreter once for each framework. The caller may change its copy. */
static enum python_search find_python_once(struct collector *collector, const char *name, struct python *python)
{
    const struct known_python *known = collector->known_python;
    if (!known || known->host != collector->host || (known->name != name && !str_eq(known->name, name))) {
        struct known_python *found = NEW(collector->arena, struct known_python, .host = collector->host, .name = name);
        found->search = python_find(collector->catalog, collector->host, name, &found->python);
        python_take_callers_path(collector->host, &found->python);
        known = collector->known_python = found;
    }
    *python = known->python;
    python->path = (string_list){0};
    list_add_all(collector->arena, &python->path, &known->python.path);
    python->mapped = map_copy(collector->arena, &known->python.mapped);
    return known->search;
}

static const char *advice_to_name(struct host *host)
{
    string_list programs = host_is_windows(host) ? windows_python_programs(host) : (string_list){0};
    return str_format(host->arena, "name one with --python%s%s", programs.count ? ": there are " : "",
                      strings_phrase(host->arena, &programs, 4));
}

/* Null, with the problem set, if there is no such interpreter. `names` are the top-level modules that are wanted. */
static struct resolved_target *target_with_python(struct collector *collector, const char *label,
                                                  const char *python_name, const string_list *names)
{
    struct arena *arena = collector->arena;
    struct python *python = arena_alloc(arena, sizeof *python);
    enum python_search search = find_python_once(collector, python_name, python);
    collector->problem = NULL;
    if (search == PYTHON_STORE_ALIAS)
        collector->problem = str_format(arena, "%s is no Python: it only opens the Microsoft Store; %s",
                                        python->program, advice_to_name(collector->host));
    else if (search == PYTHON_ABSENT)
        collector->problem = python_name ? str_format(arena, "%s does not exist", python_name)
                                         : str_format(arena, "there is no python3 or python on PATH; %s",
                                                      advice_to_name(collector->host));
    else if (search == PYTHON_NOT_PYTHON)
        collector->problem = str_format(arena, "%s is not a Python interpreter%s", python->program,
                                        !host_is_folder(collector->host, python->program) ? ""
                                        : host_is_windows(collector->host) ? ", nor a folder with a python.exe"
                                                                           : ", nor a folder with a bin/python");
    else if (collector->asks_python && !python->base_is_gone && !python_ask(collector->host, python, names))
        collector->problem = str_format(arena, "%s did not answer as a Python interpreter does", python->program);
    if (collector->problem)
        return NULL;
    const char *program = python->base_program ? python->base_program : python->program;
    struct resolved_target *resolved = NEW(arena, struct resolved_target, .program = program, .program_name = program,
                                           .follows_imports = python->version != NULL);
    resolved->facts = (struct target){.label = label, .title = label, .is_named = true, .python = python};
    return resolved;
}

static void doubt_interpreter(struct arena *arena, struct resolved_target *resolved)
{
    const struct python *python = resolved->facts.python;
    const char *why = windows_is_store_alias(python->program)
                          ? "it is only an alias of the Microsoft Store's Python"
                          : "it is a wrapper or a shim, or its standard library is not beside it";
    resolved->starts_nothing = path_is_windows(python->program);
    if (!python->base_is_gone)
        cannot_tell(arena, resolved,
                    str_format(arena, "where %s finds its modules: %s; --ask-python asks it", python->program, why));
}

struct resolved_target *target_from_module(struct collector *collector, const char *module, const char *python_name)
{
    if (!is_module_name(module)) {
        collector->problem = str_format(collector->arena, "'%s' is not the name of a Python module", module);
        return NULL;
    }
    string_list modules = str_words(collector->arena, module, ",");
    string_list tops = {0};
    EACH (name, &modules)
        list_add(collector->arena, &tops, str_until(collector->arena, name, "."));
    struct resolved_target *resolved = target_with_python(collector, module, python_name, &tops);
    if (!resolved)
        return NULL;
    resolved->facts.is_module = true;
    if (!resolved->follows_imports)
        doubt_interpreter(collector->arena, resolved);
    else if (tops.count == 1 && framework_reader(tops.items[0]))
        find_framework(collector, resolved, tops.items[0]);
    return resolved;
}

static const char *python_of_script(struct host *host, struct bytes script)
{
    const struct shebang *line = shebang_read(host->arena, script);
    const char *program = line && str_eq(path_name(line->interpreter), "env")
                              ? env_call_read(host->arena, line->argument).command
                          : line ? line->interpreter
                                 : NULL;
    /* Windows starts no program for such a line, and the `py` launcher reads Unix's paths as its default. */
    return program && (!host_is_windows(host) || path_is_windows(program)) ? str_trim(host->arena, program) : NULL;
}

const char *script_named(const struct collector *collector, const char *name)
{
    struct host *host = collector->host;
    if (!host_is_windows(host))
        return str_ends(name, ".py") ? name : NULL;
    if (case_ends(name, ".py") || case_ends(name, ".pyw"))
        return name;
    const char *program = host_which(host, name);
    program = program ? program : host_absolute(host, name);
    return script_launcher_read(host, program) ? program : NULL;
}

struct resolved_target *target_from_script(struct collector *collector, const char *script, const char *python_name)
{
    struct arena *arena = collector->arena;
    const struct script_launcher *launcher = script_launcher_read(collector->host, script);
    struct bytes contents = launcher ? launcher->script : host_read_bytes(collector->host, script);
    const char *source = contents.data ? text_decode(arena, contents) : NULL;
    if (!source) {
        collector->problem =
            str_format(arena, "%s %s", script,
                       host_exists(collector->host, script) ? "cannot be read as Python code" : "does not exist");
        return NULL;
    }
    string_list names = {0};
    string_list modules = py_imported_names(arena, source);
    EACH (module, &modules)
        if (is_module_name(module))
            strings_add_once(arena, &names, str_until(arena, module, "."));

    if (!python_name)
        python_name = launcher ? launcher->python : python_of_script(collector->host, contents);
    struct resolved_target *resolved = target_with_python(collector, script, python_name, &names);
    if (!resolved)
        return NULL;
    resolved->script = script;
    /* A script's own folder takes the place of the current one on the path. */
    string_list *path = &((struct python *)resolved->facts.python)->path;
    if (path->count && str_eq(path->items[0], collector->host->cwd))
        path->items[0] = path_folder(arena, host_real_path(collector->host, script));
    if (!resolved->follows_imports)
        doubt_interpreter(arena, resolved);
    return resolved;
}
