/* A program as it lies in memory: its first stack, its loader, and the functions of its libraries. */
#include "base/gnu_hash.h"
#include "host/tracer.h"

#include <elf.h>
#include <stddef.h>

enum { MOST_SEGMENTS = 64, MOST_AUXILIARIES = 128, MOST_TAGS = 256, LONGEST_CHAIN = 256 };

/* A member of Elf32_TYPE or Elf64_TYPE, as the tracee has it. */
#define MEMBER_OF(tid, address, type, member) \
    tracee_number(tid, (address) + offsetof(type, member), sizeof(((type *)NULL)->member))
#define MEMBER_AT(registers, address, type, member)                                      \
    ((registers)->word == 8 ? MEMBER_OF((registers)->tid, address, Elf64_##type, member) \
                            : MEMBER_OF((registers)->tid, address, Elf32_##type, member))

struct segments {
    uint64_t address;
    uint64_t count;
};

/* The last one of this type, or zero. */
static uint64_t find_segment(const struct registers *registers, struct segments segments, uint32_t type)
{
    size_t size = registers->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    for (uint64_t i = segments.count < MOST_SEGMENTS ? segments.count : MOST_SEGMENTS; i-- > 0;)
        if (MEMBER_AT(registers, segments.address + i * size, Phdr, p_type) == type)
            return segments.address + i * size;
    return 0;
}

static struct segments segments_of(const struct registers *registers, uint64_t start)
{
    return (struct segments){start + MEMBER_AT(registers, start, Ehdr, e_phoff),
                             MEMBER_AT(registers, start, Ehdr, e_phnum)};
}

static uint64_t end_of_loader(const struct registers *registers, uint64_t start)
{
    uint64_t last = find_segment(registers, segments_of(registers, start), PT_LOAD);
    return start + MEMBER_AT(registers, last, Phdr, p_vaddr) + MEMBER_AT(registers, last, Phdr, p_memsz);
}

static bool names_musl(const struct registers *registers, struct segments program)
{
    char path[512] = "";
    uint64_t shift = program.address - MEMBER_AT(registers, find_segment(registers, program, PT_PHDR), Phdr, p_vaddr);
    uint64_t address = MEMBER_AT(registers, find_segment(registers, program, PT_INTERP), Phdr, p_vaddr);
    tracee_read(registers->tid, address + shift, path, sizeof path - 1);
    return str_has(path, "ld-musl");
}

struct first_stack first_stack_read(const struct registers *registers)
{
    pid_t tid = registers->tid;
    size_t word = registers->word;
    uint64_t at = registers_get(registers, SLOT_STACK);
    struct first_stack stack = {.arguments = at + word, .environment = at + (tracee_number(tid, at, word) + 2) * word};
    for (at = stack.environment; tracee_number(tid, at, word);)
        at += word;
    uint64_t values[AT_EXECFN + 1] = {0};
    uint64_t key = 1;
    for (size_t i = 0; i < MOST_AUXILIARIES && key; i++) {
        key = tracee_number(tid, at + (2 * i + 1) * word, word);
        if (key == AT_EXECFN || key == AT_BASE || key == AT_PHDR || key == AT_PHNUM)
            values[key] = tracee_number(tid, at + (2 * i + 2) * word, word);
    }
    stack.name = values[AT_EXECFN];
    if (values[AT_BASE])
        stack.image =
            (struct program_image){values[AT_BASE], end_of_loader(registers, values[AT_BASE]),
                                   names_musl(registers, (struct segments){values[AT_PHDR], values[AT_PHNUM]})};
    return stack;
}

/* glibc turns these offsets into addresses, where it can write to them. */
static uint64_t find_table(const struct registers *registers, uint64_t start, int64_t tag)
{
    uint64_t segment = find_segment(registers, segments_of(registers, start), PT_DYNAMIC);
    Elf64_Dyn entries[MOST_TAGS] = {0};
    tracee_read(registers->tid, start + MEMBER_AT(registers, segment, Phdr, p_vaddr), entries, sizeof entries);
    for (size_t i = 0; i < MOST_TAGS && entries[i].d_tag != DT_NULL; i++)
        if (entries[i].d_tag == tag)
            return entries[i].d_un.d_ptr + (entries[i].d_un.d_ptr < start ? start : 0);
    return 0;
}

uint64_t mapped_function(const struct registers *registers, uint64_t start, const char *name)
{
    pid_t tid = registers->tid;
    uint64_t hashes = find_table(registers, start, DT_GNU_HASH);
    uint64_t symbols = find_table(registers, start, DT_SYMTAB);
    uint64_t strings = find_table(registers, start, DT_STRTAB);
    struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    } head;
    if (tracee_read(tid, hashes, &head, sizeof head) != sizeof head || !head.bucket_count)
        return 0;
    uint64_t buckets = hashes + sizeof head + 8ULL * head.filter_words;
    uint64_t chains = buckets + 4ULL * head.bucket_count - 4ULL * head.first_symbol;
    size_t length = 0;
    uint64_t index = tracee_number(tid, buckets + 4ULL * (gnu_hash(name, &length) % head.bucket_count), 4);
    for (size_t i = 0; index && i < LONGEST_CHAIN; i++, index++) {
        Elf64_Sym symbol = {0};
        char its_name[64] = "";
        tracee_read(tid, symbols + index * sizeof symbol, &symbol, sizeof symbol);
        tracee_read(tid, strings + symbol.st_name, its_name, sizeof its_name - 1);
        if (str_eq(its_name, name) && symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
            return start + symbol.st_value;
        if (tracee_number(tid, chains + 4 * index, 4) & 1)
            break;
    }
    return 0;
}
