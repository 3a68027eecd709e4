#include "base/escape.h"
#include "base/path.h"
#include "report/style.h"

enum { MOST_DEPTH = 100 };

static const char *failure_of(const struct request *request)
{
    const struct attempt *refusal = request_refusal(request);
    const struct attempt *foreign = request_attempt(request, OUTCOME_OTHER_MACHINE);
    if (!refusal && foreign && path_is_windows(foreign->path)) /* Windows reports that file, and Linux skips it */
        refusal = foreign;
    if (refusal)
        return refusal->detail;
    return request->need > NEED_GPU ? "not found (optional)" : "not found";
}

static void add_node(const struct report *report, struct buffer *out, const struct request *request)
{
    struct arena *arena = report->arena;
    const struct object *object = request->object;
    const char *how = request->asked == ASKED_DLOPEN    ? "dlopen, "
                      : request->asked == ASKED_DELAYED ? "delay load, "
                                                        : "";
    buffer_add(out, escape_for_terminal(arena, request->name));
    if (object && !str_eq(object->path, request->name))
        buffer_format(out, " => %s", escape_for_terminal(arena, object->tidy_path));
    if (object && (request->requester || object->via != VIA_TARGET))
        buffer_format(out, " %s", styled(report, STYLE_FAINT, str_format(arena, "[%s%s]", how, via_name(object->via))));
    if (request->assumed)
        buffer_format(out, " %s", styled(report, STYLE_FAINT, "[assumed]"));
    if (request_failed(request))
        buffer_format(out, " %s",
                      styled(report, request->need > NEED_GPU ? STYLE_WARNING : STYLE_ERROR, failure_of(request)));
    buffer_add_char(out, '\n');
}

/* Each file is shown once, below the object that loads it first. */
static void add_children(const struct report *report, struct buffer *out, const struct object *parent,
                         const char *indent, int depth)
{
    request_list shown = {0};
    EACH (request, &parent->requests)
        if (!request->reused)
            list_add(report->arena, &shown, request);
    EACH (request, &shown) {
        bool last = request == list_last(&shown);
        buffer_add(out, indent);
        buffer_add(out, last ? "└── " : "├── ");
        add_node(report, out, request);
        const char *deeper =
            depth < MOST_DEPTH ? str_format(report->arena, "%s%s", indent, last ? "    " : "│   ") : indent;
        if (request->object)
            add_children(report, out, request->object, deeper, depth + 1);
    }
}

void report_tree(const struct report *report, struct buffer *out)
{
    EACH (target, &report->facts->targets) {
        EACH (request, &target->load->requests) {
            if (request->requester || (request->reused && request != target->load->target))
                continue;
            add_node(report, out, request);
            if (request->object && !request->reused)
                add_children(report, out, request->object, "", 0);
        }
        if (target->framework && !report->facts->gpu.matters)
            buffer_add(out, "(the CUDA libraries that it opens later are left to `whyload check`)\n");
        if (target->load->is_static)
            buffer_add(out, "(linked statically)\n");
    }
}
