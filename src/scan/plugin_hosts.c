/* A plugin depends on the process that opens it. This finds that host program, where the files show it clearly. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/python/find.h"
#include "collect/python/interpreter.h"
#include "facts/soname.h"
#include "host/command.h"
#include "scan/file.h"

enum { MOST_COMPANIONS = 24, MOST_HOSTS_TRIED = 4 };

struct seeker {
    const struct collector *collector;
    struct arena *kept;
    const struct scan_index *index;
    struct scan_file *file;
};

/* The name must be that of a dynamic interpreter of this version. Either may be null. */
static const char *interpreter_at(const struct collector *collector, const char *name, const char *version)
{
    const char *path = !name || strchr(name, '/') ? name : host_which(collector->host, name);
    struct image *image = path ? catalog_sound_image(collector->catalog, collector->host, path) : NULL;
    if (!image || !image->elf->interpreter || !python_is_interpreter(collector->catalog, image))
        return NULL;
    const char *own = version_prefix(collector->arena, str_after(path_name(image->real_path), "python"), 2);
    return !version || !str_has(own, ".") || version_within(own, version) ? path : NULL;
}

/* The "/lib/python3.11/" or "/lib64/python3/" that is nearest to the file. */
static const char *find_python_folder(const char *path)
{
    const char *last = NULL;
    for (const char *at = strstr(path, "/lib"); at; at = strstr(at + 1, "/lib")) {
        const char *rest = str_starts(at, "/lib64") ? at + strlen("/lib64") : at + strlen("/lib");
        rest = str_after(rest, "/python");
        last = rest && (*rest == '2' || *rest == '3') && strchr(rest, '/') ? at : last;
    }
    return last;
}

static const char *version_of_folder(struct arena *arena, const char *folder)
{
    return version_prefix(arena, strstr(folder, "/python") + strlen("/python"), 2);
}

const char *scan_other_python(const struct collector *collector, const char *path)
{
    struct arena *arena = collector->arena;
    const char *tag = python_of_extension(arena, path);
    const char *folder = tag ? find_python_folder(path) : NULL;
    const char *own = folder ? version_of_folder(arena, folder) : NULL;
    if (!str_has(own, ".") || str_eq(own, tag))
        return NULL;
    const char *module = str_until(arena, path_name(path), ".");
    const char *place = path_folder(arena, path);
    struct spot spot = python_locate(collector->host, &(struct python){.version = own},
                                     &(string_list){.items = &place, .count = 1}, module);
    return spot.kind == SPOT_OTHER_PYTHON ? tag : NULL;
}

const char *scan_python_of(const struct collector *collector, const struct scan_index *index, const char *path)
{
    struct arena *arena = collector->arena;
    const char *tag = python_of_extension(arena, path);
    const char *folder = find_python_folder(path);
    if (!folder && (tag || str_ends(path, ".abi3.so")))
        return interpreter_at(collector, index->python, tag);
    if (!folder) { /* a conda environment keeps the libraries of its modules in lib/ */
        const char *prefix = path_folder(arena, path_folder(arena, path));
        bool is_conda = host_is_folder(collector->host, path_join(arena, prefix, "conda-meta"));
        return is_conda ? interpreter_at(collector, path_join(arena, prefix, "bin/python"), NULL) : NULL;
    }
    const char *prefix = str_copy(arena, path, (size_t)(folder - path));
    const char *version = tag ? tag : version_of_folder(arena, folder);
    const char *names[] = {str_format(arena, "%s/bin/python%s", prefix, version),
                           str_format(arena, "%s/bin/python", prefix), index->python,
                           str_format(arena, "/usr/bin/python%s", version)};
    const char *python = NULL;
    for (size_t i = 0; i < COUNT(names) && !python; i++)
        python = interpreter_at(collector, names[i], version);
    return python;
}

/* Of their folders. */
static size_t shared_length(const char *a, const char *b)
{
    size_t shared = 0;
    for (size_t at = 0; a[at] && a[at] == b[at]; at++)
        shared = a[at] == (path_is_windows(a) ? '\\' : '/') ? at + 1 : shared;
    return shared;
}

