#include "report/report.h"
#include "web/web.h"

void add_shown(struct arena *arena, struct json *object, const char *key, const char *text)
{
    json_add_text(arena, object, key, text ? report_shown(arena, text) : NULL);
}

struct json *answer_problem(struct arena *arena, const char *field, const char *problem)
{
    struct json *answer = json_new(arena, JSON_OBJECT);
    add_shown(arena, answer, "problem", problem);
    json_add_text(arena, answer, "field", field);
    return answer;
}
