#include "collect/gpu/amd/hip_code.h"

#include "base/path.h"
#include "formats/offload_bundle.h"
#include "host/folder.h"

/* What has been read of a file. A question about another target goes on from there. */
struct hip_sections {
    bool is_split;
    string_list archives;
    struct bundle_walk walk;
    string_list targets;
};

static struct hip_sections *sections_of(struct arena *arena, struct image *image)
{
    if (!image->hip_sections) {
        struct hip_sections *sections = image->hip_sections = arena_alloc(arena, sizeof *sections);
        sections->is_split = kpack_paths_read(arena, image->elf, &sections->archives);
        sections->walk = sections->is_split ? sections->walk : bundle_start(image->elf);
    }
    return image->hip_sections;
}

/* Some source files are compiled for fewer targets than the rest, so a library has what any of its bundles has. */
static const struct code_store *read_bundles(struct arena *arena, struct hip_sections *sections, const char *path,
                                             const char *target)
{
    struct code_store *store = NEW(arena, struct code_store, .kind = STORE_BUNDLES, .path = path);
    do
        store->targets = sections->targets;
    while (code_store_fit(store, target, false) != CODE_RUNS &&
           bundle_next(arena, &sections->walk, &sections->targets));
    if (sections->walk.obstacle)
        store->doubt = sections->walk.obstacle == BUNDLE_NEEDS_ZSTD ? STORE_NEEDS_ZSTD : STORE_MALFORMED;
    return store->targets.count || store->doubt ? store : NULL;
}

/* An archive whose path names no target may hold any. */
static void list_archives(struct host *host, struct code_store *store, const char *pattern)
{
    struct arena *arena = host->arena;
    const char *name = path_name(pattern);
    const char *mark = strstr(name, KPACK_TARGET);
    if (!mark) {
        store->doubt = str_has(pattern, KPACK_TARGET) || host_exists(host, pattern) ? STORE_ELSEWHERE : store->doubt;
        return;
    }
    const char *start = str_copy(arena, name, (size_t)(mark - name));
    const char *end = mark + strlen(KPACK_TARGET);
    EACH (file, &host_list(host, path_folder(arena, pattern))->names) {
        const char *rest = str_after(file, start);
        if (str_starts(rest, "gfx") && str_ends(rest, end))
            strings_add_once(arena, &store->targets, str_copy(arena, rest, strlen(rest) - strlen(end)));
    }
}

static const struct code_store *read_archives(struct host *host, const struct hip_sections *sections,
                                              const char *real_path)
{
    struct arena *arena = host->arena;
    struct code_store *store = NEW(arena, struct code_store, .kind = STORE_ARCHIVES, .path = real_path,
                                   .doubt = sections->archives.count ? STORE_SURE : STORE_MALFORMED);
    EACH (archive, &sections->archives) {
        const char *pattern = path_fold(arena, path_join(arena, path_folder(arena, real_path), archive));
        store->path = path_folder(arena, pattern);
        list_archives(host, store, pattern);
    }
    if (host_getenv(host, "ROCM_KPACK_PATH") || host_getenv(host, "ROCM_KPACK_PATH_PREFIX"))
        store->doubt = STORE_ELSEWHERE;
    return store;
}

/* In rocBLAS's own order. Debian has the version in the path. */
static const char *find_files(struct host *host, const struct row *row, const char *folder)
{
    struct arena *arena = host->arena;
    const char *own = row_get(row, "files");
    const char *const places[] = {"../../Tensile/library", "library", str_format(arena, "../%s/library", own),
                                  str_format(arena, "%s/library", own)};
    for (size_t i = 0; i < COUNT(places); i++)
        if (host_is_folder(host, path_join(arena, folder, places[i])))
            return host_real_path(host, path_join(arena, folder, places[i]));
    EACH (version, &host_list(host, path_join(arena, folder, own))->subfolders) {
        const char *path = str_format(arena, "%s/%s/%s/library", folder, own, version);
        if (host_is_folder(host, path))
            return path;
    }
    return NULL;
}

/* "gfx90a" in "Kernels.so-000-gfx90a-xnack-.hsaco". */
static const char *target_in_name(struct arena *arena, const char *name)
{
    const char *start = strstr(name, "gfx");
    const char *family = strstr(start, "-generic");
    return str_copy(arena, start,
                    family ? (size_t)(family - start) + strlen("-generic") : 3 + strspn(start + 3, "0123456789abcdef"));
}

/* Where each target has an index, or a folder, that decides: fallback kernels are there for other targets too. */
static void list_files(struct host *host, struct code_store *store, const char *target)
{
    struct arena *arena = host->arena;
    static const char index[] = "TensileLibrary_lazy_";
    if (host_exists(host, str_format(arena, "%s/%s%s.dat", store->path, index, target))) {
        list_add(arena, &store->targets, target);
        return;
    }
    string_list others = {0};
    EACH (name, &host_list(host, store->path)->names)
        if (str_has(name, "gfx"))
            strings_add_once(arena, str_starts(name, index) || str_starts(name, "gfx") ? &store->targets : &others,
                             target_in_name(arena, name));
    if (!store->targets.count)
        store->targets = others;
}

static const struct code_store *read_files(struct host *host, const struct row *row, const char *path,
                                           const char *real_path, const char *target)
{
    struct arena *arena = host->arena;
    const char *folder = host_getenv(host, row_get(row, "variable"));
    folder = folder ? folder : find_files(host, row, path_folder(arena, path));
    folder = folder ? folder : find_files(host, row, path_folder(arena, real_path));
    struct code_store *store = NEW(arena, struct code_store, .kind = STORE_FILES, .path = folder ? folder : path,
                                   .doubt = folder ? STORE_SURE : STORE_ELSEWHERE);
    if (folder)
        list_files(host, store, target);
    return store;
}

code_store_list hip_code_read(struct catalog *catalog, struct host *host, const char *path, const char *target)
{
    struct arena *arena = catalog->arena;
    code_store_list stores = {0};
    struct image *image = catalog_sound_image(catalog, host, path);
    if (!image)
        return stores;
    struct hip_sections *sections = sections_of(arena, image);
    const struct code_store *own = sections->is_split ? read_archives(host, sections, image->real_path)
                                                      : read_bundles(arena, sections, image->real_path, target);
    if (own)
        list_add(arena, &stores, own);
    const struct row *row = hip_library_row(arena, path);
    if (row_get(row, "files"))
        list_add(arena, &stores, read_files(host, row, path, image->real_path, target));
    return stores;
}
