#include "formats/dlopen_note.h"

#include "base/json.h"

enum { NOTE_TYPE = 0x407c0c0a, NOTE_HEADER = 12, MOST_SEGMENT_SIZE = 1 << 20 };

static void add_entry(struct arena *arena, dlopen_note_list *notes, const struct json *entry)
{
    const struct json *sonames = json_member(entry, "soname", JSON_ARRAY);
    if (!sonames)
        return;
    struct dlopen_note *note = NEW(arena, struct dlopen_note, .priority = DLOPEN_RECOMMENDED);
    EACH (soname, &sonames->members)
        if (soname->type == JSON_STRING && *soname->text)
            list_add(arena, &note->sonames, soname->text);
    note->feature = json_member_string(entry, "feature");
    const char *priority = json_member_string(entry, "priority");
    if (str_eq(priority, "required"))
        note->priority = DLOPEN_REQUIRED;
    else if (str_eq(priority, "suggested"))
        note->priority = DLOPEN_SUGGESTED;
    if (note->sonames.count)
        list_add(arena, notes, note);
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void read_segment(struct arena *arena, dlopen_note_list *notes, struct bytes rest, uint64_t alignment)
{
    while (rest.size >= NOTE_HEADER) {
        struct bytes owner = bytes_slice(rest, NOTE_HEADER, bytes_u32(rest, 0));
        uint64_t start = round_up(NOTE_HEADER + (uint64_t)bytes_u32(rest, 0), alignment);
        const char *text = bytes_string(bytes_slice(rest, start, bytes_u32(rest, 4)), 0);
        bool wanted = text && bytes_u32(rest, 8) == NOTE_TYPE && str_eq(bytes_string(owner, 0), "FDO");
        const struct json *entries = wanted ? json_parse(arena, text) : NULL;
        if (entries && entries->type == JSON_ARRAY)
            EACH (entry, &entries->members)
                add_entry(arena, notes, entry);
        rest = bytes_slice(rest, round_up(start + bytes_u32(rest, 4), alignment), UINT64_MAX);
    }
}

dlopen_note_list dlopen_notes_read(struct arena *arena, const struct elf *elf)
{
    dlopen_note_list notes = {0};
    EACH (segment, &elf->segments)
        if (segment->type == PT_NOTE && segment->file_size <= MOST_SEGMENT_SIZE)
            read_segment(arena, &notes, elf->source->read(elf->source, segment->offset, segment->file_size),
                         segment->alignment == 8 ? 8 : 4);
    return notes;
}
