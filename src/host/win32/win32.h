/* Private to host/win32. Text is UTF-8 everywhere else, and UTF-16 only at a call to the system. */
#pragma once

#include "host/system.h"

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <errno.h>
#include <stdlib.h>
#include <windows.h>

#define FREED_AT_END __attribute__((cleanup(free_pointed)))
#define CLOSED_AT_END __attribute__((cleanup(close_pointed)))

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };
/* Windows has access lists in place of owners and modes. So every file counts as ours, and we are not root. */
enum { OUR_ID = 1000 };

void free_pointed(void *pointer);
void close_pointed(const HANDLE *handle);

/* These give memory from malloc. They end the process if there is none. */
void *win32_alloc(size_t size) __attribute__((returns_nonnull));
wchar_t *win32_wide(const char *text);
/* Absolute, and in the form that has no limit on its length. */
wchar_t *win32_path(const char *path);
char *win32_narrow(struct arena *arena, const wchar_t *text);

/* GetLastError as a positive errno. */
int win32_errno(void);

static inline int result_of(BOOL has_succeeded)
{
    return has_succeeded ? 0 : -win32_errno();
}

/* Only 32 bits of a handle count, so it serves as a descriptor. */
static inline int descriptor_of(HANDLE handle)
{
    return handle == INVALID_HANDLE_VALUE ? -win32_errno() : (int)HandleToLong(handle);
}

static inline HANDLE handle_of(int descriptor)
{
    return LongToHandle(descriptor);
}

static inline uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* An existing file or folder, without keeping anyone else from it. */
HANDLE win32_open(const char *path, DWORD access, DWORD flags);
/* Where an open file is, past all links; or null. */
const char *win32_final_path(struct arena *arena, HANDLE file);
/* Calls `take` for each entry but "." and "..". Returns zero or a positive errno. */
int win32_list(const char *folder, void (*take)(void *context, const char *name, const WIN32_FIND_DATAW *entry),
               void *context);
bool win32_is_link(DWORD attributes, DWORD reparse_tag);

HANDLE win32_stream(enum standard_stream stream);
/* These return a negative errno if they fail. A console is read as UTF-8. */
ptrdiff_t win32_read_console(HANDLE console, char *block, size_t size);
int win32_write(HANDLE file, const void *bytes, size_t size);

/* Keeps the arguments and the environment as UTF-8. Returns the former. */
char **win32_start_up(int count, wchar_t **words);
/* Sets the host's shell, if a parent process shows it. */
void win32_find_shell(struct host *host);
