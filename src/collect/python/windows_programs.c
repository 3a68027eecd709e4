/* Which python.exe is meant. Few installers put theirs on PATH, so the `py` launcher finds them in the registry
 * (PEP 514), and Windows itself puts an alias there that leads to the Microsoft Store. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/python/windows.h"
#include "formats/text.h"
#include "host/command.h"
#include "host/file.h"
#include "host/folder.h"
#include "host/registry.h"

struct registered {
    const char *program;
    const char *tag; /* "3.11", or "3.11-32" */
    bool is_core;    /* python.org's, which the launcher prefers */
};

typedef LIST(const struct registered *) registered_list;

static void add_company(struct host *host, enum registry_view view, const char *company, registered_list *all)
{
    struct arena *arena = host->arena;
    string_list tags = host_registry_key(host, view, company).subkeys;
    EACH (tag, &tags) {
        const char *key = str_format(arena, "%s\\%s\\InstallPath", company, tag);
        const char *folder = host_registry_text(host, view, key, "");
        const char *program = host_registry_text(host, view, key, "ExecutablePath");
        if (!program && folder)
            program = path_join(arena, host_absolute(host, folder), "python.exe");
        if (program && host_is_file(host, program))
            list_add(arena, all,
                     NEW(arena, struct registered, .program = host_absolute(host, program), .tag = tag,
                         .is_core = case_ends(company, "\\PythonCore")));
    }
}

/* A root has no registry. python.org's installer names the folder as it does the tag: Python311, or Python311-32. */
static void add_by_folder(struct host *host, registered_list *all)
{
    static const char *const patterns[] = {"~/AppData/Local/Programs/Python/Python[23]*", "/Program Files*/Python[23]*",
                                           "/Python[23]*"};
    struct arena *arena = host->arena;
    for (size_t i = 0; i < COUNT(patterns); i++) {
        string_list folders = host_glob(host, host_expand_home(host, patterns[i]));
        EACH (folder, &folders) {
            const char *digits = case_after(path_name(folder), "python");
            const char *program = path_join(arena, folder, "python.exe");
            if (host_is_file(host, program))
                list_add(arena, all,
                         NEW(arena, struct registered, .program = program,
                             .tag = str_format(arena, "%c.%s", digits[0], digits + 1), .is_core = true));
        }
    }
}

static registered_list registered_pythons(struct host *host)
{
    static const struct {
        const char *key;
        enum registry_view view;
    } tops[] = {{.key = "HKCU\\Software\\Python", .view = REGISTRY_64},
                {.key = "HKLM\\Software\\Python", .view = REGISTRY_64},
                {.key = "HKLM\\Software\\Python", .view = REGISTRY_32}};
    registered_list all = {0};
    for (size_t i = 0; i < COUNT(tops); i++) {
        string_list companies = host_registry_key(host, tops[i].view, tops[i].key).subkeys;
        EACH (company, &companies)
            add_company(host, tops[i].view, str_format(host->arena, "%s\\%s", tops[i].key, company), &all);
    }
    if (!all.count)
        add_by_folder(host, &all);
    return all;
}

string_list windows_python_programs(struct host *host)
{
    registered_list all = registered_pythons(host);
    add_by_folder(host, &all);
    string_list programs = {0};
    EACH (python, &all)
        if (!paths_have(&programs, python->program))
            list_add(host->arena, &programs, python->program);
    return programs;
}

/* A variable such as PY_PYTHON, else its line in the user's py.ini, else in the one beside the launcher. */
static const char *launcher_setting(struct host *host, const char *launcher, const char *variable, const char *key)
{
    const char *value = host_getenv(host, variable);
    const char *folders[] = {host_getenv(host, "LOCALAPPDATA"), launcher ? path_folder(host->arena, launcher) : NULL};
    for (size_t i = 0; i < COUNT(folders) && !(value && *value); i++)
        if (folders[i])
            value = text_setting(
                host->arena,
                text_decode(host->arena, host_read_bytes(host, path_join(host->arena, folders[i], "py.ini"))), key);
    return value && *value ? value : NULL;
}

static bool has_tag(struct arena *arena, const struct registered *python, const char *wanted)
{
    const char *variant = wanted + strspn(wanted, "0123456789.");
    const char *own = python->tag + strspn(python->tag, "0123456789.");
    return version_within(version_prefix(arena, python->tag, 2), version_prefix(arena, wanted, 2)) &&
           (!*variant || case_eq(variant, own) || (str_eq(variant, "-64") && !*own));
}

static bool is_preferred(const struct registered *python, const struct registered *other)
{
    int order = version_compare(python->tag, other->tag);
    if (python->is_core != other->is_core)
        return python->is_core;
    return order ? order > 0 : strlen(python->tag) < strlen(other->tag);
}

/* The version that is asked for, else the active environment, else the default, else the newest. */
static const char *launcher_choice(struct host *host, const char *launcher, const char *wanted)
{
    const char *active = wanted ? NULL : host_getenv(host, "VIRTUAL_ENV");
    if (active && *active)
        return path_join(host->arena, host_absolute(host, active), "Scripts\\python.exe");
    wanted = wanted ? wanted : launcher_setting(host, launcher, "PY_PYTHON", "python");
    const char *exact = str_eq(wanted, "3") ? launcher_setting(host, launcher, "PY_PYTHON3", "python3") : NULL;
    wanted = exact ? exact : wanted;
    registered_list all = registered_pythons(host);
    const struct registered *best = NULL;
    EACH (python, &all)
        if ((!wanted || has_tag(host->arena, python, wanted)) && (!best || is_preferred(python, best)))
            best = python;
    return best ? best->program : NULL;
}

bool windows_is_store_alias(const char *program)
{
    return strcasestr(program, "\\Microsoft\\WindowsApps\\") != NULL;
}

bool windows_is_empty_alias(struct host *host, const char *program)
{
    if (!windows_is_store_alias(program))
        return false;
    const char *folder = path_folder(host->arena, program);
    return case_eq(path_name(folder), "WindowsApps") &&
           !host_glob(host, path_join(host->arena, folder, "PythonSoftwareFoundation.*")).count;
}

static const char *usual_program(struct host *host)
{
    const char *program = host_which(host, "python");
    program = program ? program : host_which(host, "python3");
    if (program && !windows_is_empty_alias(host, program))
        return program;
    const char *launcher = host_which(host, "py");
    const char *chosen =
        launcher || windows_python_programs(host).count == 1 ? launcher_choice(host, launcher, NULL) : NULL;
    return chosen ? chosen : program;
}

const char *windows_python_program(struct host *host, const char *name)
{
    if (!name)
        return usual_program(host);
    const char *wanted = str_after(name, "py -");
    if (wanted)
        return launcher_choice(host, host_which(host, "py"), str_starts(wanted, "V:") ? wanted + 2 : wanted);
    const char *program = host_which(host, name);
    const char *path = host_absolute(host, name);
    /* Where a name is both a folder and a command, "env" means the folder and "python" the command. */
    if (!(program && case_after(name, "py")) && host_is_folder(host, path)) {
        program = host_which(host, path_join(host->arena, path, "Scripts\\python.exe"));
        program = program ? program : host_which(host, path_join(host->arena, path, "python.exe"));
        return program ? program : path;
    }
    bool is_launcher = program && (case_eq(path_name(program), "py.exe") || case_eq(path_name(program), "pyw.exe"));
    if (is_launcher && !windows_is_store_alias(program))
        return launcher_choice(host, program, NULL);
    return program || !host_names_path(host, name) ? program : path;
}
