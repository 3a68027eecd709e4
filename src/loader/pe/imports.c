/* Each import names its DLL, so a symbol is sought only there, and in the DLL that it is forwarded to. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "loader/pe/model.h"

enum { MOST_FORWARDS = 16 };

#define MUTEX_RUNTIME "14.40"

/* One call to the loader. */
struct binder {
    struct process *process;
    struct dll_search search;
    struct map forwards; /* the name of a DLL that an export is forwarded to -> its request */
};

static bool imports_name(const struct pe_import *import, const char *name)
{
    EACH (symbol, &import->symbols)
        if (str_eq(symbol.name, name))
            return true;
    return false;
}

/* From Visual C++ 14.40 on, std::mutex is set up by the compiler, with no call to _Mtx_init_in_situ. An older runtime
 * follows a null pointer when it locks such a mutex. */
static bool crashes_with(const struct dll *importer, const struct pe_import *import, struct pe *runtime)
{
    if (!case_eq(import->dll, "msvcp140.dll") || !version_at_least(importer->pe->linker, MUTEX_RUNTIME) ||
        runtime->is_from_wine)
        return false;
    const char *version = pe_version(runtime)->file;
    return version && !version_at_least(version, MUTEX_RUNTIME) && imports_name(import, "_Mtx_lock") &&
           !imports_name(import, "_Mtx_init_in_situ");
}

static struct dll_search search_for(const struct binder *binder, const struct dll *dll)
{
    unsigned own = dll->pe->dependent_load_flags & DLL_SEARCH_ANY;
    return own ? (struct dll_search){.flags = own, .folder = path_folder(binder->process->arena, dll->object.path)}
               : binder->search;
}

static const struct request *forward_to(struct binder *binder, const struct dll *from, const char *name)
{
    struct process *process = binder->process;
    struct request *request = map_get(&binder->forwards, name);
    if (!request) {
        request = process_request(process, &from->object, dll_file_name(process->arena, name), ASKED_NEEDED);
        dll_resolve(process, request, search_for(binder, from));
        map_put(process->arena, &binder->forwards, name, request);
    }
    return request;
}

/* Wine loads a DLL whatever its own DLLs lack. A name of an API set is sought in the set's host, like any other. But
 * Windows can extend its schema with other hosts for the ext- sets, and does not take a program's own ucrtbase.dll. */
static bool can_be_checked(const struct request *request)
{
    const struct dll *dll = dll_of(request->object);
    if (!dll || dll->pe->is_from_wine)
        return false;
    return !pe_is_api_set(request->name) || (case_after(request->name, "api-") && dll->object.is_system);
}

struct binding {
    struct dll *dll; /* the last that was asked; null if a forwarder's DLL does not load */
    struct pe_symbol symbol;
    bool is_missing;
};

static struct binding bind_symbol(struct binder *binder, struct dll *dll, struct pe_symbol symbol)
{
    for (int forwards = 0; forwards < MOST_FORWARDS; forwards++) {
        struct pe_export export = pe_find_export(dll->pe, symbol);
        const char *dot = export.forward ? strrchr(export.forward, '.') : NULL;
        if (!dot || dll->object.is_system)
            return (struct binding){.dll = dll, .symbol = symbol, .is_missing = !export.rva};
        const struct request *request =
            forward_to(binder, dll, str_copy(binder->process->arena, export.forward, (size_t)(dot - export.forward)));
        if (!can_be_checked(request))
            return (struct binding){.dll = request->assumed ? dll : dll_of(request->object)};
        dll = dll_of(request->object);
        symbol = pe_symbol_from(dot + 1);
    }
    return (struct binding){.dll = dll, .symbol = symbol, .is_missing = true};
}

static void add_unbound(struct process *process, struct unbound unbound)
{
    unbound.order = process->events++;
    unbound.need = process->need;
    list_add(process->arena, &process->load.unbound, arena_copy(process->arena, &unbound, sizeof unbound));
}

