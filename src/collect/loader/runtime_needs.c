#include "collect/loader/runtime_needs.h"

#include "base/path.h"
#include "base/version.h"
#include "collect/gpu/nvidia/cuda_file.h"
#include "facts/framework_descriptor.h"
#include "facts/soname.h"
#include "facts/tables.h"
#include "formats/dlopen_note.h"
#include "formats/elf_sections.h"
#include "loader/pe/win32.h"

enum { MOST_SEARCHED_SIZE = 16 << 20 };

enum need need_of_row(const struct row *row)
{
    return str_eq(row_get(row, "need"), "gpu") ? NEED_GPU : NEED_NONE;
}

/* A dependency of an optional library is optional too. */
static enum need within(const struct object *caller, enum need need)
{
    bool is_preloaded = caller->request->asked == ASKED_PRELOAD; /* then it runs, wanted or not */
    return !is_preloaded && caller->request->need > need ? caller->request->need : need;
}

static void open_declared(const struct dlopen_context *dl, const struct object *caller)
{
    static const enum need needs[] = {
        [DLOPEN_REQUIRED] = NEED_START, [DLOPEN_RECOMMENDED] = NEED_WANTED, [DLOPEN_SUGGESTED] = NEED_SUGGESTED};
    dlopen_note_list notes = dlopen_notes_read(dl->arena, process_image(caller)->elf);
    EACH (note, &notes) {
        struct dlopen_call call = {
            .names = note->sonames, .need = within(caller, needs[note->priority]), .purpose = note->feature};
        process_dlopen(dl->process, caller, &call);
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

/* A part of cuDNN 8 probes for such a name as it loads, and works without it. But if the main library opened that part,
 * it mistakes the leftover error for its own and aborts. PyTorch clears the error for libnvrtc.so. */
static bool plain_name_is_needed(const struct load *load, const struct object *caller, const char *name)
{
    if (caller->request->asked != ASKED_DLOPEN || !caller->request->requester ||
        !str_starts(caller->request->requester->soname, "libcudnn.so"))
        return false;
    return str_eq(name, "libcuda.so") ? load_find(load, "libcuda.so.1") != NULL : !load_find(load, "libtorch_cuda.so");
}

/* Null if the row does not hold for this caller. */
static const char *name_in_row(const struct dlopen_context *dl, const struct object *caller, const struct row *row)
{
    struct arena *arena = dl->arena;
    const char *name = row_get(row, "library");
    const char *releases = row_get(row, "releases");
    if (!mentions(process_image(caller), row_get(row, "mention")) ||
        (str_ends(name, ".so") && !plain_name_is_needed(process_facts(dl->process), caller, name)))
        return NULL;
    const struct cuda_file *file = cuda_file_read(dl->catalog, dl->host, caller->real_path);
    if (releases && !version_in_range(file->version, releases))
        return NULL;
    if (!strchr(name, '$'))
        return name;
    const char *number =
        str_ends(name, "$CUDA") ? version_prefix(arena, file->cuda, 1) : version_prefix(arena, file->version, 2);
    return number ? str_format(arena, "%s%s", str_until(arena, name, "$"), number) : NULL;
}

static struct dlopen_call call_of_row(const struct dlopen_context *dl, const struct object *caller,
                                      const struct row *row)
{
    const char *feature =
        dl->framework && is_caller(caller, "libnvrtc.so") ? framework_descriptor(dl->framework)->nvrtc_feature : NULL;
    return (struct dlopen_call){.need = within(caller, feature ? NEED_WANTED : need_of_row(row)),
                                .purpose = feature ? feature : row_get(row, "purpose")};
}

static void open_known(const struct dlopen_context *dl, const struct object *caller, const table *known)
{
    /* cuDNN 9 first asks for its parts by its whole version. */
    const char *rest = str_after(path_name(caller->real_path), "libcudnn.so.9.");
    EACH (row, known) {
        if (!is_caller(caller, row->cells.items[0])) /* by index, for speed */
            continue;
        const char *name = name_in_row(dl, caller, row);
        struct dlopen_call call = call_of_row(dl, caller, row);
        struct dlopen_call probe = {.need = call.need, .purpose = call.purpose, .may_fail = true};
        if (rest && str_starts(name, "libcudnn_") &&
            dlopen_open(dl, caller, str_format(dl->arena, "%s.%s", name, rest), probe))
            continue;
        if (name)
            dlopen_open(dl, caller, name, call);
    }
}

static bool dll_uses_cuda(const struct dlopen_context *dl, const struct object *target)
{
    EACH (object, &process_facts(dl->process)->objects)
        if (!object->unloaded && object->request->need == NEED_START && str_starts(object->soname, "cudart64_"))
            return true;
    return cuda_file_read(dl->catalog, dl->host, target->real_path)->kernels_size > 0;
}

/* By default nvcc links the CUDA runtime statically. Then only the GPU code shows that the target uses CUDA. */
static void open_driver_for_target(const struct dlopen_context *dl)
{
    const struct load *load = process_facts(dl->process);
    const struct object *target = load->target->object;
    EACH (request, &load->requests)
        if (soname_is_cuda_driver(request->name) && (!load->is_windows || request->need <= NEED_GPU))
            return;
    if (target && process_image(target) &&
        (load->is_windows ? dll_uses_cuda(dl, target) : elf_section(process_image(target)->elf, ".nv_fatbin").size > 0))
        dlopen_open(dl, target, dl->host->os->cuda_driver,
                    (struct dlopen_call){.need = NEED_GPU, .flags = load->is_windows ? DLL_SEARCH_SYSTEM32 : 0});
}

static void open_needs_from(const struct dlopen_context *dl, size_t first, const table *known)
{
    const struct load *load = process_facts(dl->process);
    for (size_t i = first; i < load->objects.count; i++) { /* the list grows meanwhile */
        const struct object *object = load->objects.items[i];
        if (object->unloaded || !process_image(object))
            continue;
        open_declared(dl, object);
        open_known(dl, object, known);
    }
}

void runtime_needs_open(const struct dlopen_context *dl)
{
    table known = dl->follows_known ? table_load(dl->arena, TABLE_RUNTIME_NEEDS) : (table){0};
    open_needs_from(dl, 0, &known);
    if (!dl->follows_known)
        return;
    size_t before = process_facts(dl->process)->objects.count;
    open_driver_for_target(dl);
    open_needs_from(dl, before, &known);
}
