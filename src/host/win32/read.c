/* Reading files and folders. */
#include "host/win32/win32.h"

enum { MOST_AT_ONCE = 1 << 24 };

int system_open(const char *outer_path)
{
    int descriptor = descriptor_of(win32_open(outer_path, GENERIC_READ, 0));
    errno = descriptor < 0 ? -descriptor : errno;
    return descriptor < 0 ? -1 : descriptor;
}

int system_open_input(const char *path)
{
    if (!path)
        return descriptor_of(win32_stream(STANDARD_INPUT));
    FREED_AT_END wchar_t *wide = win32_path(path);
    int descriptor = descriptor_of(CreateFileW(wide, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    DWORD attributes = descriptor < 0 ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) ? -EISDIR : descriptor;
}

void system_close(int descriptor)
{
    CloseHandle(handle_of(descriptor));
}

uint64_t system_size_now(int descriptor, uint64_t size_seen)
{
    LARGE_INTEGER size;
    return GetFileSizeEx(handle_of(descriptor), &size) ? (uint64_t)size.QuadPart : size_seen;
}

size_t system_read_at(int descriptor, void *block, size_t size, uint64_t offset)
{
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD got = 0;
    return ReadFile(handle_of(descriptor), block, size < MAXDWORD ? (DWORD)size : MAXDWORD, &got, &place) ? got : 0;
}

ptrdiff_t system_read(int descriptor, void *block, size_t size)
{
    HANDLE file = handle_of(descriptor);
    if (file == win32_stream(STANDARD_INPUT) && stream_is_terminal(STANDARD_INPUT))
        return win32_read_console(file, block, size);
    DWORD got = 0;
    do { /* a write of no bytes to a pipe is not its end */
        if (!ReadFile(file, block, size < MOST_AT_ONCE ? (DWORD)size : MOST_AT_ONCE, &got, NULL))
            return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF ? 0 : -win32_errno();
    } while (!got && GetFileType(file) == FILE_TYPE_PIPE && PeekNamedPipe(file, NULL, 0, NULL, NULL, NULL));
    return (ptrdiff_t)got;
}

unsigned system_mount_flags(int descriptor)
{
    (void)descriptor;
    return 0;
}

bool host_has_capabilities(struct host *host, const char *real_path)
{
    (void)host;
    (void)real_path;
    return false;
}

int win32_list(const char *folder, void (*take)(void *context, const char *name, const WIN32_FIND_DATAW *entry),
               void *context)
{
    FREED_AT_END char *pattern = win32_alloc(strlen(folder) + sizeof "\\*");
    stpcpy(stpcpy(pattern, folder), "\\*");
    FREED_AT_END wchar_t *wide = win32_path(pattern);
    WIN32_FIND_DATAW entry;
    HANDLE search =
        FindFirstFileExW(wide, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : win32_errno(); /* an empty drive has not even "." */
    do {
        char name[3 * MAX_PATH];
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL) && !str_eq(name, ".") &&
            !str_eq(name, ".."))
            take(context, name, &entry);
    } while (FindNextFileW(search, &entry));
    int error = GetLastError() == ERROR_NO_MORE_FILES ? 0 : win32_errno();
    FindClose(search);
    return error;
}
