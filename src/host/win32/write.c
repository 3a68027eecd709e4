#include "host/write.h"

#include "host/keep.h"
#include "host/output.h"
#include "host/win32/files.h"

enum { MOST_CONTENT = 4 << 20, PAUSE_IN_MS = 50 };

int win32_set_writable(const wchar_t *path, bool is_writable)
{
    DWORD old = GetFileAttributesW(path);
    if (old == INVALID_FILE_ATTRIBUTES)
        return -win32_errno();
    DWORD new = is_writable ? old & ~(DWORD)FILE_ATTRIBUTE_READONLY : old | FILE_ATTRIBUTE_READONLY;
    return new == old ? 0 : result_of(SetFileAttributesW(path, new ? new : FILE_ATTRIBUTE_NORMAL));
}

int win32_rename(const char *from, const char *to)
{
    FREED_AT_END wchar_t *old = win32_path(from);
    FREED_AT_END wchar_t *new = win32_path(to);
    DWORD attributes = GetFileAttributesW(new);
    (void)win32_set_writable(new, true);
    int error = result_of(MoveFileExW(old, new, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
    if (error && attributes != INVALID_FILE_ATTRIBUTES)
        SetFileAttributesW(new, attributes);
    return error;
}

int host_read_state(struct arena *arena, const char *path, struct file_state *state)
{
    struct file_status status;
    int error = host_read_status(arena, path, &status);
    *state = (struct file_state){.kind = STATE_NOTHING};
    if (error || status.kind == STATE_NOTHING)
        return error;
    output_note_read(status.device, status.inode);
    *state = (struct file_state){.kind = status.size > MOST_CONTENT ? STATE_OTHER : status.kind,
                                 .mode = status.mode,
                                 .was_seen = true,
                                 .uid = status.uid,
                                 .gid = status.gid,
                                 .seconds = status.written / NANOSECONDS,
                                 .nanoseconds = (long)(status.written % NANOSECONDS)};
    return state->kind == STATE_FILE ? host_read_input(arena, path, &state->content) : 0;
}

/* Null if there is no such file. */
static void *access_list_of(struct arena *arena, const char *path)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    DWORD size = 0;
    GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    void *list = arena_alloc(arena, size);
    return size && GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, list, size, &size) ? list : NULL;
}

static int write_draft(const char *draft, void *access_list, const struct file_state *state)
{
    FREED_AT_END wchar_t *wide = win32_path(draft);
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security, .lpSecurityDescriptor = access_list};
    DWORD attributes = state->mode & MODE_OWNER_WRITE ? FILE_ATTRIBUTE_NORMAL : FILE_ATTRIBUTE_READONLY;
    CLOSED_AT_END HANDLE file = CreateFileW(wide, GENERIC_WRITE, 0, &security, CREATE_NEW, attributes, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return -win32_errno();
    int error = win32_write(file, state->content.data, state->content.size);
    uint64_t ticks = (uint64_t)state->seconds * (NANOSECONDS / NANOSECONDS_IN_TICK) +
                     (uint64_t)(state->nanoseconds / NANOSECONDS_IN_TICK + TICKS_BEFORE_1970);
    FILETIME written = {.dwLowDateTime = (DWORD)ticks, .dwHighDateTime = (DWORD)(ticks >> 32)};
    error = error || !state->seconds ? error : result_of(SetFileTime(file, NULL, NULL, &written));
    return error ? error : result_of(FlushFileBuffers(file));
}

int host_put_state(struct arena *arena, const char *path, const struct file_state *state)
{
    if (state->kind == STATE_NOTHING)
        return host_remove(arena, path);
    if (state->kind != STATE_FILE)
        return host_make_entry(arena, path, &(struct file_status){.kind = state->kind});
    const char *draft = draft_beside(arena, path);
    int error = host_remove(arena, draft);
    error = error ? error : write_draft(draft, access_list_of(arena, path), state);
    error = error ? error : win32_rename(draft, path);
    if (error)
        (void)host_remove(arena, draft);
    return error;
}

int host_clear_leftover(struct arena *arena, const char *path)
{
    return host_remove(arena, draft_beside(arena, path));
}

int host_rename(struct arena *arena, const char *path, const char *new_name)
{
    return win32_rename(path, path_join(arena, path_folder(arena, path), new_name));
}

/* A new folder inherits its parent's access list, so there is no use for the mode. */
int host_make_folders(struct arena *arena, const char *path, unsigned mode)
{
    int error = -system_access(path, 0);
    if (!error || !path_is_windows(path) || path_is_root(path))
        return error;
    error = host_make_folders(arena, path_folder(arena, path), mode);
    error = error ? error : host_make_entry(arena, path, &(struct file_status){.kind = STATE_FOLDER});
    return error == -EEXIST ? 0 : error;
}

/* The lock is a handle that shares no writing. Unlike a lock on bytes, a child can inherit it. */
int host_lock(const char *path, bool waits)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    for (;; Sleep(PAUSE_IN_MS)) {
        int lock = descriptor_of(
            CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS, 0, NULL));
        if (lock != -EBUSY || !waits)
            return lock == -EBUSY ? -EAGAIN : lock;
    }
}

void host_unlock(int lock)
{
    if (lock >= 0)
        system_close(lock);
}
