#include "collect/python.h"

#include "base/path.h"
#include "base/version.h"
#include "collect/python_site.h"
#include "formats/text.h"
#include "host/command.h"
#include "host/folder.h"
#include "loader/process.h"

#include <errno.h>
#include <strings.h>

static const char *version_in_name(struct arena *arena, const char *name, const char *prefix)
{
    const char *version = version_prefix(arena, str_after(name, prefix), 2);
    return str_has(version, ".") ? version : NULL;
}

static const char *linked_version(struct arena *arena, const struct image *image)
{
    EACH (dependency, &image->elf->dependencies) {
        const char *version = version_in_name(arena, path_name(dependency->name), "libpython");
        if (version)
            return version;
    }
    return NULL;
}

bool python_is_interpreter(struct catalog *catalog, struct image *image)
{
    const char *rest = str_after(path_name(image->real_path), "python");
    if (rest && (!*rest || version_prefix(catalog->arena, rest, 1)))
        return true;
    return linked_version(catalog->arena, image) || elf_defines(image_symbols(catalog, image), "Py_Initialize");
}

/* lib/python3.11 or lib64/python3.11 under this prefix, if it is the standard library. */
static const char *standard_library_in(struct host *host, const char *prefix, const char *version)
{
    static const char *const folders[] = {"lib", "lib64"};
    const char *wanted = str_format(host->arena, "python%s", version ? version : "");
    for (size_t i = 0; i < COUNT(folders); i++) {
        const char *folder = path_join(host->arena, prefix, folders[i]);
        const char *exact = path_join(host->arena, folder, wanted);
        if (version && host_exists(host, path_join(host->arena, exact, "os.py")))
            return exact;
        EACH (name, &host_list(host, folder)->names) {
            const char *rest = str_after(name, wanted);
            const char *path = path_join(host->arena, folder, name);
            bool suits =
                version ? str_eq(rest, "") || str_eq(rest, "t") : version_in_name(host->arena, name, "python") != NULL;
            if (suits && (host_exists(host, path_join(host->arena, path, "os.py")) ||
                          host_exists(host, path_join(host->arena, path, "os.pyc"))))
                return host_real_path(host, path);
        }
    }
    return NULL;
}

static const char *search_upwards(struct host *host, const char *folder, const char *version)
{
    for (; folder; folder = str_eq(folder, "/") ? NULL : path_folder(host->arena, folder)) {
        const char *library = standard_library_in(host, folder, version);
        if (library)
            return library;
    }
    return NULL;
}

static const char *find_standard_library(struct host *host, const struct image *image,
                                         const struct python_layout *layout, const char *venv_home, const char *version)
{
    const char *home = host_getenv(host, "PYTHONHOME");
    if (home && *home)
        return standard_library_in(host, str_until(host->arena, home, ":"), version);
    /* A venv holds a link to its interpreter, or a copy that has to be told where it came from. */
    bool is_copy = venv_home && path_within(image->real_path, host_real_path(host, layout->venv));
    const char *library = search_upwards(
        host, is_copy ? host_real_path(host, venv_home) : path_folder(host->arena, image->real_path), version);
    /* A vendor's program that embeds Python may set any path in its code, unless it has a library of its own. */
    bool is_embedded = !str_starts(path_name(image->real_path), "python");
    return is_embedded && (str_starts(library, "/lib") || str_starts(library, "/usr/lib")) &&
                   !str_starts(image->real_path, "/usr/libexec/")
               ? NULL
               : library;
}

/* A venv is known by the place of the program's link, not of its file. */
static const char *read_venv_config(struct host *host, const char *program, struct python_layout *layout)
{
    const char *folder = path_folder(host->arena, path_fold(host->arena, path_join(host->arena, host->cwd, program)));
    const char *prefix = path_folder(host->arena, folder);
    const char *config = host_read_text(host, path_join(host->arena, folder, "pyvenv.cfg"));
    if (!config)
        config = host_read_text(host, path_join(host->arena, prefix, "pyvenv.cfg"));
    if (!config)
        return NULL;
    const char *shares = text_setting(host->arena, config, "include-system-site-packages");
    layout->venv = prefix;
    layout->isolated = shares && strcasecmp(shares, "true") != 0;
    return config;
}

