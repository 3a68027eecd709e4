/* The machine: its distribution, and any sign of an NVIDIA GPU. */
#pragma once

#include "facts/facts.h"
#include "host/host.h"

struct system system_collect(struct host *host);
/* Null if there is none. A driver's libraries are no sign: login nodes and images have them too. */
const char *system_gpu_sign(struct host *host);
