#include "collect/subject.h"

#include "base/path.h"
#include "collect/python.h"
#include "facts/match.h"
#include "facts/soname.h"
#include "formats/shebang.h"
#include "host/command.h"

#include <ctype.h>
#include <errno.h>

enum file_role { ROLE_NONE, ROLE_PROGRAM, ROLE_LIBRARY };

static enum file_role no_role(struct collector *collector, const char *path, const char *why)
{
    collector->problem = str_format(collector->arena, "%s %s", path, why);
    return ROLE_NONE;
}

/* A file that cannot be read or is damaged is judged by its name, and becomes a finding. */
static enum file_role role_of(struct collector *collector, const char *path)
{
    struct found found = host_find(collector->host, path);
    enum file_role by_name = soname_is_plausible(path_name(path)) ? ROLE_LIBRARY : ROLE_PROGRAM;
    if (!found.node)
        return found.link || found.error == EACCES
                   ? by_name
                   : no_role(collector, path,
                             collector->host->root ? "does not exist in the root; give the path as seen inside it"
                                                   : "does not exist");
    if (!S_ISREG(found.node->mode))
        return no_role(collector, path,
                       S_ISDIR(found.node->mode) ? "is a folder; name a program, a library or a script"
                                                 : "is a pipe, socket or device, not a program");
    const struct elf *elf = catalog_image(collector->catalog, collector->host, found)->elf;
    if (!elf)
        return by_name;
    if (shebang_read(collector->arena, elf->head))
        return ROLE_PROGRAM;
    if (elf->has_magic && !elf->damage)
        return elf_is_program(elf) ? ROLE_PROGRAM : ROLE_LIBRARY;
    if (str_ends(path, ".py") || str_ends(path, ".ipynb"))
        return no_role(collector, path,
                       "is Python code with no #! line; to check its framework, use -m, as in -m torch");
    bool is_other_elf = elf->damage == ELF_WRONG_TYPE && (elf->type == ET_REL || elf->type == ET_CORE);
    bool was_program = (elf->has_magic && !is_other_elf) || (!elf->head.size && (found.node->mode & S_IXUSR));
    return by_name == ROLE_LIBRARY || was_program
               ? by_name
               : no_role(collector, path, "is not a Linux program, a library or a #! script");
}

/* A name with no slash is a command on PATH, else a soname, else a file here. Null for a soname. People put library
 * folders on PATH by mistake, so what is named like a library is never a command. */
static const char *path_for(struct host *host, const char *name)
{
    if (strchr(name, '/'))
        return name;
    bool is_soname = soname_is_plausible(name);
    const char *command = is_soname && str_starts(name, "lib") ? NULL : host_which(host, name);
    return command || is_soname ? command : str_format(host->arena, "./%s", name);
}

static enum file_role resolve_name(struct collector *collector, const char *name, const char **path)
{
    *path = path_for(collector->host, name);
    if (!*path) {
        *path = name;
        return ROLE_LIBRARY;
    }
    struct found found = host_find(collector->host, *path);
    if (!*name || (!strchr(name, '/') && !found.node && !found.link))
        return no_role(collector, *name ? name : "''", "is neither a command on PATH nor a file");
    return role_of(collector, *path);
}

static bool add_host(struct collector *collector, struct subject *subject, const char *host_program)
{
    enum file_role role = resolve_name(collector, host_program, &subject->program);
    if (role == ROLE_LIBRARY)
        no_role(collector, host_program, "is a library, but --host takes a program");
    subject->program_name = host_program;
    return role == ROLE_PROGRAM;
}

struct subject *subject_from_name(struct collector *collector, const char *name, const char *host_program)
{
    struct subject *subject =
        NEW(collector->arena, struct subject, .facts = {.label = name, .title = name, .is_named = true});
    const char *path = NULL;
    enum file_role role = resolve_name(collector, name, &path);
    if (role == ROLE_PROGRAM && host_program)
        role = no_role(collector, name, "is a program, but --host checks a library");
    if (role == ROLE_NONE)
        return NULL;
    subject->program_name = name;
    subject->facts.is_library = role == ROLE_LIBRARY;
    *(role == ROLE_PROGRAM ? &subject->program : &subject->library) = path;
    return !host_program || add_host(collector, subject, host_program) ? subject : NULL;
}