static const char *find_version(struct arena *arena, const struct image *image, const char *venv_config)
{
    const char *version = version_in_name(arena, path_name(image->real_path), "python");
    if (!version)
        version = linked_version(arena, image);
    if (!version)
        version = version_prefix(arena, text_setting(arena, venv_config, "version"), 2);
    return version ? version : version_prefix(arena, text_setting(arena, venv_config, "version_info"), 2);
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

static const char *find_program(struct host *host, const char *name)
{
    const char *program = name && strchr(name, '/') ? name : host_which(host, name ? name : "python3");
    if (!program && !name)
        program = host_which(host, "python");
    const char *behind_shim = program ? host_behind_shim(host, program) : NULL;
    return behind_shim ? behind_shim : program;
}

enum python_search python_find(struct catalog *catalog, struct host *host, const char *name, struct python *python)
{
    struct arena *arena = host->arena;
    python->program = find_program(host, name);
    struct found found = host_find(host, python->program ? python->program : "");
    struct image *image = catalog_image(catalog, host, found);
    if (!image)
        return found.link || found.error == EACCES ? PYTHON_OPAQUE : PYTHON_ABSENT;
    if (!image->elf)
        return S_ISREG(image->node->mode) ? PYTHON_OPAQUE : PYTHON_NOT_PYTHON;
    if (bytes_start_with(image->elf->head, "#!") || (image->elf->has_magic && image->elf->damage))
        return PYTHON_OPAQUE;
    if (image->elf->damage || !python_is_interpreter(catalog, image))
        return PYTHON_NOT_PYTHON;
    struct python_layout layout = {0};
    const char *config = read_venv_config(host, python->program, &layout);
    layout.standard_library = find_standard_library(host, image, &layout, text_setting(arena, config, "home"),
                                                    find_version(arena, image, config));
    if (!layout.standard_library)
        return PYTHON_OPAQUE;
    layout.base = path_folder(arena, path_folder(arena, layout.standard_library));
    python->version = version_in_name(arena, path_name(layout.standard_library), "python");
    python->standard_library = layout.standard_library;
    python->is_free_threaded = str_ends(layout.standard_library, "t");
    python->prefix = layout.venv ? layout.venv : layout.base;
    python->conda = conda_command(host, python->prefix);
    python_build_path(host, &layout, python);
    return PYTHON_FOUND;
}

/* PyImport_Inittab points to pairs of a name and a function. Older releases export those pairs too. */
static string_list read_inittab(struct catalog *catalog, struct image *image)
{
    enum { MOST_BUILTINS = 512, LONGEST_NAME = 128 };
    size_t word = image->elf->is_64_bit ? 8 : 4;
    const struct elf_symbols *symbols = image_symbols(catalog, image);
    uint64_t address = elf_symbol_address(symbols, "_PyImport_Inittab");
    uint64_t pointer = elf_symbol_address(symbols, "PyImport_Inittab");
    if (!address && pointer)
        address = bytes_number(elf_read_relocated(catalog->arena, image->elf, pointer, word), 0, word);
    struct bytes pairs =
        address ? elf_read_relocated(catalog->arena, image->elf, address, 2 * word * MOST_BUILTINS) : (struct bytes){0};
    string_list names = {0};
    for (uint64_t at = 0; bytes_number(pairs, at, word); at += 2 * word) {
        const char *name = bytes_string(elf_read_at(image->elf, bytes_number(pairs, at, word), LONGEST_NAME), 0);
        if (name)
            list_add(catalog->arena, &names, name);
    }
    return strings_have(&names, "sys") ? names : (string_list){0};
}

string_list python_builtins(struct catalog *catalog, const struct load *load)
{
    string_list names = {0};
    EACH (object, &load->objects)
        if (!names.count && process_image(object) &&
            (object == load->program || str_starts(object->soname, "libpython")))
            names = read_inittab(catalog, process_image(object));
    return names;
}
