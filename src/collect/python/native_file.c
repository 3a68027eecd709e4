#include "collect/python/native_file.h"

#include "formats/elf_relocations.h"
#include "formats/elf_sections.h"

struct image *native_sound_image(struct catalog *catalog, struct host *host, const char *path)
{
    if (!host_is_windows(host))
        return catalog_sound_image(catalog, host, path);
    return catalog_sound_pe(catalog, host, path) ? catalog_image(catalog, host, host_find(host, path)) : NULL;
}

bool native_is_cut_short(struct host *host, struct byte_source *source)
{
    if (host_is_windows(host)) {
        const struct pe *pe = pe_read(host->arena, source);
        return pe ? pe->damage != PE_SOUND : bytes_start_with(source->read(source, 0, 1), "M");
    }
    enum elf_damage damage = elf_read(host->arena, source)->damage;
    return damage == ELF_TOO_SHORT || damage == ELF_TRUNCATED || damage == ELF_BAD_HEADERS;
}

string_list native_needs(struct catalog *catalog, struct image *image)
{
    struct pe *pe = image_pe(catalog, image);
    string_list names = {0};
    if (pe) {
        EACH (import, &pe_imports(pe)->dlls)
            list_add(catalog->arena, &names, import->dll);
    } else if (image->elf) {
        EACH (dependency, &image->elf->dependencies)
            list_add(catalog->arena, &names, dependency->name);
    }
    return names;
}

string_list native_imports(struct catalog *catalog, struct image *image)
{
    struct pe *pe = image_pe(catalog, image);
    string_list names = {0};
    if (pe) {
        EACH (import, &pe_imports(pe)->dlls)
            EACH (symbol, &import->symbols)
                if (symbol.name)
                    list_add(catalog->arena, &names, symbol.name);
        return names;
    }
    struct elf_symbols *symbols = image_symbols(catalog, image);
    uint32_t limit = elf_import_limit(catalog->arena, symbols);
    for (uint32_t index = 1; index < limit; index++) {
        struct elf_symbol symbol = elf_symbol_at(symbols, index);
        if (symbol.name && symbol.undefined && !symbol.weak)
            list_add(catalog->arena, &names, symbol.name);
    }
    return names;
}

bool native_defines(struct catalog *catalog, struct image *image, const char *symbol)
{
    struct pe *pe = image_pe(catalog, image);
    return pe ? pe_export(pe, symbol).rva != 0 : elf_defines(image_symbols(catalog, image), symbol);
}

static struct elf_section constants_of(struct catalog *catalog, struct image *image)
{
    struct pe *pe = image_pe(catalog, image);
    if (!pe)
        return elf_section(image->elf, ".rodata");
    EACH (section, &pe->sections)
        if (str_eq(section->name, ".rdata"))
            return (struct elf_section){.offset = section->offset, .size = section->size};
    return (struct elf_section){0};
}

struct bytes native_constants(struct catalog *catalog, struct image *image, uint64_t most)
{
    struct elf_section section = constants_of(catalog, image);
    if (!section.size || section.size > most)
        return (struct bytes){0};
    return image->file->source.map(&image->file->source, section.offset, section.size);
}

/* Read in blocks, since mapping all of a large library would count against a job's memory. */
static bool range_holds(struct byte_source *source, uint64_t offset, uint64_t size, const char *text)
{
    uint8_t block[64 << 10];
    for (uint64_t at = 0; at < size && offset + at < source->size; at += sizeof block - strlen(text)) {
        size_t wanted = size - at < sizeof block ? (size_t)(size - at) : sizeof block;
        if (bytes_find(source->peek(source, offset + at, block, wanted), text).size)
            return true;
    }
    return false;
}

bool native_holds_text(struct catalog *catalog, struct image *image, const char *text)
{
    if (!image->elf)
        return false;
    struct elf_section section = constants_of(catalog, image);
    if (section.size)
        return range_holds(&image->file->source, section.offset, section.size, text);
    EACH (segment, &image->elf->segments)
        if (segment->type == PT_LOAD && !(segment->flags & PF_W) &&
            range_holds(&image->file->source, segment->offset, segment->file_size, text))
            return true;
    return false;
}

size_t native_word_size(struct catalog *catalog, struct image *image)
{
    const struct pe *pe = image_pe(catalog, image);
    return (pe ? pe->is_64_bit : image->elf->is_64_bit) ? 8 : 4;
}

uint64_t native_address_of(struct catalog *catalog, struct image *image, const char *symbol)
{
    struct pe *pe = image_pe(catalog, image);
    if (!pe)
        return elf_symbol_address(image_symbols(catalog, image), symbol);
    uint32_t rva = pe_export(pe, symbol).rva;
    return rva ? pe->image_base + rva : 0;
}

struct bytes native_bytes_at(struct catalog *catalog, struct image *image, uint64_t address, uint64_t size)
{
    struct pe *pe = image_pe(catalog, image);
    return pe ? bytes_slice(pe_at(pe, address - pe->image_base), 0, size) : elf_read_at(image->elf, address, size);
}

/* A PE file holds them as they are if it loads at its preferred address. */
struct bytes native_pointers_at(struct catalog *catalog, struct image *image, uint64_t address, uint64_t size)
{
    return image_pe(catalog, image) ? native_bytes_at(catalog, image, address, size)
                                    : elf_read_relocated(catalog->arena, image->elf, address, size);
}
