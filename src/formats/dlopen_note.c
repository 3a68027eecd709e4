#include "formats/dlopen_note.h"

#include "base/json.h"
#include "formats/notes.h"

enum { NOTE_TYPE = 0x407c0c0a };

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

dlopen_note_list dlopen_notes_read(struct arena *arena, const struct elf *elf)
{
    dlopen_note_list notes = {0};
    note_list all = elf_notes(arena, elf);
    EACH (note, &all) {
        const char *text =
            note->type == NOTE_TYPE && str_eq(note->owner, "FDO") ? bytes_string(note->content, 0) : NULL;
        const struct json *entries = text ? json_parse(arena, text) : NULL;
        if (entries && entries->type == JSON_ARRAY)
            EACH (entry, &entries->members)
                add_entry(arena, &notes, entry);
    }
    return notes;
}
