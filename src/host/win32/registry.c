#include "host/registry.h"

#include "base/letter_case.h"
#include "host/win32/win32.h"

enum { LONGEST_KEY_NAME = 255, LONGEST_VALUE_NAME = 16383 };

/* RegGetValue ends the text and expands it. Its guess at the size may be short once. */
static const char *text_of(struct arena *arena, HKEY key, const wchar_t *name)
{
    DWORD size = 512;
    for (LSTATUS status = ERROR_MORE_DATA; status == ERROR_MORE_DATA;) {
        DWORD type = 0;
        FREED_AT_END void *data = win32_alloc(size + sizeof(wchar_t));
        status = RegGetValueW(key, NULL, name, RRF_RT_REG_SZ | RRF_RT_REG_DWORD, &type, data, &size);
        if (status == ERROR_SUCCESS)
            return type == REG_DWORD ? str_format(arena, "%lu", *(const DWORD *)data) : win32_narrow(arena, data);
    }
    return NULL;
}

static struct registry_key read_key(struct arena *arena, HKEY key)
{
    struct registry_key found = {0};
    FREED_AT_END wchar_t *name = win32_alloc((LONGEST_VALUE_NAME + 1) * sizeof *name);
    for (DWORD i = 0; !RegEnumKeyExW(key, i, name, &(DWORD){LONGEST_KEY_NAME + 1}, NULL, NULL, NULL, NULL); i++)
        list_add(arena, &found.subkeys, win32_narrow(arena, name));
    strings_sort(&found.subkeys);
    for (DWORD i = 0; !RegEnumValueW(key, i, name, &(DWORD){LONGEST_VALUE_NAME + 1}, NULL, NULL, NULL, NULL); i++) {
        const char *text = text_of(arena, key, name);
        if (text)
            list_add(arena, &found.values,
                     NEW(arena, struct registry_value, .name = win32_narrow(arena, name), .text = text));
    }
    return found;
}

struct registry_key host_registry_key(const struct host *host, enum registry_view view, const char *key)
{
    const char *of_machine = case_after(key, "HKLM\\");
    const char *rest = of_machine ? of_machine : case_after(key, "HKCU\\");
    if (host->root || !rest)
        return (struct registry_key){0};
    HKEY opened = NULL;
    FREED_AT_END wchar_t *wide = win32_wide(rest);
    REGSAM access = KEY_READ | (view == REGISTRY_32 ? KEY_WOW64_32KEY : KEY_WOW64_64KEY);
    if (RegOpenKeyExW(of_machine ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER, wide, 0, access, &opened) != ERROR_SUCCESS)
        return (struct registry_key){0};
    struct registry_key found = read_key(host->arena, opened);
    RegCloseKey(opened);
    return found;
}
