#include "base/map.h"

#include <stdint.h>

struct map_slot {
    const char *key;
    void *value;
    uint32_t hash;
    uint32_t length;
};

static uint64_t word_at(const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return word;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Keys are mostly long paths, so they are hashed eight bytes at a time. */
static struct map_slot slot_of_key(const char *key)
{
    size_t length = strlen(key);
    uint64_t hash = length;
    uint64_t last = 0;
    for (size_t at = 0; at + 8 < length; at += 8)
        hash = mix(hash, word_at(key + at));
    for (size_t at = 0; length < 8 && at < length; at++)
        last = last << 8 | (unsigned char)key[at];
    hash = mix(mix(hash, length < 8 ? last : word_at(key + length - 8)), 0);
    return (struct map_slot){.key = key, .hash = (uint32_t)hash, .length = (uint32_t)length};
}

/* musl's memcmp takes a byte at a time. */
static bool same_key(const struct map_slot *a, const struct map_slot *b)
{
    if (a->hash != b->hash || a->length != b->length)
        return false;
    size_t at = 0;
    while (at + 8 <= a->length && word_at(a->key + at) == word_at(b->key + at))
        at += 8;
    return memcmp(a->key + at, b->key + at, a->length - at) == 0;
}

static struct map_slot *slot_for(const struct map *map, const struct map_slot *wanted)
{
    for (size_t at = wanted->hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || same_key(slot, wanted))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? (old.capacity < 256 ? 4 : 2) * old.capacity : 16;
    map->slots = arena_alloc(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, &old.slots[i]) = old.slots[i];
}

void *map_get(const struct map *map, const char *key)
{
    if (!map->count)
        return NULL;
    struct map_slot wanted = slot_of_key(key);
    return slot_for(map, &wanted)->value;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(arena, map);
    struct map_slot wanted = slot_of_key(key);
    struct map_slot *slot = slot_for(map, &wanted);
    map->count += !slot->key;
    wanted.value = value;
    *slot = wanted;
}

string_list map_keys(struct arena *arena, const struct map *map)
{
    string_list keys = {0};
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            list_add(arena, &keys, map->slots[i].key);
    return keys;
}

struct map map_copy(struct arena *arena, const struct map *map)
{
    struct map copy = *map;
    if (map->slots)
        copy.slots = arena_copy(arena, map->slots, map->capacity * sizeof *map->slots);
    return copy;
}

bool map_add(struct arena *arena, struct map *set, const char *key)
{
    size_t before = set->count;
    map_put(arena, set, key, (void *)key);
    return set->count > before;
}

struct map map_of_strings(struct arena *arena, const string_list *keys)
{
    struct map set = {0};
    EACH (key, keys)
        map_add(arena, &set, key);
    return set;
}

string_list map_add_all(struct arena *arena, struct map *set, const string_list *keys)
{
    string_list added = {0};
    EACH (key, keys)
        if (map_add(arena, set, key))
            list_add(arena, &added, key);
    return added;
}
