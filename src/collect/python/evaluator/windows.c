/* How Python code steers the loader of Windows: os.add_dll_directory, PATH, and kernel32 through ctypes.
 *
 * From 3.8 on, neither an import nor ctypes searches PATH. A package adds its DLLs' folder instead, and that folder
 * then serves every later load in the process. So the order of the imports can decide which copy of a DLL is taken. */
#include "base/letter_case.h"
#include "base/path.h"
#include "base/version.h"
#include "collect/python/evaluator/evaluator.h"
#include "loader/pe/win32.h"

enum { SOME_HANDLE = 0x10000, MOST_FOLDERS = 1000, MOST_ARGUMENTS = 32 };

/* A framework's own model has made its calls already. */
static bool counts(const struct evaluator *ev)
{
    return !ev->far_fetched && ev->frame->module && !ev->frame->module->has_own_model;
}

static const char *kept(const struct evaluator *ev, const char *text)
{
    return text ? str_copy(ev->dl->arena, text, strlen(text)) : NULL;
}

/* Null if there is no such folder. One that may not be added, in a branch, is taken to be. */
static struct dll_folder *open_folder(struct evaluator *ev, const char *path)
{
    struct dll_folder *folder = NEW(ev->arena, struct dll_folder, .is_closed = true);
    if (!counts(ev))
        return folder;
    if (!path || ev->dll_folders.count >= MOST_FOLDERS) {
        ev->dll_folder_doubt = site_in_words(ev, site_here(ev));
        return folder;
    }
    *folder = (struct dll_folder){.path = kept(ev, path)};
    if (!process_add_dll_directory(ev->dl->process, folder->path))
        return NULL;
    list_add(ev->arena, &ev->dll_folders, folder);
    ev->changes++;
    evaluator_note_effect(ev);
    return folder;
}

static struct value add_dll_directory(struct evaluator *ev, const struct arguments *arguments)
{
    const char *path = text_of_value(argument(arguments, 0, "path"));
    struct value added = model_instance(ev, "AddedDllDirectory", UNSET);
    added.instance->handle = open_folder(ev, path);
    if (!added.instance->handle)
        ev->raised = exception_new(ev, path_is_windows(path) ? "FileNotFoundError" : "OSError",
                                   str_format(ev->arena, "os.add_dll_directory finds no folder %s", path), NULL);
    return added;
}

static struct value close_folder(struct evaluator *ev, const struct arguments *arguments)
{
    struct value added = argument(arguments, 0, NULL);
    struct dll_folder *folder = is_model_instance(added, "AddedDllDirectory") ? (void *)added.instance->handle : NULL;
    if (!folder || folder->is_closed || ev->far_fetched)
        return NONE;
    folder->is_closed = true;
    process_remove_dll_directory(ev->dl->process, folder->path);
    dll_folder_list open = {0};
    EACH (other, &ev->dll_folders)
        if (other != folder)
            list_add(ev->arena, &open, other);
    ev->dll_folders = open;
    return NONE;
}

void windows_note_variable(struct evaluator *ev, const char *name, struct value value)
{
    if (!counts(ev))
        return;
    if (value.type == VALUE_TEXT || value.type == VALUE_NONE)
        process_setenv(ev->dl->process, kept(ev, name), kept(ev, text_of_value(value)));
    else if (case_eq(name, "PATH"))
        ev->dll_path_doubt = site_in_words(ev, site_here(ev));
    ev->changes += case_eq(name, "PATH");
}

struct value windows_ctypes_flags(struct evaluator *ev, struct value name, struct value winmode)
{
    if (winmode.type > VALUE_NONE || winmode.type == VALUE_UNKNOWN)
        return winmode;
    if (!version_at_least(ev->python->version, "3.8"))
        return value_integer(0);
    bool has_folder = text_of_value(name) && path_has_folder(ev, name.text);
    return value_integer(DLL_SEARCH_DEFAULT_DIRS | (has_folder ? DLL_SEARCH_LOAD_DIR : 0));
}

static const char *words_for_error(int error)
{
    return error == WIN32_MOD_NOT_FOUND    ? "The specified module could not be found."
           : error == WIN32_PROC_NOT_FOUND ? "The specified procedure could not be found."
           : error == WIN32_BAD_EXE_FORMAT ? "%1 is not a valid Win32 application."
                                           : NULL;
}

static struct exception *error_new(struct evaluator *ev, const char *class, const char *message)
{
    struct exception *exception = exception_new(ev, class, message, ev->last_failure);
    models_set(ev, &exception->value.instance->scope, "winerror", ev->last_error.type ? ev->last_error : UNKNOWN);
    return exception;
}

