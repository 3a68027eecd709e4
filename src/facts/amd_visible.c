/* Which GPUs ROCm lists. Three layers each drop some, and each numbers from 0 what the one below has left:
 * the kernel interface (device nodes, and HSA_OVERRIDE_GFX_VERSION), the HSA runtime (ROCR_VISIBLE_DEVICES, and the
 * targets that it knows), and HIP (HIP_VISIBLE_DEVICES, or else CUDA_VISIBLE_DEVICES). */
#include "base/version.h"
#include "facts/amd_gpu.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const names[] = {[AMD_ROCR_VISIBLE] = "ROCR_VISIBLE_DEVICES",
                                    [AMD_HIP_VISIBLE] = "HIP_VISIBLE_DEVICES",
                                    [AMD_CUDA_VISIBLE] = "CUDA_VISIBLE_DEVICES",
                                    [AMD_OVERRIDE] = "HSA_OVERRIDE_GFX_VERSION",
                                    [AMD_XNACK] = "HSA_XNACK"};

const char *amd_variable_name(enum amd_variable variable)
{
    return names[variable];
}

bool amd_reads_variable(const char *name)
{
    for (size_t i = 0; i < COUNT(names); i++)
        if (str_eq(name, names[i]))
            return true;
    const char *node = str_after(str_after(name, names[AMD_OVERRIDE]), "_");
    return node && *node && !node[strspn(node, "0123456789")];
}

const char *amd_variable(const struct amd_gpu *amd, const char *name)
{
    EACH (assignment, &amd->variables)
        if (str_after(str_after(assignment, name), "="))
            return assignment + strlen(name) + 1;
    return NULL;
}

struct amd_gpu amd_with_variable(struct arena *arena, const struct amd_gpu *amd, const char *name, const char *value)
{
    struct amd_gpu changed = *amd;
    changed.variables = (string_list){0};
    EACH (assignment, &amd->variables)
        if (!str_starts(str_after(assignment, name), "="))
            list_add(arena, &changed.variables, assignment);
    if (value)
        list_add(arena, &changed.variables, str_format(arena, "%s=%s", name, value));
    return changed;
}

static bool opens(const struct device_node *node)
{
    return !node || (node->exists && !node->denied);
}

/* The number after the name is that of the GPU's node, once the GPUs that are out of reach are left out. */
const char *amd_override_variable(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime,
                                  const struct amd_device *device)
{
    unsigned node = device->node;
    EACH (other, &amd->devices)
        node -= other->node < device->node && !opens(other->render);
    const char *own = str_format(arena, "%s_%u", names[AMD_OVERRIDE], node);
    if (!runtime->hsa.is_before_6_2 && !amd->assumed_devices && amd_variable(amd, own))
        return own;
    return amd_variable(amd, names[AMD_OVERRIDE]) ? names[AMD_OVERRIDE] : NULL;
}

/* Returns whether any GPU is left. */
static bool take_step(struct amd_listing *listing, enum amd_step step, const char *variable, listed_gpu_list left)
{
    if (!left.count)
        *listing = (struct amd_listing){.emptied_by = step, .before = listing->gpus, .variable = variable};
    listing->gpus = left;
    return left.count;
}

/* A render node that is absent, or that a cgroup denies, costs its GPU. Any other refusal costs all of them. */
static bool keep_reachable(struct arena *arena, const struct amd_gpu *amd, struct amd_listing *listing)
{
    listed_gpu_list left = {0};
    bool starts = opens(amd->kfd);
    EACH (gpu, &listing->gpus) {
        const struct device_node *render = gpu->device->render;
        if (opens(render))
            list_add(arena, &left, gpu);
        else if (!node_is_withheld(render))
            starts = false;
    }
    return take_step(listing, AMD_STEP_ACCESS, NULL, starts ? left : (listed_gpu_list){0});
}

static bool apply_override(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime,
                           struct amd_listing *listing)
{
    listed_gpu_list left = {0};
    EACH (gpu, &listing->gpus) {
        const char *variable = amd_override_variable(arena, amd, runtime, gpu->device);
        const char *target = variable ? amd_override_target(arena, amd_variable(amd, variable)) : gpu->target;
        if (variable && !target)
            return take_step(listing, AMD_STEP_OVERRIDE, variable, (listed_gpu_list){0});
        list_add(arena, &left, NEW(arena, struct listed_gpu, .device = gpu->device, .target = target));
    }
    return take_step(listing, AMD_STEP_OVERRIDE, NULL, left);
}

static const char *upper_case(struct arena *arena, const char *text)
{
    char *upper = str_format(arena, "%s", text);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return upper;
}

