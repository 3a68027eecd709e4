#include "scan/file.h"

#include "base/buffer.h"
#include "base/path.h"
#include "collect/python/find.h"
#include "facts/gpu_vendor.h"
#include "facts/soname.h"
#include "formats/elf_sections.h"

#include <errno.h>

/* "libz.so" and "libz.so.1.2", but not "ld.so.conf". */
static bool is_library_name(const char *name)
{
    const char *version = soname_version(name);
    return soname_is_plausible(name) && (!version || !version[strspn(version, "0123456789.")]);
}

/* Most files of a system are sources and data. Reading the start of each would take longer than all the rest. */
static bool is_data_name(const char *name)
{
    static const char suffixes[][8] = {
        "py",  "pyc", "h",   "js",    "go",  "json", "ts",  "gz",  "pyi",  "hpp", "c",   "cc",    "cpp",  "cu",
        "cuh", "inc", "mjs", "cjs",   "map", "yaml", "yml", "xml", "html", "css", "txt", "md",    "rst",  "xz",
        "zst", "zip", "jar", "png",   "svg", "jpg",  "gif", "mo",  "pm",   "pl",  "pod", "rb",    "rs",   "tcl",
        "el",  "elc", "vim", "cmake", "pc",  "a",    "o",   "ko",  "bc",   "sql", "csv", "proto", "debug"};
    char suffix[sizeof *suffixes] = {0};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < sizeof suffix && dot[i + 1]; i++)
        suffix[i] = dot[i + 1];
    for (size_t i = 0; i < COUNT(suffixes); i++)
        if (memcmp(suffix, suffixes[i], sizeof suffix) == 0)
            return true;
    return false;
}

enum walk_test scan_test_for(const char *name)
{
    return is_data_name(name) ? WALK_IF_EXECUTABLE_ELF : is_library_name(name) ? WALK_ALWAYS : WALK_IF_ELF;
}

bool scan_is_sysroot(const char *folder)
{
    return str_ends(folder, "/sysroot") || str_ends(folder, "/sys-root");
}

bool scan_is_command(const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    return (length >= 5 && str_starts(path + length - 5, "/bin/")) ||
           (length >= 6 && str_starts(path + length - 6, "/sbin/"));
}

static bool holds_only_debug_information(const struct image *image)
{
    const struct elf *elf = image->elf;
    if (str_ends(image->real_path, ".debug") || str_ends(image->real_path, ".dbg") ||
        str_starts(image->real_path, "/usr/lib/debug/"))
        return true;
    return !elf->damage && !elf->dynamic.size && (elf->type == ET_DYN || elf_find_segment(elf, PT_INTERP));
}

static enum scan_role role_of(const struct image *image)
{
    const char *name = path_name(image->real_path);
    const struct elf *elf = image->elf;
    if (!elf)
        return image->error == ENOENT || image->error == EISDIR || image->error == ENXIO ? SCAN_NOTHING
                                                                                         : SCAN_UNREADABLE;
    if (!elf->has_magic)
        return is_library_name(name) && str_starts(name, "lib") && !image_is_of_other_kind(image) ? SCAN_LIBRARY
                                                                                                  : SCAN_NOTHING;
    if (holds_only_debug_information(image) || elf->type == ET_REL || elf->type == ET_CORE)
        return SCAN_NOTHING;
    if (elf->damage)
        return soname_is_plausible(name)                ? SCAN_LIBRARY
               : image->node->mode & MODE_OWNER_EXECUTE ? SCAN_PROGRAM
                                                        : SCAN_NOTHING;
    return elf_is_program(elf) ? SCAN_PROGRAM : SCAN_LIBRARY;
}

static bool is_extension(const struct collector *collector, struct image *image)
{
    struct arena *arena = collector->arena;
    const char *name = path_name(image->real_path);
    if (python_of_extension(arena, name) || str_ends(name, ".abi3.so"))
        return true;
    return !image->elf->damage && elf_defines(image_symbols(collector->catalog, image),
                                              str_format(arena, "PyInit_%s", str_until(arena, name, ".")));
}

/* Null if the system could load it. A second machine's files count as its own where their loader runs. */
static const char *foreign_kind(struct arena *arena, const struct scan_index *index, const struct scan_file *file,
                                const struct image *image, const struct load *load)
{
    const struct elf *elf = image->elf;
    if (!elf->has_magic || (elf->damage && elf->damage != ELF_BIG_ENDIAN))
        return NULL;
    const char *machine = elf_machine_name(arena, elf);
    bool runs_beside = load->is_static && elf->machine == EM_386 && str_eq(index->machine, "x86-64");
    if (!load->libc && !runs_beside && (index->machine ? !str_eq(machine, index->machine) : load->unknowns.count))
        return machine;
    const char *libc = image_libc(image);
    return file->role == SCAN_LIBRARY && libc && load->libc && !str_eq(libc, load->libc) && file->faults.count ? libc
                                                                                                               : NULL;
}

