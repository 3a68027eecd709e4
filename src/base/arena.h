/* One arena holds all that an analysis allocates, and is freed at once. */
#pragma once

#include <stddef.h>

struct arena_block;

enum { ARENA_MEMOS = 24 };

struct arena {
    struct arena_block *blocks;
    void *memos[ARENA_MEMOS]; /* what is worked out once, and lives as long as the arena */
    void (*exhausted)(void);  /* called when memory runs out; must not return */
};

/* Zeroed memory. Never null. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *from, size_t size) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

/* NEW(arena, struct point, .x = 1) allocates and initialises. */
#define NEW(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
