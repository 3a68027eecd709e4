#include "base/escape.h"
#include "base/path.h"
#include "report/style.h"

static const char *list_name(struct arena *arena, const struct attempt *attempt)
{
    static const char *const names[] = {[VIA_RPATH] = "RPATH",
                                        [VIA_ENV] = "LD_LIBRARY_PATH",
                                        [VIA_RUNPATH] = "RUNPATH",
                                        [VIA_CACHE] = "ld.so.cache",
                                        [VIA_DEFAULT] = "default folders"};
    if (via_words(attempt->via))
        return via_words(attempt->via);
    if (attempt->via < VIA_RPATH)
        return "its own path";
    return attempt->owner ? str_format(arena, "%s of %s", names[attempt->via], path_name(attempt->owner->path))
                          : names[attempt->via];
}

static void add_attempts(const struct report *report, struct buffer *out, const struct request *request)
{
    struct arena *arena = report->arena;
    const char *previous = NULL;
    EACH (attempt, &request->attempts) {
        const char *list = list_name(arena, attempt);
        if (!str_eq(list, previous))
            buffer_format(out, "  %s\n", styled(report, STYLE_STRONG, list));
        previous = list;
        const char *result = attempt->detail ? attempt->detail : "loads";
        if (attempt->ends_list || attempt->fatal)
            result = str_format(arena, "%s; %s", result,
                                attempt->fatal ? "the loader gives up" : "the rest of this list is dropped");
        enum style style = attempt->fatal ? STYLE_ERROR : STYLE_FAINT;
        buffer_format(out, "    %s %s\n", attempt->path ? escape_for_terminal(arena, attempt->path) : "it",
                      styled(report, attempt->detail ? style : STYLE_GOOD, result));
    }
}

static void add_search(const struct report *report, struct buffer *out, const struct request *request)
{
    struct arena *arena = report->arena;
    const char *asker = "the target";
    if (request->asked == ASKED_PRELOAD)
        asker = str_format(arena, "named in %s", request->purpose);
    else if (request->requester)
        asker = str_format(arena, "%s by %s", request_verb(request), request->requester->tidy_path);
    buffer_add(out, out->length ? "\n" : "");
    add_wrapped(report, out, str_format(arena, "%s, %s", request->name, asker), 0, 2);
    add_attempts(report, out, request);
    if (request->assumed)
        buffer_add(out, facts_on_windows(report->facts) ? "  assumed present\n"
                                                        : "  assumed present, because of --driver\n");
    else if (request->reused)
        buffer_format(out, "  already loaded: %s\n", escape_for_terminal(arena, request->object->tidy_path));
    else if (!request->object && !request_refusal(request))
        buffer_format(out, "  %s\n", styled(report, STYLE_ERROR, "not found"));
}

void report_why(const struct report *report, const char *name, struct buffer *out)
{
    string_list sharers = {0};
    EACH (target, &report->facts->targets) {
        EACH (request, &target->load->requests) {
            if (!request_is_for(request, name))
                continue;
            if (request->reused && out->length && !request->attempts.count && request->requester)
                strings_add_once(report->arena, &sharers, path_name(request->requester->path));
            else
                add_search(report, out, request);
        }
    }
    if (!sharers.count)
        return;
    buffer_add_char(out, '\n');
    add_wrapped(report, out,
                str_format(report->arena, "also asked for, once it is loaded, by %s",
                           strings_phrase(report->arena, &sharers, 8)),
                0, 2);
}
