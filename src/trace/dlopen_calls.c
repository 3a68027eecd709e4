#include "trace/dlopen_calls.h"

#include "base/path.h"
#include "collect/python/interpreter.h"
#include "facts/soname.h"

struct reader {
    struct catalog *catalog;
    struct host *host;
    struct seen_loads *loads;
    struct map awaited; /* the names that a loaded file needs, or that are to be preloaded */
};

static void await_words(struct reader *reader, const char *text)
{
    string_list names = str_words(reader->host->arena, text, " \t\n:");
    EACH (name, &names)
        map_put(reader->host->arena, &reader->awaited, path_name(name), reader);
}

static void await_needs(struct reader *reader, const struct image *image)
{
    if (!image)
        return;
    EACH (dependency, &image->elf->dependencies)
        map_put(reader->host->arena, &reader->awaited, path_name(dependency->name), reader);
}

/* musl does not show what it was asked for. A search by name starts in a folder of the search path. */
static const char *name_given(const struct reader *reader, const struct seen_search *search)
{
    struct arena *arena = reader->host->arena;
    if (search->dlopen_name)
        return search->dlopen_name;
    const char *path = search->tried.items[0];
    string_list folders = str_words(arena, host_getenv(reader->host, "LD_LIBRARY_PATH"), ":");
    bool is_search = search->tried.count > 1 ||
                     (folders.count && str_eq(path, str_format(arena, "%s/%s", folders.items[0], search->name)));
    return is_search ? search->name : path;
}

static bool is_dependency(struct reader *reader, const struct seen_search *search)
{
    bool is_awaited = map_get(&reader->awaited, search->name);
    bool is_last_of_call = reader->loads->calls.count && list_last(&reader->loads->calls)->lost;
    bool shows_calls = reader->loads->calls.count && list_last(&reader->loads->calls)->first->dlopen_name;
    return !search->dlopen_name && (shows_calls || (is_awaited && !is_last_of_call));
}

static void read_search(struct reader *reader, const struct seen_search *search, size_t index)
{
    struct arena *arena = reader->host->arena;
    struct seen_loads *loads = reader->loads;
    if (!is_dependency(reader, search)) {
        list_add(arena, &loads->calls, NEW(arena, struct seen_call, .first = search));
        list_add(arena, &list_last(&loads->calls)->names, name_given(reader, search));
    }
    if (search->address)
        await_needs(reader, catalog_sound_image(reader->catalog, reader->host, seen_path(arena, search)));
    if (!loads->calls.count) {
        loads->lost_at_start = search->address ? loads->lost_at_start : search;
        return;
    }
    struct seen_call *call = list_last(&loads->calls);
    call->end = index + 1;
    /* A file that is loaded already is opened and not mapped, and a dependency may be optional. */
    if (!search->address && (search == call->first || call->first->was_unmapped))
        call->lost = search;
    call->may_have_failed = call->lost || call->first->was_unmapped;
}

static bool fail_alike(const struct seen_call *a, const struct seen_call *b)
{
    return a->lost && b->lost && a->first->caller == b->first->caller;
}

/* libhidapi-libusb.so and hidapi.dll do. */
static bool share_first_word(const char *a, const char *b)
{
    a = str_starts(a, "lib") ? a + strlen("lib") : a;
    b = str_starts(b, "lib") ? b + strlen("lib") : b;
    size_t length = strcspn(a, "-_.");
    return length == strcspn(b, "-_.") && strncmp(a, b, length) == 0;
}

/* libx-a.so and libx-b.so may be two needs. With a name for another system among them, they are a list of candidates.
 * Gives the number of calls in such a list that starts here, or zero. */
static size_t count_candidates(const struct seen_loads *loads, size_t from)
{
    enum { MOST_CANDIDATES = 32 };
    const struct seen_call *first = loads->calls.items[from];
    bool has_foreign = false;
    size_t count = 0;
    for (; count < MOST_CANDIDATES && from + count < loads->calls.count; count++) {
        const struct seen_call *call = loads->calls.items[from + count];
        if (!fail_alike(first, call) || !share_first_word(first->first->name, call->first->name))
            break;
        has_foreign |= soname_is_foreign(call->first->name);
    }
    return has_foreign ? count : 0;
}

static bool is_next_choice(const struct seen_call *earlier, const struct seen_call *call)
{
    return fail_alike(earlier, call) && (str_eq(earlier->first->name, call->first->name) ||
                                         soname_same_family(earlier->first->name, call->first->name));
}

/* libx.so.2, libx.so.1 and ./libx.so, tried in turn, are one need. A name is more useful than a path, so it goes
 * first. */
static void join_choices(struct arena *arena, struct seen_loads *loads)
{
    size_t kept = 0;
    size_t list_end = 0;
    for (size_t i = 0; i < loads->calls.count; i++) {
        struct seen_call *call = loads->calls.items[i];
        struct seen_call *earlier = kept ? loads->calls.items[kept - 1] : NULL;
        bool is_listed = i < list_end;
        list_end = is_listed ? list_end : i + count_candidates(loads, i);
        if (!earlier || !(is_listed || is_next_choice(earlier, call))) {
            loads->calls.items[kept++] = call;
            continue;
        }
        const char *name = call->names.items[0];
        bool tells_more =
            !earlier->first->has_opened &&
            (call->first->has_opened || (!soname_is_plausible(earlier->first->name) && soname_is_plausible(name)) ||
             (str_has(earlier->names.items[0], "/") && !str_has(name, "/")));
        struct seen_call *lead = tells_more ? call : earlier;
        EACH (other, tells_more ? &earlier->names : &call->names)
            strings_add_once(arena, &lead->names, other);
        lead->end = call->end;
        loads->calls.items[kept - 1] = lead;
    }
    loads->calls.count = kept;
}

struct seen_loads *seen_loads_read(struct catalog *catalog, struct host *host, const struct traced *traced)
{
    struct reader reader = {
        .catalog = catalog, .host = host, .loads = NEW(host->arena, struct seen_loads, .traced = traced)};
    struct image *program = catalog_sound_image(catalog, host, traced->launch.program);
    await_needs(&reader, program);
    await_words(&reader, host_getenv(host, "LD_PRELOAD"));
    await_words(&reader, host_getenv(host, "LD_AUDIT"));
    await_words(&reader, host_read_text(host, "/etc/ld.so.preload"));
    for (size_t i = 0; i < traced->searches.count; i++)
        read_search(&reader, traced->searches.items[i], i);
    join_choices(host->arena, reader.loads);
    reader.loads->is_python = program && reader.loads->calls.count && python_is_interpreter(catalog, program);
    seen_loads_blame(reader.loads);
    return reader.loads;
}

static bool uses_gpu(const struct traced *traced)
{
    EACH (search, &traced->searches)
        if (str_eq(search->name, "libcuda.so.1") || str_starts(search->name, "libhsa-runtime64") ||
            str_starts(search->name, "libamdhip64"))
            return true;
    return false;
}

bool seen_loads_are_suspect(const struct seen_loads *loads)
{
    const struct traced *traced = loads->traced;
    EACH (call, &loads->calls)
        if (call->may_have_failed && call->need != NEED_NONE)
            return true;
    bool met_cut_file = traced->status.crash == CRASH_BUS_ERROR;
    return (loads->lost_at_start && !traced->forked_from) ||
           (traced_failed(traced) && (traced->lines.count || met_cut_file || uses_gpu(traced)));
}

bool seen_call_is_libcs(const struct seen_call *call)
{
    const char *caller = call->first->caller ? call->first->caller->name : NULL;
    return str_starts(caller, "libc.so") || str_starts(caller, "libpthread.so");
}