static void load_import(struct binder *binder, struct dll *dll, const struct pe_import *import)
{
    struct process *process = binder->process;
    struct request *request =
        process_request(process, &dll->object, import->dll, import->is_delayed ? ASKED_DELAYED : ASKED_NEEDED);
    dll_resolve(process, request, import->is_delayed ? binder->search : search_for(binder, dll));
    if (!can_be_checked(request))
        return;
    struct dll *provider = dll_of(request->object);
    EACH (symbol, &import->symbols) {
        struct binding binding = bind_symbol(binder, provider, symbol);
        if (binding.is_missing)
            add_unbound(process, (struct unbound){.kind = UNBOUND_SYMBOL,
                                                  .needer = &dll->object,
                                                  .provider = &binding.dll->object,
                                                  .symbol = pe_symbol_text(process->arena, binding.symbol),
                                                  .lazy = import->is_delayed});
        else if (binding.dll)
            binding.dll->is_bound_to = true;
    }
    if (crashes_with(dll, import, provider->pe))
        add_unbound(process, (struct unbound){.kind = UNBOUND_OLD_RUNTIME,
                                              .needer = &dll->object,
                                              .provider = &provider->object,
                                              .version = MUTEX_RUNTIME,
                                              .newest_version = provider->object.file_version});
}

/* The loader ignores the imports of a .NET assembly. */
static bool has_imports_to_follow(const struct dll *dll)
{
    return !dll->object.is_system && !dll->pe->is_managed && !dll->object.unloaded;
}

static void load_from(struct binder *binder, size_t first)
{
    const struct pe_process *state = binder->process->pe;
    for (size_t i = first; i < state->dlls.count; i++) { /* the list grows meanwhile */
        struct dll *dll = state->dlls.items[i];
        if (!has_imports_to_follow(dll) || (!dll->pe->is_dll && dll != state->program))
            continue;
        EACH (import, &pe_imports(dll->pe)->dlls)
            if (!import->is_delayed && import->symbols.count)
                load_import(binder, dll, import);
    }
}

void imports_load(struct process *process, size_t first, struct dll_search search)
{
    load_from(&(struct binder){.process = process, .search = search}, first);
}

/* Programs delay a load so that they can do without it, and may bring a search of their own. Parts of Windows and of a
 * GPU's driver are delayed because some machines lack them, as is all that a driver in Windows's folder delays. */
static enum need need_of_delayed(const struct pe_process *state, const struct dll *dll, const struct pe_import *import)
{
    bool is_often_absent = path_within(dll->object.real_path, state->windows.folder) || pe_is_api_set(import->dll) ||
                           case_eq(import->dll, "nvcuda.dll") || case_eq(import->dll, "nvml.dll") ||
                           case_ends(import->dll, ".exe");
    return is_often_absent || dll->object.request->need > NEED_GPU ? NEED_NONE : NEED_SUGGESTED;
}

void imports_load_delayed(struct process *process)
{
    const struct pe_process *state = process->pe;
    for (size_t i = 0; i < state->dlls.count; i++) {
        struct dll *dll = state->dlls.items[i];
        if (!has_imports_to_follow(dll))
            continue;
        EACH (import, &pe_imports(dll->pe)->dlls) {
            if (!import->is_delayed)
                continue;
            struct binder binder = {.process = process, .search = {.flags = state->default_flags}};
            size_t first = state->dlls.count;
            process->need = need_of_delayed(state, dll, import);
            load_import(&binder, dll, import);
            load_from(&binder, first);
        }
    }
}

const struct object *imports_definer(struct process *process, const struct object *opened, const char *symbol)
{
    struct binder binder = {.process = process, .search = {.flags = process->pe->default_flags}};
    size_t first = process->pe->dlls.count;
    enum need need = process->need;
    process->need = NEED_NONE; /* the caller gets null, and goes on */
    struct binding binding = bind_symbol(&binder, dll_of(opened), pe_symbol_from(symbol));
    load_from(&binder, first);
    process->need = need;
    return binding.dll && !binding.is_missing ? &binding.dll->object : NULL;
}
