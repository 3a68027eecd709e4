/* The program behind the web page. Standard input has a request as one line of JSON, and then the log, if there is one.
 * The answer goes to standard output as JSON. Each request gets a new instance, so nothing is kept between them. */
#include "web/web.h"

#include <stdio.h>

static struct json *read_request(struct arena *arena)
{
    struct buffer line = buffer_new(arena);
    for (int next = getchar(); next != EOF && next != '\n'; next = getchar())
        buffer_add_char(&line, (char)next);
    return json_parse(arena, line.text);
}

/* Returns null, or the mistake. */
static const char *read_field(struct arena *arena, const char *name, const char *text, struct fields *fields)
{
    list_add(arena, &fields->options, str_format(arena, "--%s", name));
    list_add(arena, &fields->options, text);
    if (str_eq(name, "driver"))
        return stated_driver(arena, text, &fields->request.driver);
    if (str_eq(name, "gpu"))
        return stated_gpu(arena, text, &fields->request.gpus, &fields->request.amd_gpus);
    if (str_eq(name, "os"))
        return stated_os(arena, text, &fields->request.os);
    return (str_eq(name, "cuda") ? stated_cuda : stated_python)(arena, text, &fields->platform);
}

static struct json *answer(struct arena *arena, const struct json *request)
{
    static const char *const names[] = {"driver", "gpu", "os", "python-version", "cuda"};
    struct fields fields = {0};
    for (size_t i = 0; i < COUNT(names); i++) {
        string_list texts = json_member_strings(arena, json_member(request, "fields", JSON_OBJECT), names[i]);
        EACH (text, &texts) {
            const char *mistake = read_field(arena, names[i], text, &fields);
            if (mistake)
                return answer_problem(arena, names[i], mistake);
        }
    }
    const char *command = json_member_string(request, "command");
    if (str_eq(command, "explain"))
        return answer_explain(arena, request, &fields);
    if (str_eq(command, "match"))
        return answer_match(arena, request, &fields);
    if (str_eq(command, "choices"))
        return answer_choices(arena);
    return answer_problem(arena, NULL, "what was typed has a character that whyload cannot read");
}

int main(void)
{
    struct arena arena = {0};
    struct buffer out = buffer_new(&arena);
    json_print_compact(&out, answer(&arena, read_request(&arena)));
    int failed = fputs(out.text, stdout) < 0 || fflush(stdout);
    arena_free(&arena);
    return failed;
}
