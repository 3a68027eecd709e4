/* Signs in a package's files that it was built for another PyTorch, or for another CUDA than PyTorch's. */
#include "base/path.h"
#include "base/version.h"
#include "collect/python/involved.h"
#include "collect/python/native_file.h"
#include "facts/torch_names.h"
#include "host/folder.h"

enum { MOST_SYMBOLS = 2 };

static bool links_torch(const struct involvement *involvement, struct image *image)
{
    string_list needs = native_needs(involvement->collector->catalog, image);
    EACH (name, &needs)
        if (torch_has_library(name))
            return true;
    return false;
}

typedef LIST(struct image *) image_list;

static void add_image(const struct involvement *involvement, const char *path, image_list *images)
{
    struct image *image = native_sound_image(involvement->collector->catalog, involvement->host, path);
    if (image)
        list_add(involvement->arena, images, image);
}

static string_list lacking_symbols(const struct involvement *involvement, struct image *image, const image_list *others)
{
    struct catalog *catalog = involvement->collector->catalog;
    string_list names = native_imports(catalog, image);
    string_list lacking = {0};
    EACH (name, &names) {
        bool lacks = lacking.count < MOST_SYMBOLS && torch_has_symbol(name);
        EACH (other, others)
            lacks = lacks && !native_defines(catalog, other, name);
        if (lacks)
            list_add(involvement->arena, &lacking, name);
    }
    return lacking;
}

/* For a package that loads its kernels only when they are used. Its largest file that links torch stands for all:
 * smaller ones may be variants for other releases. */
static void check_unloaded(struct involvement *involvement, struct involved *involved, const struct installed *torch)
{
    struct arena *arena = involvement->arena;
    image_list images = {0};
    EACH (row, &installed_record(involvement->inventory, involved->installed)->rows)
        if (path_is_native(row->path) && !path_is_dispensable(row->path))
            add_image(involvement, path_join(arena, involved->installed->site, row->path), &images);
    struct image *largest = NULL;
    EACH (image, &images)
        if (links_torch(involvement, image) && (!largest || image->node->size > largest->node->size))
            largest = image;
    if (!largest)
        return;
    size_t own_count = images.count;
    const char *pattern = host_is_windows(involvement->host) ? "torch/lib/*.dll" : "torch/lib/lib*.so";
    string_list libraries = host_glob(involvement->host, path_join(arena, torch->site, pattern));
    EACH (path, &libraries)
        add_image(involvement, path, &images);
    if (images.count == own_count || images.count - own_count < libraries.count) /* torch itself is damaged */
        return;
    string_list lacking = lacking_symbols(involvement, largest, &images);
    if (lacking.count)
        add_misfit(involvement, involved,
                   (struct misfit){.kind = MISFIT_TORCH_SYMBOLS,
                                   .file = largest->real_path,
                                   .wanted = strings_join(arena, &lacking, ", "),
                                   .found = torch->package.version});
}

static const char *own_source(const struct involvement *involvement, const struct installed *installed,
                              const char *file)
{
    return host_read_text(involvement->host,
                          str_format(involvement->arena, "%s/%s/%s", installed->site, installed->package.name, file));
}

/* "12.8" for "128". */
static const char *dotted(struct arena *arena, const char *text)
{
    const char *digits = version_prefix(arena, text, 1);
    size_t length = digits ? strlen(digits) : 0;
    return length < 2 ? NULL : str_format(arena, "%s.%s", str_copy(arena, digits, length - 1), digits + length - 1);
}

/* torchvision and torchaudio raise if their CUDA is not torch's. The message tells how closely each release compares.
 */
static void check_cuda_guard(struct involvement *involvement, struct involved *involved)
{
    static const char *const guards[] = {"extension.py", "_extension/utils.py", "_extension.py"};
    struct arena *arena = involvement->arena;
    const struct installed *installed = involved->installed;
    const char *file = path_join(arena, installed->package.name, "version.py");
    const char *version = assigned_in(involvement, installed, file, "__version__");
    const char *cuda = dotted(arena, str_after(version ? strchr(version, '+') : NULL, "+cu"));
    const char *found = involvement->packages->torch_cuda;
    for (size_t i = 0; cuda && found && i < COUNT(guards); i++) {
        const char *source = own_source(involvement, installed, guards[i]);
        if ((str_has(source, "compiled with different CUDA versions") && !version_within(found, cuda)) ||
            (str_has(source, "compiled with different CUDA major") && !version_same_major(found, cuda)))
            add_misfit(involvement, involved,
                       (struct misfit){.kind = MISFIT_TORCH_CUDA,
                                       .file = path_join(arena, installed->site, file),
                                       .wanted = cuda,
                                       .found = found});
    }
}

/* It opens libbitsandbytes_cudaNNN.so for torch's CUDA. Later releases fall back on any of the same major release. */
static void check_bitsandbytes(struct involvement *involvement, struct involved *involved)
{
    struct arena *arena = involvement->arena;
    const char *chosen = dotted(arena, host_getenv(involvement->host, "BNB_CUDA_VERSION"));
    const char *cuda = chosen ? chosen : involvement->packages->torch_cuda;
    bool falls_back =
        !chosen && str_has(own_source(involvement, involved->installed, "cextension.py"), "_find_cuda_libs");
    const char *folder = path_join(arena, involved->installed->site, "bitsandbytes");
    string_list releases = {0};
    EACH (name, &host_list(involvement->host, folder)->names) {
        const char *release = dotted(arena, str_after(name, "libbitsandbytes_cuda"));
        if (falls_back ? version_same_major(cuda, release) : version_within(cuda, release))
            return;
        if (release)
            strings_add_once(arena, &releases, release);
    }
    if (cuda && releases.count)
        add_misfit(involvement, involved,
                   (struct misfit){.kind = MISFIT_NO_BINARY,
                                   .file = folder,
                                   .wanted = strings_join(arena, &releases, ", "),
                                   .found = cuda});
}

void find_torch_misfits(struct involvement *involvement, struct involved *involved)
{
    struct installed *torch = inventory_find(involvement->inventory, "torch");
    bool is_loaded = false;
    EACH (object, &involved->own)
        is_loaded |=
            process_image(object) && process_image(object)->elf && links_torch(involvement, process_image(object));
    bool is_target = involved->facts && involved->facts->is_target;
    if (!torch || torch == involved->installed || (!is_loaded && !is_target))
        return;
    involvement->packages->torch = &torch->package;
    involvement->packages->torch_cuda =
        version_prefix(involvement->arena, assigned_in(involvement, torch, "torch/version.py", "cuda"), 2);
    check_cuda_guard(involvement, involved);
    if (!is_loaded)
        check_unloaded(involvement, involved, torch);
    if (str_eq(involved->installed->package.name, "bitsandbytes"))
        check_bitsandbytes(involvement, involved);
}
