#include "collect/target.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/interpreter.h"
#include "facts/soname.h"
#include "formats/pe/pe.h"
#include "formats/shebang.h"
#include "host/command.h"

#include <errno.h>

enum file_role { ROLE_NONE, ROLE_PROGRAM, ROLE_LIBRARY };

static enum file_role no_role(struct collector *collector, const char *path, const char *why)
{
    collector->problem = str_format(collector->arena, "%s %s", path, why);
    return ROLE_NONE;
}

/* Null unless it is a Windows file. */
static const struct pe *pe_of(struct collector *collector, const char *path)
{
    return image_pe(collector->catalog,
                    catalog_image(collector->catalog, collector->host, host_find(collector->host, path)));
}

static bool is_named_like_library(const struct host *host, const char *name)
{
    return host_is_windows(host) ? case_ends(name, ".dll") || case_ends(name, ".pyd") : soname_is_plausible(name);
}

static enum file_role role_on_windows(struct collector *collector, const char *path, enum file_role by_name)
{
    const struct pe *pe = pe_of(collector, path);
    if (pe && !pe->damage)
        return pe->is_dll ? ROLE_LIBRARY : ROLE_PROGRAM;
    if (pe || by_name == ROLE_LIBRARY || case_ends(path, ".exe"))
        return by_name;
    return no_role(collector, path, "is not a Windows program or DLL; for a script, check the program that it starts");
}

/* A file that cannot be read or is damaged is classified by its name, and becomes a finding. */
static enum file_role role_of(struct collector *collector, const char *path)
{
    struct found found = host_find(collector->host, path);
    enum file_role by_name = is_named_like_library(collector->host, path_name(path)) ? ROLE_LIBRARY : ROLE_PROGRAM;
    if (!found.node)
        return found.link || found.error == EACCES
                   ? by_name
                   : no_role(collector, path,
                             collector->host->root ? "does not exist in the root; give the path as seen inside it"
                                                   : "does not exist");
    if (!node_is_file(found.node))
        return no_role(collector, path,
                       node_is_folder(found.node) ? "is a folder; name a program, a library or a script"
                                                  : "is a pipe, socket or device, not a program");
    const struct elf *elf = catalog_image(collector->catalog, collector->host, found)->elf;
    if (!elf)
        return by_name;
    if (str_ends(path, ".ipynb"))
        return no_role(collector, path, "is a notebook; name the modules that it imports with -m");
    if (host_is_windows(collector->host))
        return role_on_windows(collector, path, by_name);
    if (shebang_read(collector->arena, elf->head))
        return ROLE_PROGRAM;
    if (elf->has_magic && !elf->damage)
        return elf_is_program(elf) ? ROLE_PROGRAM : ROLE_LIBRARY;
    if (by_name != ROLE_LIBRARY && pe_of(collector, path))
        return no_role(collector, path,
                       "is a Windows file; give its drive as --root, or, to check only a DLL's architecture, a Windows "
                       "program as its --host");
    bool is_other_elf = elf->damage == ELF_WRONG_TYPE && (elf->type == ET_REL || elf->type == ET_CORE);
    bool was_program =
        (elf->has_magic && !is_other_elf) || (!elf->head.size && (found.node->mode & MODE_OWNER_EXECUTE));
    return by_name == ROLE_LIBRARY || was_program
               ? by_name
               : no_role(collector, path, "is not a Linux program, a library or a #! script");
}

/* A DLL's name alone is the file here, if there is one. Else it is null, and the loader seeks it. */
static const char *path_on_windows(struct host *host, const char *name)
{
    bool is_library = is_named_like_library(host, name);
    const char *command = is_library ? NULL : host_which(host, name);
    if (is_library && !host_names_path(host, name) && !host_exists(host, name))
        return NULL;
    return host_absolute(host, command ? command : name);
}

/* A name with no slash is a command on PATH, else a soname, else a file here. Null for a soname. People put library
 * folders on PATH by mistake, so what is named like a library is never a command. */
static const char *path_for(struct host *host, const char *name)
{
    if (host_is_windows(host))
        return path_on_windows(host, name);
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
    if (!*name || (!host_names_path(collector->host, name) && !found.node && !found.link))
        return no_role(
            collector, *name ? name : "''",
            *name
                ? str_format(collector->arena,
                             "is neither a command on PATH nor a file; for a Python module, use `whyload -m %s`", name)
                : "is neither a command on PATH nor a file");
    return role_of(collector, *path);
}

/* A venv's python.exe only starts the real one. Python that cannot be read still searches as Python does. */
static void add_windows_python(struct collector *collector, struct resolved_target *resolved)
{
    struct python *python = arena_alloc(collector->arena, sizeof *python);
    resolved->host_python = python;
    if (python_find(collector->catalog, collector->host, resolved->program, python) == PYTHON_FOUND &&
        python->base_program && !python->base_is_gone)
        resolved->program = python->base_program;
}

static bool add_host(struct collector *collector, struct resolved_target *resolved, const char *host_program)
{
    enum file_role role = resolve_name(collector, host_program, &resolved->program);
    if (role == ROLE_LIBRARY)
        no_role(collector, host_program, "is a library, but --host takes a program");
    resolved->program_name = host_program;
    if (role == ROLE_PROGRAM && host_is_windows(collector->host) && case_after(path_name(resolved->program), "python"))
        add_windows_python(collector, resolved);
    return role == ROLE_PROGRAM;
}

/* Linux, with no drive to look at, can only compare two Windows files. */
static const char *windows_machine(struct collector *collector, const char *name)
{
    const char *path = host_is_windows(collector->host) ? NULL : path_for(collector->host, name);
    const struct pe *pe = path ? pe_of(collector, path) : NULL;
    return pe ? pe_machine_words(pe->machine) : NULL;
}

struct resolved_target *target_from_name(struct collector *collector, const char *name, const char *host_program)
{
    struct resolved_target *resolved =
        NEW(collector->arena, struct resolved_target, .facts = {.label = name, .title = name, .is_named = true});
    const char *host_machine = host_program ? windows_machine(collector, host_program) : NULL;
    const char *own_machine = host_machine ? windows_machine(collector, name) : NULL;
    if (own_machine) {
        resolved->facts.windows = NEW(collector->arena, struct windows_pair, .host = host_program,
                                      .host_machine = host_machine, .library_machine = own_machine);
        return resolved;
    }
    const char *path = NULL;
    enum file_role role = resolve_name(collector, name, &path);
    if (role == ROLE_PROGRAM && host_program)
        role = no_role(collector, name, "is a program, but --host checks a library");
    if (role == ROLE_NONE)
        return NULL;
    resolved->program_name = name;
    resolved->facts.is_library = role == ROLE_LIBRARY;
    *(role == ROLE_PROGRAM ? &resolved->program : &resolved->library) = path;
    return !host_program || add_host(collector, resolved, host_program) ? resolved : NULL;
}
