/* Linked into a copy of whyload.exe, in place of three imports. It gives files the states that Wine has no way to: a
 * name that starts with "cloud" is a OneDrive placeholder, and one that ends with "barred" may only be passed through.
 */
#include <stdbool.h>
#include <wchar.h>
#include <windows.h>

#define REAL(name) ((__typeof__(&(name)))(void (*)(void))GetProcAddress(GetModuleHandleW(L"kernel32.dll"), #name))

enum { RECALL_ON_DATA_ACCESS = 0x400000, DOWNLOADED = 99 };

static bool is_refused(const wchar_t *path)
{
    const wchar_t *rest = wcsstr(path, L"barred");
    SetLastError(ERROR_ACCESS_DENIED);
    return rest && (!wcscmp(rest, L"barred") || !wcscmp(rest, L"barred\\*"));
}

static bool is_in_cloud(const wchar_t *path)
{
    return wcsstr(path, L"\\cloud") != NULL;
}

static HANDLE WINAPI find_first(LPCWSTR path, FINDEX_INFO_LEVELS level, void *entry, FINDEX_SEARCH_OPS search,
                                void *filter, DWORD flags)
{
    bool is_listed = wcsstr(path, L"\\listed-barred") && !wcschr(path, L'*'); /* its parent shows it */
    if (!is_listed && is_refused(path))
        return INVALID_HANDLE_VALUE;
    HANDLE found = REAL(FindFirstFileExW)(path, level, entry, search, filter, flags);
    if (found != INVALID_HANDLE_VALUE && is_in_cloud(path))
        ((WIN32_FIND_DATAW *)entry)->dwFileAttributes |= RECALL_ON_DATA_ACCESS;
    return found;
}

static BOOL WINAPI get_information(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, void *block, DWORD size)
{
    BOOL has_read = REAL(GetFileInformationByHandleEx)(file, kind, block, size);
    for (char *at = has_read && kind == FileIdBothDirectoryInfo ? block : NULL; at;) {
        FILE_ID_BOTH_DIR_INFO *entry = (void *)at;
        if (entry->FileNameLength >= wcslen(L"cloud") * sizeof(wchar_t) &&
            !wmemcmp(entry->FileName, L"cloud", wcslen(L"cloud")))
            entry->FileAttributes |= RECALL_ON_DATA_ACCESS;
        at = entry->NextEntryOffset ? at + entry->NextEntryOffset : NULL;
    }
    return has_read;
}

static HANDLE WINAPI create_file(LPCWSTR path, DWORD access, DWORD sharing, SECURITY_ATTRIBUTES *security, DWORD how,
                                 DWORD flags, HANDLE model)
{
    if (is_in_cloud(path) && (access & GENERIC_READ))
        ExitProcess(DOWNLOADED);
    return is_refused(path) ? INVALID_HANDLE_VALUE
                            : REAL(CreateFileW)(path, access, sharing, security, how, flags, model);
}

__typeof__(&find_first) find_first_import __asm__("__imp_FindFirstFileExW") = find_first;
__typeof__(&create_file) create_file_import __asm__("__imp_CreateFileW") = create_file;
__typeof__(&get_information) get_information_import __asm__("__imp_GetFileInformationByHandleEx") = get_information;
