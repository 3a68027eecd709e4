/* The one portability header. Portable code uses ISO C and the functions named here, none of which calls the system.
 * glibc, musl and WASI have them all. For Windows they are in host/win32/libc.c. */
#pragma once

#include <string.h>

#ifdef _WIN32
#define PRINTF_STYLE gnu_printf

enum { FNM_NOESCAPE = 2, FNM_PERIOD = 4, FNM_LEADING_DIR = 8 };

int fnmatch(const char *pattern, const char *text, int flags);
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
void *memrchr(const void *bytes, int byte, size_t size);
char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *part);
char *strchrnul(const char *text, int character);
char *strsep(char **text, const char *separators);
int strverscmp(const char *a, const char *b);
#else
#define PRINTF_STYLE printf

#include <fnmatch.h>
#endif
