/* What a folder's listing tells of its names. Asking about one name opens the folder and then the file, each time past
 * the virus scanner. One listing gives the same for all the names, and shows which are absent. */
#include "host/win32/entries.h"

#include "base/letter_case.h"
#include "base/path.h"

enum { MOST_ENTRIES = 20000, BLOCK = 64 << 10 };

struct folder {
    bool was_asked;
    bool was_tried;
    bool is_listed;
    LIST(const struct entry *) entries;
    struct map by_name; /* folded names, long and short */
};

static const char *name_of(struct arena *arena, const wchar_t *wide, size_t bytes)
{
    int length = (int)(bytes / sizeof *wide);
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, length, NULL, 0, NULL, NULL);
    char *name = arena_alloc(arena, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, length, name, size, NULL, NULL);
    return name;
}

static void add_name(struct arena *arena, struct folder *folder, const char *name, struct entry *entry)
{
    const char *key = case_fold(arena, name);
    struct entry *other = map_get(&folder->by_name, key);
    if (!other)
        map_put(arena, &folder->by_name, key, entry);
    else if (other != entry) /* a folder may be set to heed case */
        other->has_namesake = true;
}

static void add_entry(struct arena *arena, struct folder *folder, const FILE_ID_BOTH_DIR_INFO *info, DWORD volume)
{
    const char *name = name_of(arena, info->FileName, info->FileNameLength);
    if (str_eq(name, ".") || str_eq(name, ".."))
        return;
    struct entry *entry =
        NEW(arena, struct entry, .name = name, .attributes = info->FileAttributes,
            .reparse_tag = info->EaSize, /* which a reparse point uses for its tag */
            .volume = volume, .id = (uint64_t)info->FileId.QuadPart, .size = (uint64_t)info->EndOfFile.QuadPart);
    list_add(arena, &folder->entries, entry);
    add_name(arena, folder, name, entry);
    if (info->ShortNameLength > 0)
        add_name(arena, folder, name_of(arena, info->ShortName, (size_t)info->ShortNameLength), entry);
}

/* Fails if the folder is barred or very large, or if its file system has no such listing. `own` may be null. */
static bool read_entries(struct arena *arena, const char *outer, const struct entry *own, struct folder *folder)
{
    bool may_be_mount = !own || (own->attributes & FILE_ATTRIBUTE_REPARSE_POINT);
    BY_HANDLE_FILE_INFORMATION status = {.dwVolumeSerialNumber = own ? own->volume : 0};
    CLOSED_AT_END HANDLE handle = win32_open(outer, FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES, 0);
    if (handle == INVALID_HANDLE_VALUE || (may_be_mount && !GetFileInformationByHandle(handle, &status)))
        return false;
    _Alignas(FILE_ID_BOTH_DIR_INFO) char block[BLOCK];
    while (GetFileInformationByHandleEx(handle, FileIdBothDirectoryInfo, block, sizeof block)) {
        for (const char *at = block; at;) {
            const FILE_ID_BOTH_DIR_INFO *info = (const void *)at;
            add_entry(arena, folder, info, status.dwVolumeSerialNumber);
            at = info->NextEntryOffset ? at + info->NextEntryOffset : NULL;
        }
        if (folder->entries.count > MOST_ENTRIES)
            return false;
    }
    return GetLastError() == ERROR_NO_MORE_FILES;
}

/* The folder's entry in the one above it, if that is listed already and is no root. */
static const struct entry *own_entry(struct host *host, const char *real_path)
{
    const char *path = path_folder(host->arena, real_path);
    const struct folder *above = path_is_root(path) ? NULL : map_get(&host->shared->entries, path);
    return above && above->is_listed ? map_get(&above->by_name, case_fold(host->arena, path_name(real_path))) : NULL;
}

/* Null unless it is listed. A folder that is only on the way to a file, such as a share of homes, is asked once, and so
 * is not listed. */
static const struct folder *listed(struct host *host, const char *real_path, bool is_wanted_whole)
{
    struct arena *arena = host->arena;
    struct folder *folder = map_get(&host->shared->entries, real_path);
    if (!folder) {
        folder = arena_alloc(arena, sizeof *folder);
        map_put(arena, &host->shared->entries, str_copy(arena, real_path, strlen(real_path)), folder);
    }
    const struct entry *own = folder->was_tried ? NULL : own_entry(host, real_path);
    if (!folder->was_tried && (is_wanted_whole || folder->was_asked || own)) {
        folder->was_tried = true;
        folder->is_listed = read_entries(arena, host_outer_path(host, real_path), own, folder);
    }
    folder->was_asked = true;
    return folder->is_listed ? folder : NULL;
}

/* Only the file system knows how it folds other scripts. Windows drops a dot or a space from the end of a name. */
static bool is_plain(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at & 0x80)
            return false;
    return *name && !str_ends(name, ".") && !str_ends(name, " ");
}

bool win32_find_entry(struct host *host, const char *real_path, const struct entry **entry)
{
    const char *name = path_name(real_path);
    const struct folder *folder = is_plain(name) ? listed(host, path_folder(host->arena, real_path), false) : NULL;
    *entry = folder ? map_get(&folder->by_name, case_fold(host->arena, name)) : NULL;
    return folder && !(*entry && (*entry)->has_namesake);
}

struct taker {
    take_entry *take;
    void *context;
};

static enum entry_kind kind_of(DWORD attributes, DWORD reparse_tag)
{
    bool is_folder = (attributes & FILE_ATTRIBUTE_DIRECTORY) && !win32_is_link(attributes, reparse_tag);
    return is_folder ? ENTRY_FOLDER : ENTRY_OTHER;
}

static void pass_entry(void *context, const char *name, const WIN32_FIND_DATAW *entry)
{
    const struct taker *taker = context;
    taker->take(taker->context, name, kind_of(entry->dwFileAttributes, entry->dwReserved0));
}

int system_list(struct host *host, const char *real_path, take_entry *take, void *context)
{
    const char *outer = host_outer_path(host, real_path);
    if (!*outer)
        return ENOENT;
    const struct folder *folder = listed(host, real_path, true);
    if (!folder)
        return win32_list(outer, pass_entry, &(struct taker){.take = take, .context = context});
    EACH (entry, &folder->entries)
        take(context, entry->name, kind_of(entry->attributes, entry->reparse_tag));
    return 0;
}