static bool are_for_one_machine(const struct collector *collector, const char *path, const char *other)
{
    if (host_is_windows(collector->host)) {
        const struct pe *first = catalog_sound_pe(collector->catalog, collector->host, path);
        const struct pe *second = catalog_sound_pe(collector->catalog, collector->host, other);
        return first && second && first->machine == second->machine;
    }
    const struct image *first = catalog_sound_image(collector->catalog, collector->host, path);
    const struct image *second = catalog_sound_image(collector->catalog, collector->host, other);
    return first && second && elf_same_machine(first->elf, second->elf);
}

const char *scan_nearest_copy(const struct collector *collector, const struct scan_index *index, const char *path,
                              const char *name)
{
    const string_list *paths =
        map_get(&index->by_name, host_is_windows(collector->host) ? case_fold(collector->arena, name) : name);
    const char *nearest = NULL;
    for (size_t i = 0; paths && i < paths->count; i++) {
        const char *copy = paths->items[i];
        if ((nearest && shared_length(copy, path) <= shared_length(nearest, path)) || str_has(copy, "/stubs/"))
            continue;
        nearest = are_for_one_machine(collector, path, copy) ? copy : nearest;
    }
    return nearest;
}

static const struct scan_file *file_at(const struct seeker *seeker, const char *path)
{
    const char *real_path = path ? host_real_path(seeker->collector->host, path) : NULL;
    return real_path ? map_get(&seeker->index->by_path, real_path) : NULL;
}

static bool lies_in_jdk(const struct seeker *seeker, const char *folder)
{
    struct host *host = seeker->collector->host;
    return host_exists(host, path_join(host->arena, folder, host_is_windows(host) ? "java.dll" : "libjava.so"));
}

/* Whether whatever opens the file will have opened this copy before. */
static bool comes_first(const struct seeker *seeker, const char *copy)
{
    struct arena *arena = seeker->collector->arena;
    const struct scan_file *file = seeker->file;
    const struct scan_file *other = file_at(seeker, copy);
    const char *folder = path_folder(arena, copy);
    if (str_ends(copy, "/libjvm.so") || case_ends(copy, "\\jvm.dll") || (lies_in_jdk(seeker, folder) && !file->python))
        return true;
    if (str_starts(path_name(file->path), "libcudnn") && str_starts(path_name(copy), "libcudnn"))
        return path_within(file->path, folder);
    /* A package imports what it builds on, and opens NVIDIA's libraries by their paths. */
    return other && file->python && str_eq(other->python, file->python) &&
           (other->loads_for_another || other->is_extension || other->is_in_framework ||
            (path_is_windows(copy) && case_ends(folder, ".libs")) || /* delvewheel's, which the import adds */
            soname_cuda_package(arena, path_name(copy)));
}

static bool defines(const struct seeker *seeker, const struct scan_file *file, const char *symbol)
{
    struct image *image = catalog_sound_image(seeker->collector->catalog, seeker->collector->host, file->path);
    return image && elf_defines(image_symbols(seeker->collector->catalog, image), symbol);
}

/* The Python package that the file is in, or else its folder. */
static const char *family_of(struct arena *arena, const struct scan_file *file)
{
    const char *packages = file->python ? strstr(file->path, "-packages/") : NULL;
    const char *end = packages ? strchr(packages + strlen("-packages/"), '/') : NULL;
    return end ? str_copy(arena, file->path, (size_t)(end - file->path)) : path_folder(arena, file->path);
}

/* The files are sorted, so those of one folder are next to this one. */
static const char *definer_in_family(const struct seeker *seeker, const char *symbol)
{
    const char *family = family_of(seeker->collector->arena, seeker->file);
    const struct scan_file *other = seeker->file;
    while (other > seeker->index->files && path_within(other[-1].path, family))
        other--;
    for (; other < seeker->index->files + seeker->index->count && path_within(other->path, family); other++)
        if (other != seeker->file && other->role == SCAN_LIBRARY && defines(seeker, other, symbol))
            return other->path;
    return NULL;
}

static const char *companion_for(const struct seeker *seeker, const struct load_fault *fault)
{
    const struct scan_file *file = seeker->file;
    if (fault->kind == FAULT_LOOSE_SYMBOL &&
        (file->python || lies_in_jdk(seeker, path_folder(seeker->collector->arena, file->path))))
        return definer_in_family(seeker, fault->detail);
    const char *copy = fault->kind == FAULT_ABSENT
                           ? scan_nearest_copy(seeker->collector, seeker->index, file->path, fault->library)
                           : NULL;
    return copy && comes_first(seeker, copy) ? copy : NULL;
}

