/* CreateProcess and LoadLibraryEx. */
#include "base/letter_case.h"
#include "base/path.h"
#include "loader/pe/model.h"

static void create(struct process *process)
{
    process->pe = arena_alloc(process->arena, sizeof *process->pe);
    process->load.is_windows = true;
    windows_read(process);
}

static enum pe_machine own_machine(const struct process *process)
{
    return process->pe->windows.machine ? process->pe->windows.machine : PE_X64;
}

/* The type of the process that would hold this file. If Windows has none, its own, which then refuses the file. */
static enum pe_machine machine_for(const struct process *process, const struct pe *pe)
{
    if (!pe)
        return own_machine(process);
    enum pe_machine machine = pe->machine == PE_ARM64X ? PE_ARM64 : pe->machine;
    if (machine == PE_ANY_CPU && pe->prefers_x86)
        return PE_X86;
    return windows_runs(&process->pe->windows, machine) ? machine : own_machine(process);
}

static void add_imagined_folders(struct process *process)
{
    EACH (folder, &process->options->dll_folders)
        process_add_dll_directory(process, folder);
}

static bool exec(struct process *process, const char *name, const char *path)
{
    struct pe_process *state = process->pe;
    struct request *request = process_request(process, NULL, name, ASKED_TARGET);
    path = host_absolute(process->host, path);
    windows_set_machine(process, machine_for(process, catalog_sound_pe(process->catalog, process->host, path)));
    struct image *image = dll_probe(process, request, (struct attempt){.via = VIA_TARGET, .path = path});
    if (image && image->pe->is_dll)
        probe_refuse(list_last(&request->attempts), OUTCOME_CORRUPT, "is a DLL, not a program");
    if (!image || image->pe->is_dll)
        return false;
    state->program = dll_accept(process, request, image);
    state->program->object.is_program = true;
    state->program_folder = path_folder(process->arena, state->program->object.path);
    process->load.program = &state->program->object;
    process->load.libc = "Windows";
    if (image->pe->is_managed)
        dll_cannot_tell(process, str_format(process->arena, "what %s loads: it is a .NET program", path_name(path)));
    imports_load(process, 0, (struct dll_search){0});
    EACH (companion, &process->options->companions)
        process_dlopen(process, process->load.program,
                       &(struct dlopen_call){.names = strings_of_one(process->arena, companion),
                                             .flags = DLL_ALTERED_SEARCH_PATH,
                                             .need = NEED_WANTED,
                                             .may_fail = true});
    add_imagined_folders(process);
    return true;
}

static int error_of(const struct request *request)
{
    if (request_attempt(request, OUTCOME_DENIED))
        return WIN32_ACCESS_DENIED;
    bool is_bad = request_refusal(request) || request_attempt(request, OUTCOME_OTHER_MACHINE);
    return is_bad ? WIN32_BAD_EXE_FORMAT : WIN32_MOD_NOT_FOUND;
}

/* Windows maps every DLL, then binds them, and then starts them. */
static int error_since(const struct load *load, size_t first_request, size_t first_unbound)
{
    for (size_t i = first_request; i < load->requests.count; i++)
        if (request_failed(load->requests.items[i]))
            return error_of(load->requests.items[i]);
    for (size_t i = first_unbound; i < load->unbound.count; i++)
        if (load->unbound.items[i]->kind == UNBOUND_SYMBOL)
            return WIN32_PROC_NOT_FOUND;
    return load->unbound.count > first_unbound ? WIN32_DLL_INIT_FAILED : 0;
}

static unsigned flags_in_effect(const struct pe_process *state, unsigned flags)
{
    if ((flags & DLL_SEARCH_ANY) || !state->default_flags)
        return flags;
    return state->default_flags | (flags & DLL_ALTERED_SEARCH_PATH ? DLL_SEARCH_LOAD_DIR : 0);
}

