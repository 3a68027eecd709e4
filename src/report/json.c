#include "base/json.h"

#include "base/map.h"
#include "report/commands.h"

enum { SCHEMA = 1 };

static struct json *fix_value(const struct report *report, const struct fix *fix)
{
    struct arena *arena = report->arena;
    struct json *entry = json_new(arena, JSON_OBJECT);
    string_list commands = commands_of_fix(report, fix);
    json_add_text(arena, entry, "summary", fix->summary);
    json_add(arena, entry, "commands", json_strings(arena, &commands));
    json_add(arena, entry, "needs_root", json_boolean(arena, fix->needs_root));
    return entry;
}

static void add_finding(const struct report *report, struct json *item, const struct finding *finding)
{
    struct arena *arena = report->arena;
    json_add_text(arena, item, "id", finding_id(finding));
    json_add_text(arena, item, "severity", severity_name(finding->severity));
    json_add_text(arena, item, "title", finding_title(arena, finding));
    json_add(arena, item, "targets", json_strings(arena, &finding->targets));
    json_add(arena, item, "libraries", json_strings(arena, &finding->libraries));
    json_add_text(arena, item, "basis", basis_name(finding->basis));
    string_list candidates = kinds_ids(arena, &finding->candidates);
    json_add(arena, item, "candidates", json_strings(arena, &candidates));
    struct json *lines = json_add_array(arena, item, "evidence");
    EACH (evidence, &finding->evidence) {
        struct json *line = json_add_object(arena, lines);
        json_add_text(arena, line, "text", str_format(arena, "%s %s", evidence_label(evidence), evidence->text));
        json_add_text(arena, line, "file", evidence->file);
        json_add(arena, line, "line",
                 evidence->line ? json_integer(arena, (long long)evidence->line) : json_string(arena, NULL));
    }
    struct json *fixes = json_add_array(arena, item, "fixes");
    EACH (fix, &finding->fixes)
        json_add(arena, fixes, NULL, fix_value(report, fix));
    json_add(arena, item, "repair", finding->repair ? fix_value(report, finding->repair) : json_string(arena, NULL));
}

static void add_file(struct arena *arena, struct json *objects, const struct target *target,
                     const struct request *request)
{
    const struct object *object = request->object;
    const struct attempt *refusal = !object && request == target->load->target ? request_refusal(request) : NULL;
    struct json *item = json_add_object(arena, objects);
    json_add_text(arena, item, "target", target->label);
    json_add_text(arena, item, "name", request->name);
    json_add_text(arena, item, "path", object ? object->path : refusal ? refusal->path : NULL);
    json_add_text(arena, item, "real_path", object ? object->real_path : NULL);
    json_add_text(arena, item, "needed_by", request->requester ? request->requester->path : NULL);
    json_add(arena, item, "dlopen", json_boolean(arena, request->asked == ASKED_DLOPEN));
    json_add_text(arena, item, "via", via_name(object ? object->via : refusal ? refusal->via : VIA_NONE));
}

/* The target, then each file once in load order, and each required name that fails, once. */
static void add_files(struct arena *arena, struct json *objects, const struct target *target)
{
    const struct load *load = target->load;
    struct map listed = {0};
    add_file(arena, objects, target, load->target);
    map_put(arena, &listed, load->target->object ? load->target->object->real_path : load->target->name, objects);
    EACH (request, &load->requests) {
        bool is_listed =
            request->object ? !request->object->unloaded : request_failed(request) && request->need != NEED_NONE;
        const char *key = request->object ? request->object->real_path : request->name;
        if (!is_listed || map_get(&listed, key))
            continue;
        map_put(arena, &listed, key, objects);
        add_file(arena, objects, target, request);
    }
}

static void add_searches(struct arena *arena, struct json *searches, const struct target *target, const char *name)
{
    EACH (request, &target->load->requests) {
        if (!request_is_for(request, name))
            continue;
        struct json *search = json_add_object(arena, searches);
        json_add_text(arena, search, "target", target->label);
        json_add_text(arena, search, "needed_by", request->requester ? request->requester->path : NULL);
        json_add_text(arena, search, "path", request->object ? request->object->path : NULL);
        struct json *tried = json_add_array(arena, search, "tried");
        EACH (attempt, &request->attempts) {
            struct json *place = json_add_object(arena, tried);
            json_add_text(arena, place, "via", via_name(attempt->via));
            json_add_text(arena, place, "path", attempt->path);
            json_add_text(arena, place, "result", attempt->detail ? attempt->detail : "loads");
        }
    }
}

struct json *report_json_value(const struct report *report, const char *why)
{
    struct arena *arena = report->arena;
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "schema", json_integer(arena, SCHEMA));
    json_add_text(arena, top, "verdict", verdict_name(report->diagnosis->verdict));
    struct json *findings = json_add_array(arena, top, "findings");
    EACH (finding, &report->diagnosis->findings)
        add_finding(report, json_add_object(arena, findings), finding);
    struct json *unknowns = json_add_array(arena, top, "unknowns");
    EACH (unknown, &report->diagnosis->unknowns) {
        struct json *item = json_add_object(arena, unknowns);
        json_add_text(arena, item, "what", unknown->what);
        json_add_text(arena, item, "command", command_line_for(report, &unknown->command));
    }
    struct json *objects = json_add_array(arena, top, "objects");
    struct json *searches = why ? json_add_array(arena, top, "searches") : NULL;
    EACH (target, &report->facts->targets) {
        add_files(arena, objects, target);
        if (why)
            add_searches(arena, searches, target, why);
    }
    return top;
}

void report_json(const struct report *report, const char *why, struct buffer *out)
{
    json_print(out, report_json_value(report, why));
}
