/* A manifest can name assemblies: sets of DLLs that lie in a folder beside the file, or in Windows\WinSxS. They come
 * before any search. Which version Windows takes depends on policies that we do not read, so only their presence is
 * modelled. */
#include "base/letter_case.h"
#include "base/path.h"
#include "host/folder.h"
#include "loader/pe/model.h"

static const char common_controls[] = "Microsoft.Windows.Common-Controls";

void side_by_side_adopt(struct process *process, struct dll *dll)
{
    struct arena *arena = process->arena;
    struct bytes manifest = pe_manifest(dll->pe);
    bool is_program = !dll->pe->is_dll && process->pe->dlls.count == 1;
    if (is_program && !manifest.size)
        manifest = host_read_bytes(process->host, str_format(arena, "%s.manifest", dll->object.path));
    dll->assemblies = pe_manifest_assemblies(arena, manifest);
    const char *local = is_program && !manifest.size ? str_format(arena, "%s.local", dll->object.path) : NULL;
    if (local && host_exists(process->host, local))
        process->pe->local_folder = host_is_folder(process->host, local) ? local : path_folder(arena, local);
}

/* Microsoft's own assemblies are known by their names: Microsoft.VC90.CRT has msvcr90.dll. */
static bool may_hold(struct arena *arena, const char *assembly, const char *name)
{
    const char *release = case_after(assembly, "Microsoft.VC");
    if (release)
        return str_has(name, str_until(arena, release, "."));
    if (case_eq(assembly, common_controls))
        return case_eq(name, "comctl32.dll");
    return !case_after(assembly, "Microsoft.Windows.");
}

static const char *in_store(struct process *process, const char *assembly, const char *name)
{
    struct arena *arena = process->arena;
    enum pe_machine machine = process->pe->machine;
    const char *store = path_join(arena, process->pe->windows.folder, "WinSxS");
    const char *start = str_format(arena, "%s_%s_",
                                   machine == PE_X86   ? "x86"
                                   : machine == PE_X64 ? "amd64"
                                                       : "arm64",
                                   assembly);
    const char *newest = NULL;
    EACH (folder, &host_list(process->host, store)->names) {
        const char *path = case_after(folder, start) ? path_join(arena, path_join(arena, store, folder), name) : NULL;
        if (path && host_is_file(process->host, path) && (!newest || strverscmp(path, newest) > 0))
            newest = path;
    }
    return newest;
}

static bool take(struct process *process, struct request *request, enum via via, const char *path)
{
    if (!path || !host_is_file(process->host, path))
        return false;
    struct image *image = dll_probe(
        process, request, (struct attempt){.via = via, .folder = path_folder(process->arena, path), .path = path});
    if (image)
        dll_accept(process, request, image);
    return true;
}

static bool take_from_assemblies(struct process *process, struct request *request, const struct dll *owner,
                                 const char *name)
{
    struct arena *arena = process->arena;
    EACH (assembly, &owner->assemblies) {
        if (!may_hold(arena, assembly, name))
            continue;
        if (case_eq(assembly, common_controls)) /* every Windows has it, and the one in System32 lacks functions */
            return request->assumed = true;
        const char *own = path_join(arena, path_folder(arena, owner->object.path), assembly);
        if (take(process, request, VIA_MANIFEST, in_store(process, assembly, name)) ||
            take(process, request, VIA_MANIFEST, path_join(arena, own, name)))
            return true;
    }
    return false;
}

/* A DLL with no assemblies of its own has those of the module that loads it. */
static const struct dll *context_of(struct process *process, const struct request *request)
{
    for (const struct object *object = request->requester; object; object = object->request->requester)
        if (dll_of(object)->assemblies.count)
            return dll_of(object);
    return process->pe->program;
}

bool side_by_side_resolve(struct process *process, struct request *request, const char *name)
{
    const char *local = process->pe->local_folder;
    const char *file = strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name;
    if (local && !windows_knows(process, file) &&
        take(process, request, VIA_LOCAL, path_join(process->arena, local, file)))
        return true;
    if (!process->pe->program && case_eq(name, "comctl32.dll")) /* the unknown host's manifest decides */
        return request->assumed = true;
    const struct dll *owners[] = {context_of(process, request), process->pe->program};
    for (size_t i = 0; i < COUNT(owners); i++)
        if (owners[i] && file == name && take_from_assemblies(process, request, owners[i], name))
            return true;
    return false;
}

bool side_by_side_may_supply(struct process *process, const struct request *request, const char *name)
{
    const struct dll *owner = context_of(process, request);
    if (!owner)
        return false;
    EACH (assembly, &owner->assemblies) {
        if (may_hold(process->arena, assembly, name)) {
            dll_cannot_tell(process, str_format(process->arena,
                                                "whether %s is found: the manifest of %s asks for the side-by-side "
                                                "assembly %s, which may not be installed",
                                                name, path_name(owner->object.path), assembly));
            return true;
        }
    }
    return false;
}
