#include "formats/zip.h"

enum { END_RECORD = 22, MOST_COMMENT = 0xffff, ENTRY_HEADER = 46, END_MAGIC = 0x06054b50, ENTRY_MAGIC = 0x02014b50 };

string_list zip_names(struct arena *arena, struct byte_source *source)
{
    string_list names = {0};
    uint64_t start = source->size > END_RECORD + MOST_COMMENT ? source->size - END_RECORD - MOST_COMMENT : 0;
    struct bytes tail = source->read(source, start, END_RECORD + MOST_COMMENT);
    uint64_t at = tail.size < END_RECORD ? 0 : tail.size - END_RECORD;
    while (at && bytes_u32(tail, at) != END_MAGIC)
        at--;
    /* The directory ends where this record starts, whatever was put before the archive. */
    uint64_t size = bytes_u32(tail, at + 12);
    if (bytes_u32(tail, at) != END_MAGIC || size > start + at)
        return names;
    struct bytes rest = source->map(source, start + at - size, size);
    while (rest.size > ENTRY_HEADER && bytes_u32(rest, 0) == ENTRY_MAGIC) {
        struct bytes name = bytes_slice(rest, ENTRY_HEADER, bytes_u16(rest, 28));
        list_add(arena, &names, str_copy(arena, (const char *)name.data, name.size));
        rest = bytes_slice(rest, ENTRY_HEADER + name.size + bytes_u16(rest, 30) + bytes_u16(rest, 32), UINT64_MAX);
    }
    return names;
}
