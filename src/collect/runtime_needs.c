#include "collect/runtime_needs.h"

#include "base/path.h"
#include "facts/tables.h"
#include "formats/dlopen_note.h"

enum { MOST_SEARCHED_SIZE = 16 << 20 };

enum need need_of_row(const struct row *row)
{
    return str_eq(row_get(row, "need"), "gpu") ? NEED_GPU : NEED_NONE;
}

/* What an optional library needs is no more needed than that library. */
static enum need within(const struct object *caller, enum need need)
{
    bool is_preloaded = caller->request->asked == ASKED_PRELOAD; /* then it runs, wanted or not */
    return !is_preloaded && caller->request->need > need ? caller->request->need : need;
}

static void open_declared(struct arena *arena, struct process *process, const struct object *caller)
{
    static const enum need needs[] = {
        [DLOPEN_REQUIRED] = NEED_START, [DLOPEN_RECOMMENDED] = NEED_WANTED, [DLOPEN_SUGGESTED] = NEED_SUGGESTED};
    dlopen_note_list notes = dlopen_notes_read(arena, process_image(caller)->elf);
    EACH (note, &notes) {
        struct dlopen_call call = {
            .names = note->sonames, .need = within(caller, needs[note->priority]), .purpose = note->feature};
        process_dlopen(process, caller, &call);
    }
}

static bool mentions(const struct image *image, const char *text)
{
    struct byte_source *source = &image->file->source;
    return !text || source->size > MOST_SEARCHED_SIZE || bytes_find(bytes_of_whole(source), text).size;
}

static bool is_caller(const struct object *object, const char *caller)
{
    const char *rest = str_after(object->soname, caller);
    return rest && (*rest == '\0' || *rest == '.');
}

static void open_known(struct arena *arena, struct process *process, const struct object *caller, const table *known)
{
    EACH (row, known) {
        if (!is_caller(caller, row_get(row, "caller")) || !mentions(process_image(caller), row_get(row, "mention")))
            continue;
        struct dlopen_call call = {.need = within(caller, need_of_row(row)), .purpose = row_get(row, "purpose")};
        list_add(arena, &call.names, row_get(row, "library"));
        /* cuDNN 9 also asks for its parts by its whole version, so there a lost link does no harm. */
        const char *rest = str_after(path_name(caller->real_path), "libcudnn.so.9.");
        if (rest)
            list_add(arena, &call.names, str_format(arena, "%s.%s", row_get(row, "library"), rest));
        process_dlopen(process, caller, &call);
    }
}

void runtime_needs_open(struct arena *arena, struct process *process, bool known_too)
{
    const struct load *load = process_facts(process);
    table known = known_too ? table_load(arena, TABLE_RUNTIME_NEEDS) : (table){0};
    for (size_t i = 0; i < load->objects.count; i++) { /* the list grows meanwhile */
        const struct object *object = load->objects.items[i];
        if (object->unloaded || !process_image(object))
            continue;
        open_declared(arena, process, object);
        open_known(arena, process, object, &known);
    }
}
