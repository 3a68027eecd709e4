/* The hash of a symbol's name in DT_GNU_HASH. It is inline since binding spends much of its time here. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint32_t gnu_hash(const char *name, size_t *length)
{
    uint32_t hash = 5381;
    const unsigned char *at = (const unsigned char *)name;
    for (; at[0] && at[1] && at[2] && at[3]; at += 4) /* four steps at once: C++ names are long */
        hash = hash * (33U * 33 * 33 * 33) + at[0] * (33U * 33 * 33) + at[1] * (33U * 33) + at[2] * 33U + at[3];
    for (; *at; at++)
        hash = hash * 33 + *at;
    *length = (size_t)((const char *)at - name);
    return hash;
}
