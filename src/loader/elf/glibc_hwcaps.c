#include "base/path.h"
#include "loader/elf/glibc.h"

#include <stdlib.h>

/* Bits of a cache entry in a legacy subfolder. */
enum {
    BIT_SSE2 = 0,
    BIT_X86_64 = 1,
    BIT_AVX512 = 2,
    BIT_ATOMICS = 8,
    BIT_I686 = 49,
    BIT_HASWELL = 50,
    BIT_XEON_PHI = 51,
    BIT_TLS = 63
};

struct features {
    struct arena *arena;
    const struct cpu *cpu;
    string_list switched_off; /* "-NAME", from GLIBC_TUNABLES */
};

static bool has_all(const struct features *features, const char *names)
{
    string_list wanted = str_words(features->arena, names, " ");
    EACH (name, &wanted) {
        if (!strings_have(&features->cpu->features, name))
            return false;
        EACH (setting, &features->switched_off)
            if (str_eq(str_after(setting, "-"), name))
                return false;
    }
    return true;
}

static string_list supported_levels(const struct features *features)
{
    size_t met = 0;
    while (cpu_level_needs(met + 2) && has_all(features, cpu_level_needs(met + 2)))
        met++;
    string_list levels = {0};
    for (; met > 0; met--)
        list_add(features->arena, &levels, str_format(features->arena, "x86-64-v%zu", met + 1));
    return levels;
}

static void choose_platform(const struct process *process, const struct features *features, struct hwcaps *hwcaps)
{
    uint16_t machine = process->elf->interpreter->image->elf->machine;
    bool by_model = machine == EM_X86_64 && features->cpu->intel && glibc_since(process, "2.26");
    hwcaps->platform = machine == EM_AARCH64 ? "aarch64" : "x86_64";
    if (machine == EM_386) {
        hwcaps->platform = "i686";
        hwcaps->legacy_mask |= 1ULL << BIT_I686;
    } else if (by_model && has_all(features, "AVX512CD AVX512ER AVX512PF")) {
        hwcaps->platform = "xeon_phi";
        hwcaps->legacy_mask |= 1ULL << BIT_XEON_PHI;
    } else if (by_model && has_all(features, "AVX2 FMA BMI1 BMI2 LZCNT MOVBE POPCNT")) {
        hwcaps->platform = "haswell";
        hwcaps->legacy_mask |= 1ULL << BIT_HASWELL;
    }
}

static void add_capability(const struct process *process, struct hwcaps *hwcaps, string_list *names, const char *name,
                           unsigned bit)
{
    const char *mask = glibc_tunable(process, "glibc.cpu.hwcap_mask");
    if (!mask && !process->load.secure)
        mask = host_getenv(process->host, "LD_HWCAP_MASK");
    if (mask && !(strtoull(mask, NULL, 0) >> bit & 1))
        return;
    list_add(process->arena, names, name);
    hwcaps->legacy_mask |= 1ULL << bit;
}

static string_list legacy_names(const struct process *process, const struct features *features, struct hwcaps *hwcaps)
{
    uint16_t machine = process->elf->interpreter->image->elf->machine;
    string_list names = {0};
    list_add(process->arena, &names, "tls");
    list_add(process->arena, &names, hwcaps->platform);
    hwcaps->legacy_mask |= 1ULL << BIT_TLS;
    if (machine == EM_386)
        add_capability(process, hwcaps, &names, "sse2", BIT_SSE2);
    if (machine == EM_AARCH64 && glibc_since(process, "2.28")) /* every Arm CPU with an NVIDIA GPU since 2018 */
        add_capability(process, hwcaps, &names, "atomics", BIT_ATOMICS);
    if (machine != EM_X86_64 || !glibc_since(process, "2.26"))
        return names;
    if (features->cpu->intel && has_all(features, "AVX512CD AVX512BW AVX512DQ AVX512VL"))
        add_capability(process, hwcaps, &names, "avx512_1", BIT_AVX512);
    add_capability(process, hwcaps, &names, "x86_64", BIT_X86_64);
    return names;
}

/* Every combination of the names, nested in their order, counting down from all of them. */
static void add_combinations(struct arena *arena, const string_list *names, string_list *subfolders)
{
    for (size_t chosen = ((size_t)1 << names->count) - 1; chosen > 0; chosen--) {
        const char *path = "";
        for (size_t i = 0; i < names->count; i++)
            if (chosen >> (names->count - 1 - i) & 1)
                path = path_join(arena, path, names->items[i]);
        strings_add_once(arena, subfolders, path);
    }
}

static struct hwcaps work_out(const struct process *process)
{
    struct arena *arena = process->arena;
    struct features features = {.arena = arena,
                                .cpu = &process->catalog->cpu,
                                .switched_off = str_words(arena, glibc_tunable(process, "glibc.cpu.hwcaps"), ",")};
    struct hwcaps hwcaps = {0};
    choose_platform(process, &features, &hwcaps);
    if (process->elf->glibc->has_hwcaps_levels && process->elf->interpreter->image->elf->machine == EM_X86_64)
        hwcaps.levels = supported_levels(&features);
    EACH (level, &hwcaps.levels)
        list_add(arena, &hwcaps.subfolders, path_join(arena, "glibc-hwcaps", level));
    if (glibc_since(process, "2.37")) {
        hwcaps.legacy_mask = 0;
        return hwcaps;
    }
    string_list names = legacy_names(process, &features, &hwcaps);
    add_combinations(arena, &names, &hwcaps.subfolders);
    return hwcaps;
}

struct hwcaps glibc_hwcaps(const struct process *process)
{
    struct image *loader = process->elf->interpreter->image;
    if (host_getenv(process->host, "GLIBC_TUNABLES") || host_getenv(process->host, "LD_HWCAP_MASK"))
        return work_out(process);
    if (!loader->hwcaps) {
        struct hwcaps hwcaps = work_out(process);
        loader->hwcaps = arena_copy(process->catalog->arena, &hwcaps, sizeof hwcaps);
    }
    return *loader->hwcaps;
}