static bool is_open_to_host(const struct load_fault *fault)
{
    return fault->need <= NEED_GPU && !load_comes_with_driver(fault->library) &&
           (fault->kind == FAULT_ABSENT || fault->kind == FAULT_LOOSE_SYMBOL);
}

static const struct load_fault *first_open_fault(const struct scan_file *file)
{
    EACH (fault, &file->faults)
        if (is_open_to_host(fault))
            return fault;
    return NULL;
}

/* Each may need more in its turn. */
static void add_companions(const struct seeker *seeker)
{
    string_list *companions = &seeker->file->hosting.companions;
    for (size_t before = SIZE_MAX; companions->count != before && companions->count < MOST_COMPANIONS;) {
        before = companions->count;
        EACH (fault, &seeker->file->faults) {
            const char *companion = is_open_to_host(fault) ? companion_for(seeker, fault) : NULL;
            if (companion)
                strings_add_once(seeker->kept, companions, companion);
        }
        if (companions->count != before)
            scan_load(seeker->collector, seeker->kept, seeker->index, seeker->file);
    }
}

/* A guessed host is accepted only if it leaves nothing unresolved. */
static bool try_host(const struct seeker *seeker, const char *program)
{
    struct scan_file *file = seeker->file;
    load_fault_list before = file->faults;
    file->hosting.program = program;
    scan_load(seeker->collector, seeker->kept, seeker->index, file);
    bool suits = true;
    EACH (fault, &file->faults)
        suits &= !is_open_to_host(fault) && !fault->stops;
    if (!suits) {
        file->hosting.program = NULL;
        file->faults = before;
    }
    return suits;
}

/* The program that has what the library lacks: a private library of its own, or the symbols. */
static void seek_program(const struct seeker *seeker, const struct load_fault *fault)
{
    if (seeker->file->python && seeker->file->hosting.companions.count && try_host(seeker, seeker->file->interpreter))
        return;
    if (fault->kind == FAULT_ABSENT) {
        const struct scan_file *copy =
            file_at(seeker, scan_nearest_copy(seeker->collector, seeker->index, seeker->file->path, fault->library));
        const struct scan_file *user = copy ? copy->first_user : NULL;
        if (user)
            try_host(seeker, user->path);
        return;
    }
    size_t tried = 0;
    struct elf_name symbol = elf_name(fault->detail);
    EACH (program, &seeker->index->hosts)
        if (elf_filter_passes(&program->exports, symbol) && defines(seeker, program, fault->detail) &&
            (try_host(seeker, program->path) || ++tried == MOST_HOSTS_TRIED))
            return;
}

/* Any program may be linked with a library that the loader finds by its name alone. */
static bool is_public(const struct seeker *seeker)
{
    const struct collector *collector = seeker->collector;
    const struct image *image = catalog_sound_image(collector->catalog, collector->host, seeker->file->path);
    if (!image || !image->elf->soname || strchr(image->elf->soname, '/'))
        return false;
    const struct object *found =
        target_reload(collector, &(struct resolved_target){.library = image->elf->soname})->target->object;
    return found && str_eq(found->real_path, image->real_path);
}

static bool may_come_from_host(const struct seeker *seeker, const char *library)
{
    return str_eq(library, "libjvm.so") || str_eq(library, "libjawt.so") || case_eq(library, "jvm.dll") ||
           case_eq(library, "jawt.dll") ||
           scan_nearest_copy(seeker->collector, seeker->index, seeker->file->path, library);
}

void scan_seek_host(const struct collector *collector, struct arena *kept, const struct scan_index *index,
                    struct scan_file *file)
{
    const struct seeker seeker = {.collector = collector, .kept = kept, .index = index, .file = file};
    if (file->role != SCAN_LIBRARY || !first_open_fault(file) || file->is_in_framework ||
        (file->loads_for_another && first_open_fault(file)->need == NEED_START))
        return;
    if (file->python && !file->is_extension && try_host(&seeker, file->interpreter))
        return;
    add_companions(&seeker);
    if (file->is_extension || !first_open_fault(file) || is_public(&seeker))
        return;
    seek_program(&seeker, first_open_fault(file));
    EACH (fault, &file->faults)
        if (fault->kind == FAULT_ABSENT && is_open_to_host(fault) && may_come_from_host(&seeker, fault->library))
            load_fault_doubt(fault, DOUBT_HOST);
}
