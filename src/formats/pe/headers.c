#include "formats/pe/pe.h"

enum {
    DOS_HEADER = 64,
    HEADER_OFFSET_AT = 60,
    SIGNATURE = 0x4550,
    FILE_HEADER = 24, /* with the signature */
    SECTION_HEADER = 40,
    MOST_SECTIONS = 1024,
    SECTOR = 512,
    LONGEST_NAME = 16 << 10,
    MAGIC_32 = 0x10b,
    MAGIC_64 = 0x20b,
    FILE_IS_IMAGE = 0x2,
    FILE_IS_DLL = 0x2000,
    CLR_IL_ONLY = 0x1,
    CLR_NEEDS_32_BITS = 0x2,
    CLR_PREFERS_32_BITS = 0x20000,
};

static enum pe_machine machine_of(uint16_t number)
{
    switch (number) {
    case 0x14c:
        return PE_X86;
    case 0x8664:
        return PE_X64;
    case 0xaa64:
        return PE_ARM64;
    case 0x1c4:
        return PE_ARM;
    default:
        return PE_OTHER_MACHINE;
    }
}

const char *pe_machine_name(enum pe_machine machine)
{
    return machine == PE_X86 ? "i386" : machine == PE_ARM64 || machine == PE_ARM64X ? "aarch64" : "x86-64";
}

const char *pe_machine_words(enum pe_machine machine)
{
    static const char *const words[] = {[PE_OTHER_MACHINE] = "an unknown processor",
                                        [PE_X86] = "32-bit x86",
                                        [PE_X64] = "64-bit x86-64",
                                        [PE_ARM] = "32-bit Arm",
                                        [PE_ARM64] = "64-bit Arm",
                                        [PE_ARM64EC] = "64-bit Arm (ARM64EC)",
                                        [PE_ARM64X] = "64-bit Arm (ARM64X)",
                                        [PE_ANY_CPU] = "any processor (.NET)"};
    return words[machine];
}

static bool holds(const struct pe_section *section, uint64_t rva)
{
    return section && rva >= section->rva && rva - section->rva < section->memory_size;
}

static struct pe_section *section_at(struct pe *pe, uint64_t rva)
{
    if (holds(pe->last_used, rva))
        return pe->last_used;
    EACH (section, &pe->sections)
        if (holds(section, rva))
            return pe->last_used = section;
    return NULL;
}

static struct bytes contents(struct pe *pe, struct pe_section *section)
{
    if (!section->bytes.data && section->size)
        section->bytes = pe->source->map(pe->source, section->offset, section->size);
    return section->bytes;
}

struct bytes pe_at(struct pe *pe, uint64_t rva)
{
    struct pe_section *section = rva ? section_at(pe, rva) : NULL;
    return section ? bytes_slice(contents(pe, section), rva - section->rva, UINT64_MAX) : (struct bytes){0};
}

const char *pe_string(struct pe *pe, uint64_t rva)
{
    struct bytes bytes = bytes_slice(pe_at(pe, rva), 0, LONGEST_NAME);
    const char *text = bytes.data ? bytes_string(bytes, 0) : NULL;
    if (text || !bytes.data || bytes.size == LONGEST_NAME)
        return text;
    /* In memory, zeros follow a section's last byte. */
    struct pe_section *section = section_at(pe, rva);
    size_t size = section->bytes.size < LONGEST_NAME ? section->bytes.size : LONGEST_NAME;
    if (!section->tail)
        section->tail = memcpy(arena_alloc(pe->arena, size + 1), bytes.data + bytes.size - size, size);
    return section->tail + size - bytes.size;
}

const char *pe_string_copy(struct pe *pe, uint64_t rva)
{
    const char *text = pe_string(pe, rva);
    return text ? str_copy(pe->arena, text, strlen(text)) : NULL;
}

struct bytes pe_section(struct pe *pe, const char *name)
{
    EACH (section, &pe->sections)
        if (strncmp(section->name, name, sizeof section->name - 1) == 0)
            return bytes_slice(contents(pe, section), 0, section->memory_size);
    return (struct bytes){0};
}

static bool file_reaches(struct pe *pe, uint64_t end)
{
    pe->full_size = end > pe->full_size ? end : pe->full_size;
    return pe->full_size <= pe->source->size;
}

static void read_sections(struct pe *pe, struct bytes table, struct bytes optional)
{
    bool rounds_down = bytes_u32(optional, 36) >= SECTOR; /* the loader reads whole sectors */
    for (uint64_t at = 0; bytes_hold(table, at, SECTION_HEADER); at += SECTION_HEADER) {
        struct pe_section *section =
            NEW(pe->arena, struct pe_section, .memory_size = bytes_u32(table, at + 8), .rva = bytes_u32(table, at + 12),
                .size = bytes_u32(table, at + 16), .offset = bytes_u32(table, at + 20));
        memcpy(section->name, table.data + at, sizeof section->name - 1);
        section->memory_size = section->memory_size ? section->memory_size : section->size;
        section->size = section->offset ? section->size : 0;
        if (section->size)
            file_reaches(pe, (uint64_t)section->offset + section->size);
        section->offset -= rounds_down ? section->offset % SECTOR : 0;
        list_add(pe->arena, &pe->sections, section);
    }
    uint32_t headers = bytes_u32(optional, 60);
    list_add(pe->arena, &pe->sections, NEW(pe->arena, struct pe_section, .memory_size = headers, .size = headers));
}

