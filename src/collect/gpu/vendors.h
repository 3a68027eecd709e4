/* The GPUs of every vendor. Each vendor has a folder here, and a row in vendors.c. */
#pragma once

#include "facts/gpu.h"
#include "host/host.h"

/* Finds out whose GPUs the machine has. It runs no program. */
void gpus_detect(struct host *host, struct gpu *gpu);
/* Then reads the driver and the variables of each vendor whose GPU is expected. */
void gpus_collect(struct host *host, struct gpu *gpu);