/* A number in any of C's forms, or a start of a UUID that only one GPU has, in either case. */
static const struct listed_gpu *rocr_entry(struct arena *arena, const listed_gpu_list *gpus, const char *entry)
{
    entry = upper_case(arena, str_trim(arena, entry));
    if (*entry != 'G') {
        char *end = NULL;
        long index = strtol(entry, &end, 0);
        return *entry && !*end && index >= 0 && (size_t)index < gpus->count ? gpus->items[index] : NULL;
    }
    const struct listed_gpu *match = NULL;
    EACH (gpu, gpus) {
        if (strlen(entry) <= strlen("GPU-") || !gpu->device->uuid ||
            !str_starts(upper_case(arena, gpu->device->uuid), entry))
            continue;
        if (match)
            return NULL;
        match = gpu;
    }
    return match;
}

/* A plain decimal number, or a part of a UUID. */
static const struct listed_gpu *hip_entry(struct arena *arena, const struct amd_runtime *runtime,
                                          const listed_gpu_list *gpus, const char *entry)
{
    for (size_t i = 0; i < gpus->count; i++)
        if (str_eq(entry, str_format(arena, "%zu", i)) ||
            (!runtime->hsa.is_before_6_2 && str_has(entry, "GPU-") && str_has(gpus->items[i]->device->uuid, entry)))
            return gpus->items[i];
    return NULL;
}

static bool is_among(const listed_gpu_list *gpus, const struct listed_gpu *gpu)
{
    EACH (other, gpus)
        if (other == gpu)
            return true;
    return false;
}

/* A list ends at its first entry that names no GPU. For HSA, it ends at a repeated one too, and an empty entry
 * before the last is fatal. */
static bool filter(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime,
                   const char *variable, struct amd_listing *listing)
{
    bool is_rocr = variable == names[AMD_ROCR_VISIBLE];
    string_list entries = str_split(arena, amd_variable(amd, variable), ",");
    listed_gpu_list left = {0};
    if (!amd_variable(amd, variable))
        return true;
    EACH (entry, &entries) {
        const struct listed_gpu *gpu =
            is_rocr ? rocr_entry(arena, &listing->gpus, entry) : hip_entry(arena, runtime, &listing->gpus, entry);
        if (is_rocr && !*entry && entry != list_last(&entries))
            left.count = 0;
        if (!gpu || (is_rocr && is_among(&left, gpu)))
            break;
        if (!is_among(&left, gpu))
            list_add(arena, &left, gpu);
    }
    /* --gpu names a model, not how many of them there are. */
    if (!left.count && amd->assumed_devices && entries.count &&
        (isdigit((unsigned char)*entries.items[0]) || str_starts(entries.items[0], "GPU-")))
        return true;
    return take_step(listing, is_rocr ? AMD_STEP_ROCR : AMD_STEP_HIP, variable, left);
}

bool amd_runtime_knows(struct arena *arena, const struct amd_runtime *runtime, const char *target)
{
    const char *version = amd_target_version(arena, target);
    if (runtime->hsa.targets.count && version && version_at_least(version, "9"))
        return strings_have(&runtime->hsa.targets, target);
    return !target || amd_device_from_words(arena, target);
}

static bool keep_known(struct arena *arena, const struct amd_runtime *runtime, struct amd_listing *listing)
{
    listed_gpu_list left = {0};
    EACH (gpu, &listing->gpus)
        if (amd_runtime_knows(arena, runtime, gpu->target))
            list_add(arena, &left,
                     NEW(arena, struct listed_gpu, .device = gpu->device, .target = gpu->target,
                         .index = (unsigned)left.count));
    return take_step(listing, AMD_STEP_UNKNOWN, NULL, left);
}

/* HIP 5 takes an empty variable for an unset one. */
static const char *variable_of_hip(const struct amd_gpu *amd, const struct amd_runtime *runtime)
{
    for (enum amd_variable variable = AMD_HIP_VISIBLE; variable <= AMD_CUDA_VISIBLE; variable++) {
        const char *value = amd_variable(amd, names[variable]);
        if (value && (*value || !runtime->release || version_at_least(runtime->release, "6")))
            return names[variable];
    }
    return NULL;
}

struct amd_listing amd_list_gpus(struct arena *arena, const struct amd_gpu *amd, const struct amd_runtime *runtime)
{
    struct amd_listing listing = {0};
    listed_gpu_list all = {0};
    EACH (device, &amd->devices)
        list_add(
            arena, &all,
            NEW(arena, struct listed_gpu, .device = device, .target = device->target, .index = (unsigned)all.count));
    if (take_step(&listing, AMD_STEP_DRIVER, NULL, all) && keep_reachable(arena, amd, &listing) &&
        apply_override(arena, amd, runtime, &listing) &&
        filter(arena, amd, runtime, names[AMD_ROCR_VISIBLE], &listing) && keep_known(arena, runtime, &listing) &&
        runtime->is_hip && variable_of_hip(amd, runtime))
        filter(arena, amd, runtime, variable_of_hip(amd, runtime), &listing);
    return listing;
}
