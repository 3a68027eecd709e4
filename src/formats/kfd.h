/* A node of the topology that AMD's compute driver, KFD, shows in /sys: lines of a name and a decimal number. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kfd_node {
    uint64_t simd_count;         /* zero for a CPU */
    uint64_t gfx_target_version; /* 100301 for 10.3.1; zero before Linux 5.15 */
    uint64_t device_id;
    uint64_t domain;
    uint64_t location_id; /* the PCI bus, device and function */
    uint64_t drm_render_minor;
    uint64_t unique_id; /* zero if the GPU has none */
};

/* False if the text is not a node's `properties`, or a value is out of its range. */
bool kfd_node_parse(const char *text, struct kfd_node *node);
