#include "collect/python/interpreter.h"

#include "base/path.h"
#include "base/version.h"
#include "collect/installers.h"
#include "collect/python/native_file.h"
#include "collect/python/packages.h"
#include "collect/python/windows.h"
#include "formats/text.h"
#include "host/command.h"
#include "host/folder.h"
#include "loader/process.h"

#include <errno.h>

static const char *version_in_name(struct arena *arena, const char *name, const char *prefix)
{
    const char *version = version_prefix(arena, str_after(name, prefix), 2);
    return str_has(version, ".") ? version : NULL;
}

/* What an interpreter's file shows of itself. */
struct build {
    const char *version; /* or null */
    bool is_cpython;     /* it holds or links the interpreter. Otherwise only its name says so, as a shim's does */
    bool is_free_threaded;
};

static const char *linked_library(struct arena *arena, const struct image *image)
{
    EACH (dependency, &image->elf->dependencies)
        if (version_in_name(arena, path_name(dependency->name), "libpython"))
            return path_name(dependency->name);
    return NULL;
}

static bool is_named_python(struct arena *arena, const char *path)
{
    const char *rest = str_after(path_name(path), "python");
    return rest && (!*rest || version_prefix(arena, rest, 1));
}

static bool is_cpython(struct catalog *catalog, struct image *image)
{
    return linked_library(catalog->arena, image) || elf_defines(image_symbols(catalog, image), "Py_Initialize");
}

bool python_is_interpreter(struct catalog *catalog, struct image *image)
{
    if (path_is_windows(image->real_path))
        return windows_python_library(catalog, image) != NULL;
    return is_named_python(catalog->arena, image->real_path) || is_cpython(catalog, image);
}

/* "python3.13t" and "libpython3.13t.so.1.0" do. */
static bool names_free_threading(struct arena *arena, const char *name, const char *prefix)
{
    return str_starts(str_after(str_after(name, prefix), version_in_name(arena, name, prefix)), "t");
}

static struct build read_build(struct catalog *catalog, struct image *image, const char *venv_config)
{
    struct arena *arena = catalog->arena;
    const char *name = path_name(image->real_path);
    const char *library = linked_library(arena, image);
    const char *versions[] = {version_in_name(arena, name, "python"), version_in_name(arena, library, "libpython"),
                              version_prefix(arena, text_setting(arena, venv_config, "version"), 2),
                              version_prefix(arena, text_setting(arena, venv_config, "version_info"), 2)};
    struct build build = {.is_cpython = is_cpython(catalog, image)};
    for (size_t i = 0; i < COUNT(versions) && !build.version; i++)
        build.version = versions[i];
    /* The name alone does not tell: the free-threaded program is installed as python3.13 too. */
    build.is_free_threaded = names_free_threading(arena, name, "python") ||
                             names_free_threading(arena, library, "libpython") ||
                             elf_defines(image_symbols(catalog, image), "_Py_DecRefShared");
    return build;
}

static bool is_standard_library(struct host *host, const char *folder)
{
    return host_exists(host, path_join(host->arena, folder, "os.py")) ||
           host_exists(host, path_join(host->arena, folder, "os.pyc"));
}

/* lib/python3.11 or lib64/python3.11 under this prefix. A free-threaded build has its own, lib/python3.13t. */
static const char *standard_library_in(struct host *host, const char *prefix, const struct build *build)
{
    static const char *const folders[] = {"lib", "lib64"};
    struct arena *arena = host->arena;
    for (size_t i = 0; i < COUNT(folders); i++) {
        const char *folder = path_join(arena, prefix, folders[i]);
        if (build->version) {
            const char *exact = path_join(
                arena, folder, str_format(arena, "python%s%s", build->version, build->is_free_threaded ? "t" : ""));
            if (is_standard_library(host, exact))
                return exact;
            continue;
        }
        EACH (name, &host_list(host, folder)->names)
            if (version_in_name(arena, name, "python") &&
                names_free_threading(arena, name, "python") == build->is_free_threaded &&
                is_standard_library(host, path_join(arena, folder, name)))
                return host_real_path(host, path_join(arena, folder, name));
    }
    return NULL;
}

/* For a shim in a home folder, searching upwards would reach the system's /lib. So a program that is not CPython gets
 * only its own prefix. */
static const char *search_upwards(struct host *host, const char *folder, const struct build *build)
{
    for (int level = 0; folder && (build->is_cpython || level < 2); level++) {
        const char *library = standard_library_in(host, folder, build);
        if (library)
            return library;
        folder = str_eq(folder, "/") ? NULL : path_folder(host->arena, folder);
    }
    return NULL;
}

static const char *find_standard_library(struct host *host, const struct image *image,
                                         const struct python_layout *layout, const char *venv_home,
                                         const struct build *build)
{
    const char *home = host_getenv(host, "PYTHONHOME");
    if (home && *home)
        return standard_library_in(host, str_until(host->arena, home, ":"), build);
    /* A venv holds a link to its interpreter, or a copy that has to be told where it came from. */
    bool is_copy = venv_home && path_within(image->real_path, host_real_path(host, layout->venv));
    const char *library = search_upwards(
        host, is_copy ? host_real_path(host, venv_home) : path_folder(host->arena, image->real_path), build);
    /* A vendor's program that embeds Python may set any path in its code, unless it has a library of its own. */
    bool is_embedded = !str_starts(path_name(image->real_path), "python");
    return is_embedded && (str_starts(library, "/lib") || str_starts(library, "/usr/lib")) &&
                   !str_starts(image->real_path, "/usr/libexec/")
               ? NULL
               : library;
}

