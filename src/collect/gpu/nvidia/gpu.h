/* The GPUs and their kernel module, from /sys, /proc and /dev. nvidia-smi is asked only what those do not tell. */
#pragma once

#include "facts/gpu.h"
#include "host/host.h"

/* Evidence of an NVIDIA GPU, or null. The driver's libraries do not count: login nodes and images have them too. */
const char *gpu_sign(struct host *host);
/* Completes the facts. Devices and a driver that are assumed stay as they are. */
void gpu_collect(struct host *host, struct gpu *gpu);

/* Private to collect/. */
void gpu_find_devices(struct host *host, struct gpu *gpu);
const char *gpu_on_pci_bus(struct host *host);
struct kernel_module gpu_read_module(struct host *host);
/* Null if nothing forbids loading the module. */
const struct module_block *gpu_module_block(struct host *host);
enum fabric gpu_read_fabric(struct host *host, const struct gpu *gpu);
void gpu_ask_nvidia_smi(struct host *host, struct gpu *gpu);
/* nvidia-smi's answer for these fields, a line for each GPU; or null. */
const char *gpu_query(struct host *host, const char *fields);

/* windows.c. The bus has been read. */
const char *gpu_sign_on_windows(struct host *host, const struct gpu *gpu);
void gpu_read_windows(struct host *host, struct gpu *gpu);
