#include "collect/gpu/nvidia/cuda_file.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "facts/soname.h"
#include "formats/fatbin.h"
#include "host/folder.h"

#include <stdlib.h>

enum { MOST_FUNCTION_SIZE = 1024, MOST_RUNTIME_SIZE = 16 << 20, X86_MOVE_TO_EAX = 0xb8, X86_MOVE_TO_MEMORY = 0xc7 };

struct reading {
    struct arena *arena;
    struct catalog *catalog;
    struct host *host;
    struct image *image;
    const char *soname;
    const struct elf_symbols *symbols;
};

/* Walks the numbers that x86 code returns or stores. */
static bool next_constant(struct bytes code, uint64_t *at, uint32_t *constant)
{
    while (bytes_hold(code, ++*at, 4)) {
        *constant = bytes_u32(code, *at);
        if (code.data[*at - 1] == X86_MOVE_TO_EAX || (*at > 1 && code.data[*at - 2] == X86_MOVE_TO_MEMORY) ||
            (*at > 2 && code.data[*at - 3] == X86_MOVE_TO_MEMORY))
            return true;
    }
    return false;
}

static struct bytes function_named(const struct reading *reading, const char *name)
{
    bool is_x86 = reading->image->elf->machine == EM_X86_64;
    return name && is_x86 ? elf_symbol_bytes(reading->symbols, name, MOST_FUNCTION_SIZE) : (struct bytes){0};
}

/* 11705 is 11.7.5, and 120903 is 12.9.3. The soname's major version identifies the number and its scale. */
static const char *version_in_function(const struct reading *reading, const char *function)
{
    struct bytes code = function_named(reading, function);
    uint32_t number = 0;
    for (uint64_t at = 0; next_constant(code, &at, &number);) {
        for (uint32_t scale = 1000; scale <= 10000; scale *= 10) {
            const char *version =
                str_format(reading->arena, "%u.%u.%u", number / scale, number % scale / 100, number % 100);
            if (version_same_major(version, soname_version(reading->soname)))
                return version;
        }
    }
    return NULL;
}

/* 12040 is CUDA 12.4. */
static const char *release_of_number(struct arena *arena, uint32_t number)
{
    bool is_release = number >= 8000 && number < 30000 && number % 10 == 0 && number % 1000 < 200;
    return is_release ? str_format(arena, "%u.%u", number / 1000, number % 1000 / 10) : NULL;
}

static const char *release_in_function(const struct reading *reading, const char *function)
{
    struct bytes code = function_named(reading, function);
    uint32_t number = 0;
    for (uint64_t at = 0; next_constant(code, &at, &number);)
        if (release_of_number(reading->arena, number))
            return release_of_number(reading->arena, number);
    return NULL;
}

/* The CUDA runtime, shared or linked in, has an unnamed function that only stores its version and returns zero. */
static const char *release_of_runtime(const struct reading *reading)
{
    if (reading->image->elf->machine != EM_X86_64 || elf_section(reading->image->elf, ".text").size > MOST_RUNTIME_SIZE)
        return NULL;
    struct bytes rest = elf_section_bytes(reading->image->elf, ".text");
    for (; (rest = bytes_find(rest, "\xc7\x07")).size; rest = bytes_slice(rest, 1, UINT64_MAX))
        if (bytes_u16(rest, 6) == 0xc031 && release_of_number(reading->arena, bytes_u32(rest, 2)))
            return release_of_number(reading->arena, bytes_u32(rest, 2));
    return NULL;
}

static const char *version_in_file_name(const struct reading *reading)
{
    const char *version = soname_version(path_name(reading->image->real_path));
    bool is_whole = version_is_valid(version) && strchr(version, '.') != strrchr(version, '.');
    return is_whole ? version : NULL;
}

static const struct cuda_file *sibling(const struct reading *reading, const char *stem)
{
    const char *path = str_format(reading->arena, "%s/%s.so.%s", path_folder(reading->arena, reading->image->real_path),
                                  stem, soname_version(reading->soname));
    return cuda_file_read(reading->catalog, reading->host, path);
}

/* Most parts of cuDNN export their version as four bytes. The rest go by their name, or by the part beside them. */
static void read_cudnn(const struct reading *reading, struct cuda_file *file)
{
    const char *part = str_after(soname_stem(reading->arena, reading->soname), "lib");
    struct bytes own = elf_symbol_bytes(reading->symbols, str_format(reading->arena, "%s_version", part), 4);
    if (!own.size)
        own = elf_symbol_bytes(reading->symbols, str_format(reading->arena, "%s_infer_version", part), 4);
    file->version = own.size == 4 ? str_format(reading->arena, "%u.%u.%u", own.data[2], own.data[1], own.data[0])
                                  : version_in_file_name(reading);
    if (!file->version)
        file->version = version_in_function(reading, "cudnnGetVersion");
    file->cuda = release_in_function(reading, "cudnnGetCudartVersion");
    const struct cuda_file *core = sibling(
        reading, version_at_least(soname_version(reading->soname), "9") ? "libcudnn_graph" : "libcudnn_ops_infer");
    file->version = file->version ? file->version : core->version;
    file->cuda = file->cuda ? file->cuda : core->cuda;
}

/* nvJitLink keeps an entry point for each release up to its own. */
static const char *release_of_linker(const struct reading *reading)
{
    enum { MOST_MINOR = 20 };
    const char *major = version_prefix(reading->arena, soname_version(reading->soname), 1);
    for (int minor = MOST_MINOR; major && minor >= 0; minor--)
        if (elf_defines(reading->symbols, str_format(reading->arena, "__nvJitLinkCreate_%s_%d", major, minor)))
            return str_format(reading->arena, "%s.%d", major, minor);
    return NULL;
}

