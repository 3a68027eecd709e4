/* The processor that we run on, which decides the subfolders that glibc searches. */
#pragma once

#include "base/str.h"

#include <stdint.h>

struct cpu {
    uint16_t machine; /* ELF's number for it */
    bool intel;
    string_list features; /* named as in GLIBC_TUNABLES; none unless it is an x86 */
};

struct cpu host_cpu(struct arena *arena);
