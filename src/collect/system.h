/* The machine: its distribution, its kind, and its CUDA toolkits. */
#pragma once

#include "facts/facts.h"
#include "loader/image.h"

struct system system_collect(struct host *host);
/* The family: "debian", "ubuntu", "rhel" or "alpine"; or null. */
const char *system_distribution(struct host *host);
/* Where the driver belongs on NixOS and Guix, which have no folder that every program searches. Elsewhere null. */
const char *system_driver_library(struct host *host);
/* The releases on LD_LIBRARY_PATH, in CUDA_HOME and at the usual places. */
string_list system_toolkits(struct catalog *catalog, struct host *host);
