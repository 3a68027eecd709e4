/* A node of the KFD topology, and the variables that choose among such nodes. */
#include "formats/kfd.h"
#include "facts/amd_gpu.h"
#include "harness.h"

#include <stdlib.h>

/* Each line is a variable's value, and then a name for --gpu. */
static void use_lines(struct arena *arena, const char *text)
{
    struct amd_gpu amd = {0};
    for (unsigned node = 1; node <= 3; node++)
        list_add(arena, &amd.devices,
                 NEW(arena, struct amd_device, .target = amd_target_of(arena, 10, 3, node), .node = node,
                     .uuid = str_format(arena, "GPU-ab%u", node)));
    string_list lines = str_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count && i <= AMD_OVERRIDE; i++) {
        const char *line = lines.items[i];
        amd = amd_with_variable(arena, &amd, amd_variable_name((enum amd_variable)i), str_eq(line, "-") ? NULL : line);
        const struct amd_device *device = amd_device_from_words(arena, line);
        if (device && !amd_override_suits(arena, amd_target_version(arena, device->target), device->target))
            abort();
    }
    struct amd_listing listing = amd_list_gpus(arena, &amd, &(struct amd_runtime){.is_hip = true});
    if (listing.gpus.count > amd.devices.count || (listing.gpus.count == 0) != (listing.emptied_by != AMD_STEP_NONE))
        abort();
}

void fuzz(struct arena *arena, struct bytes input)
{
    const char *text = str_copy(arena, input.size ? (const char *)input.data : "", input.size);
    struct kfd_node node;
    if (kfd_node_parse(text, &node) && node.simd_count && node.drm_render_minor < 128)
        abort();
    use_lines(arena, text);
}