static const char *release_of_nvrtc(const struct reading *reading)
{
    struct bytes code = function_named(reading, "nvrtcVersion");
    struct bytes major = bytes_find(code, "\xc7\x07");
    struct bytes minor = bytes_find(code, "\xc7\x06");
    return major.size && minor.size ? str_format(reading->arena, "%u.%u", bytes_u32(major, 2), bytes_u32(minor, 2))
                                    : NULL;
}

static const char *read_version(const struct reading *reading, const struct row *package)
{
    const char *library = row_get(package, "library");
    const char *version = version_in_function(reading, row_get(package, "version"));
    if (str_eq(library, "libcudart"))
        version = release_of_runtime(reading);
    else if (str_eq(library, "libnvJitLink"))
        version = release_of_linker(reading);
    else if (str_eq(library, "libnvrtc"))
        version = release_of_nvrtc(reading);
    if (!version)
        version = version_in_file_name(reading);
    return !version && str_eq(library, "libcublas") ? sibling(reading, "libcublasLt")->version : version;
}

/* cuSPARSE kept its soname from CUDA 12 to 13. What it links tells the two apart. */
static const char *release_of_dependencies(const struct reading *reading)
{
    EACH (dependency, &reading->image->elf->dependencies)
        if (str_starts(dependency->name, "libnvJitLink.so."))
            return soname_version(dependency->name);
    return NULL;
}

const char *cuda_compiler_version(struct arena *arena, const struct elf *elf)
{
    static const char banner[] = "Cuda compilation tools, release ";
    struct bytes rest = elf_section_bytes(elf, ".rodata");
    for (; (rest = bytes_find(rest, banner)).size; rest = bytes_slice(rest, 1, UINT64_MAX)) {
        const char *line = bytes_string(bytes_slice(rest, 0, 256), 0);
        const char *whole = line ? strstr(line, ", V") : NULL;
        if (whole && version_prefix(arena, whole + 3, 3))
            return version_prefix(arena, whole + 3, 3);
    }
    return NULL;
}

/* A real driver calls the kernel or another library. The stub has the same functions, but calls neither. */
static bool is_stub(const struct reading *reading)
{
    struct bytes names = reading->symbols->strings;
    return str_eq(path_name(path_folder(reading->arena, reading->image->real_path)), "stubs") ||
           (elf_defines(reading->symbols, "cuLaunchKernel") && !bytes_find(names, "ioctl").size &&
            !bytes_find(names, "dlopen").size);
}

static void read_driver(const struct reading *reading, struct cuda_file *file)
{
    struct arena *arena = reading->arena;
    const char *version = soname_version(path_name(reading->image->real_path));
    struct bytes note = elf_section_bytes(reading->image->elf, ".note.cuda.fwd_compatibility");
    struct bytes list = bytes_find(bytes_find(note, "river\""), "[");
    if (list.size)
        file->compat_branches =
            str_words(arena, str_until(arena, str_copy(arena, (const char *)list.data, list.size), "]"), "[, ");
    file->version = version_is_valid(version) && version_at_least(version, "300") ? version : NULL;
    const char *twin = str_format(arena, "/usr/local/cuda*/compat/%s", path_name(reading->image->real_path));
    file->has_compat_twin = file->version && host_glob(reading->host, twin).count;
    file->could_be_compat = file->has_compat_twin || (file->version && file->compat_branches.count);
    if (is_stub(reading))
        file->driver = DRIVER_STUB;
    else if (str_has(reading->image->real_path, "compat/"))
        file->driver = DRIVER_COMPAT;
    else if (!file->version)
        file->cuda = version_prefix(arena, cuda_compiler_version(arena, reading->image->elf), 2);
}

/* The runtime's file version ends in its release, as in 6.14.11.12040. */
static const struct cuda_file *read_dll(struct arena *arena, struct pe *pe, const char *path)
{
    struct cuda_file *file = NEW(arena, struct cuda_file, .kernels_size = fatbin_size(fatbin_start_in_pe(pe)));
    const char *version = case_after(path_name(path), "cudart64_") ? pe_version(pe)->file : NULL;
    if (version && strchr(version, '.'))
        file->version = release_of_number(arena, (uint32_t)strtoul(strrchr(version, '.') + 1, NULL, 10));
    return file;
}

const struct cuda_file *cuda_file_read(struct catalog *catalog, struct host *host, const char *path)
{
    static const struct cuda_file nothing;
    struct pe *pe = host_is_windows(host) ? catalog_sound_pe(catalog, host, path) : NULL;
    if (pe)
        return read_dll(catalog->arena, pe, path);
    struct image *image = catalog_sound_image(catalog, host, path);
    if (!image || image->cuda_file)
        return image ? image->cuda_file : &nothing;
    struct cuda_file *file = image->cuda_file = arena_alloc(catalog->arena, sizeof *file);
    const char *soname = image->elf->soname ? image->elf->soname : path_name(path);
    const struct reading reading = {.arena = catalog->arena,
                                    .catalog = catalog,
                                    .host = host,
                                    .image = image,
                                    .soname = soname,
                                    .symbols = image_symbols(catalog, image)};
    const struct row *package = soname_version(soname) ? soname_cuda_package(catalog->arena, soname) : NULL;
    file->soname = image->elf->soname;
    file->kernels_size = fatbin_size(fatbin_start(image->elf));
    if (soname_is_driver(soname))
        read_driver(&reading, file);
    else if (package && str_starts(soname, "libcudnn"))
        read_cudnn(&reading, file);
    else if (package)
        file->version = read_version(&reading, package);
    else if (file->kernels_size)
        file->cuda = release_of_runtime(&reading);
    if (package && !file->cuda)
        file->cuda = release_of_dependencies(&reading);
    return file;
}
