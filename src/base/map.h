/* A hash map from strings to pointers. A zeroed map is empty. Keys are not copied. */
#pragma once

#include "base/arena.h"

struct map_slot;

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, void *value);
struct map map_copy(struct arena *arena, const struct map *map);
