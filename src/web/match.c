#include "match/match.h"
#include "facts/gpu_vendor.h"
#include "web/web.h"

static struct json *answer_of(struct arena *arena, enum verdict verdict, const struct release_table *releases)
{
    struct json *answer = json_new(arena, JSON_OBJECT);
    json_add_text(arena, answer, "verdict", verdict_name(verdict));
    add_shown(arena, answer, "title", releases->title);
    struct json *groups = json_add_array(arena, answer, "groups");
    EACH (group, &releases->groups) {
        struct json *item = json_add_object(arena, groups);
        add_shown(arena, item, "heading", group->heading);
        struct json *lines = json_add_array(arena, item, "lines");
        EACH (line, &group->lines) {
            struct json *cells = json_add_object(arena, lines);
            add_shown(arena, cells, "release", line->release);
            add_shown(arena, cells, "build", line->build);
            add_shown(arena, cells, "command", line->command);
            add_shown(arena, cells, "remark", line->remark);
        }
    }
    return answer;
}

static struct json *match_addon(struct arena *arena, const struct release_query *query, const char *torch,
                                const struct fields *fields)
{
    struct addon_match match = {.torch = {.cuda = fields->platform.cuda, .python = fields->platform.python}};
    const char *problem = addon_match_begin(arena, query, torch, &match);
    if (problem)
        return answer_problem(arena, query->unread ? "package" : "torch", problem);
    const struct gpu gpu = analyse_assumed_gpu(&fields->request);
    match.vendor = gpu_vendor_here(&gpu);
    addon_match_assume_os(&fields->request.os, &match);
    enum verdict verdict = addon_match_finish(arena, query, &match);
    const struct release_table releases = report_addon_match_table(arena, &match);
    return answer_of(arena, verdict, &releases);
}

static struct json *match_framework(struct arena *arena, const struct release_query *query, bool lists_all,
                                    const struct fields *fields)
{
    struct release_match match = {.platform = fields->platform, .lists_all = lists_all};
    const char *problem = match_begin(arena, query, NULL, &match);
    if (problem)
        return answer_problem(arena, "package", problem);
    match.platform.driver = driver_of_version(arena, fields->request.driver, false);
    const struct gpu gpu = analyse_assumed_gpu(&fields->request);
    match.platform.devices = gpu.devices;
    match.platform.amd_devices = gpu.amd.devices;
    match.platform.vendor = gpu_vendor_here(&gpu);
    if (match.platform.cuda)
        match.platform.toolkits = strings_of_one(arena, match.platform.cuda);
    match_assume_os(arena, &fields->request.os, &match);
    enum verdict verdict = match_finish(arena, query, &match);
    const struct release_table releases = report_match_table(arena, &match);
    return answer_of(arena, verdict, &releases);
}

struct json *answer_match(struct arena *arena, const struct json *request, const struct fields *fields)
{
    if (match_os_mistake(&fields->request.os))
        return answer_problem(arena, "os", match_os_mistake(&fields->request.os));
    const struct release_query query = release_query_read(arena, json_member_string(request, "package"));
    bool is_addon = match_is_for_addon(arena, &query);
    struct json *answer = is_addon ? match_addon(arena, &query, json_member_string(request, "torch"), fields)
                                   : match_framework(arena, &query, json_member_is_true(request, "all"), fields);
    json_add(arena, answer, "isAddon", json_boolean(arena, is_addon));
    return answer;
}
