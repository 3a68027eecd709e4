/* On Windows, torch's __init__.py adds some folders to the search for DLLs. Most releases then load every DLL of
 * torch\lib, and if one lacks a DLL try it again by the legacy search, with those folders on PATH. */
#include "base/path.h"
#include "collect/frameworks/torch.h"
#include "collect/loader/dll_needs.h"
#include "collect/python/site.h"
#include "host/folder.h"
#include "loader/pe/win32.h"

static void add_existing(const struct dlopen_context *dl, string_list *folders, const char *top, const char *below)
{
    const char *folder = top ? path_join(dl->arena, top, below) : NULL;
    if (folder && host_is_folder(dl->host, folder))
        strings_add_once(dl->arena, folders, folder);
}

static bool any_holds(const struct dlopen_context *dl, const string_list *folders, const char *pattern)
{
    EACH (folder, folders)
        EACH (name, &host_list(dl->host, folder)->names)
            if (host_name_matches(dl->host, pattern, name))
                return true;
    return false;
}

static const char *variable_or(const struct dlopen_context *dl, const char *name, const char *below_programs)
{
    const char *value = host_getenv(dl->host, name);
    const char *programs = host_getenv(dl->host, "ProgramFiles");
    return value ? value : path_join(dl->arena, programs ? programs : "C:\\Program Files", below_programs);
}

/* cuda.pathfinder loads each library from NVIDIA's wheels, else from the toolkit that CUDA_PATH names. */
static void add_pathfinder_folders(const struct dlopen_context *dl, string_list *folders)
{
    EACH (site, &dl->python->path) {
        EACH (wheel, &host_list(dl->host, path_join(dl->arena, site, "nvidia"))->subfolders) {
            add_existing(dl, folders, site, str_format(dl->arena, "nvidia/%s/bin", wheel));
            add_existing(dl, folders, site, str_format(dl->arena, "nvidia/%s/bin/x86_64", wheel));
        }
    }
    add_existing(dl, folders, host_getenv(dl->host, "CUDA_PATH"), "bin/x64");
    add_existing(dl, folders, host_getenv(dl->host, "CUDA_PATH"), "bin");
}

static string_list dll_folders(const struct dlopen_context *dl, const struct framework *torch, const char *source)
{
    struct arena *arena = dl->arena;
    string_list folders = {0};
    add_existing(dl, &folders, torch->folder, "lib");
    add_existing(dl, &folders, dl->python->prefix, "Library/bin");
    add_existing(dl, &folders, python_base_prefix(arena, dl->python), "Library/bin");
    if (str_has(source, "usebase_path"))
        add_existing(dl, &folders, python_user_base(dl->host), "Library/bin");
    if (str_has(source, "py_root_bin_path"))
        add_existing(dl, &folders, dl->python->prefix, "bin");
    if (!any_holds(dl, &folders, "nvToolsExt64_1.dll"))
        add_existing(dl, &folders, variable_or(dl, "NVTOOLSEXT_PATH", "NVIDIA Corporation/NvToolsExt"), "bin/x64");
    if (torch->cuda && str_has(source, "load_nvidia_dynamic_lib") && dlopen_on_python_path(dl, "cuda/pathfinder"))
        add_pathfinder_folders(dl, &folders);
    if (torch->cuda && !any_holds(dl, &folders, "cudart64*.dll")) {
        string_list numbers = str_words(arena, torch->cuda, ".");
        const char *variable = str_format(arena, "CUDA_PATH_V%s", strings_join(arena, &numbers, "_"));
        const char *usual = str_format(arena, "NVIDIA GPU Computing Toolkit/CUDA/v%s", torch->cuda);
        add_existing(dl, &folders, variable_or(dl, variable, usual), "bin");
    }
    return folders;
}

/* It only prints a warning if one is missing. But these are the copies that all its DLLs then get. */
static void load_runtime(const struct dlopen_context *dl)
{
    static const char *const names[] = {"vcruntime140.dll", "msvcp140.dll", "vcruntime140_1.dll"};
    struct dlopen_call call = {.need = NEED_NONE, .flags = DLL_SEARCH_DEFAULT_DIRS, .may_fail = true};
    for (size_t i = 0; i < COUNT(names); i++)
        if (!dlopen_open(dl, process_facts(dl->process)->program, names[i], call))
            return;
}

static void load_each_dll(const struct dlopen_context *dl, const char *folder, const string_list *folders)
{
    const struct object *program = process_facts(dl->process)->program;
    bool has_extended_path = false;
    EACH (name, &host_list(dl->host, folder)->names) {
        const char *path = path_join(dl->arena, folder, name);
        struct dlopen_call call = {.flags = DLL_SEARCH_DEFAULT_DIRS | DLL_SEARCH_LOAD_DIR, .may_fail = true};
        if (!host_name_matches(dl->host, "*.dll", name) || dlopen_open(dl, program, path, call))
            continue;
        call.may_fail = false;
        call.flags = process_last_error(dl->process) == WIN32_MOD_NOT_FOUND ? 0 : call.flags;
        if (!call.flags && !has_extended_path) {
            const char *rest = process_getenv(dl->process, "PATH");
            process_setenv(dl->process, "PATH",
                           str_format(dl->arena, "%s;%s", strings_join(dl->arena, folders, ";"), rest ? rest : ""));
            has_extended_path = true;
        }
        dlopen_open(dl, program, path, call);
    }
}

void torch_load_on_windows(struct dlopen_context *dl, const struct installation *installation)
{
    const struct framework *torch = &installation->facts;
    const char *source = framework_file(dl->host, torch, "__init__.py");
    string_list folders = dll_folders(dl, torch, source);
    EACH (folder, &folders)
        process_add_dll_directory(dl->process, folder);
    load_runtime(dl);
    if (str_has(source, "\"*.dll\"") || str_has(source, "'*.dll'"))
        load_each_dll(dl, path_join(dl->arena, torch->folder, "lib"), &folders);
    const struct object *extension =
        dlopen_from_python(dl, dlopen_extension(dl, torch->folder, "_C"), (struct dlopen_call){.is_target = true});
    if (extension && dl->follows_known && torch->cuda)
        dll_open_driver(dl, extension);
}
