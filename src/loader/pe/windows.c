/* What the loader takes from the installation of Windows: its folders, its known DLLs and its API sets. */
#include "base/letter_case.h"
#include "base/path.h"
#include "host/registry.h"
#include "loader/pe/model.h"

#define SESSION_MANAGER "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager"

/* Those that Windows 10 and 11 both list, for a drive whose registry we cannot read. */
static const char usual_known_dlls[] =
    "advapi32.dll clbcatq.dll combase.dll comdlg32.dll coml2.dll difxapi.dll gdi32.dll gdiplus.dll imagehlp.dll "
    "imm32.dll kernel32.dll msctf.dll msvcrt.dll normaliz.dll nsi.dll ole32.dll oleaut32.dll psapi.dll rpcrt4.dll "
    "sechost.dll setupapi.dll shcore.dll shell32.dll shlwapi.dll user32.dll wldap32.dll ws2_32.dll";

static struct pe *file_in(struct process *process, const char *folder, const char *name)
{
    return catalog_sound_pe(process->catalog, process->host, path_join(process->arena, folder, name));
}

static void read_session_manager(struct process *process, struct windows *windows)
{
    string_list known = {0};
    struct registry_key key = host_registry_key(process->host, REGISTRY_64, SESSION_MANAGER "\\KnownDLLs");
    EACH (value, &key.values)
        if (case_ends(value->text, ".dll"))
            list_add(process->arena, &known, value->text);
    if (!known.count)
        known = str_words(process->arena, usual_known_dlls, " ");
    windows->has_safe_search =
        !str_eq(host_registry_text(process->host, REGISTRY_64, SESSION_MANAGER, "SafeDllSearchMode"), "0");
    list_add(process->arena, &known, "ntdll.dll"); /* every process has these two */
    list_add(process->arena, &known, "kernelbase.dll");
    EACH (name, &known)
        list_add(process->arena, &windows->known_names, case_fold(process->arena, name));
}

void windows_read(struct process *process)
{
    struct windows *windows = &process->pe->windows;
    const char *root = host_getenv(process->host, "SystemRoot");
    const char *real = root ? host_real_path(process->host, root) : NULL;
    windows->folder = real ? real : "C:\\Windows";
    const char *system32 = path_join(process->arena, windows->folder, "System32");
    real = host_real_path(process->host, system32);
    windows->system = windows->system32 = real ? real : system32;
    const struct pe *kernel = file_in(process, system32, "kernel32.dll");
    windows->machine = !kernel ? PE_OTHER_MACHINE : kernel->machine == PE_ARM64X ? PE_ARM64 : kernel->machine;
    struct pe *schema = file_in(process, system32, "apisetschema.dll");
    windows->api_schema = schema ? pe_api_schema(schema) : (struct bytes){0};
    read_session_manager(process, windows);
}

bool windows_runs(const struct windows *windows, enum pe_machine machine)
{
    bool is_modelled = machine == PE_X86 || machine == PE_X64 || machine == PE_ARM64 || machine == PE_ARM64EC;
    return is_modelled &&
           (!windows->machine || windows->machine == PE_ARM64 || machine == windows->machine || machine == PE_X86);
}

void windows_set_machine(struct process *process, enum pe_machine machine)
{
    struct windows *windows = &process->pe->windows;
    process->pe->machine = machine == PE_ARM64EC ? PE_X64 : machine;
    process->load.machine = pe_machine_name(machine);
    if (machine == PE_X86 && windows->machine != PE_X86) {
        const char *wow64 = path_join(process->arena, windows->folder, "SysWOW64");
        const char *real = host_real_path(process->host, wow64);
        windows->system = real ? real : wow64;
    }
    process->load.default_folders = strings_of_one(process->arena, windows->system);
}

bool pe_suits_load(const struct pe *pe, const struct load *load)
{
    if (pe->machine == PE_ANY_CPU || !load->machine)
        return true;
    if (str_eq(load->machine, "i386"))
        return pe->machine == PE_X86;
    if (str_eq(load->machine, "aarch64"))
        return pe->machine == PE_ARM64 || pe->machine == PE_ARM64X;
    return pe->machine == PE_X64 || pe->machine == PE_ARM64EC || pe->machine == PE_ARM64X;
}

const char *windows_redirect(struct process *process, const char *path)
{
    const struct windows *windows = &process->pe->windows;
    const char *rest = windows->system == windows->system32 ? NULL : path_below(path, windows->system32);
    if (!rest)
        return path;
    return *rest ? path_join(process->arena, windows->system, rest) : windows->system;
}

bool windows_knows(struct process *process, const char *name)
{
    return strings_have(&process->pe->windows.known_names, case_fold(process->arena, name));
}

/* Others install DLLs into System32 too: the Visual C++ runtime and drivers. The product's name is translated, but
 * keeps these words. Some parts have their own: wininet.dll, propsys.dll and msi.dll. */
bool windows_owns(struct process *process, struct image *image)
{
    if (!path_within(image->real_path, process->pe->windows.folder))
        return false;
    if (image->pe->is_from_wine || windows_knows(process, path_name(image->real_path)))
        return true;
    const char *product = pe_version(image->pe)->product_name;
    return str_has(product, "Windows®") || str_has(product, "Internet Explorer") ||
           str_starts(product, "Windows Installer");
}

bool windows_known_dll_needs(struct process *process, const char *name)
{
    struct windows *windows = &process->pe->windows;
    struct arena *arena = process->arena;
    string_list names = {0};
    if (!windows->known_dependencies.count)
        names = map_add_all(arena, &windows->known_dependencies, &windows->known_names);
    for (size_t i = 0; i < names.count; i++) {
        struct pe *pe = file_in(process, windows->system, names.items[i]);
        if (!pe || pe->is_from_wine) /* Wine's need DLLs that Windows does not have, such as zlib1.dll */
            continue;
        EACH (import, &pe_imports(pe)->dlls) {
            const char *needed =
                pe_is_api_set(import->dll) ? pe_api_set_host(arena, windows->api_schema, import->dll) : import->dll;
            if (needed && !import->is_delayed && map_add(arena, &windows->known_dependencies, case_fold(arena, needed)))
                list_add(arena, &names, needed);
        }
    }
    return map_get(&windows->known_dependencies, case_fold(arena, name)) != NULL;
}
