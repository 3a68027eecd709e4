#include "formats/elf.h"

enum {
    HEAD_SIZE = 1024,
    USUAL_NAME_SIZE = 64,
    FIRST_STRING_READ = 256,
    MOST_DYNAMIC_SIZE = 16 << 20,
    MOST_FETCHED = 16 << 20,
    MOST_PATH_SIZE = 4096
};

/* A field of a structure that has a 32-bit and a 64-bit form. */
#define FIELD_OF(bytes, type, field) bytes_number(bytes, offsetof(type, field), sizeof(((type *)0)->field))
#define FIELD(elf, bytes, type, field) \
    ((elf)->is_64_bit ? FIELD_OF(bytes, Elf64_##type, field) : FIELD_OF(bytes, Elf32_##type, field))

static size_t word_size(const struct elf *elf)
{
    return elf->is_64_bit ? 8 : 4;
}

struct bytes elf_read_range(const struct elf *elf, uint64_t offset, uint64_t size)
{
    return bytes_hold(elf->head, offset, size) ? bytes_slice(elf->head, offset, size)
                                               : elf->source->read(elf->source, offset, size);
}

static enum elf_damage read_header(struct elf *elf)
{
    elf->has_magic = bytes_start_with(elf->head, ELFMAG);
    elf->is_64_bit = bytes_number(elf->head, EI_CLASS, 1) != ELFCLASS32;
    elf->type = (uint16_t)FIELD(elf, elf->head, Ehdr, e_type);
    elf->machine = (uint16_t)FIELD(elf, elf->head, Ehdr, e_machine);
    elf->version = (uint32_t)FIELD(elf, elf->head, Ehdr, e_version);
    if (elf->head.size < (elf->is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return ELF_TOO_SHORT;
    if (elf->type == ET_DYN || elf->type == ET_EXEC)
        return ELF_SOUND;
    if (bytes_number(elf->head, EI_DATA, 1) != ELFDATA2MSB)
        return ELF_WRONG_TYPE;
    elf->type = __builtin_bswap16(elf->type);
    elf->machine = __builtin_bswap16(elf->machine);
    return ELF_BIG_ENDIAN;
}

static void add_segment(struct arena *arena, struct elf *elf, struct bytes header)
{
    struct elf_segment *segment = NEW(arena, struct elf_segment, .type = (uint32_t)FIELD(elf, header, Phdr, p_type));
    segment->flags = (uint32_t)FIELD(elf, header, Phdr, p_flags);
    segment->offset = FIELD(elf, header, Phdr, p_offset);
    segment->address = FIELD(elf, header, Phdr, p_vaddr);
    segment->file_size = FIELD(elf, header, Phdr, p_filesz);
    segment->alignment = FIELD(elf, header, Phdr, p_align);
    list_add(arena, &elf->segments, segment);
    uint64_t end = segment->offset + segment->file_size;
    if (segment->type == PT_LOAD && segment->file_size && (end > elf->full_size || end < segment->offset))
        elf->full_size = end < segment->offset ? UINT64_MAX : end;
}

static enum elf_damage read_segments(struct arena *arena, struct elf *elf)
{
    uint64_t size = elf->is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    uint16_t count = (uint16_t)FIELD(elf, elf->head, Ehdr, e_phnum);
    if (FIELD(elf, elf->head, Ehdr, e_phentsize) != size)
        return ELF_BAD_HEADERS;
    struct bytes headers = elf_read_range(elf, FIELD(elf, elf->head, Ehdr, e_phoff), count * size);
    if (headers.size < count * size)
        return ELF_BAD_HEADERS;
    list_reserve(arena, &elf->segments, count);
    for (uint64_t i = 0; i < count; i++)
        add_segment(arena, elf, bytes_slice(headers, i * size, size));
    if (!elf_find_segment(elf, PT_LOAD))
        return ELF_BAD_HEADERS;
    return elf->full_size > elf->source->size ? ELF_TRUNCATED : ELF_SOUND;
}

/* Where an address lies in the file. Returns how many bytes of its segment follow it. */
static uint64_t locate(const struct elf *elf, uint64_t address, uint64_t *offset)
{
    EACH (segment, &elf->segments) {
        uint64_t within = address - segment->address;
        if (segment->type == PT_LOAD && address >= segment->address && within < segment->file_size) {
            *offset = segment->offset + within;
            return segment->file_size - within;
        }
    }
    return 0;
}

/* Bytes that have been read from an address on. */
struct stretch {
    uint64_t address;
    struct bytes bytes;
};

/* Reads only as far as the string goes: a string table can have hundreds of megabytes. */
static const char *read_string(struct elf *elf, struct stretch known, uint64_t address)
{
    if (bytes_string(known.bytes, address - known.address))
        return (const char *)known.bytes.data + (address - known.address);
    uint64_t offset = 0;
    uint64_t room = locate(elf, address, &offset);
    for (uint64_t size = FIRST_STRING_READ; room && size <= MOST_DYNAMIC_SIZE; size *= 16) {
        const char *text = bytes_string(elf->source->read(elf->source, offset, size < room ? size : room), 0);
        if (text)
            return text;
    }
    elf->damage = ELF_BAD_DYNAMIC;
    return "";
}

static inline bool next_tag(const struct elf *elf, uint64_t *at, uint64_t *tag, uint64_t *value)
{
    *tag = elf->is_64_bit ? bytes_number(elf->dynamic, *at, 8) : bytes_u32(elf->dynamic, *at);
    *value = elf->is_64_bit ? bytes_number(elf->dynamic, *at + 8, 8) : bytes_u32(elf->dynamic, *at + 4);
    *at += 2 * word_size(elf);
    return *tag != DT_NULL;
}

static bool is_name(uint64_t tag)
{
    return tag == DT_NEEDED || tag == DT_FILTER || tag == DT_AUXILIARY || tag == DT_SONAME || tag == DT_RPATH ||
           tag == DT_RUNPATH;
}

/* Linkers put the names side by side, so that one read brings them all. */
static struct stretch read_all_names(const struct elf *elf, uint64_t strings)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (uint64_t at = 0, tag = 0, value = 0; next_tag(elf, &at, &tag, &value);) {
        first = is_name(tag) && value < first ? value : first;
        last = is_name(tag) && value > last ? value : last;
    }
    if (first > last || last - first > MOST_PATH_SIZE)
        return (struct stretch){0};
    return (struct stretch){.address = strings + first,
                            .bytes = elf_read_at(elf, strings + first, last - first + USUAL_NAME_SIZE)};
}

static void add_name(struct arena *arena, struct elf *elf, uint64_t tag, const char *name)
{
    enum elf_dependency_kind kind = tag == DT_NEEDED ? ELF_NEEDED : tag == DT_FILTER ? ELF_FILTER : ELF_AUXILIARY;
    if (tag == DT_SONAME)
        elf->soname = name;
    else if (tag == DT_RPATH)
        elf->rpath = name;
    else if (tag == DT_RUNPATH)
        elf->runpath = name;
    else
        list_add(arena, &elf->dependencies, NEW(arena, struct elf_dependency, .kind = kind, .name = name));
}

static void read_names(struct arena *arena, struct elf *elf)
{
    uint64_t strings = elf_tag(elf, DT_STRTAB);
    struct stretch known = read_all_names(elf, strings);
    for (uint64_t at = 0, tag = 0, value = 0; !elf->damage && next_tag(elf, &at, &tag, &value);)
        if (is_name(tag))
            add_name(arena, elf, tag, read_string(elf, known, strings + value));
}

/* Zero for a tag that has none. */
static size_t slot_of_tag(uint64_t tag)
{
    if (tag >= DT_VERSYM && tag < DT_VERSYM + ELF_VERSION_TAGS)
        return ELF_PLAIN_TAGS + (size_t)(tag - DT_VERSYM);
    return tag < ELF_PLAIN_TAGS ? (size_t)tag : tag == DT_GNU_HASH ? ELF_PLAIN_TAGS + ELF_VERSION_TAGS : 0;
}

static void read_dynamic(struct arena *arena, struct elf *elf)
{
    const struct elf_segment *segment = elf_find_segment(elf, PT_DYNAMIC);
    if (!segment || !segment->file_size)
        return;
    uint64_t offset = 0;
    if (!locate(elf, segment->address, &offset) || segment->file_size > MOST_DYNAMIC_SIZE) {
        elf->damage = ELF_BAD_DYNAMIC;
        return;
    }
    elf->dynamic = elf->source->read(elf->source, offset, segment->file_size);
    for (uint64_t at = 0, tag = 0, value = 0; next_tag(elf, &at, &tag, &value);)
        elf->tag_ends[slot_of_tag(tag)] = (uint32_t)at;
    if (!elf_has_tag(elf, DT_STRTAB))
        elf->damage = ELF_BAD_DYNAMIC;
    read_names(arena, elf);
}

struct elf *elf_read(struct arena *arena, struct byte_source *source)
{
    struct elf *elf = NEW(arena, struct elf, .source = source, .head = source->read(source, 0, HEAD_SIZE));
    elf->damage = read_header(elf);
    if (!elf->damage)
        elf->damage = read_segments(arena, elf);
    if (elf->damage)
        return elf;
    const struct elf_segment *interpreter = elf_find_segment(elf, PT_INTERP);
    if (interpreter && interpreter->file_size <= MOST_PATH_SIZE)
        elf->interpreter = bytes_string(elf_read_range(elf, interpreter->offset, interpreter->file_size), 0);
    read_dynamic(arena, elf);
    return elf;
}

const struct elf_segment *elf_find_segment(const struct elf *elf, uint32_t type)
{
    EACH (segment, &elf->segments)
        if (segment->type == type)
            return segment;
    return NULL;
}

static bool find_tag(const struct elf *elf, uint64_t wanted, uint64_t *found)
{
    size_t slot = slot_of_tag(wanted);
    uint64_t end = slot ? elf->tag_ends[slot] : 0;
    for (uint64_t at = 0, tag = 0, value = 0; !slot && wanted && next_tag(elf, &at, &tag, &value);)
        end = tag == wanted ? at : end;
    if (end)
        *found = elf->is_64_bit ? bytes_number(elf->dynamic, end - 8, 8) : bytes_u32(elf->dynamic, end - 4);
    return end != 0;
}

bool elf_has_tag(const struct elf *elf, uint64_t tag)
{
    uint64_t value = 0;
    return find_tag(elf, tag, &value);
}

uint64_t elf_tag(const struct elf *elf, uint64_t tag)
{
    uint64_t value = 0;
    find_tag(elf, tag, &value);
    return value;
}

enum { SYMBOL_TABLES = 7 };
static const uint64_t table_tags[] = {DT_HASH,    DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM, DT_VERDEF,
                                      DT_VERNEED, DT_RELA,     DT_REL,    DT_JMPREL, DT_INIT};

/* A table with no stated size ends where the next one starts, at the latest. */
static uint64_t room_before_next_table(const struct elf *elf, uint64_t address)
{
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < COUNT(table_tags); i++) {
        uint64_t other = elf_tag(elf, table_tags[i]);
        room = other > address && other - address < room ? other - address : room;
    }
    return room;
}

static struct bytes map_at(const struct elf *elf, uint64_t address, uint64_t size)
{
    uint64_t offset = 0;
    uint64_t room = locate(elf, address, &offset);
    return elf->source->map(elf->source, offset, size < room ? size : room);
}

struct bytes elf_table(const struct elf *elf, uint64_t tag, uint64_t size_tag)
{
    uint64_t address = 0;
    uint64_t size = 0;
    if (!find_tag(elf, tag, &address))
        return (struct bytes){0};
    if (!find_tag(elf, size_tag, &size))
        size = room_before_next_table(elf, address);
    return map_at(elf, address, size);
}

void elf_fetch_symbol_tables(const struct elf *elf)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (size_t i = 0; i < SYMBOL_TABLES; i++) {
        uint64_t address = elf_tag(elf, table_tags[i]);
        first = address && address < first ? address : first;
        last = address > last ? address : last;
    }
    uint64_t last_size = last == elf_tag(elf, DT_STRTAB) ? elf_tag(elf, DT_STRSZ) : room_before_next_table(elf, last);
    if (first < last && last - first <= MOST_FETCHED && last_size <= MOST_FETCHED)
        map_at(elf, first, last - first + last_size);
}

struct bytes elf_read_at(const struct elf *elf, uint64_t address, uint64_t size)
{
    uint64_t offset = 0;
    uint64_t room = locate(elf, address, &offset);
    return elf->source->read(elf->source, offset, size < room ? size : room);
}

struct bytes elf_read_relocated(struct arena *arena, const struct elf *elf, uint64_t address, uint64_t size)
{
    struct bytes plain = elf_read_at(elf, address, size);
    struct bytes relocations = elf->is_64_bit ? elf_table(elf, DT_RELA, DT_RELASZ) : (struct bytes){0};
    if (!plain.size)
        return plain;
    uint8_t *copy = arena_copy(arena, plain.data, plain.size);
    for (uint64_t at = 0; bytes_hold(relocations, at, sizeof(Elf64_Rela)); at += sizeof(Elf64_Rela)) {
        Elf64_Rela entry;
        memcpy(&entry, relocations.data + at, sizeof entry);
        if (!ELF64_R_SYM(entry.r_info) && bytes_hold(plain, entry.r_offset - address, sizeof entry.r_addend))
            memcpy(copy + (entry.r_offset - address), &entry.r_addend, sizeof entry.r_addend);
    }
    return (struct bytes){.data = copy, .size = plain.size};
}

bool elf_is_pie(const struct elf *elf)
{
    enum { FLAG_PIE = 0x08000000 }; /* DF_1_PIE, which old headers lack */
    return elf_tag(elf, DT_FLAGS_1) & FLAG_PIE;
}

/* Some libraries, such as libc.so.6, name a loader and can be run. Linkers give DT_DEBUG only to programs. */
bool elf_is_program(const struct elf *elf)
{
    return elf->type == ET_EXEC || elf_is_pie(elf) || (elf->interpreter && elf_has_tag(elf, DT_DEBUG));
}

bool elf_binds_now(const struct elf *elf)
{
    return elf_has_tag(elf, DT_BIND_NOW) || (elf_tag(elf, DT_FLAGS) & DF_BIND_NOW) ||
           (elf_tag(elf, DT_FLAGS_1) & DF_1_NOW);
}

bool elf_wants_executable_stack(const struct elf *elf)
{
    const struct elf_segment *stack = elf_find_segment(elf, PT_GNU_STACK);
    return stack ? stack->flags & PF_X : elf->machine != EM_AARCH64;
}

bool elf_same_machine(const struct elf *a, const struct elf *b)
{
    return a->machine == b->machine && a->is_64_bit == b->is_64_bit &&
           (a->damage == ELF_BIG_ENDIAN) == (b->damage == ELF_BIG_ENDIAN);
}

const char *elf_machine_name(struct arena *arena, const struct elf *elf)
{
    static const struct {
        uint16_t machine;
        const char *narrow;
        const char *wide;
    } names[] = {
        {.machine = EM_X86_64, .narrow = "x32", .wide = "x86-64"},
        {.machine = EM_386, .narrow = "i386", .wide = "64-bit i386"},
        {.machine = EM_AARCH64, .narrow = "aarch64 ILP32", .wide = "aarch64"},
        {.machine = EM_ARM, .narrow = "32-bit Arm", .wide = "Arm"},
        {.machine = EM_PPC, .narrow = "PowerPC", .wide = "PowerPC"},
        {.machine = EM_PPC64, .narrow = "PowerPC64", .wide = "PowerPC64"},
        {.machine = EM_S390, .narrow = "s390", .wide = "s390x"},
        {.machine = EM_MIPS, .narrow = "MIPS", .wide = "MIPS64"},
        {.machine = EM_SPARCV9, .narrow = "SPARC", .wide = "SPARC64"},
        {.machine = EM_IA_64, .narrow = "Itanium", .wide = "Itanium"},
        {.machine = 190, .narrow = "NVIDIA GPU", .wide = "NVIDIA GPU"},
        {.machine = 224, .narrow = "AMD GPU", .wide = "AMD GPU"},
        {.machine = 243, .narrow = "32-bit RISC-V", .wide = "RISC-V"},
        {.machine = 258, .narrow = "32-bit LoongArch", .wide = "LoongArch"},
    };
    const char *order = elf->damage == ELF_BIG_ENDIAN ? "big-endian " : "";
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i].machine == elf->machine)
            return str_format(arena, "%s%s", order, elf->is_64_bit ? names[i].wide : names[i].narrow);
    return str_format(arena, "%smachine type %u", order, elf->machine);
}