struct exception *windows_load_error(struct evaluator *ev, const char *class, struct failure *failure)
{
    int error = process_last_error(ev->dl->process);
    const char *words = words_for_error(error);
    const char *doubt = failure->dll_flags & DLL_SEARCH_ANY ? ev->dll_folder_doubt : ev->dll_path_doubt;
    failure->lacks_library = error == WIN32_MOD_NOT_FOUND;
    if (doubt && failure->lacks_library)
        failure->doubt = str_format(ev->arena, "whether %s loads: %s adds a folder that is not known to the search",
                                    failure->name, doubt);
    ev->last_error = value_integer(error);
    ev->last_failure = failure;
    if (str_eq(class, "ImportError"))
        return error_new(ev, class,
                         words ? str_format(ev->arena, "DLL load failed while importing %s: %s",
                                            str_until(ev->arena, path_name(failure->name), "."), words)
                               : NULL);
    if (failure->lacks_library && version_at_least(ev->python->version, "3.8"))
        return error_new(
            ev, "FileNotFoundError",
            str_format(ev->arena, "Could not find module '%s' (or one of its dependencies).", failure->name));
    return error_new(ev, class, words ? str_format(ev->arena, "[WinError %d] %s", error, words) : NULL);
}

void windows_load_again(struct evaluator *ev, const struct failure *failure, const char *name, struct dlopen_call call)
{
    struct process *process = ev->dl->process;
    EACH (folder, &failure->dll_folders)
        if (folder->is_closed)
            process_add_dll_directory(process, folder->path);
    call.flags = failure->dll_flags;
    dlopen_open(ev->dl, process_facts(process)->program, name, call);
    EACH (folder, &failure->dll_folders)
        if (folder->is_closed)
            process_remove_dll_directory(process, folder->path);
}

/* ctypes.util.find_library looks only on PATH there. */
struct value windows_find_library(struct evaluator *ev, const char *name)
{
    if (str_eq(name, "c") || str_eq(name, "m"))
        return NONE;
    const char *file = case_ends(name, ".dll") ? name : str_format(ev->arena, "%s.dll", name);
    string_list folders = os_split_list(ev->arena, ev->host->os, process_getenv(ev->dl->process, "PATH"));
    EACH (folder, &folders) {
        const char *paths[] = {path_joined(ev, folder, name), path_joined(ev, folder, file)};
        for (size_t i = 0; i < COUNT(paths); i++)
            if (paths[i] && host_is_file(ev->host, paths[i]))
                return value_text(paths[i]);
    }
    if (ev->dll_path_doubt)
        return UNKNOWN;
    return (struct value){.type = VALUE_NONE, .failure = failure_new(ev, FAILURE_SEARCH, file)};
}

bool windows_has_stdcall(struct evaluator *ev, const struct object *library, const char *name)
{
    for (int count = 0; str_eq(ev->python->windows_tag, "win32") && count < MOST_ARGUMENTS; count++)
        if (process_definer(ev->dl->process, library, str_format(ev->arena, "_%s@%d", name, 4 * count)))
            return true;
    return false;
}

/* ctypes gives NULL as zero, or as None once the result has been declared a pointer. */
static struct value null_of(struct evaluator *ev, const struct instance *function)
{
    return scope_get(&function->scope, name_for(ev, "restype")).type
               ? (struct value){.type = VALUE_NONE, .failure = ev->last_failure}
               : value_integer(0);
}

/* Null if it fails, which raises nothing. */
static const struct object *try_to_load(struct evaluator *ev, const char *name, struct value flags)
{
    struct guard guard = {.outer = ev->guard, .suppressed = UNKNOWN};
    ev->guard = &guard;
    const struct object *object = native_load(ev, name, "OSError", flags);
    ev->guard = guard.outer;
    ev->raised = ev->gave_up ? ev->raised : NULL;
    return object;
}

static struct value load_library(struct evaluator *ev, const struct instance *function, struct value name,
                                 struct value flags)
{
    if (!counts(ev) || (value_is_number(flags) && flags.integer & (DLL_DONT_RESOLVE | DLL_AS_DATA)))
        return value_integer(SOME_HANDLE);
    if (!text_of_value(name)) {
        native_load_named(ev, UNKNOWN, flags);
        return UNKNOWN;
    }
    return try_to_load(ev, name.text, flags) ? value_integer(SOME_HANDLE) : null_of(ev, function);
}

/* pywin32 finds its own DLLs with these two. Each gives the DLL's path, or None. */
static struct value pywin32_find(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 0);
    const struct object *object = name ? process_module_handle(ev->dl->process, name) : NULL;
    return object ? value_text(object->path) : name ? NONE : UNKNOWN;
}

