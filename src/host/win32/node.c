/* Asking the system about one path. */
#include "base/letter_case.h"
#include "base/path.h"
#include "host/win32/entries.h"

#include <wchar.h>
#include <winioctl.h>

static const DWORD APP_ALIAS_TAG = 0x8000001B;
static const DWORD RECALL_ON_DATA_ACCESS = 0x400000;

bool win32_is_link(DWORD attributes, DWORD reparse_tag)
{
    return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           (reparse_tag == IO_REPARSE_TAG_SYMLINK || reparse_tag == IO_REPARSE_TAG_MOUNT_POINT);
}

static bool is_in_cloud(DWORD attributes)
{
    return attributes & (RECALL_ON_DATA_ACCESS | FILE_ATTRIBUTE_OFFLINE);
}

/* The Store's programs, such as its python.exe, are empty files that name a package, an application and a program. */
static const char *alias_target(struct arena *arena, const char *outer)
{
    struct {
        DWORD tag, length, version;
        wchar_t names[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / 2];
    } data = {0};
    CLOSED_AT_END HANDLE file = win32_open(outer, 0, FILE_FLAG_OPEN_REPARSE_POINT);
    if (!DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, NULL, 0, &data, MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &(DWORD){0},
                         NULL))
        return NULL;
    const wchar_t *name = data.names;
    for (int skipped = 0; skipped < 2; skipped++)
        name += wcslen(name) + 1;
    const char *target = win32_narrow(arena, name);
    return path_is_windows(target) ? target : NULL;
}

static struct node node_of(DWORD attributes, uint64_t size)
{
    bool is_folder = attributes & FILE_ATTRIBUTE_DIRECTORY;
    bool is_fixed = !is_folder && (attributes & FILE_ATTRIBUTE_READONLY);
    return (struct node){.mode = (is_folder ? MODE_FOLDER : MODE_FILE) | (is_fixed ? 0555U : 0755U),
                         .uid = OUR_ID,
                         .gid = OUR_ID,
                         .size = size};
}

/* The folder's entry, if there is one, stands in for a file that may not be opened. */
static struct node read_node(struct arena *arena, const char *outer, const WIN32_FIND_DATAW *entry)
{
    bool is_link = entry && win32_is_link(entry->dwFileAttributes, entry->dwReserved0);
    bool is_alias =
        entry && (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && entry->dwReserved0 == APP_ALIAS_TAG;
    const char *target = is_alias ? alias_target(arena, outer) : NULL;
    if (target)
        return (struct node){.mode = MODE_LINK | 0777, .link = target};
    BY_HANDLE_FILE_INFORMATION status;
    CLOSED_AT_END HANDLE file = win32_open(outer, FILE_READ_ATTRIBUTES, 0);
    if (file == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file, &status))
        return entry && !is_link ? node_of(entry->dwFileAttributes, joined(entry->nFileSizeHigh, entry->nFileSizeLow))
                                 : (struct node){.error = win32_errno()};
    /* A volume that is mounted on a folder leads to that same folder. */
    target = is_link ? win32_final_path(arena, file) : NULL;
    if (target && !path_equal(target, outer))
        return (struct node){.mode = MODE_LINK | 0777, .link = target};
    struct node node = node_of(status.dwFileAttributes, joined(status.nFileSizeHigh, status.nFileSizeLow));
    node.device = status.dwVolumeSerialNumber;
    node.inode = joined(status.nFileIndexHigh, status.nFileIndexLow);
    return node;
}

/* Returns zero or a positive errno. */
static int read_entry(const char *outer, WIN32_FIND_DATAW *entry)
{
    FREED_AT_END wchar_t *wide = win32_path(outer);
    HANDLE search = FindFirstFileExW(wide, FindExInfoBasic, entry, FindExSearchNameMatch, NULL, 0);
    if (search == INVALID_HANDLE_VALUE)
        return win32_errno();
    FindClose(search);
    return 0;
}

static struct node ask_about(struct host *host, const char *real_path)
{
    struct arena *arena = host->arena;
    const char *outer = host_outer_path(host, real_path);
    WIN32_FIND_DATAW entry = {0};
    /* A drive has no entry, and a folder may be open to pass through but not to list. */
    int error = !*outer ? ENOENT : path_is_root(real_path) ? EINVAL : read_entry(outer, &entry);
    struct node node = error == ENOENT ? (struct node){.error = error} : read_node(arena, outer, error ? NULL : &entry);
    node.path = error ? str_copy(arena, real_path, strlen(real_path))
                      : path_join(arena, path_folder(arena, real_path), win32_narrow(arena, entry.cFileName));
    node.is_in_cloud = is_in_cloud(entry.dwFileAttributes);
    return node;
}

/* A wrong size of code could hide damage, so such a file is asked itself. */
static bool tells_all(const struct entry *entry)
{
    bool is_code = case_ends(entry->name, ".dll") || case_ends(entry->name, ".pyd") || case_ends(entry->name, ".exe");
    return entry->id && !is_code && !(entry->attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

struct node *system_read_node(struct host *host, const char *real_path)
{
    struct arena *arena = host->arena;
    const struct entry *entry = NULL;
    struct node node;
    if (path_is_root(real_path) || !win32_find_entry(host, real_path, &entry) || (entry && !tells_all(entry))) {
        node = ask_about(host, real_path);
    } else if (entry) {
        node = node_of(entry->attributes, entry->size);
        node.device = entry->volume;
        node.inode = entry->id;
        node.path = path_join(arena, path_folder(arena, real_path), entry->name);
        node.is_in_cloud = is_in_cloud(entry->attributes);
    } else {
        node = (struct node){.error = ENOENT, .path = str_copy(arena, real_path, strlen(real_path))};
    }
    return arena_copy(arena, &node, sizeof node);
}

/* Opening changes nothing. A file that is only in use is allowed. */
int system_access(const char *outer_path, int access_mode)
{
    DWORD access = (access_mode & ACCESS_READ ? FILE_READ_DATA : 0U) |
                   (access_mode & ACCESS_WRITE ? FILE_WRITE_DATA : 0U) |
                   (access_mode & ACCESS_EXECUTE ? FILE_EXECUTE : 0U);
    CLOSED_AT_END HANDLE file = win32_open(outer_path, access, 0);
    int error = file == INVALID_HANDLE_VALUE ? win32_errno() : 0;
    return error == EBUSY ? 0 : error;
}

int system_link_owner(const char *outer_path, user_id *owner)
{
    (void)outer_path;
    *owner = OUR_ID;
    return 0;
}