static bool read_optional_header(struct pe *pe, struct bytes optional)
{
    uint16_t magic = bytes_u16(optional, 0);
    pe->is_64_bit = magic == MAGIC_64;
    uint64_t directories = pe->is_64_bit ? 112 : 96;
    bool is_wide_machine = pe->machine == PE_X64 || pe->machine == PE_ARM64;
    if ((magic != MAGIC_32 && magic != MAGIC_64) || optional.size < directories ||
        (pe->machine && is_wide_machine != pe->is_64_bit))
        return false;
    pe->linker = str_format(pe->arena, "%u.%u", optional.data[2], optional.data[3]);
    pe->image_base = pe->is_64_bit ? bytes_number(optional, 24, 8) : bytes_u32(optional, 28);
    for (uint64_t i = 0; i < PE_DIRECTORIES && i < bytes_u32(optional, directories - 4); i++)
        pe->directories[i] = (struct pe_range){.rva = bytes_u32(optional, directories + 8 * i),
                                               .size = bytes_u32(optional, directories + 8 * i + 4)};
    return true;
}

/* The start of a directory, without mapping its section. */
static struct bytes read_directory(struct pe *pe, enum pe_directory directory, uint64_t size)
{
    uint32_t rva = pe->directories[directory].rva;
    const struct pe_section *section = rva ? section_at(pe, rva) : NULL;
    if (!section)
        return (struct bytes){0};
    return pe->source->read(pe->source, (uint64_t)section->offset + (rva - section->rva), size);
}

/* ARM64EC and ARM64X have the header of x64 and of ARM64. Only the pointer to their hybrid metadata tells them apart.
 */
static void read_load_config(struct pe *pe)
{
    enum { FLAGS_AT_32 = 0x36, FLAGS_AT_64 = 0x4e, HYBRID_AT = 0xc8 };
    struct bytes config = read_directory(pe, PE_LOAD_CONFIG, HYBRID_AT + 8);
    config = bytes_slice(config, 0, bytes_u32(config, 0));
    pe->dependent_load_flags = bytes_u16(config, pe->is_64_bit ? FLAGS_AT_64 : FLAGS_AT_32);
    if (pe->machine && pe->is_64_bit && bytes_number(config, HYBRID_AT, 8))
        pe->machine = pe->machine == PE_X64 ? PE_ARM64EC : PE_ARM64X;
}

static void read_clr_header(struct pe *pe)
{
    uint32_t flags = bytes_u32(read_directory(pe, PE_CLR_HEADER, 20), 16);
    pe->is_managed = flags & CLR_IL_ONLY;
    pe->prefers_x86 = flags & CLR_PREFERS_32_BITS;
    if (pe->is_managed && pe->machine == PE_X86 && (pe->prefers_x86 || !(flags & CLR_NEEDS_32_BITS)))
        pe->machine = PE_ANY_CPU;
}

static enum pe_damage read_headers(struct pe *pe, uint64_t offset, struct bytes header)
{
    uint64_t sections = bytes_u16(header, 6);
    uint64_t optional_size = bytes_u16(header, 20);
    uint64_t size = optional_size + sections * SECTION_HEADER;
    if (!file_reaches(pe, offset + FILE_HEADER + size))
        return PE_TRUNCATED;
    if (sections > MOST_SECTIONS || !(bytes_u16(header, 22) & FILE_IS_IMAGE))
        return PE_BAD_HEADERS;
    struct bytes rest = pe->source->read(pe->source, offset + FILE_HEADER, size);
    struct bytes optional = bytes_slice(rest, 0, optional_size);
    if (!read_optional_header(pe, optional))
        return PE_BAD_HEADERS;
    read_sections(pe, bytes_slice(rest, optional_size, UINT64_MAX), optional);
    return file_reaches(pe, 0) ? PE_SOUND : PE_TRUNCATED;
}

struct pe *pe_read(struct arena *arena, struct byte_source *source)
{
    struct bytes start = source->read(source, 0, 2 * DOS_HEADER);
    if (!bytes_start_with(start, "MZ"))
        return NULL;
    uint64_t offset = bytes_u32(start, HEADER_OFFSET_AT);
    struct bytes header = source->read(source, offset, FILE_HEADER);
    if (bytes_u32(header, 0) != SIGNATURE)
        return NULL;
    struct bytes stub = bytes_slice(start, DOS_HEADER, DOS_HEADER);
    struct pe *pe = NEW(arena, struct pe, .arena = arena, .source = source, .machine = machine_of(bytes_u16(header, 4)),
                        .is_dll = bytes_u16(header, 22) & FILE_IS_DLL,
                        .is_from_wine = bytes_start_with(stub, "Wine builtin DLL") ||
                                        bytes_start_with(stub, "Wine placeholder DLL"));
    pe->damage = read_headers(pe, offset, header);
    if (pe->damage)
        pe->sections.count = 0;
    read_load_config(pe);
    read_clr_header(pe);
    return pe;
}
