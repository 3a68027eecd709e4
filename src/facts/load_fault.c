#include "facts/load_fault.h"

#include "base/buffer.h"
#include "base/letter_case.h"
#include "base/map.h"

const char driver_libraries[] = "libcuda.so.1 libnvidia-ml.so.1 libnvcuvid.so.1 libnvidia-encode.so.1 "
                                "libnvidia-opticalflow.so.1 libnvidia-ptxjitcompiler.so.1 libnvoptix.so.1 ";

static const char *copy_of(struct arena *arena, const char *text)
{
    return text ? str_copy(arena, text, strlen(text)) : NULL;
}

static bool is_fault(const struct request *request)
{
    return request_failed(request) && request->need != NEED_NONE;
}

static const char *identity_of_request(struct arena *arena, const struct request *request)
{
    return str_format(arena, "%d %s", request->need,
                      case_ends(request->name, ".dll") ? case_fold(arena, request->name) : request->name);
}

static enum fault_kind kind_of(const struct unbound *unbound)
{
    if (unbound->kind != UNBOUND_SYMBOL)
        return FAULT_VERSION;
    return unbound->provider ? FAULT_SYMBOL : FAULT_LOOSE_SYMBOL;
}

/* A library that lacks versions or symbols counts as one cause, whoever needs them. */
static const char *identity_of_unbound(struct arena *arena, const struct unbound *unbound)
{
    const struct object *blamed = unbound->provider ? unbound->provider : unbound->needer;
    return str_format(arena, "%d %d %d %s", unbound->need, unbound->kind, kind_of(unbound), blamed->real_path);
}

/* The files that the loader rejected during the search. Empty if there were none. */
static const char *obstacles_of(struct arena *arena, const struct request *request)
{
    struct buffer out = buffer_new(arena);
    EACH (attempt, &request->attempts)
        if (attempt->outcome != OUTCOME_ABSENT && attempt->outcome != OUTCOME_NO_FOLDER)
            buffer_format(&out, "%d %s\n", attempt->outcome, attempt->real_path ? attempt->real_path : attempt->path);
    return out.text;
}

static struct load_fault *fault_of_request(struct arena *arena, const struct load *load, const struct request *request)
{
    const char *obstacles = obstacles_of(arena, request);
    const char *identity = identity_of_request(arena, request);
    const char *cause = *obstacles ? str_format(arena, "%d %s", request->need, obstacles)
                                   : str_format(arena, "%s %s %s", identity, load->machine ? load->machine : "",
                                                load->libc ? load->libc : "");
    return NEW(arena, struct load_fault, .kind = *obstacles ? FAULT_REFUSED : FAULT_ABSENT, .need = request->need,
               .identity = identity, .cause = cause, .library = copy_of(arena, request->name),
               .stops = request->need == NEED_START);
}

static bool stops_target(const struct load *load, const struct unbound *unbound)
{
    bool may_do_without = load_host_may_supply(load, unbound) ||
                          (unbound->kind == UNBOUND_SYMBOL && unbound->lazy && !unbound->needer->is_program);
    return unbound->need == NEED_START && unbound_is_fault(unbound) && !may_do_without;
}

static void add_unbound(struct arena *arena, load_fault_list *faults, struct map *seen, const struct load *load,
                        const struct unbound *unbound)
{
    const char *identity = identity_of_unbound(arena, unbound);
    struct load_fault *fault = map_get(seen, identity);
    if (!fault) {
        const struct object *blamed = unbound->provider ? unbound->provider : unbound->needer;
        fault = NEW(arena, struct load_fault, .kind = kind_of(unbound), .need = unbound->need, .identity = identity,
                    .cause = identity, .library = copy_of(arena, blamed->name),
                    .detail = copy_of(arena, unbound->kind == UNBOUND_SYMBOL ? unbound->symbol : unbound->version));
        map_put(arena, seen, identity, fault);
        list_add(arena, faults, fault);
    }
    if (fault->kind == FAULT_VERSION && strverscmp(unbound->version, fault->detail) > 0)
        fault->detail = copy_of(arena, unbound->version);
    fault->stops |= stops_target(load, unbound);
}

load_fault_list load_faults(struct arena *arena, const struct load *load)
{
    load_fault_list faults = {0};
    struct map seen = {0};
    EACH (request, &load->requests) {
        if (is_fault(request) && !map_get(&seen, identity_of_request(arena, request))) {
            list_add(arena, &faults, fault_of_request(arena, load, request));
            map_put(arena, &seen, list_last(&faults)->identity, list_last(&faults));
        }
    }
    EACH (unbound, &load->unbound)
        if (unbound->need != NEED_NONE)
            add_unbound(arena, &faults, &seen, load, unbound);
    EACH (unknown, &load->unknowns)
        list_add(arena, &faults,
                 NEW(arena, struct load_fault, .kind = FAULT_UNKNOWN, .need = NEED_START, .identity = "",
                     .cause = copy_of(arena, unknown->what)));
    return faults;
}

void load_fault_doubt(struct load_fault *fault, enum doubt doubt)
{
    fault->doubt = doubt;
    fault->stops = false;
}

void load_dismiss(struct arena *arena, const struct load *load, const string_list *identities)
{
    EACH (request, &load->requests)
        if (is_fault(request) && strings_have(identities, identity_of_request(arena, request)))
            ((struct request *)request)->need = NEED_NONE;
    EACH (unbound, &load->unbound)
        if (strings_have(identities, identity_of_unbound(arena, unbound)))
            ((struct unbound *)unbound)->need = NEED_NONE;
}

bool load_comes_with_driver(const char *name)
{
    const char *found = str_starts(name, "lib") ? strstr(driver_libraries, name) : NULL;
    return found && found[strlen(name)] == ' ';
}

void load_await_driver(const struct load *load)
{
    EACH (request, &load->requests)
        if (request_failed(request) && request->need == NEED_START && load_comes_with_driver(request->name))
            ((struct request *)request)->need = NEED_GPU;
}

static void spoil(struct arena *arena, const struct load *load, struct map *spoilt, const struct object *object)
{
    if (!object || map_get(spoilt, object->real_path))
        return;
    map_put(arena, spoilt, object->real_path, spoilt);
    EACH (request, &load->requests)
        if (request->object == object && request->asked == ASKED_NEEDED)
            spoil(arena, load, spoilt, request->requester);
}

string_list load_whole_files(struct arena *arena, const struct load *load)
{
    struct map spoilt = {0};
    EACH (request, &load->requests)
        if (request_failed(request) && request->asked == ASKED_NEEDED && request->need != NEED_GPU)
            spoil(arena, load, &spoilt, request->requester);
    EACH (unbound, &load->unbound)
        if (unbound_is_fault(unbound))
            spoil(arena, load, &spoilt, unbound->needer);
    string_list whole = {0};
    EACH (object, &load->objects)
        if (!object->unloaded && !map_get(&spoilt, object->real_path))
            list_add(arena, &whole, object->real_path);
    return whole;
}