static bool is_module_name(const char *name)
{
    bool at_start = true;
    for (; *name; name++) {
        unsigned char letter = (unsigned char)*name;
        if (!(isalpha(letter) || letter == '_' || letter > 127 || (!at_start && (isdigit(letter) || letter == '.'))))
            return false;
        at_start = letter == '.';
    }
    return !at_start;
}

static void ask_python(struct arena *arena, struct subject *subject, const char *what)
{
    struct unknown *unknown = NEW(arena, struct unknown, .what = what, .decides = true);
    list_add(arena, &unknown->command, subject->program);
    list_add(arena, &unknown->command, "-c");
    list_add(arena, &unknown->command, str_format(arena, "import %s as module; print(module)", subject->facts.label));
    list_add(arena, &subject->facts.unknowns, unknown);
}

static read_installation *reader_of(const char *module)
{
    static const struct {
        const char *module;
        read_installation *read;
    } readers[] = {{"tensorflow", tensorflow_read},
                   {"torch", torch_read},
                   {"jax", jax_read},
                   {"cupy", cupy_read},
                   {"onnxruntime", onnxruntime_read}};
    for (size_t i = 0; i < COUNT(readers); i++)
        if (str_eq(readers[i].module, module))
            return readers[i].read;
    return NULL;
}

static void find_framework(struct collector *collector, struct subject *subject)
{
    struct arena *arena = collector->arena;
    struct target *facts = &subject->facts;
    const char *module = str_until(arena, facts->label, ".");
    const char *title = framework_title(module);
    if (!reader_of(module)) {
        string_list known = framework_modules(arena);
        ask_python(arena, subject,
                   str_format(arena, "whether %s loads: the only modules that whyload knows are %s", facts->label,
                              strings_phrase(arena, &known, known.count)));
        return;
    }
    const char *package = python_find_module(collector->host, facts->python, module);
    subject->installation = package ? reader_of(module)(collector->host, facts->python, package) : NULL;
    facts->module_missing = !package;
    if (subject->installation) {
        subject->installation->facts.module = module;
        facts->framework = &subject->installation->facts;
        facts->title = facts->framework->version ? str_format(arena, "%s %s", title, facts->framework->version) : title;
    } else if (package) {
        ask_python(arena, subject,
                   str_format(arena, "what `import %s` does: it takes %s, which is not %s", module, package, title));
    } else if (facts->python->import_hook) {
        ask_python(
            arena, subject,
            str_format(arena,
                       "whether %s is installed: it is not on Python's path, but %s runs code that may supply it",
                       module, facts->python->import_hook));
    }
}

struct subject *subject_from_module(struct collector *collector, const char *module, const char *python_name)
{
    struct arena *arena = collector->arena;
    struct python *python = arena_alloc(arena, sizeof *python);
    enum python_search search = python_find(collector->catalog, collector->host, python_name, python);
    collector->problem = NULL;
    if (!is_module_name(module))
        collector->problem = str_format(arena, "'%s' is not the name of a Python module", module);
    else if (search == PYTHON_ABSENT)
        collector->problem = python_name ? str_format(arena, "%s does not exist", python_name)
                                         : "there is no python3 or python on PATH; name one with --python";
    else if (search == PYTHON_NOT_PYTHON)
        collector->problem = str_format(
            arena, "%s is not a Python interpreter%s", python->program,
            host_is_folder(collector->host, python->program) ? "; for an environment, name its bin/python" : "");
    if (collector->problem)
        return NULL;
    struct subject *subject = NEW(arena, struct subject, .program = python->program, .program_name = python->program);
    subject->facts =
        (struct target){.label = module, .title = module, .is_module = true, .is_named = true, .python = python};
    if (search == PYTHON_FOUND)
        find_framework(collector, subject);
    else
        ask_python(arena, subject,
                   str_format(arena,
                              "where %s finds its modules: it is a wrapper, or its standard library is not beside it",
                              python->program));
    return subject;
}
