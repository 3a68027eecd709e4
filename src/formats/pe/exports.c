/* The export directory has a table of addresses, indexed by ordinal, and a sorted table of names with the index of
 * each. An address that lies inside the directory is a forwarder: text that names an export of another DLL. */
#include "formats/pe/pe.h"

enum { FIRST_ORDINAL_AT = 16, COUNT_AT = 20, NAME_COUNT_AT = 24, ADDRESSES_AT = 28, NAMES_AT = 32, INDEXES_AT = 36 };

static struct bytes directory_of(struct pe *pe)
{
    return pe_at(pe, pe->directories[PE_EXPORTS].rva);
}

static struct bytes names_of(struct pe *pe, struct bytes directory)
{
    return bytes_slice(pe_at(pe, bytes_u32(directory, NAMES_AT)), 0, 4 * (uint64_t)bytes_u32(directory, NAME_COUNT_AT));
}

static struct pe_export export_at(struct pe *pe, struct bytes directory, uint32_t index)
{
    if (index >= bytes_u32(directory, COUNT_AT))
        return (struct pe_export){0};
    struct pe_range range = pe->directories[PE_EXPORTS];
    uint32_t rva = bytes_u32(pe_at(pe, bytes_u32(directory, ADDRESSES_AT)), 4 * (uint64_t)index);
    bool forwards = rva >= range.rva && rva - range.rva < range.size;
    return (struct pe_export){.rva = rva, .forward = forwards ? pe_string_copy(pe, rva) : NULL};
}

static int compare_name(struct pe *pe, struct bytes names, uint64_t place, const char *wanted)
{
    const char *name = pe_string(pe, bytes_u32(names, 4 * place));
    return name ? strcmp(wanted, name) : -1;
}

/* As the loader does it: the hint, and then a binary search. */
struct pe_export pe_find_export(struct pe *pe, struct pe_symbol symbol)
{
    struct bytes directory = directory_of(pe);
    if (!symbol.name)
        return export_at(pe, directory, symbol.number - bytes_u32(directory, FIRST_ORDINAL_AT));
    struct bytes names = names_of(pe, directory);
    uint64_t place = symbol.number;
    bool found = compare_name(pe, names, place, symbol.name) == 0;
    for (uint64_t low = 0, high = names.size / 4; !found && low < high;) {
        place = low + (high - low) / 2;
        int order = compare_name(pe, names, place, symbol.name);
        found = order == 0;
        if (order < 0)
            high = place;
        else
            low = place + 1;
    }
    return found ? export_at(pe, directory, bytes_u16(pe_at(pe, bytes_u32(directory, INDEXES_AT)), 2 * place))
                 : (struct pe_export){0};
}

struct pe_export pe_export(struct pe *pe, const char *name)
{
    return pe_find_export(pe, pe_symbol_from(name));
}

string_list pe_export_names(struct pe *pe)
{
    struct bytes names = names_of(pe, directory_of(pe));
    string_list list = {0};
    for (uint64_t at = 0, copied = 0; bytes_hold(names, at, 4) && copied < pe->source->size; at += 4) {
        const char *name = pe_string_copy(pe, bytes_u32(names, at));
        if (!name)
            break;
        copied += strlen(name);
        list_add(pe->arena, &list, name);
    }
    return list;
}
