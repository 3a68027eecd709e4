#include "host/output.h"

#include "base/letter_case.h"
#include "host/win32/win32.h"

static struct file_identity identity_of(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION status;
    if (file == INVALID_HANDLE_VALUE || GetFileType(file) != FILE_TYPE_DISK ||
        !GetFileInformationByHandle(file, &status))
        return (struct file_identity){0};
    return (struct file_identity){.exists = true,
                                  .is_regular = !(status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
                                  .device = status.dwVolumeSerialNumber,
                                  .inode = joined(status.nFileIndexHigh, status.nFileIndexLow),
                                  .size = joined(status.nFileSizeHigh, status.nFileSizeLow)};
}

struct file_identity system_identify(const char *path)
{
    if (case_after(path, "\\\\.\\")) /* opening a named pipe would use it up */
        return (struct file_identity){0};
    CLOSED_AT_END HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES, 0);
    return identity_of(file);
}

struct file_identity system_identify_stream(enum standard_stream stream)
{
    return identity_of(win32_stream(stream));
}

bool system_real_name_ends(const char *path, const char *suffix)
{
    struct arena arena = {0};
    CLOSED_AT_END HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES, 0);
    bool ends = case_ends(path, suffix) || case_ends(win32_final_path(&arena, file), suffix);
    arena_free(&arena);
    return ends;
}

/* Windows does not tell who opens a file without holding that program up, so we assume the worst. */
void system_watch_opens(const char *path)
{
    (void)path;
}

bool system_may_have_been_opened(void)
{
    return true;
}

int win32_write(HANDLE file, const void *bytes, size_t size)
{
    enum { MOST_AT_ONCE = 1 << 20 };
    DWORD written = 0;
    for (size_t done = 0; done < size; done += written)
        if (!WriteFile(file, (const char *)bytes + done,
                       size - done < MOST_AT_ONCE ? (DWORD)(size - done) : MOST_AT_ONCE, &written, NULL))
            return -win32_errno();
    return 0;
}

/* CREATE_ALWAYS would refuse a hidden file. */
int system_open_output(const char *path, bool appends)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    HANDLE file = CreateFileW(wide, GENERIC_WRITE, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE || GetFileType(file) != FILE_TYPE_DISK)
        return descriptor_of(file);
    int error = result_of(appends ? SetFilePointerEx(file, (LARGE_INTEGER){0}, NULL, FILE_END) : SetEndOfFile(file));
    if (error)
        CloseHandle(file);
    return error ? error : descriptor_of(file);
}

int system_write_and_close(int descriptor, const char *text)
{
    CLOSED_AT_END HANDLE file = handle_of(descriptor);
    return win32_write(file, text, strlen(text));
}