static const char *conda_command(struct host *host, const char *prefix)
{
    if (!host_is_folder(host, path_join(host->arena, prefix, "conda-meta")))
        return NULL;
    if (host_which(host, "conda"))
        return "conda";
    if (host_which(host, "mamba"))
        return "mamba";
    return host_which(host, "micromamba") ? "micromamba" : "conda";
}

/* The interpreter of an environment's folder, or of its bin. The folder itself if it has none. */
static const char *program_in(struct host *host, const char *folder)
{
    static const char *const places[] = {"bin/python3", "bin/python", "python3", "python"};
    for (size_t i = 0; i < COUNT(places); i++) {
        const char *program = path_join(host->arena, folder, places[i]);
        if (host_is_file(host, program) || (host_find(host, program).link && !host_is_folder(host, program)))
            return program;
    }
    return folder;
}

static const char *find_program(struct host *host, const char *name)
{
    const char *program = name && strchr(name, '/') ? name : host_which(host, name ? name : "python3");
    /* Where a name is both a folder and a command, "env" means the folder and "python" the command. */
    bool is_command = program && program != name && str_starts(name, "py");
    if (name && !is_command && host_is_folder(host, name))
        return program_in(host, name);
    if (!program && !name)
        program = host_which(host, "python");
    const char *behind_shim = program ? host_behind_shim(host, program) : NULL;
    return behind_shim ? behind_shim : program;
}

static enum python_search read_python(struct catalog *catalog, struct host *host, struct python_layout *layout,
                                      struct python *python)
{
    struct arena *arena = host->arena;
    struct found found = host_find(host, python->program ? python->program : "");
    struct image *image = catalog_image(catalog, host, found);
    if (!image)
        return found.link || found.error == EACCES ? PYTHON_OPAQUE : PYTHON_ABSENT;
    if (!image->elf)
        return node_is_file(image->node) ? PYTHON_OPAQUE : PYTHON_NOT_PYTHON;
    if (bytes_start_with(image->elf->head, "#!") || (image->elf->has_magic && image->elf->damage))
        return PYTHON_OPAQUE;
    if (image->elf->damage)
        return PYTHON_NOT_PYTHON;
    if (!python_is_interpreter(catalog, image)) /* mise's shims are links to its own program */
        return is_named_python(arena, python->program) ? PYTHON_OPAQUE : PYTHON_NOT_PYTHON;
    const char *config = python_read_venv(host, python->program, layout);
    const struct build build = read_build(catalog, image, config);
    layout->standard_library = find_standard_library(host, image, layout, text_setting(arena, config, "home"), &build);
    if (!layout->standard_library)
        return PYTHON_OPAQUE;
    layout->base = path_folder(arena, path_folder(arena, layout->standard_library));
    python->version = version_in_name(arena, path_name(layout->standard_library), "python");
    python->is_free_threaded = build.is_free_threaded;
    return PYTHON_FOUND;
}

enum python_search python_find(struct catalog *catalog, struct host *host, const char *name, struct python *python)
{
    bool is_windows = host_is_windows(host);
    struct python_layout layout = {0};
    python->program = (is_windows ? windows_python_program : find_program)(host, name);
    enum python_search search = (is_windows ? windows_python_read : read_python)(catalog, host, &layout, python);
    if (search != PYTHON_FOUND)
        return search;
    python->standard_library = layout.standard_library;
    python->prefix = layout.venv ? layout.venv : layout.base;
    python->conda = conda_command(host, python->prefix);
    package_list packages = python->conda && python->windows_tag ? packages_in(host, python, "") : (package_list){0};
    EACH (package, &packages)
        if (str_eq(package->name, "vc14_runtime"))
            python->conda_runtime_is_new = version_at_least(package->version, "14.40");
    python_build_path(host, &layout, python);
    python->management = management_of_python(host, python);
    return PYTHON_FOUND;
}

const char *python_machine_name(const char *machine, bool is_windows)
{
    if (str_eq(machine, "x86-64"))
        return is_windows ? "AMD64" : "x86_64";
    return !str_eq(machine, "aarch64") ? NULL : is_windows ? "ARM64" : machine;
}

/* PyImport_Inittab points to pairs of a name and a function. Older releases export those pairs too. */
static string_list read_inittab(struct catalog *catalog, struct image *image)
{
    enum { MOST_BUILTINS = 512, LONGEST_NAME = 128 };
    size_t word = native_word_size(catalog, image);
    uint64_t address = native_address_of(catalog, image, "_PyImport_Inittab");
    uint64_t pointer = native_address_of(catalog, image, "PyImport_Inittab");
    if (!address && pointer)
        address = bytes_number(native_pointers_at(catalog, image, pointer, word), 0, word);
    struct bytes pairs =
        address ? native_pointers_at(catalog, image, address, 2 * word * MOST_BUILTINS) : (struct bytes){0};
    string_list names = {0};
    for (uint64_t at = 0; bytes_number(pairs, at, word); at += 2 * word) {
        const char *name =
            bytes_string(native_bytes_at(catalog, image, bytes_number(pairs, at, word), LONGEST_NAME), 0);
        if (name)
            list_add(catalog->arena, &names, name);
    }
    return strings_have(&names, "sys") ? names : (string_list){0};
}

string_list python_builtins(struct catalog *catalog, const struct load *load)
{
    EACH (object, &load->objects) {
        struct image *image = process_image(object);
        bool is_interpreter = load->is_windows ? windows_library_version(catalog->arena, object->soname) != NULL
                                               : object == load->program || str_starts(object->soname, "libpython");
        if (!image || !is_interpreter)
            continue;
        if (!image->python_builtins) {
            string_list names = read_inittab(catalog, image);
            image->python_builtins = arena_copy(catalog->arena, &names, sizeof names);
        }
        if (image->python_builtins->count)
            return *image->python_builtins;
    }
    return (string_list){0};
}
