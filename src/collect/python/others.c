#include "collect/python/others.h"

#include "base/limit.h"
#include "base/path.h"

#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "collect/python/launcher.h"
#include "collect/python/windows.h"
#include "formats/shebang.h"
#include "host/command.h"
#include "host/folder.h"

enum { MOST_ROUNDS = 6 };

typedef LIST(const struct python *) python_list;

struct seeker {
    const struct collector *collector;
    struct host *host;
    const resolved_target_list *resolved_targets;
    python_list pythons; /* the one in use first */
    string_list folders; /* that are on no interpreter's path */
};

static bool shares_extensions(const struct python *a, const struct python *b)
{
    return str_eq(a->version, b->version) && a->is_free_threaded == b->is_free_threaded &&
           (!a->windows_tag || str_eq(a->windows_tag, b->windows_tag));
}

static bool is_same_python(struct host *host, const struct python *a, const struct python *b)
{
    return shares_extensions(a, b) && str_eq(host_real_path(host, a->prefix), host_real_path(host, b->prefix));
}

static const char *python_in_words(struct arena *arena, const struct python *python)
{
    return str_format(arena, "%s (Python %s%s%s)", python->program, python->version,
                      python->is_free_threaded ? "t" : "", str_eq(python->windows_tag, "win32") ? ", 32-bit" : "");
}

static void add_interpreters(struct seeker *seeker, const char *pattern)
{
    struct arena *arena = seeker->host->arena;
    string_list programs = host_glob(seeker->host, pattern);
    EACH (program, &programs) {
        struct python *python = arena_alloc(arena, sizeof *python);
        if (limit_reached(LIMIT_INTERPRETERS, seeker->pythons.count) ||
            python_find(seeker->collector->catalog, seeker->host, program, python) != PYTHON_FOUND)
            continue;
        bool is_new = true;
        EACH (other, &seeker->pythons)
            is_new &= !is_same_python(seeker->host, other, python);
        if (is_new)
            list_add(arena, &seeker->pythons, python);
    }
}

static void add_linux_interpreters(struct seeker *seeker, const string_list *tops)
{
    struct host *host = seeker->host;
    struct arena *arena = host->arena;
    string_list bins = str_words(arena, host_getenv(host, "PATH"), ":");
    EACH (top, tops)
        list_add(arena, &bins, path_join(arena, path_join(arena, host->cwd, host_expand_home(host, top)), "bin"));
    EACH (bin, &bins) {
        add_interpreters(seeker, path_join(arena, bin, "python[23]"));
        add_interpreters(seeker, path_join(arena, bin, "python[23].*[0-9t]"));
    }
}

static void add_windows_interpreters(struct seeker *seeker, const string_list *tops)
{
    struct host *host = seeker->host;
    string_list folders = host_getenv_list(host, "PATH");
    string_list programs = windows_python_programs(host);
    EACH (program, &programs)
        list_add(host->arena, &folders, path_folder(host->arena, program));
    EACH (top, tops) {
        const char *folder = host_absolute(host, host_expand_home(host, top));
        list_add(host->arena, &folders, folder);
        list_add(host->arena, &folders, path_join(host->arena, folder, "Scripts"));
    }
    EACH (folder, &folders)
        add_interpreters(seeker, path_join(host->arena, folder, "python.exe"));
}

static const char linux_tops[] =
    "/usr /usr/local /opt/* /opt/*/* /opt/*/envs/* .venv venv env ~/.virtualenvs/* ~/.pyenv/versions/* "
    "~/.conda/envs/* ~/*conda* ~/*conda*/envs/* ~/*forge* ~/*forge*/envs/* ~/*mamba*/envs/* ~/*env* ~/envs/*";