static struct value pywin32_load(struct evaluator *ev, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 0);
    if (name && !try_to_load(ev, name, value_integer(0)))
        try_to_load(ev, name, value_integer(DLL_SEARCH_DEFAULT_DIRS));
    return pywin32_find(ev, arguments);
}

static struct value call_kernel32(struct evaluator *ev, const struct instance *function,
                                  const struct arguments *arguments)
{
    const char *name = function->inner.text;
    struct process *process = ev->dl->process;
    struct value first = argument(arguments, 1, NULL);
    if (str_starts(name, "LoadLibrary"))
        return load_library(ev, function, first, str_has(name, "Ex") ? argument(arguments, 3, NULL) : value_integer(0));
    if (str_starts(name, "GetModuleHandle") && text_of_value(first))
        return process_module_handle(process, first.text) ? value_integer(SOME_HANDLE) : null_of(ev, function);
    if (str_eq(name, "AddDllDirectory"))
        return open_folder(ev, text_of_value(first)) ? value_integer(SOME_HANDLE) : null_of(ev, function);
    if (str_eq(name, "GetLastError"))
        return ev->last_error;
    if (!counts(ev) || !str_starts(name, "Set"))
        return UNKNOWN;
    if (str_eq(name, "SetDefaultDllDirectories") && value_is_number(first))
        process_set_default_dll_directories(process, (unsigned)first.integer);
    else if (text_of_value(first) || first.type == VALUE_NONE)
        process_set_dll_directory(process, kept(ev, text_of_value(first)));
    else
        ev->dll_folder_doubt = ev->dll_path_doubt = site_in_words(ev, site_here(ev));
    ev->changes++;
    return value_integer(1);
}

static struct value call_function(struct evaluator *ev, const struct arguments *arguments)
{
    struct value function = argument(arguments, 0, NULL);
    if (!is_model_instance(function, "kernel32") || function.instance->inner.type != VALUE_TEXT)
        return UNKNOWN;
    struct value result = call_kernel32(ev, function.instance, arguments);
    struct value check = scope_get(&function.instance->scope, name_for(ev, "errcheck"));
    return check.type ? call_with(ev, check, 3, (struct value[]){result.type ? result : UNKNOWN, function, OPAQUE})
                      : result;
}

struct value windows_function(struct evaluator *ev, struct instance *library, const char *name)
{
    static const char names[] = "LoadLibraryW LoadLibraryA LoadLibraryExW LoadLibraryExA GetModuleHandleW "
                                "GetModuleHandleA AddDllDirectory SetDllDirectoryW SetDllDirectoryA "
                                "SetDefaultDllDirectories GetLastError";
    const char *file = text_of_value(library->inner);
    if ((!case_eq(file, "kernel32") && !case_eq(file, "kernel32.dll")) || !str_has_word(names, name))
        return UNSET;
    struct value function = model_instance(ev, "kernel32", value_text(name));
    models_set(ev, &library->scope, name, function); /* it keeps its restype */
    return function;
}

static struct value last_error(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return ev->last_error;
}

static struct value windows_error(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    return error_new(ev, "OSError", NULL)->value;
}

/* whyload.exe needs Windows 10, and Windows 11 has the same numbers. */
static struct value windows_version(struct evaluator *ev, const struct arguments *arguments)
{
    (void)arguments;
    struct value version = container_pair(ev, value_integer(10), value_integer(0));
    for (int rest = 0; rest < 3; rest++)
        container_add(ev, version, UNKNOWN);
    return version;
}

const struct model windows_models[] = {
    {.owner = "os", .name = "add_dll_directory", .call = add_dll_directory},
    {.owner = ".AddedDllDirectory", .name = "__enter__", .call = model_first_argument},
    {.owner = ".AddedDllDirectory", .name = "__exit__", .call = close_folder},
    {.owner = ".AddedDllDirectory", .name = "close", .call = close_folder},
    {.owner = ".kernel32", .name = "__call__", .call = call_function},
    {.owner = "ctypes", .name = "get_last_error", .call = last_error},
    {.owner = "ctypes", .name = "GetLastError", .call = last_error},
    {.owner = "ctypes", .name = "WinError", .call = windows_error},
    {.owner = "_win32sysloader", .name = "GetModuleFilename", .call = pywin32_find},
    {.owner = "_win32sysloader", .name = "LoadModule", .call = pywin32_load},
    {.owner = "sys", .name = "getwindowsversion", .call = windows_version},
    {.owner = NULL}};
