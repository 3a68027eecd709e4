/* An import descriptor names a DLL, and points to a table with one entry for each symbol. An entry with its top bit set
 * is an ordinal; any other is the RVA of a hint and a name. Both lists end with zeros. */
#include "formats/pe/pe.h"

#include <stdlib.h>

enum { DESCRIPTOR = 20, DELAY_DESCRIPTOR = 32, DELAY_HAS_RVAS = 1, MOST_DLLS = 4096 };
enum { LONGEST_DLL_NAME = 260 }; /* MAX_PATH. Each place that is searched takes copies of it. */

struct reader {
    struct pe *pe;
    struct pe_imports *imports;
    uint64_t bytes_left; /* tables may overlap, but no linker writes more entries and names than fit in the file */
};

static bool fits(struct reader *reader, const char *name)
{
    size_t size = 4 + (name ? strlen(name) : 0);
    if (size > reader->bytes_left)
        return false;
    reader->bytes_left -= size;
    return true;
}

/* `base` is taken from each pointer. Returns whether the import is whole. */
static bool read_import(struct reader *reader, uint64_t name, uint64_t table_rva, uint64_t base, bool is_delayed)
{
    struct pe *pe = reader->pe;
    struct pe_import *import =
        NEW(pe->arena, struct pe_import, .dll = pe_string_copy(pe, name - base), .is_delayed = is_delayed);
    struct bytes table = pe_at(pe, table_rva - base);
    if (!import->dll || !*import->dll || !table.size || reader->imports->dlls.count == MOST_DLLS)
        return false;
    if (strlen(import->dll) > LONGEST_DLL_NAME || !fits(reader, import->dll))
        return false;
    size_t width = pe->is_64_bit ? 8 : 4;
    for (uint64_t at = 0, entry; (entry = bytes_number(table, at, width)) != 0; at += width) {
        struct pe_symbol symbol = {.number = (uint16_t)entry};
        if (!(entry >> (8 * width - 1))) {
            symbol.number = bytes_u16(pe_at(pe, entry - base), 0);
            symbol.name = pe_string_copy(pe, entry - base + 2);
            if (!symbol.name)
                return false;
        }
        if (!fits(reader, symbol.name))
            return false;
        list_add(pe->arena, &import->symbols, symbol);
    }
    list_add(pe->arena, &reader->imports->dlls, import);
    return true;
}

static bool read_descriptors(struct reader *reader)
{
    struct pe_range range = reader->pe->directories[PE_IMPORTS];
    struct bytes list = pe_at(reader->pe, range.rva);
    for (uint64_t at = 0; bytes_u32(list, at + 12) && bytes_u32(list, at + 16); at += DESCRIPTOR) {
        uint32_t table = bytes_u32(list, at) ? bytes_u32(list, at) : bytes_u32(list, at + 16);
        if (!read_import(reader, bytes_u32(list, at + 12), table, 0, false))
            return false;
    }
    /* An installer that edits a binary as text shifts its bytes. The list may then seem to end before it starts. */
    bool is_shifted = !reader->imports->dlls.count && bytes_u32(list, 0) && range.size >= 2 * DESCRIPTOR;
    return !range.rva || (list.size && !is_shifted);
}

/* The loader does not read these, so damage here does not stop a load. Visual C++ 6 wrote addresses in place of RVAs.
 */
static void read_delay_descriptors(struct reader *reader)
{
    struct pe *pe = reader->pe;
    struct bytes list = pe_at(pe, pe->directories[PE_DELAY_IMPORTS].rva);
    for (uint64_t at = 0; bytes_u32(list, at + 4); at += DELAY_DESCRIPTOR)
        if (!read_import(reader, bytes_u32(list, at + 4), bytes_u32(list, at + 16),
                         bytes_u32(list, at) & DELAY_HAS_RVAS ? 0 : pe->image_base, true))
            return;
}

const struct pe_imports *pe_imports(struct pe *pe)
{
    if (pe->imports)
        return pe->imports;
    struct reader reader = {
        .pe = pe, .imports = arena_alloc(pe->arena, sizeof(struct pe_imports)), .bytes_left = pe->source->size};
    reader.imports->is_damaged = !read_descriptors(&reader);
    if (!reader.imports->is_damaged)
        read_delay_descriptors(&reader);
    return pe->imports = reader.imports;
}

struct pe_symbol pe_symbol_from(const char *text)
{
    return text[0] == '#' ? (struct pe_symbol){.number = (uint16_t)strtoul(text + 1, NULL, 10)}
                          : (struct pe_symbol){.name = text};
}

const char *pe_symbol_text(struct arena *arena, struct pe_symbol symbol)
{
    return symbol.name ? symbol.name : str_format(arena, "#%u", symbol.number);
}
