#include "formats/fatbin.h"

enum {
    CONTAINER_HEADER = 16,
    ENTRY_HEADER = 48, /* as far as it is read; its real size is in it */
    ALIGNMENT = 8,
    MOST_PADDING = 4096,
    MOST_HOLLOW_SIZE = 8192,
    KIND_PTX = 1,
    KIND_MACHINE_CODE = 2,
    FLAG_SPECIFIC = 0x100000,
    FLAG_FAMILY = 0x200000,
};

static const uint32_t container_magic = 0xba55ed50;

struct fatbin_walk fatbin_start(const struct elf *elf)
{
    struct elf_section section = elf_section(elf, ".nv_fatbin");
    return (struct fatbin_walk){.source = elf->source,
                                .at = section.offset,
                                .container_end = section.offset,
                                .end = section.offset + section.size,
                                .damaged = false};
}

struct fatbin_walk fatbin_start_in_pe(const struct pe *pe)
{
    EACH (section, &pe->sections)
        if (str_eq(section->name, ".nv_fatb"))
            return (struct fatbin_walk){.source = pe->source,
                                        .at = section->offset,
                                        .container_end = section->offset,
                                        .end = (uint64_t)section->offset + section->size};
    return (struct fatbin_walk){.source = pe->source};
}

/* Returns where a part that starts here ends, or zero if its sizes do not fit. */
static uint64_t end_of_part(uint64_t at, uint64_t header_size, uint64_t least_header, uint64_t size, uint64_t limit)
{
    uint64_t room = limit - at;
    return header_size >= least_header && header_size <= room && size <= room - header_size ? at + header_size + size
                                                                                            : 0;
}

static bool enter_container(struct fatbin_walk *walk)
{
    uint8_t block[CONTAINER_HEADER];
    for (uint64_t padding = 0; walk->at + sizeof block <= walk->end; padding += ALIGNMENT, walk->at += ALIGNMENT) {
        struct bytes header = walk->source->peek(walk->source, walk->at, block, sizeof block);
        if (!bytes_number(header, 0, ALIGNMENT) && padding < MOST_PADDING)
            continue;
        uint16_t header_size = bytes_u16(header, 6);
        walk->container_end = end_of_part(walk->at, header_size, sizeof block, bytes_number(header, 8, 8), walk->end);
        walk->damaged = bytes_u32(header, 0) != container_magic || !walk->container_end;
        walk->at += header_size;
        return !walk->damaged;
    }
    return false;
}

bool fatbin_next(struct fatbin_walk *walk, struct fatbin_entry *entry)
{
    bool starts_container = walk->at == walk->container_end;
    while (walk->at == walk->container_end)
        if (!enter_container(walk))
            return false;
    uint8_t block[ENTRY_HEADER];
    struct bytes header = walk->source->peek(walk->source, walk->at, block, sizeof block);
    uint64_t code_offset = walk->at + bytes_u32(header, 4);
    walk->at =
        end_of_part(walk->at, bytes_u32(header, 4), sizeof block, bytes_number(header, 8, 8), walk->container_end);
    walk->damaged = !walk->at;
    uint32_t flags = bytes_u32(header, 40);
    *entry = (struct fatbin_entry){
        .starts_container = starts_container,
        .is_ptx = bytes_u16(header, 0) == KIND_PTX,
        .is_machine_code = bytes_u16(header, 0) == KIND_MACHINE_CODE,
        .architecture = bytes_u32(header, 28),
        .variant = (char)(flags & FLAG_SPECIFIC ? 'a'
                          : flags & FLAG_FAMILY ? 'f'
                                                : 0),
        .ptx_major = bytes_u16(header, 26),
        .ptx_minor = bytes_u16(header, 24),
        .code_offset = code_offset,
    };
    return !walk->damaged;
}

uint64_t fatbin_size(struct fatbin_walk walk)
{
    struct byte_source *source = walk.source;
    uint64_t size = walk.end - walk.at;
    if (!size || size > MOST_HOLLOW_SIZE || bytes_find(source->read(source, walk.at, size), ".text.").size)
        return size;
    for (struct fatbin_entry entry; fatbin_next(&walk, &entry);) /* PTX and packed code show nothing */
        if (!entry.is_machine_code || !bytes_start_with(source->read(source, entry.code_offset, SELFMAG), ELFMAG))
            return size;
    return walk.damaged ? size : 0;
}
