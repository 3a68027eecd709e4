#include "collect/gpu/nvidia/cuda_file.h"
#include "formats/fatbin.h"

enum { MOST_CODES = 64, KEY_DIGITS = 11, MOST_ENTRIES = 1 << 20 };

struct tally {
    struct arena *arena;
    struct map groups; /* by their codes, written out */
    kernel_groups list;
    struct fatbin_entry entries[MOST_CODES]; /* of the container under way */
    size_t count;
};

static struct gpu_code code_of(struct arena *arena, const struct fatbin_entry *entry)
{
    return (struct gpu_code){.architecture = entry->architecture,
                             .variant = entry->variant,
                             .ptx =
                                 entry->is_ptx ? str_format(arena, "%u.%u", entry->ptx_major, entry->ptx_minor) : NULL};
}

static uint64_t number_of(const struct fatbin_entry *entry)
{
    uint64_t ptx = entry->is_ptx ? 1U << 23 | (entry->ptx_major & 0x7ffU) << 12 | (entry->ptx_minor & 0xfffU) : 0;
    return (uint64_t)entry->architecture << 32 | (uint64_t)(unsigned char)entry->variant << 24 | ptx;
}

/* Sorted, since a build may list one and the same set in any order. */
static void write_key(const struct tally *tally, char *key)
{
    uint64_t numbers[MOST_CODES];
    for (size_t i = 0; i < tally->count; i++) {
        size_t at = i;
        for (; at && numbers[at - 1] > number_of(&tally->entries[i]); at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number_of(&tally->entries[i]);
    }
    for (size_t i = 0; i < tally->count * KEY_DIGITS; i++)
        key[i] = (char)('0' + (numbers[i / KEY_DIGITS] >> 6 * (i % KEY_DIGITS) & 63));
}

static void close_container(struct tally *tally)
{
    struct arena *arena = tally->arena;
    char key[MOST_CODES * KEY_DIGITS + 1] = {0};
    write_key(tally, key);
    struct kernel_group *group = map_get(&tally->groups, key);
    if (!group && tally->count) {
        group = arena_alloc(arena, sizeof *group);
        for (size_t i = 0; i < tally->count; i++) {
            struct gpu_code code = code_of(arena, &tally->entries[i]);
            list_add(arena, &group->codes, arena_copy(arena, &code, sizeof code));
        }
        map_put(arena, &tally->groups, str_copy(arena, key, strlen(key)), group);
        list_add(arena, &tally->list, group);
    }
    if (group)
        group->files++;
    tally->count = 0;
}

kernel_groups cuda_kernels_read(struct catalog *catalog, struct host *host, const char *path,
                                const struct gpu_kind *until)
{
    const struct image *image = catalog_sound_image(catalog, host, path);
    const struct pe *pe = host_is_windows(host) ? catalog_sound_pe(catalog, host, path) : NULL;
    if (!image && !pe)
        return (kernel_groups){0};
    struct tally tally = {.arena = catalog->arena};
    struct fatbin_walk walk = pe ? fatbin_start_in_pe(pe) : fatbin_start(image->elf);
    struct fatbin_entry entry;
    for (size_t seen = 0; fatbin_next(&walk, &entry); seen++) {
        if (entry.starts_container)
            close_container(&tally);
        if (tally.count == MOST_CODES || seen == MOST_ENTRIES)
            return (kernel_groups){0};
        if (entry.is_ptx || entry.is_machine_code)
            tally.entries[tally.count++] = entry;
        struct gpu_code machine_code = {.architecture = entry.architecture, .variant = entry.variant, .ptx = NULL};
        if (until && entry.is_machine_code && code_fit(&machine_code, *until) == FIT_NATIVE)
            break;
    }
    close_container(&tally);
    return walk.damaged ? (kernel_groups){0} : tally.list;
}
