#include "formats/kfd.h"

#include "formats/text.h"

#include <errno.h>
#include <stdlib.h>

enum { LARGEST_TARGET_VERSION = 639999, FIRST_RENDER_MINOR = 128, LARGEST_MINOR = (1 << 20) - 1 };

/* A name that is not there leaves the value alone. */
static bool read_property(const char *text, const char *name, uint64_t largest, uint64_t *value)
{
    for (const char *line = text; *line; line = text_next_line(line)) {
        const char *digits = str_after(str_after(line, name), " ");
        if (!digits)
            continue;
        size_t length = strspn(digits, "0123456789");
        errno = 0;
        *value = strtoull(digits, NULL, 10);
        return length && digits[length] == '\n' && !errno && *value <= largest;
    }
    return true;
}

bool kfd_node_parse(const char *text, struct kfd_node *node)
{
    *node = (struct kfd_node){.simd_count = UINT64_MAX};
    if (!read_property(text, "simd_count", UINT32_MAX, &node->simd_count) || node->simd_count == UINT64_MAX)
        return false;
    return !node->simd_count ||
           (read_property(text, "gfx_target_version", LARGEST_TARGET_VERSION, &node->gfx_target_version) &&
            read_property(text, "device_id", UINT16_MAX, &node->device_id) &&
            read_property(text, "domain", UINT32_MAX, &node->domain) &&
            read_property(text, "location_id", UINT32_MAX, &node->location_id) &&
            read_property(text, "unique_id", UINT64_MAX, &node->unique_id) &&
            read_property(text, "drm_render_minor", LARGEST_MINOR, &node->drm_render_minor) &&
            node->drm_render_minor >= FIRST_RENDER_MINOR);
}