static bool is_invalid(unsigned flags, const char *name)
{
    return ((flags & DLL_ALTERED_SEARCH_PATH) && (flags & DLL_SEARCH_ANY)) ||
           ((flags & DLL_SEARCH_LOAD_DIR) && !path_is_absolute(name));
}

static bool open_library(struct process *process, struct request *request, const struct dlopen_call *call, bool keep)
{
    struct pe_process *state = process->pe;
    size_t first = state->dlls.count;
    size_t first_request = process->load.requests.count - 1;
    size_t first_unbound = process->load.unbound.count;
    size_t first_unknown = process->load.unknowns.count;
    struct dll_search search = {.flags = flags_in_effect(state, call->flags)};
    if (is_invalid(call->flags, request->name)) {
        probe_refuse(probe_record(process, request, (struct attempt){.via = VIA_DIRECT, .path = request->name}),
                     OUTCOME_PASSED_OVER, "is asked for with flags that LoadLibraryEx refuses (error 87)");
        state->last_error = WIN32_INVALID_PARAMETER;
        return false;
    }
    if (path_is_absolute(request->name))
        search.folder = path_folder(process->arena, host_absolute(process->host, request->name));
    process->opening = request;
    dll_resolve(process, request, search);
    if (call->is_target && request->object && request->object->via == VIA_DIRECT)
        dll_of(request->object)->object.via = VIA_TARGET;
    bool only_maps = call->flags & (DLL_DONT_RESOLVE | DLL_AS_DATA);
    if (!only_maps)
        imports_load(process, first, search);
    process->opening = NULL;
    state->last_error = error_since(&process->load, first_request, first_unbound);
    for (size_t i = first; i < state->dlls.count; i++)
        state->dlls.items[i]->object.unloaded = (state->last_error && !keep) || (call->flags & DLL_AS_DATA);
    if (state->last_error && call->may_fail && process->load.unknowns.count > first_unknown)
        process->load.unknowns.count = first_unknown;
    return !state->last_error;
}

/* With no program, the DLL gets the standard search from its own folder, as a plug-in does from most hosts. */
static bool load_alone(struct process *process, const char *name)
{
    bool is_path = strpbrk(name, "/\\");
    name = is_path ? host_absolute(process->host, name) : name;
    windows_set_machine(process,
                        machine_for(process, is_path ? catalog_sound_pe(process->catalog, process->host, name) : NULL));
    process->load.libc = "Windows";
    add_imagined_folders(process);
    struct request *request = process_request(process, NULL, name, ASKED_TARGET);
    open_library(process, request, &(struct dlopen_call){.flags = DLL_ALTERED_SEARCH_PATH, .is_target = true}, true);
    return request->object != NULL;
}

/* The words that LLVM's and Intel's runtimes take for true. */
static bool allows_two_openmps(struct process *process)
{
    const char *value = host_getenv(process->host, "KMP_DUPLICATE_LIB_OK");
    return value && *value &&
           str_has_word("1 t true .t. .true. on y yes enabled",
                        case_fold(process->arena, str_trim(process->arena, value)));
}

/* Intel's and LLVM's OpenMP runtimes look for each other. Microsoft's vcomp and GNU's libgomp do not, and a DLL that
 * only forwards to a runtime is none. */
static void mark_openmp_runtimes(struct process *process)
{
    EACH (dll, &process->pe->dlls) {
        if (!dll->is_bound_to || dll->object.unloaded || dll->object.is_system || !str_has(dll->object.soname, "omp"))
            continue;
        struct pe_export entry = pe_export(dll->pe, "__kmpc_fork_call");
        dll->object.is_sole_openmp = entry.rva && !entry.forward && !allows_two_openmps(process);
    }
}

static void finish(struct process *process)
{
    mark_openmp_runtimes(process);
    imports_load_delayed(process);
}

const struct loader_model pe_loader = {.create = create,
                                       .exec = exec,
                                       .load_alone = load_alone,
                                       .open = open_library,
                                       .definer = imports_definer,
                                       .finish = finish};
