/* One file of a scan on Windows: what it is, and the Python that it belongs to. */
#include "base/letter_case.h"
#include "base/path.h"
#include "collect/python/find.h"
#include "scan/file.h"

#include <errno.h>

/* Windows goes by a file's suffix, so no other file needs opening. MATLAB and Node.js have their own for a DLL. */
enum walk_test scan_test_on_windows(const char *name)
{
    static const char *const suffixes[] = {".dll", ".exe", ".pyd", ".node", ".mexw64"};
    for (size_t i = 0; i < COUNT(suffixes); i++)
        if (case_ends(name, suffixes[i]))
            return WALK_ALWAYS;
    return WALK_IF_ELF;
}

/* Windows's own files load through manifests and stores that are not modelled. */
bool scan_is_windows_folder(const char *folder)
{
    const char *parts = path_is_windows(folder) && folder[1] == ':' ? folder + 2 : NULL;
    return parts && (case_eq(parts, "\\Windows") || case_eq(parts, "\\Windows.old") ||
                     case_eq(parts, "\\$Recycle.Bin") || case_eq(parts, "\\System Volume Information"));
}

/* Python's installers carry a launcher for each machine, and copy the one that suits. */
static bool is_template(struct arena *arena, const char *path)
{
    static const char *const folders[] = {"\\distlib", "\\setuptools", "\\installer\\_scripts", "\\venv\\scripts\\nt",
                                          "\\distutils\\command"};
    for (size_t i = 0; i < COUNT(folders); i++)
        if (case_ends(path, ".exe") && case_ends(path_folder(arena, path), folders[i]))
            return true;
    return false;
}

static enum scan_role role_of(const struct image *image, const struct pe *pe)
{
    if (!image || image->error == ENOENT || image->error == EISDIR || image->error == ENXIO)
        return SCAN_NOTHING;
    if (!image->elf)
        return SCAN_UNREADABLE;
    if (pe && !pe->damage)
        return pe->is_managed ? SCAN_NOTHING : pe->is_dll ? SCAN_LIBRARY : SCAN_PROGRAM;
    if (!pe && (image->elf->has_magic || image_is_of_other_kind(image))) /* npm's packages carry every system's */
        return SCAN_NOTHING;
    return case_ends(image->real_path, ".exe") ? SCAN_PROGRAM : SCAN_LIBRARY;
}

static const char *python_in(struct host *host, const char *prefix)
{
    bool is_venv = host_is_file(host, path_join(host->arena, prefix, "pyvenv.cfg"));
    return host_real_path(host, path_join(host->arena, prefix, is_venv ? "Scripts/python.exe" : "python.exe"));
}

/* conda keeps the DLLs of its modules in Library, and an embedded Python its own beside it. */
static const char *python_of(const struct collector *collector, const struct scan_index *index, const char *path)
{
    struct arena *arena = collector->arena;
    bool is_extension = case_ends(path, ".pyd");
    for (const char *part = path; !path_is_root(part); part = path_folder(arena, part)) {
        bool is_pythons =
            (part == path && is_extension) || str_has_word("lib dlls library", case_fold(arena, path_name(part)));
        const char *python = is_pythons ? python_in(collector->host, path_folder(arena, part)) : NULL;
        if (python)
            return python;
    }
    return is_extension ? index->python : NULL;
}

/* Returns the version that an extension is built for, if its Python passes it over. */
static const char *join_python(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                               struct scan_file *file)
{
    struct arena *arena = collector->arena;
    const char *name = python_of(collector, index, file->path);
    struct collector own = *collector;
    const struct resolved_target *any = name ? target_from_module(&own, "sys", name) : NULL;
    if (!any || !any->facts.python->version)
        return NULL;
    file->python = str_format(kept, "%s", name);
    file->interpreter = str_format(kept, "%s", any->program);
    struct python *python = arena_alloc(kept, sizeof *python);
    EACH (folder, &any->facts.python->dll_folders)
        list_add(kept, &python->dll_folders, str_format(kept, "%s", folder));
    file->windows_python = python;
    file->is_extension = case_ends(file->path, ".pyd");
    file->hosting.program = file->is_extension ? file->interpreter : NULL;
    const char *tag = python_of_extension(arena, file->path);
    return str_eq(tag, any->facts.python->version) ? NULL : tag;
}

static bool has_own_build(const struct collector *collector, const struct scan_file *file)
{
    struct collector own = *collector;
    string_list folders = strings_of_one(own.arena, path_folder(own.arena, file->path));
    return python_locate(own.host, target_from_module(&own, "sys", file->python)->facts.python, &folders,
                         str_until(own.arena, path_name(file->path), "."))
               .kind != SPOT_OTHER_PYTHON;
}

const struct load *scan_examine_windows(const struct collector *collector, struct arena *kept,
                                        const struct scan_index *index, struct scan_file *file)
{
    struct image *image = catalog_image(collector->catalog, collector->host, host_find(collector->host, file->path));
    const struct pe *pe = image_pe(collector->catalog, image);
    file->role = is_template(collector->arena, file->path) ? SCAN_NOTHING : role_of(image, pe);
    if (file->role != SCAN_PROGRAM && file->role != SCAN_LIBRARY)
        return scan_set_aside(kept, file, file->role, file->role == SCAN_UNREADABLE ? strerror(image->error) : NULL);
    /* Windows on Arm runs the files of x86 and x86-64 too. */
    bool is_for_arm = pe && !pe->damage && pe->machine != PE_X86 && pe->machine != PE_X64;
    if (is_for_arm && !str_eq(index->machine, "aarch64"))
        return scan_set_aside(kept, file, SCAN_FOREIGN, pe_machine_words(pe->machine));
    const char *other_python = file->role == SCAN_LIBRARY ? join_python(collector, kept, index, file) : NULL;
    if (other_python)
        return scan_set_aside(kept, file, has_own_build(collector, file) ? SCAN_NOTHING : SCAN_OTHER_PYTHON,
                              other_python);
    return scan_load(collector, kept, index, file);
}
