/* The libraries that a file says it will dlopen, in its .note.dlopen notes (UAPI.12). */
#pragma once

#include "formats/elf.h"

enum dlopen_priority { DLOPEN_REQUIRED, DLOPEN_RECOMMENDED, DLOPEN_SUGGESTED };

struct dlopen_note {
    string_list sonames; /* alternatives, best first */
    const char *feature;
    enum dlopen_priority priority;
};

typedef LIST(const struct dlopen_note *) dlopen_note_list;

/* The loader never reads these, so a malformed one is left out. */
dlopen_note_list dlopen_notes_read(struct arena *arena, const struct elf *elf);