static const char windows_tops[] =
    ".venv venv env ~/.virtualenvs/* ~/.pyenv/pyenv-win/versions/* ~/.conda/envs/* ~/*conda* ~/*conda*/envs/* "
    "~/*forge* ~/*forge*/envs/* ~/*mamba*/envs/* ~/*env* ~/envs/* ~/AppData/Local/*conda* "
    "~/AppData/Local/*conda*/envs/* /ProgramData/*conda* /ProgramData/*conda*/envs/* "
    "/Abaqus/*/Python/Obj /SIMULIA/*/*/Python/Obj /SIMULIA/*/*/tools/SMApy/python* /SIMULIA/*/*/*/tools/SMApy/python*";

static void find_places(struct seeker *seeker, const string_list *chosen)
{
    struct host *host = seeker->host;
    struct arena *arena = host->arena;
    string_list tops = str_words(arena, host_is_windows(host) ? windows_tops : linux_tops, " ");
    string_list listed =
        str_words(arena, host_read_text(host, host_expand_home(host, "~/.conda/environments.txt")), "\r\n");
    EACH (top, &listed)
        list_add(arena, &tops, top);
    string_list plain = str_words(arena, ". src lib python build build/lib* build/python", " ");
    EACH (folder, chosen) {
        for (const char *below = "/*/*/*"; below; below = *below ? below + 2 : NULL) {
            list_add(arena, &tops, str_format(arena, "%s%s", folder, below));
            list_add(arena, &plain, str_format(arena, "%s%s", folder, below));
        }
    }
    (host_is_windows(host) ? add_windows_interpreters : add_linux_interpreters)(seeker, &tops);
    EACH (pattern, &plain) {
        string_list matches = host_glob(host, path_join(arena, host->cwd, pattern));
        EACH (match, &matches)
            if (host_is_folder(host, match) && !host_exists(host, path_join(arena, match, "__init__.py")))
                list_add(arena, &seeker->folders, path_fold(arena, match));
    }
}

/* The first folder that holds it and that this interpreter could use. Adds each place to the fault, if that is not
 * null.
 */
static const char *folder_with(const struct seeker *seeker, const struct python *user, const char *name,
                               struct import_fault *fault)
{
    struct arena *arena = seeker->host->arena;
    const char *usable = NULL;
    struct spot spot = python_locate(seeker->host, user, &seeker->folders, name);
    if (spot.kind >= SPOT_SOURCE) {
        usable = spot.entry;
        if (fault)
            list_add(arena, &fault->elsewhere, str_format(arena, "in %s", spot.entry));
    }
    EACH (python, &seeker->pythons) {
        spot = python == user ? (struct spot){.kind = SPOT_ABSENT} : python_locate_top(seeker->host, python, name);
        if (spot.kind < SPOT_SOURCE || str_eq(spot.entry, seeker->host->cwd))
            continue;
        bool is_standard = python_has_as_standard(arena, python, spot.entry);
        if (!usable && !is_standard && shares_extensions(python, user))
            usable = spot.entry;
        if (fault) {
            list_add(arena, &fault->elsewhere,
                     str_format(arena, "in %s, for %s", spot.entry, python_in_words(arena, python)));
            fault->is_standard |= is_standard;
        }
    }
    return usable;
}

/* Returns whether all import. If not, *missing is the first top-level module that is absent, or null. */
static bool all_import(const struct seeker *seeker, const struct python_remedy *remedy, const char **missing)
{
    struct collector collector = *seeker->collector;
    collector.host = host_fork(seeker->host);
    collector.asks_python = collector.runtime_needs = false;
    const struct os_descriptor *os = collector.host->os;
    string_list rest = str_words(collector.arena, host_getenv(collector.host, "PYTHONPATH"), os->list_separator);
    string_list path = remedy->folders;
    list_add_all(collector.arena, &path, &rest);
    host_setenv(collector.host, "PYTHONPATH", os_join_list(collector.arena, os, &path));
    EACH (original, seeker->resolved_targets) {
        struct resolved_target *resolved = original->script
                                               ? target_from_script(&collector, original->script, remedy->program)
                                               : target_from_module(&collector, original->facts.label, remedy->program);
        if (!resolved)
            return false;
        target_collect(&collector, resolved);
        const import_fault_list *faults = &resolved->facts.imports.faults;
        *missing = faults->count && !strchr(faults->items[0]->name, '.') ? faults->items[0]->name : NULL;
        const char *built_for = resolved->facts.framework ? resolved->facts.framework->python : NULL;
        if (faults->count || resolved->facts.unknowns.count || resolved->facts.load->unknowns.count ||
            !load_is_whole(resolved->facts.load) || (built_for && !str_eq(built_for, resolved->facts.python->version)))
            return false;
    }
    return true;
}

