/* A link or a junction counts as STATE_OTHER: most users may not make one, so it could not be put back. */
#include "host/keep.h"

#include "host/win32/files.h"

enum { BLOCK = 64 << 10 };

static long long nanoseconds_of(LARGE_INTEGER time)
{
    const long long most = LLONG_MAX / NANOSECONDS_IN_TICK;
    long long ticks = time.QuadPart < 0 ? -TICKS_BEFORE_1970 : time.QuadPart - TICKS_BEFORE_1970;
    return (ticks > most ? most : ticks < -most ? -most : ticks) * NANOSECONDS_IN_TICK;
}

int host_read_status(struct arena *arena, const char *path, struct file_status *status)
{
    (void)arena;
    *status = (struct file_status){.kind = STATE_NOTHING};
    BY_HANDLE_FILE_INFORMATION seen;
    FILE_BASIC_INFO times;
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    CLOSED_AT_END HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file, &seen) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return win32_errno() == ENOENT || win32_errno() == ENOTDIR ? 0 : -win32_errno();
    GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof tag);
    bool is_folder = seen.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    bool is_link = win32_is_link(seen.dwFileAttributes, tag.ReparseTag);
    *status = (struct file_status){.kind = is_link     ? STATE_OTHER
                                           : is_folder ? STATE_FOLDER
                                                       : STATE_FILE,
                                   .mode = is_folder                                         ? 0755
                                           : seen.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444
                                                                                             : 0644,
                                   .uid = OUR_ID,
                                   .gid = OUR_ID,
                                   .size = is_folder ? 0 : joined(seen.nFileSizeHigh, seen.nFileSizeLow),
                                   .written = nanoseconds_of(times.LastWriteTime),
                                   .touched = nanoseconds_of(times.ChangeTime),
                                   .device = seen.dwVolumeSerialNumber,
                                   .inode = joined(seen.nFileIndexHigh, seen.nFileIndexLow)};
    return 0;
}

struct naming {
    struct arena *arena;
    string_list *names;
};

static void add_name(void *context, const char *name, const WIN32_FIND_DATAW *entry)
{
    (void)entry;
    const struct naming *naming = context;
    list_add(naming->arena, naming->names, str_copy(naming->arena, name, strlen(name)));
}

int host_read_names(struct arena *arena, const char *folder, string_list *names)
{
    return -win32_list(folder, add_name, &(struct naming){.arena = arena, .names = names});
}

int host_read_room(const char *folder, struct room *room)
{
    ULARGE_INTEGER free_bytes = {0};
    FREED_AT_END wchar_t *wide = win32_path(folder);
    int error = result_of(GetDiskFreeSpaceExW(wide, &free_bytes, NULL, NULL));
    *room = (struct room){.free_bytes = free_bytes.QuadPart};
    return error;
}

bool host_same_content(const char *path, const char *other)
{
    static char blocks[2][BLOCK];
    CLOSED_AT_END HANDLE first = win32_open(path, GENERIC_READ, 0);
    CLOSED_AT_END HANDLE second = win32_open(other, GENERIC_READ, 0);
    DWORD got[2] = {0};
    do {
        if (!ReadFile(first, blocks[0], BLOCK, &got[0], NULL) || !ReadFile(second, blocks[1], BLOCK, &got[1], NULL) ||
            got[0] != got[1] || memcmp(blocks[0], blocks[1], got[0]) != 0)
            return false;
    } while (got[0]);
    return true;
}

static bool is_free_to_change(const char *path)
{
    BY_HANDLE_FILE_INFORMATION seen;
    CLOSED_AT_END HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES | FILE_WRITE_DATA | DELETE, 0);
    return file != INVALID_HANDLE_VALUE && GetFileInformationByHandle(file, &seen) &&
           !(seen.dwFileAttributes & FILE_ATTRIBUTE_READONLY);
}

/* All names of a file share its read-only attribute, and none may be deleted while it is in use. */
int host_link_file(const char *from, const char *to)
{
    FREED_AT_END wchar_t *old = win32_path(from);
    FREED_AT_END wchar_t *new = win32_path(to);
    return is_free_to_change(from) ? result_of(CreateHardLinkW(new, old, NULL)) : -EBUSY;
}

int host_copy_file(struct arena *arena, const char *from, const char *to)
{
    (void)arena;
    FREED_AT_END wchar_t *old = win32_path(from);
    FREED_AT_END wchar_t *new = win32_path(to);
    return result_of(CopyFileW(old, new, TRUE));
}

int host_move_file(struct arena *arena, const char *from, const char *to)
{
    int error = win32_rename(from, to);
    if (error != -EXDEV)
        return error;
    const char *draft = draft_beside(arena, to);
    error = host_remove(arena, draft);
    error = error ? error : host_copy_file(arena, from, draft);
    error = error ? error : win32_rename(draft, to);
    if (error)
        (void)host_remove(arena, draft);
    return error;
}

int host_set_access(struct arena *arena, const char *path, const struct file_status *status)
{
    (void)arena;
    FREED_AT_END wchar_t *wide = win32_path(path);
    return status->kind == STATE_FILE ? win32_set_writable(wide, status->mode & MODE_OWNER_WRITE) : 0;
}

int host_make_entry(struct arena *arena, const char *path, const struct file_status *status)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    int error = status->kind == STATE_FOLDER ? result_of(CreateDirectoryW(wide, NULL)) : -EPERM;
    struct file_status there;
    if (error != -EEXIST || host_read_status(arena, path, &there) || there.kind != STATE_FOLDER)
        return error;
    MoveFileW(wide, wide); /* it is there under another spelling, and gets this one */
    return 0;
}

int host_remove(struct arena *arena, const char *path)
{
    (void)arena;
    FREED_AT_END wchar_t *wide = win32_path(path);
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return win32_errno() == ENOENT ? 0 : -win32_errno();
    (void)win32_set_writable(wide, true);
    int error = result_of(attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide) : DeleteFileW(wide));
    if (error)
        SetFileAttributesW(wide, attributes);
    return error;
}
