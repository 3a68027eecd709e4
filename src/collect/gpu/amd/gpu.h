/* AMD's GPUs and their kernel driver, from /sys and /dev. No program is run. */
#pragma once

#include "facts/gpu.h"
#include "host/host.h"

enum pci_gpu_kind amd_kind(struct arena *arena, const char *pci_id);
/* The GPUs of the topology, unless some are assumed. The PCI bus has been read. */
void amd_detect(struct host *host, struct gpu *gpu);
string_list amd_read_variables(const struct host *host);
/* The driver, and the variables. */
void amd_collect(struct host *host, struct gpu *gpu);
