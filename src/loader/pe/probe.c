#include "base/letter_case.h"
#include "base/path.h"
#include "loader/pe/model.h"

#include <errno.h>

const char *dll_file_name(struct arena *arena, const char *name)
{
    name = path_with_backslashes(arena, name);
    const char *dot = strrchr(name, '.');
    if (!dot || strchr(dot, '\\'))
        return str_format(arena, "%s.dll", name);
    return dot[1] ? name : str_copy(arena, name, (size_t)(dot - name)); /* a dot at the end says that there is none */
}

static bool suits(const struct process *process, const struct pe *pe)
{
    enum pe_machine hardware = process->pe->windows.machine;
    bool needs_arm = pe->machine == PE_ARM64EC || pe->machine == PE_ARM64X;
    return pe_suits_load(pe, &process->load) && (!needs_arm || !hardware || hardware == PE_ARM64);
}

static void examine(struct process *process, struct attempt *attempt, struct image *image)
{
    const char *damage = image_pe_damage(process->catalog, image);
    if (!damage && !suits(process, image->pe)) {
        attempt->outcome = OUTCOME_OTHER_MACHINE;
        attempt->detail = str_format(process->arena, "is built for %s", pe_machine_words(image->pe->machine));
    } else if (damage) {
        probe_refuse(attempt, OUTCOME_CORRUPT, damage);
        attempt->content = image_content(image);
    } else if (!windows_owns(process, image) && pe_imports(image->pe)->is_damaged) {
        probe_refuse(attempt, OUTCOME_CORRUPT, "has a damaged import table");
    }
}

/* Failing to open it just now says nothing of what it holds. */
static void leave_unseen(struct process *process, struct request *request, struct attempt *attempt, int error)
{
    attempt->outcome = OUTCOME_UNSEEN;
    attempt->detail = error == EBUSY ? "is locked by another program"
                                     : str_format(process->arena, "cannot be read: %s", strerror(error));
    request->assumed = true;
    dll_cannot_tell(process, str_format(process->arena, "whether %s loads: it %s", attempt->path, attempt->detail));
}

struct image *dll_probe(struct process *process, struct request *request, struct attempt proposal)
{
    struct attempt *attempt = probe_record(process, request, proposal);
    struct found found = host_find(process->host, attempt->path);
    struct image *image = catalog_image(process->catalog, process->host, found);
    attempt->real_path = image ? image->real_path : NULL;
    if (image && image->error == EACCES) {
        probe_refuse(attempt, OUTCOME_DENIED, "may not be read by this user");
        attempt->barrier = image->real_path;
        attempt->barrier_is_file = true;
    } else if (image && image->error && image->error != EISDIR && image->error != ENXIO) {
        leave_unseen(process, request, attempt, image->error);
    } else if (image && image->error != EISDIR) {
        examine(process, attempt, image);
    } else if (image) {
        attempt->outcome = OUTCOME_ABSENT;
        attempt->detail = "is a folder";
    } else if (found.link) {
        attempt->outcome = OUTCOME_BROKEN_LINK;
        attempt->detail =
            str_format(process->arena, "is a link that leads to %s, which does not exist", found.real_path);
    } else {
        bool has_folder = host_is_folder(process->host, path_folder(process->arena, attempt->path));
        attempt->outcome = has_folder ? OUTCOME_ABSENT : OUTCOME_NO_FOLDER;
        attempt->detail = has_folder ? "does not exist" : "is in a folder that does not exist";
    }
    return attempt->outcome == OUTCOME_LOADED ? image : NULL;
}

void dll_reuse(struct request *request, const struct dll *dll)
{
    request->object = &dll->object;
    request->reused = true;
}

struct dll *dll_named(struct process *process, const char *name)
{
    struct dll *dll = map_get(&process->pe->by_name, case_fold(process->arena, name));
    return dll && !dll->object.unloaded ? dll : NULL;
}

struct dll *dll_accept(struct process *process, struct request *request, struct image *image)
{
    struct arena *arena = process->arena;
    struct pe_process *state = process->pe;
    struct dll *dll = map_get(&state->by_path, image->real_path);
    if (dll && !dll->object.unloaded) {
        dll_reuse(request, dll);
        return dll;
    }
    const struct attempt *attempt = list_last(&request->attempts);
    const char *path = attempt->path;
    path = case_eq(path, image->real_path) ? image->real_path : path;
    dll = NEW(arena, struct dll, .image = image, .pe = image->pe,
              .object = {.name = request->name,
                         .path = path,
                         .tidy_path = path,
                         .real_path = image->real_path,
                         .soname = case_fold(arena, path_name(path)),
                         .via = attempt->via,
                         .request = request,
                         .is_system = windows_owns(process, image)});
    dll->object.file_version = dll->object.is_system ? NULL : pe_version(dll->pe)->file;
    request->object = &dll->object;
    list_add(arena, &process->load.objects, &dll->object);
    list_add(arena, &state->dlls, dll);
    map_put(arena, &state->by_path, image->real_path, dll);
    if (!dll_named(process, dll->object.soname)) /* a name means the first module that has it */
        map_put(arena, &state->by_name, dll->object.soname, dll);
    if (!dll->object.is_system)
        side_by_side_adopt(process, dll);
    return dll;
}

/* Only running it would show. */
void dll_cannot_tell(struct process *process, const char *what)
{
    EACH (unknown, &process->load.unknowns)
        if (str_eq(unknown->what, what))
            return;
    if (process->need > NEED_GPU)
        return;
    const struct object *program = process->load.program;
    if (program && !process->opening)
        process_cannot_tell(process, what, "whyload run --", program->path);
    else
        list_add(process->arena, &process->load.unknowns,
                 NEW(process->arena, struct unknown, .what = what, .decides = true));
}
