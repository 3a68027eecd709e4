/* The x86-64 level that a file declares in its GNU property note, against the processor's. */
#pragma once

#include "facts/facts.h"
#include "loader/image.h"

/* The loaded file above the processor's level whose loss costs the most, or null. */
const struct cpu_shortfall *cpu_shortfall_of(const struct catalog *catalog, const struct load *load);
