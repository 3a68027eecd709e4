/* The invariants of a load that the model made. */
#include "base/path.h"
#include "snapshot/validate.h"

static bool has_loop(const struct load *load, const struct object *object)
{
    for (size_t steps = 0; object; object = object->request->requester)
        if (++steps > load->objects.count)
            return true;
    return false;
}

static const char *flaw_of_object(const struct load *load, const struct object *object)
{
    const struct request *request = object->request;
    if (has_loop(load, object))
        return ".request leads to a file that was loaded on its own behalf";
    if (request->object != object)
        return ".request names a request that did not load it";
    if (object->via == VIA_NONE)
        return ".via is missing";
    if (object->via == VIA_PRELOAD && request->asked != ASKED_PRELOAD)
        return ".via is preload, though its request is for none";
    if (object->via >= VIA_RPATH && !request->attempts.count)
        return ".via names a search, though its request has no attempts";
    if (object->via == VIA_ENV && !list_last(&request->attempts)->folder)
        return ".via is env, though its request's last attempt has no folder";
    return NULL;
}

/* The one attempt that has no path. */
static bool is_cache_miss(const struct load *load, const struct request *request, const struct attempt *attempt)
{
    bool is_searched_for =
        load->libc && request->asked != ASKED_INTERPRETER && path_name(request->name) == request->name;
    return is_searched_for && attempt->via == VIA_CACHE && attempt->outcome == OUTCOME_ABSENT && !attempt->fatal;
}

static const char *flaw_of_attempt(const struct load *load, const struct request *request,
                                   const struct attempt *attempt)
{
    if (!attempt->path && !is_cache_miss(load, request, attempt))
        return ".path is missing";
    if (!attempt->folder && attempt->via >= VIA_RPATH && attempt->via <= VIA_RUNPATH)
        return ".folder is missing, though it is of a list of folders";
    if (attempt->outcome == OUTCOME_LOADED && (attempt->fatal || request_failed(request)))
        return ".outcome is loaded, though the request failed";
    if (attempt->outcome != OUTCOME_LOADED && !attempt->detail)
        return ".detail is missing, though the attempt failed";
    if (attempt->outcome == OUTCOME_DENIED && !attempt->barrier)
        return ".barrier is missing, though access was denied";
    if (attempt->outcome == OUTCOME_SECURE_MODE && !load->secure)
        return ".outcome is secure_mode, though the load is not secure";
    if (attempt->outcome == OUTCOME_OTHER_MACHINE && !load->machine)
        return ".outcome is other_machine, though the load has no machine";
    return NULL;
}

/* Before a loader runs, only a script's interpreter can fail with no path to try: it is not on PATH. */
static bool needs_attempts(const struct load *load, const struct request *request)
{
    if (request->asked == ASKED_INTERPRETER)
        return !request->requester || request->requester->is_program;
    return !load->libc && request->need != NEED_NONE;
}

static const char *flaw_of_request(struct arena *arena, const struct load *load, const struct request *request)
{
    if (request->asked == ASKED_PRELOAD && !request->purpose)
        return ".purpose is missing, though it is a preload";
    if (request_failed(request) && !request->attempts.count && needs_attempts(load, request))
        return ".attempts is missing, though it failed before a loader ran";
    for (size_t i = 0; i < request->attempts.count; i++) {
        const char *flaw = flaw_of_attempt(load, request, request->attempts.items[i]);
        if (flaw)
            return str_format(arena, ".attempts[%zu]%s", i, flaw);
    }
    return NULL;
}

static bool is_whole_for_windows(const struct load *load, const struct unbound *unbound)
{
    const char *dll = unbound->provider ? unbound->provider->soname : NULL;
    if (unbound->kind == UNBOUND_OLD_RUNTIME)
        return load->is_windows && unbound->version && str_eq(dll, "msvcp140.dll");
    return !load->is_windows || (dll && unbound->symbol);
}

const char *flaw_of_load(struct arena *arena, const struct load *load)
{
    if (!load->target && load->requests.count)
        return ".target is missing";
    if (!load->libc && load->unbound.count)
        return ".libc is missing, though symbols were bound";
    if (!load->machine && load->libc)
        return ".machine is missing, though a loader ran";
    if (!load->program && load->own_loader)
        return ".program is missing, though there is an own_loader for it";
    EACH (unbound, &load->unbound)
        if (!is_whole_for_windows(load, unbound))
            return ".unbound has an entry without its DLL, or without what that lacks";
    for (size_t i = 0; i < load->objects.count; i++) {
        const char *flaw = flaw_of_object(load, load->objects.items[i]);
        if (flaw)
            return str_format(arena, ".objects[%zu]%s", i, flaw);
    }
    for (size_t i = 0; i < load->requests.count; i++) {
        const char *flaw = flaw_of_request(arena, load, load->requests.items[i]);
        if (flaw)
            return str_format(arena, ".requests[%zu]%s", i, flaw);
    }
    return NULL;
}
