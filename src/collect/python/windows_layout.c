/* One installation of Python on Windows. python.exe is a stub that links pythonXY.dll, which is the interpreter. The
 * python.exe of a venv is less still: it starts the one in pyvenv.cfg's `home`, whose folder is then the program's. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/native_file.h"
#include "collect/python/windows.h"
#include "formats/text.h"
#include "host/folder.h"

const char *windows_library_version(struct arena *arena, const char *name)
{
    const char *digits = case_after(name, "python");
    size_t length = digits ? strspn(digits, "0123456789") : 0;
    if (length < 2 || length > 3 || !str_has_word(".dll t.dll _d.dll t_d.dll", case_fold(arena, digits + length)))
        return NULL;
    return str_format(arena, "%c.%.*s", digits[0], (int)length - 1, digits + 1);
}

const char *windows_python_library(struct catalog *catalog, struct image *image)
{
    string_list needs = image ? native_needs(catalog, image) : (string_list){0};
    EACH (name, &needs)
        if (windows_library_version(catalog->arena, name))
            return name;
    return NULL;
}

static const char *file_in(struct host *host, const char *folder, const char *name)
{
    const char *path = path_join(host->arena, folder, name);
    return host_is_file(host, path) ? path : NULL;
}

/* "python311" for python311_d.dll. */
static const char *stem_of(struct arena *arena, const char *library)
{
    return case_fold(arena, str_until(arena, library, "_."));
}

static const char *standard_library_in(struct host *host, const char *prefix, const char *library)
{
    if (file_in(host, prefix, "Lib\\os.py") || file_in(host, prefix, "Lib\\os.pyc"))
        return path_join(host->arena, prefix, "Lib");
    return file_in(host, prefix, str_format(host->arena, "%s.zip", stem_of(host->arena, library)));
}

static const char *find_standard_library(struct host *host, const struct python_layout *layout, const char *library)
{
    const char *home = layout->path_file ? NULL : host_getenv(host, "PYTHONHOME");
    if (home && *home)
        return standard_library_in(host, host_absolute(host, str_until(host->arena, home, ";")), library);
    for (const char *folder = layout->program_folder;; folder = path_folder(host->arena, folder)) {
        const char *found = standard_library_in(host, folder, library);
        if (found || path_is_root(folder))
            return found;
    }
}

/* Named after the DLL, or after the program. */
static const char *find_path_file(struct host *host, const char *program, const char *library)
{
    struct arena *arena = host->arena;
    const char *names[] = {library, path_name(program)};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT(names) && !found; i++) {
        const char *dot = strrchr(names[i], '.');
        if (dot)
            found = file_in(host, path_folder(arena, program),
                            str_format(arena, "%.*s._pth", (int)(dot - names[i]), names[i]));
    }
    return found;
}

static bool holds_wide_text(struct bytes bytes, const uint16_t *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return bytes.size && memmem(bytes.data, bytes.size, text, length * sizeof *text);
}

/* conda patches the interpreter to add these, so that it works without activation. Up to 3.10 a variable adds PATH and
 * the current folder too. The patch's own messages tell which one a build has. */
static void add_conda_folders(struct catalog *catalog, struct host *host, const char *library, struct python *python)
{
    const char *prefix = path_folder(host->arena, library);
    struct pe *pe = host_is_folder(host, path_join(host->arena, prefix, "Library"))
                        ? catalog_sound_pe(catalog, host, library)
                        : NULL;
    struct bytes constants = pe ? pe_section(pe, ".rdata") : (struct bytes){0};
    if (!holds_wide_text(constants, u"AddDllDirectory(%ls - ExePrefix)"))
        return;
    string_list names = str_words(host->arena, "bin Scripts Library/bin Library/usr/bin Library/mingw-w64/bin", " ");
    EACH (name, &names)
        list_add(host->arena, &python->dll_folders, path_join(host->arena, prefix, name));
    if (!host_getenv(host, "CONDA_DLL_SEARCH_MODIFICATION_ENABLE") ||
        !holds_wide_text(constants, u"AddDllDirectory(%ls - CWD)"))
        return;
    string_list path = host_getenv_list(host, "PATH");
    for (size_t i = path.count; i-- > 0;)
        list_add(host->arena, &python->dll_folders, path.items[i]);
    list_add(host->arena, &python->dll_folders, host->cwd);
}

static const char *tag_of(const struct pe *program)
{
    bool is_arm = program && (program->machine == PE_ARM64 || program->machine == PE_ARM64X);
    return program && program->machine == PE_X86 ? "win32" : is_arm ? "win_arm64" : "win_amd64";
}

static const char *base_of_launcher(struct host *host, const char *launcher, const char *home)
{
    const char *folder = host_absolute(host, home);
    const char *named = file_in(host, folder, path_name(launcher));
    return named ? named : path_join(host->arena, folder, "python.exe");
}

enum python_search windows_python_read(struct catalog *catalog, struct host *host, struct python_layout *layout,
                                       struct python *python)
{
    struct arena *arena = host->arena;
    const char *program = python->program;
    if (program && windows_is_store_alias(program))
        return windows_is_empty_alias(host, program) ? PYTHON_STORE_ALIAS : PYTHON_OPAQUE;
    struct found found = host_find(host, program ? program : "");
    if (!program || !found.node || !node_is_file(found.node))
        return program && found.node ? PYTHON_NOT_PYTHON : PYTHON_ABSENT;
    const char *library = windows_python_library(catalog, catalog_image(catalog, host, found));
    bool is_named = case_after(path_name(program), "python") != NULL;
    const char *home = text_setting(arena, python_read_venv(host, program, layout), "home");
    if (!library && home && is_named) {
        program = python->base_program = base_of_launcher(host, program, home);
        found = host_find(host, program);
        python->base_is_gone = !found.node && !windows_is_store_alias(program);
        python->prefix = python->base_is_gone ? layout->venv : NULL;
        library = windows_python_library(catalog, catalog_image(catalog, host, found));
    }
    if (!library) {
        python->base_program = python->base_is_gone ? program : NULL;
        return is_named ? PYTHON_OPAQUE : PYTHON_NOT_PYTHON;
    }
    layout->program_folder = home ? host_absolute(host, home) : path_folder(arena, program);
    layout->path_file = find_path_file(host, program, library);
    layout->standard_library = find_standard_library(host, layout, library);
    if (!layout->standard_library)
        return PYTHON_OPAQUE;
    layout->base = path_folder(arena, layout->standard_library);
    python->version = windows_library_version(arena, library);
    python->is_free_threaded = str_ends(stem_of(arena, library), "t");
    python->windows_tag = tag_of(image_pe(catalog, catalog_image(catalog, host, found)));
    add_conda_folders(catalog, host, path_join(arena, path_folder(arena, program), library), python);
    return PYTHON_FOUND;
}
