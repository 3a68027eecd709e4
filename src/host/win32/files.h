/* Private to write.c and keep.c. Calls return a negative errno if they fail. */
#pragma once

#include "host/win32/win32.h"
#include "host/write.h"

/* Windows counts time in ticks since 1601. */
#define TICKS_BEFORE_1970 116444736000000000LL
enum { NANOSECONDS_IN_TICK = 100, MODE_OWNER_WRITE = 0200 };

static inline const char *draft_beside(struct arena *arena, const char *path)
{
    return path_join(arena, path_folder(arena, path), DRAFT);
}

/* The read-only attribute is all that Windows has of a mode. */
int win32_set_writable(const wchar_t *path, bool is_writable);
/* Replaces `to` at once, even if it is read-only. */
int win32_rename(const char *from, const char *to);
