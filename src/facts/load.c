#include "facts/load.h"

#include "base/letter_case.h"
#include "base/path.h"
#include "facts/soname.h"

const char *via_name(enum via via)
{
    static const char *const names[] = {
        [VIA_TARGET] = "target",
        [VIA_INTERPRETER] = "interpreter",
        [VIA_PRELOAD] = "preload",
        [VIA_DIRECT] = "direct",
        [VIA_RPATH] = "rpath",
        [VIA_ENV] = "env",
        [VIA_RUNPATH] = "runpath",
        [VIA_CACHE] = "cache",
        [VIA_DEFAULT] = "default",
        [VIA_API_SET] = "api_set",
        [VIA_KNOWN_DLL] = "known_dll",
        [VIA_MANIFEST] = "manifest",
        [VIA_LOCAL] = "local",
        [VIA_DLL_FOLDER] = "dll_folder",
        [VIA_PROGRAM_FOLDER] = "program_folder",
        [VIA_ADDED_FOLDER] = "added_folder",
        [VIA_SYSTEM_FOLDER] = "system_folder",
        [VIA_CURRENT_FOLDER] = "current_folder",
        [VIA_PATH] = "path",
    };
    return names[via];
}

const char *via_words(enum via via)
{
    static const char *const words[] = {
        [VIA_API_SET] = "the API sets",
        [VIA_KNOWN_DLL] = "the known DLLs",
        [VIA_MANIFEST] = "a side-by-side assembly",
        [VIA_LOCAL] = "the .local redirection",
        [VIA_DLL_FOLDER] = "the DLL's folder",
        [VIA_PROGRAM_FOLDER] = "the program's folder",
        [VIA_ADDED_FOLDER] = "the added DLL folders",
        [VIA_SYSTEM_FOLDER] = "the system's folders",
        [VIA_CURRENT_FOLDER] = "the current folder",
        [VIA_PATH] = "PATH",
    };
    return words[via];
}

bool request_failed(const struct request *request)
{
    return !request->object && !request->assumed;
}

const struct attempt *request_attempt(const struct request *request, enum outcome outcome)
{
    EACH (attempt, &request->attempts)
        if (attempt->outcome == outcome)
            return attempt;
    return NULL;
}

const struct attempt *request_refusal(const struct request *request)
{
    return request->attempts.count && list_last(&request->attempts)->fatal ? list_last(&request->attempts) : NULL;
}

bool unbound_is_fault(const struct unbound *unbound)
{
    return unbound->kind != UNBOUND_NO_VERSIONS;
}

bool load_host_may_supply(const struct load *load, const struct unbound *unbound)
{
    return unbound->kind == UNBOUND_SYMBOL && !load->program && !load->is_windows;
}

bool load_uses_gpu(const struct load *load)
{
    EACH (request, &load->requests)
        if (request->need == NEED_GPU ||
            (request->need == NEED_START && soname_is_cuda_driver(path_name(request->name))))
            return true;
    return false;
}

bool load_is_whole(const struct load *load)
{
    EACH (request, &load->requests)
        if (request_failed(request) && request->need == NEED_START)
            return false;
    EACH (unbound, &load->unbound)
        if (unbound_is_fault(unbound) && !unbound->lazy && unbound->need == NEED_START)
            return false;
    return true;
}

const struct object *load_find(const struct load *load, const char *name)
{
    EACH (request, &load->requests)
        if (request->object && !request->object->unloaded && (load->is_windows ? case_eq : str_eq)(request->name, name))
            return request->object;
    return NULL;
}

const struct object *load_find_file(const struct load *load, const char *real_path)
{
    EACH (object, &load->objects)
        if (!object->unloaded && str_eq(object->real_path, real_path))
            return object;
    return NULL;
}

const char *request_verb(const struct request *request)
{
    return request->asked == ASKED_DLOPEN ? "opened" : request->asked == ASKED_DELAYED ? "delay-loaded" : "required";
}

bool request_is_for(const struct request *request, const char *name)
{
    bool is_dll = case_ends(name, ".dll") || case_ends(name, ".pyd");
    return str_eq(request->name, name) || (is_dll ? case_eq : str_eq)(path_name(request->name), name);
}

const struct attempt *request_list_cutter(const struct request *request)
{
    const struct attempt *cutter = NULL;
    EACH (attempt, &request->attempts) {
        if (cutter && attempt->outcome == OUTCOME_PASSED_OVER && attempt->via == cutter->via)
            return cutter;
        cutter = attempt->ends_list ? attempt : cutter;
    }
    return NULL;
}
