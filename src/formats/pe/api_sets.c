/* Version 6 of the API set schema: a header, one entry for each set, and for each entry its hosts. The first host is
 * the default; the others serve particular DLLs of Windows. Names are in UTF-16, and offsets count from the header. */
#include "base/letter_case.h"
#include "formats/pe/pe.h"

enum { VERSION = 6, COUNT_AT = 12, ENTRIES_AT = 16, ENTRY = 24 };

bool pe_is_api_set(const char *name)
{
    return case_after(name, "api-") || case_after(name, "ext-");
}

struct bytes pe_api_schema(struct pe *pe)
{
    struct bytes schema = pe_section(pe, ".apiset");
    return bytes_u32(schema, 0) == VERSION ? schema : (struct bytes){0};
}

/* From the end, since all names start alike. */
static bool spells(struct bytes wide, const char *name, size_t length)
{
    if (wide.size != 2 * length)
        return false;
    while (length-- > 0)
        if ((bytes_u16(wide, 2 * length) | ' ') != (name[length] | ' '))
            return false;
    return true;
}

const char *pe_api_set_host(struct arena *arena, struct bytes schema, const char *name)
{
    const char *last_number = strrchr(name, '-'); /* it does not count */
    struct bytes entries =
        bytes_slice(schema, bytes_u32(schema, ENTRIES_AT), (uint64_t)bytes_u32(schema, COUNT_AT) * ENTRY);
    for (uint64_t at = 0; last_number && bytes_hold(entries, at, ENTRY); at += ENTRY) {
        struct bytes own = bytes_slice(schema, bytes_u32(entries, at + 4), bytes_u32(entries, at + 12));
        if (!spells(own, name, (size_t)(last_number - name)) || !bytes_u32(entries, at + 20))
            continue;
        uint64_t host = bytes_u32(entries, at + 16);
        struct bytes text = bytes_slice(schema, bytes_u32(schema, host + 12), bytes_u32(schema, host + 16));
        return bytes_u16(text, 0) ? pe_wide_text(arena, text) : NULL;
    }
    return NULL;
}