static struct python_remedy *remedy_with(const struct seeker *seeker, const struct python *python)
{
    struct python_remedy *remedy = NEW(seeker->host->arena, struct python_remedy, .program = python->program);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const char *missing = NULL;
        if (all_import(seeker, remedy, &missing))
            return remedy;
        const char *folder = missing ? folder_with(seeker, python, missing, NULL) : NULL;
        if (!folder || str_has(folder, seeker->host->os->list_separator) || strings_have(&remedy->folders, folder))
            break;
        list_add(seeker->host->arena, &remedy->folders, folder);
    }
    return NULL;
}

/* The interpreter that `pip` installs for, if it is another one. */
static const char *python_of_pip(const struct seeker *seeker, const struct python *own)
{
    struct host *host = seeker->host;
    const char *pip = host_which(host, "pip");
    const char *behind_shim = pip ? host_behind_shim(host, pip) : NULL;
    const struct shebang *line =
        pip ? shebang_read(host->arena, host_map(host, behind_shim ? behind_shim : pip)) : NULL;
    const struct script_launcher *launcher = pip ? script_launcher_read(host, pip) : NULL;
    const char *program = launcher ? launcher->python : line ? line->interpreter : NULL;
    struct python other = {0};
    if (!program || python_find(seeker->collector->catalog, host, program, &other) != PYTHON_FOUND)
        return NULL;
    return is_same_python(host, &other, own)
               ? NULL
               : str_format(host->arena, "%s installs for %s", pip, python_in_words(host->arena, &other));
}

void python_seek_remedy(const struct collector *collector, const resolved_target_list *resolved_targets,
                        const string_list *chosen)
{
    struct seeker seeker = {.collector = collector, .host = collector->host, .resolved_targets = resolved_targets};
    const struct python *own = NULL;
    EACH (resolved, resolved_targets)
        own = resolved->facts.imports.faults.count ? resolved->facts.python : own;
    if (!own)
        return;
    list_add(collector->arena, &seeker.pythons, own);
    find_places(&seeker, chosen);
    bool any_elsewhere = false;
    EACH (resolved, resolved_targets) {
        EACH (fault, &resolved->facts.imports.faults) {
            if (!strchr(fault->name, '.'))
                folder_with(&seeker, own, fault->name, fault);
            any_elsewhere |= fault->elsewhere.count || fault->other_build;
        }
    }
    const struct python_remedy *best = NULL;
    EACH (python, &seeker.pythons) {
        const struct python_remedy *remedy =
            any_elsewhere && (!best || best->folders.count) && !python->wrapper ? remedy_with(&seeker, python) : NULL;
        /* A plain folder can be added to the current interpreter. For another interpreter's packages, use that
         * interpreter. */
        bool is_plain = remedy && python == own && remedy->folders.count == 1 &&
                        strings_have(&seeker.folders, remedy->folders.items[0]);
        best = remedy && (!best || remedy->folders.count < best->folders.count) ? remedy : best;
        if (is_plain)
            break;
    }
    EACH (resolved, resolved_targets) {
        resolved->facts.remedy = best;
        resolved->facts.other_pip = python_of_pip(&seeker, own);
    }
}
