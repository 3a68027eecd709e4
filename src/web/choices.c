#include "facts/tables.h"
#include "packages/releases.h"
#include "web/web.h"

struct json *answer_choices(struct arena *arena)
{
    struct json *answer = json_new(arena, JSON_OBJECT);
    string_list packages = framework_modules(arena);
    string_list addons = addon_names(arena);
    list_add_all(arena, &packages, &addons);
    json_add(arena, answer, "packages", json_strings(arena, &packages));

    string_list names = {0};
    table gpus = table_load(arena, TABLE_GPUS);
    EACH (gpu, &gpus)
        strings_add_once(arena, &names, row_get(gpu, "name"));
    strings_sort(&names);
    json_add(arena, answer, "gpus", json_strings(arena, &names));

    struct json *systems = json_add_array(arena, answer, "systems");
    os_choice_list choices = os_choices(arena);
    EACH (choice, &choices) {
        struct json *item = json_add_object(arena, systems);
        json_add_text(arena, item, "word", choice->word);
        json_add_text(arena, item, "title", choice->title);
    }
    return answer;
}
