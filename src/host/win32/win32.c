/* Text, paths and errors, between our forms and the system's. */
#include "host/win32/win32.h"

#include "base/path.h"

#include <wchar.h>

void free_pointed(void *pointer)
{
    free(*(void **)pointer);
}

/* It runs after the call whose error is wanted. */
void close_pointed(const HANDLE *handle)
{
    DWORD error = GetLastError();
    if (*handle && *handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
    SetLastError(error);
}

void *win32_alloc(size_t size)
{
    static const char message[] = "whyload: out of memory\n";
    void *memory = calloc(size, 1);
    if (memory)
        return memory;
    (void)win32_write(win32_stream(STANDARD_ERROR), message, sizeof message - 1);
    _Exit(2);
}

wchar_t *win32_wide(const char *text)
{
    size_t room = strlen(text) + 1;
    wchar_t *wide = win32_alloc(room * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)room);
    return wide;
}

char *win32_narrow(struct arena *arena, const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = arena_alloc(arena, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

wchar_t *win32_path(const char *path)
{
    static const wchar_t for_share[] = L"\\\\?\\UNC";
    FREED_AT_END wchar_t *given = win32_wide(path);
    DWORD room = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *result = win32_alloc(sizeof for_share + (room + 1) * sizeof *result);
    wchar_t *full = result + COUNT(for_share);
    if (!room || GetFullPathNameW(given, room, full, NULL) >= room)
        return result;
    bool is_device = !wcsncmp(full, L"\\\\?\\", 4) || !wcsncmp(full, L"\\\\.\\", 4);
    bool is_share = !is_device && full[0] == L'\\';
    size_t prefix = is_device ? 0 : is_share ? wcslen(for_share) : wcslen(L"\\\\?\\");
    wmemcpy(result, for_share, prefix);
    wmemmove(result + prefix, full + is_share, wcslen(full + is_share) + 1);
    return result;
}

int win32_errno(void)
{
    enum { HAS_VIRUS = 225, NEEDS_ELEVATION = 740 }; /* mingw lacks the names */
    /* An errno, and then the errors that it stands for. */
    static const DWORD rows[][10] = {
        {ENOENT, ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND, ERROR_INVALID_NAME, ERROR_BAD_PATHNAME,
         ERROR_INVALID_DRIVE, ERROR_NOT_READY, ERROR_BAD_NETPATH, ERROR_BAD_NET_NAME, ERROR_DELETE_PENDING},
        {EACCES, ERROR_ACCESS_DENIED, ERROR_CANT_ACCESS_FILE, ERROR_LOGON_FAILURE, NEEDS_ELEVATION, HAS_VIRUS},
        {EBUSY, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE},
        {EEXIST, ERROR_FILE_EXISTS, ERROR_ALREADY_EXISTS},
        {ENOEXEC, ERROR_BAD_EXE_FORMAT, ERROR_BAD_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH},
        {ENOSPC, ERROR_DISK_FULL, ERROR_HANDLE_DISK_FULL},
        {ENOMEM, ERROR_NOT_ENOUGH_MEMORY, ERROR_OUTOFMEMORY},
        {EPIPE, ERROR_BROKEN_PIPE, ERROR_NO_DATA},
        {ENOTDIR, ERROR_DIRECTORY},
        {ENOTEMPTY, ERROR_DIR_NOT_EMPTY},
        {EXDEV, ERROR_NOT_SAME_DEVICE},
        {EROFS, ERROR_WRITE_PROTECT},
        {ENAMETOOLONG, ERROR_FILENAME_EXCED_RANGE},
        {ELOOP, ERROR_CANT_RESOLVE_FILENAME},
        {EBADF, ERROR_INVALID_HANDLE},
    };
    DWORD error = GetLastError();
    for (size_t row = 0; row < COUNT(rows); row++)
        for (size_t i = 1; i < COUNT(rows[row]) && rows[row][i]; i++)
            if (rows[row][i] == error)
                return (int)rows[row][0];
    return EIO;
}

HANDLE win32_open(const char *path, DWORD access, DWORD flags)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    return CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

const char *win32_final_path(struct arena *arena, HANDLE file)
{
    DWORD room = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    FREED_AT_END wchar_t *wide = win32_alloc(room * sizeof *wide);
    DWORD length = GetFinalPathNameByHandleW(file, wide, room, 0);
    return length && length < room ? path_fold(arena, win32_narrow(arena, wide)) : NULL;
}
