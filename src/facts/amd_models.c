/* The names of AMD's GPUs: models, targets such as gfx1031, and versions such as 10.3.1. */
#include "base/version.h"
#include "facts/amd_gpu.h"
#include "facts/tables.h"

#include <ctype.h>
#include <stdlib.h>

enum { LARGEST_MAJOR = 63, LARGEST_PART = 255, FIRST_UNTABLED_MAJOR = 12 };

const char *amd_target_of(struct arena *arena, unsigned major, unsigned minor, unsigned step)
{
    return str_format(arena, "gfx%u%x%x", major, minor, step);
}

/* The runtime reads it with sscanf, and refuses whatever follows the third number. */
const char *amd_override_target(struct arena *arena, const char *value)
{
    unsigned parts[3] = {0};
    for (size_t i = 0; i < COUNT(parts); i++) {
        char *end = NULL;
        unsigned long number = strtoul(value, &end, 10);
        if (end == value || *end != (i < 2 ? '.' : '\0') || number > (i ? LARGEST_PART : LARGEST_MAJOR))
            return NULL;
        parts[i] = (unsigned)number;
        value = end + 1;
    }
    return parts[1] < 16 && parts[2] < 16 ? amd_target_of(arena, parts[0], parts[1], parts[2]) : NULL;
}

const char *amd_target_version(struct arena *arena, const char *target)
{
    const char *digits = str_after(target, "gfx");
    size_t length = digits ? strlen(digits) : 0;
    if (length < 3 || length > 4 || strspn(digits, "0123456789") < length - 1 ||
        !isxdigit((unsigned char)digits[length - 1]))
        return NULL;
    return str_format(arena, "%.*s.%c.%lu", (int)length - 2, digits, digits[length - 2],
                      strtoul(digits + length - 1, NULL, 16));
}

/* From gfx10 on, the GPUs that differ only in the last digit have the same instructions. */
static bool runs_code_of(struct arena *arena, const char *target, const char *other)
{
    const char *version = amd_target_version(arena, target);
    if (str_eq(other, "gfx900"))
        return str_has_word("gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c", target);
    if (version && (version_at_least(version, "10") || version_within(version, "9.4")))
        return version_within(amd_target_version(arena, other), version_prefix(arena, version, 2));
    return str_eq(target, other);
}

bool amd_override_suits(struct arena *arena, const char *value, const char *target)
{
    const char *named = amd_override_target(arena, value);
    const char *usual = row_get(amd_target_row(arena, target), "override");
    return runs_code_of(arena, target, named) ||
           (usual && runs_code_of(arena, amd_override_target(arena, usual), named));
}

const struct row *amd_target_row(struct arena *arena, const char *target)
{
    table rows = table_load(arena, TABLE_AMD_GPUS);
    return table_find(&rows, "target", str_after(target, "gfx"));
}

const struct row *amd_pci_row(struct arena *arena, const char *pci_id)
{
    table rows = table_load(arena, TABLE_AMD_GPUS);
    EACH (row, &rows) {
        string_list starts = str_words(arena, row_get(row, "pci"), " ");
        EACH (start, &starts)
            if (str_starts(pci_id, start))
                return row;
    }
    return NULL;
}

static string_list words_of_name(struct arena *arena, const char *name)
{
    char *lower = str_format(arena, "%s", name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return str_words(arena, lower, " -_()[]/,");
}

static bool starts_model(const char *word, const char *series)
{
    const char *rest = str_after(word, series);
    return rest && (!*rest || isdigit((unsigned char)*rest));
}

bool amd_is_named(struct arena *arena, const char *words)
{
    string_list parts = words_of_name(arena, words);
    EACH (word, &parts)
        if (str_has_word("amd radeon instinct vega xt xtx", word) || starts_model(word, "gfx") ||
            starts_model(word, "rx") || starts_model(word, "mi"))
            return true;
    return false;
}

static const struct row *row_with_name(struct arena *arena, const table *rows, const char *word)
{
    EACH (row, rows) {
        string_list names = str_words(arena, row_get(row, "names"), " ");
        EACH (name, &names)
            if (str_starts(word, name) && !isdigit((unsigned char)word[strlen(name)]))
                return row;
    }
    return NULL;
}

static const struct row *row_of_model(struct arena *arena, const string_list *words)
{
    table rows = table_load(arena, TABLE_AMD_GPUS);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (str_eq(word, "mi") && i + 1 < words->count)
            word = str_format(arena, "mi%s", words->items[i + 1]);
        word = starts_model(word, "rx") ? word + strlen("rx") : word;
        const struct row *named = row_with_name(arena, &rows, word);
        if (named)
            return named;
        word += *word == 'w';
        const char *number = str_copy(arena, word, strspn(word, "0123456789"));
        EACH (row, &rows)
            if (*number && str_has_word(row_get(row, "models"), number) &&
                (word[strlen(number)] || !str_eq(row_get(row, "kind"), "integrated"))) /* as in 780M */
                return row;
    }
    return NULL;
}

const struct amd_device *amd_device_from_words(struct arena *arena, const char *words)
{
    string_list parts = words_of_name(arena, words);
    const char *target = parts.count ? str_until(arena, parts.items[0], ":") : "";
    const char *version = amd_target_version(arena, target);
    const struct row *row = version ? amd_target_row(arena, target) : row_of_model(arena, &parts);
    /* A target that is newer than the table is accepted as given, if ROCm could name it. */
    if (!row && !(version && strtoul(version, NULL, 10) >= FIRST_UNTABLED_MAJOR && amd_override_target(arena, version)))
        return NULL;
    return NEW(arena, struct amd_device, .name = version ? NULL : words,
               .target = version ? target : str_format(arena, "gfx%s", row_get(row, "target")),
               .is_integrated = str_eq(row_get(row, "kind"), "integrated"));
}

const char *amd_device_in_words(struct arena *arena, const struct amd_device *device)
{
    const char *name = device->name ? device->name : device->is_integrated ? "an integrated AMD GPU" : "an AMD GPU";
    return device->target ? str_format(arena, "%s (%s)", name, device->target) : name;
}