struct resolved_target *scan_target(struct arena *arena, const struct scan_index *index, const struct scan_file *file)
{
    bool is_library = file->role == SCAN_LIBRARY;
    const char *program = is_library ? file->hosting.program : file->path;
    return NEW(arena, struct resolved_target,
               .facts = {.label = file->path, .title = file->path, .is_library = is_library, .is_named = true},
               .program = program, .program_name = program, .library = is_library ? file->path : NULL,
               .host_python = program == file->interpreter ? file->windows_python : NULL,
               .companions = file->hosting.companions, .awaits_driver = !index->expects_gpu);
}

/* Files that load the same GPU libraries and GPU code get the same GPU result. */
static const char *gpu_stack_of(struct arena *arena, const struct load *load)
{
    struct buffer out = buffer_new(arena);
    bool uses_rocm = load_uses_vendor(load, VENDOR_AMD);
    EACH (request, &load->requests) {
        const struct object *object = request->reused ? NULL : request->object;
        const struct image *image = object ? process_image(object) : NULL;
        if (request->need == NEED_GPU && request_failed(request))
            buffer_format(&out, "%s\n", request->name);
        else if (image && image->elf &&
                 (request->need == NEED_GPU || soname_is_driver(object->soname) ||
                  soname_cuda_package(arena, path_name(object->path)) || elf_section(image->elf, ".nv_fatbin").size ||
                  (uses_rocm && (soname_is_rocm(arena, object->name) || elf_section(image->elf, ".hip_fatbin").size))))
            buffer_format(&out, "%s\n", object->real_path);
    }
    return out.text;
}

const struct load *scan_load(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                             struct scan_file *file)
{
    const struct load *load = target_reload(collector, scan_target(collector->arena, index, file));
    file->faults = load_faults(kept, load);
    if (!load_uses_gpu(load) && !load_uses_vendor(load, VENDOR_AMD))
        return load;
    const char *cause = str_format(kept, "GPU\n%s", gpu_stack_of(collector->arena, load));
    EACH (fault, &file->faults)
        fault->cause = fault->need == NEED_GPU ? cause : fault->cause;
    list_add(kept, &file->faults,
             NEW(kept, struct load_fault, .kind = FAULT_GPU, .need = NEED_GPU, .identity = "", .cause = cause));
    return load;
}

/* conda takes the execute permission from programs that would have to be setuid. */
static bool is_meant_to_be_run(const struct collector *collector, const char *path)
{
    const char *records = str_format(collector->arena, "%s/../conda-meta", path_folder(collector->arena, path));
    return scan_is_command(path) && !host_is_folder(collector->host, records);
}

const struct load *scan_set_aside(struct arena *kept, struct scan_file *file, enum scan_role role, const char *detail)
{
    file->role = role;
    file->detail = detail ? str_format(kept, "%s", detail) : NULL;
    file->faults = (load_fault_list){0};
    return NULL;
}

static void note_program(const struct collector *collector, struct arena *kept, struct scan_file *file,
                         const struct image *image, const struct load *load)
{
    file->can_host = load->libc && !load->secure;
    if (file->can_host && image->symbols)
        file->exports = elf_filter_copy(kept, image->symbols->filter);
    if (request_attempt(load->target, OUTCOME_NOT_EXECUTABLE) && !is_meant_to_be_run(collector, file->path))
        EACH (fault, &file->faults)
            load_fault_doubt(fault, DOUBT_UNUSED);
}

const struct load *scan_examine(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                                struct scan_file *file)
{
    if (host_is_windows(collector->host))
        return scan_examine_windows(collector, kept, index, file);
    struct image *image = catalog_image(collector->catalog, collector->host, host_find(collector->host, file->path));
    file->role = image ? role_of(image) : SCAN_NOTHING;
    if (file->role != SCAN_PROGRAM && file->role != SCAN_LIBRARY)
        return scan_set_aside(kept, file, file->role, file->role == SCAN_UNREADABLE ? strerror(image->error) : NULL);
    const char *other_python = scan_other_python(collector, file->path);
    if (other_python)
        return scan_set_aside(kept, file, SCAN_OTHER_PYTHON, other_python);
    const char *python = file->role == SCAN_LIBRARY ? scan_python_of(collector, index, file->path) : NULL;
    file->python = python ? str_format(kept, "%s", python) : NULL;
    file->interpreter = file->python;
    file->is_extension = python && is_extension(collector, image);
    file->hosting = (struct hosting){.program = file->is_extension ? file->python : NULL};
    const struct load *load = scan_load(collector, kept, index, file);
    const char *foreign = file->is_extension ? NULL : foreign_kind(collector->arena, index, file, image, load);
    if (foreign)
        return scan_set_aside(kept, file, SCAN_FOREIGN, foreign);
    if (file->role == SCAN_PROGRAM)
        note_program(collector, kept, file, image, load);
    return load;
}
