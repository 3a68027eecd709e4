/* Our own process, and the host that it starts with. */
#include "host/own.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "host/root.h"
#include "host/win32/win32.h"

#include <wchar.h>

const enum os own_os = OS_WINDOWS;

static struct arena lasting;
static string_list environment;

char **win32_start_up(int count, wchar_t **words)
{
    char **arguments = arena_alloc(&lasting, ((size_t)count + 1) * sizeof *arguments);
    for (int i = 0; i < count; i++)
        arguments[i] = win32_narrow(&lasting, words[i]);
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *at = block; at && *at; at += wcslen(at) + 1)
        if (*at != L'=') /* cmd keeps each drive's current folder under such a name */
            list_add(&lasting, &environment, win32_narrow(&lasting, at));
    FreeEnvironmentStringsW(block);
    return arguments;
}

const char *own_variable(const char *name)
{
    EACH (assignment, &environment)
        if (str_starts(case_after(assignment, name), "="))
            return case_after(assignment, name) + 1;
    return NULL;
}

string_list own_environment(void)
{
    return (string_list){.items = environment.items, .count = environment.count};
}

const char *own_host_name(struct arena *arena)
{
    wchar_t name[256];
    return GetComputerNameExW(ComputerNameDnsHostname, name, &(DWORD){COUNT(name)}) ? win32_narrow(arena, name) : NULL;
}

bool own_user_is_root(void)
{
    CLOSED_AT_END HANDLE token = NULL;
    TOKEN_ELEVATION elevation = {0};
    return OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
           GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &(DWORD){0}) &&
           elevation.TokenIsElevated;
}

bool host_is_administrator(void)
{
    return own_user_is_root();
}

bool host_forbids_new_privileges(const struct host *host)
{
    (void)host;
    return false;
}

static const char *full_path(struct arena *arena, const char *path)
{
    FREED_AT_END wchar_t *wide = win32_path(path);
    return path_fold(arena, win32_narrow(arena, wide));
}

static int enter_root(struct host *host, const char *root)
{
    FREED_AT_END wchar_t *wide = win32_path(root);
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return -win32_errno();
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return -ENOTDIR;
    host_enter_root(host, full_path(host->arena, root));
    return 0;
}

int host_open(struct host *host, struct arena *arena, const char *root)
{
    *host = (struct host){.arena = arena, .os = os_descriptor(OS_WINDOWS), .uid = OUR_ID, .gid = OUR_ID};
    host->shared = NEW(arena, struct host_shared, .descriptor = -1);
    win32_find_shell(host);
    if (root)
        return enter_root(host, root);
    host->cwd = full_path(arena, ".");
    host->environment = own_environment();
    return 0;
}
