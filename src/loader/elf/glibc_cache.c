#include "base/path.h"
#include "loader/elf/glibc.h"

enum { FLAG_ELF = 0x1, FLAG_LIBC6 = 0x3, FLAG_X86_64 = 0x303, FLAG_AARCH64 = 0xa03 };

static struct ld_cache cache_at(struct catalog *catalog, struct host *host, const char *path)
{
    const char *real_path = host_real_path(host, path);
    struct ld_cache *cache = real_path ? map_get(&catalog->caches, real_path) : &(struct ld_cache){0};
    if (!cache) {
        cache = arena_alloc(catalog->arena, sizeof *cache);
        *cache = ld_cache_read(host_map(host, real_path));
        map_put(catalog->arena, &catalog->caches, real_path, cache);
    }
    return *cache;
}

void glibc_read_cache(struct process *process)
{
    const char *path = process->elf->glibc->cache_path;
    if (path)
        process->elf->cache = cache_at(process->catalog, process->host, path);
    if (!process->elf->cache.valid && !process->options->ldconfig)
        process->elf->cache_problem =
            path && host_exists(process->host, path) ? "is damaged or unreadable, and is ignored" : "does not exist";
}

static bool suits_machine(const struct process *process, uint32_t flags)
{
    uint16_t machine = process->elf->interpreter->image->elf->machine;
    if (machine == EM_386)
        return flags == FLAG_LIBC6 || flags == FLAG_ELF;
    return flags == (machine == EM_X86_64 ? FLAG_X86_64 : FLAG_AARCH64);
}

static size_t rank_of_level(const struct process *process, const char *level)
{
    for (size_t rank = 0; rank < process->elf->hwcaps.levels.count; rank++)
        if (str_eq(process->elf->hwcaps.levels.items[rank], level))
            return rank;
    return SIZE_MAX;
}

/* The copies in glibc-hwcaps folders come first, and the best of them wins; else the first other one that suits. */
static const char *answer_from_file(const struct process *process, const char *name)
{
    const char *best = NULL;
    size_t best_rank = SIZE_MAX;
    uint32_t at = 0;
    for (uint32_t end = ld_cache_find(&process->elf->cache, name, &at); at < end; at++) {
        struct ld_cache_entry entry = ld_cache_at(&process->elf->cache, at);
        if (!entry.path || !suits_machine(process, entry.flags))
            continue;
        /* In the old format, newer loaders read on past an i386 library that needs no libc. */
        if (process->elf->cache.old_format && glibc_since(process, "2.33")) {
            best = entry.path;
            if (entry.flags != FLAG_ELF)
                break;
            continue;
        }
        if (!entry.in_hwcaps_folder && (best || !(entry.legacy_hwcaps & ~process->elf->hwcaps.legacy_mask)))
            return best ? best : entry.path;
        if (rank_of_level(process, entry.hwcaps_folder) < best_rank) {
            best_rank = rank_of_level(process, entry.hwcaps_folder);
            best = entry.path;
        }
    }
    return best;
}

/* ldconfig lists a library under its soname, and under the name of a link such as libz.so that leads to it. */
static bool ldconfig_would_list(struct process *process, const char *path)
{
    const struct image *image = catalog_sound_image(process->catalog, process->host, path);
    const char *name = path_name(path);
    if (!image || image->elf->type != ET_DYN || !elf_same_machine(image->elf, process->elf->interpreter->image->elf))
        return false;
    if (!(str_starts(name, "lib") || str_starts(name, "ld-")) || !str_has(name, ".so"))
        return false;
    const char *soname = image->elf->soname;
    return !soname || str_eq(soname, name) ||
           (str_ends(name, ".so") && str_starts(soname, name) && host_find(process->host, path).link);
}

static const char *answer_after_ldconfig(struct process *process, const string_list *folders, const char *name)
{
    EACH (folder, folders) {
        const char *path = path_join(process->arena, folder, name);
        if (ldconfig_would_list(process, path))
            return path;
    }
    return NULL;
}

const char *glibc_cache_answer(struct process *process, const char *name)
{
    if (!process->options->ldconfig)
        return answer_from_file(process, name);
    const char *path = answer_after_ldconfig(process, process->options->ldconfig, name);
    return path ? path : answer_after_ldconfig(process, &process->elf->glibc->default_folders, name);
}
