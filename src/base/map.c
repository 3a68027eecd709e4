#include "base/map.h"

#include <stdint.h>
#include <string.h>

struct map_slot {
    const char *key;
    void *value;
    uint32_t hash;
};

static uint32_t hash_of(const char *key)
{
    uint32_t hash = 2166136261U;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 16777619U;
    return hash;
}

static struct map_slot *slot_for(const struct map *map, const char *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 32;
    map->slots = arena_alloc(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? slot_for(map, key, hash_of(key))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint32_t hash = hash_of(key);
    struct map_slot *slot = slot_for(map, key, hash);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value, hash};
}

struct map map_copy(struct arena *arena, const struct map *map)
{
    struct map copy = *map;
    if (map->slots)
        copy.slots = arena_copy(arena, map->slots, map->capacity * sizeof *map->slots);
    return copy;
}
