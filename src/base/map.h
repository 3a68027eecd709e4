/* A hash map from strings to pointers. A zeroed map is empty. Keys are not copied. */
#pragma once

#include "base/str.h"

struct map_slot;

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, void *value);
/* In no order. */
string_list map_keys(struct arena *arena, const struct map *map);
struct map map_copy(struct arena *arena, const struct map *map);

/* A map as a set, where strings_have would be too slow. map_add returns whether the key is new. */
bool map_add(struct arena *arena, struct map *set, const char *key);
struct map map_of_strings(struct arena *arena, const string_list *keys);
/* Adds the keys to the set. Returns those that were new, in order. */
string_list map_add_all(struct arena *arena, struct map *set, const string_list *keys);
