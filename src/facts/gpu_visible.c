/* CUDA_VISIBLE_DEVICES: indexes or UUIDs, read up to the first entry that names no GPU. */
#include "facts/gpu.h"

#include "base/letter_case.h"
#include "base/version.h"

#include <stdlib.h>

static const char first_with_many_instances[] = "570";

bool module_is_loaded(const struct kernel_module *module)
{
    return module->version || module->is_unnumbered;
}

bool device_is_usable(const struct gpu *gpu, const struct device *device)
{
    bool any_listed = false;
    EACH (other, &gpu->devices)
        any_listed |= other->listed;
    return !device->out_of_reach && (device->listed || !any_listed);
}

static device_list usable_devices(struct arena *arena, const struct gpu *gpu)
{
    device_list usable = {0};
    EACH (device, &gpu->devices)
        if (device_is_usable(gpu, device))
            list_add(arena, &usable, device);
    return usable;
}

/* How many devices CUDA can number. An older driver lists one MIG instance at most. */
static size_t count_indexes(const struct gpu *gpu, const device_list *usable)
{
    const char *driver = gpu->assumed_driver ? gpu->assumed_driver : gpu->module.version;
    if (driver && !version_at_least(driver, first_with_many_instances))
        return usable->count;
    size_t count = 0;
    EACH (device, usable)
        count += device->mig_instances ? device->mig_instances : 1;
    return count;
}

/* The UUIDs of instances are in no file, so any of them may be right. */
static bool may_have_instances(const device_list *usable)
{
    EACH (device, usable)
        if (device->mig_instances || !device->shows_mig)
            return true;
    return !usable->count;
}

/* CUDA reads an index as strtol does, so "+0" and "0x" are 0. */
static bool read_index(const char *entry, size_t *index)
{
    char *end = NULL;
    long number = strtol(entry, &end, 10);
    *index = (size_t)number;
    return end != entry && number >= 0;
}

enum meaning { MEANS_NONE, MEANS_ONE, MEANS_ANY };

static enum meaning read_entry(const struct gpu *gpu, const device_list *usable, const char *entry, size_t *index)
{
    bool counted = usable->count && !gpu->assumed_devices;
    entry += strspn(entry, " ");
    if (read_index(entry, index)) {
        size_t indexes = count_indexes(gpu, usable);
        if (counted && *index >= indexes)
            return MEANS_NONE;
        if (indexes != usable->count)
            return MEANS_ANY;
        return *index < usable->count && (gpu->in_bus_order || gpu->assumed_devices) ? MEANS_ONE : MEANS_ANY;
    }
    if (!str_starts(entry, "GPU-"))
        return str_starts(entry, "MIG-") && may_have_instances(usable) ? MEANS_ANY : MEANS_NONE;
    if (str_eq(entry, "GPU-"))
        return MEANS_NONE;
    for (*index = 0; *index < usable->count; ++*index) {
        if (usable->items[*index]->uuid && case_after(usable->items[*index]->uuid, entry))
            return MEANS_ONE;
        counted &= str_starts(usable->items[*index]->uuid, "GPU-") && !str_has(usable->items[*index]->uuid, "?");
    }
    return counted ? MEANS_NONE : MEANS_ANY;
}

device_list gpu_visible_devices(struct arena *arena, const struct gpu *gpu)
{
    device_list usable = usable_devices(arena, gpu);
    device_list visible = {0};
    string_list entries = str_split(arena, gpu->visible, ",");
    EACH (entry, &entries) {
        size_t index = 0;
        enum meaning meaning = read_entry(gpu, &usable, entry, &index);
        if (meaning == MEANS_ANY)
            return usable;
        if (meaning == MEANS_NONE || index >= usable.count)
            break;
        list_add(arena, &visible, usable.items[index]);
    }
    return visible.count ? visible : usable; /* check hidden ones too: they may be used later */
}

bool gpu_choice_is_unclear(struct arena *arena, const struct gpu *gpu)
{
    return gpu->visible && !gpu_hidden_because(arena, gpu) &&
           gpu_visible_devices(arena, gpu).count > str_split(arena, gpu->visible, ",").count;
}

/* An index and a UUID of one GPU do not count as a repeat. */
static const char *repeated_entry(struct arena *arena, const struct gpu *gpu, const device_list *usable)
{
    string_list seen = {0};
    string_list entries = str_split(arena, gpu->visible, ",");
    EACH (entry, &entries) {
        size_t index = 0;
        const char *text = str_trim(arena, entry);
        enum meaning meaning = read_entry(gpu, usable, text, &index);
        if (meaning == MEANS_NONE || str_starts(text, "MIG-"))
            break;
        const char *name = !str_starts(text, "GPU-") ? str_format(arena, "GPU %zu", index)
                           : meaning == MEANS_ONE    ? usable->items[index]->uuid
                                                     : text;
        if (strings_have(&seen, name))
            return name;
        list_add(arena, &seen, name);
    }
    return NULL;
}

const char *gpu_hidden_because(struct arena *arena, const struct gpu *gpu)
{
    device_list usable = usable_devices(arena, gpu);
    size_t index = 0;
    const char *first = gpu->visible ? str_until(arena, gpu->visible, ",") : NULL;
    const char *repeated = repeated_entry(arena, gpu, &usable);
    if (repeated)
        return str_format(arena, "names %s twice", repeated);
    if (!first || read_entry(gpu, &usable, first, &index) != MEANS_NONE)
        return NULL;
    if (!*gpu->visible)
        return "is empty";
    size_t indexes = count_indexes(gpu, &usable);
    if (read_index(first, &index))
        return str_format(arena, "asks for GPU %s, but %s", first,
                          indexes == 1 ? "the only one here is 0"
                                       : str_format(arena, "those here are 0 to %zu", indexes - 1));
    if (str_starts(first, "MIG-"))
        return "names a MIG instance, but no GPU here has one";
    return str_format(arena, "starts with '%s', the name of no GPU here", first);
}
