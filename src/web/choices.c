#include "facts/tables.h"
#include "packages/releases.h"
#include "web/web.h"

/* In the forms that --gpu takes. Models with fewer digits belong to series that ROCm has dropped. */
static void add_amd_names(struct arena *arena, string_list *names)
{
    table rows = table_load(arena, TABLE_AMD_GPUS);
    EACH (row, &rows) {
        bool is_card = str_eq(row_get(row, "kind"), "card");
        string_list models = str_words(arena, row_get(row, "models"), " ");
        string_list others = str_words(arena, row_get(row, "names"), " ");
        EACH (model, &models)
            if (!is_card)
                list_add(arena, names, str_format(arena, "Radeon %s%s", model, strlen(model) == 4 ? "S" : "M"));
            else if (strlen(model) == 4)
                list_add(arena, names, str_format(arena, "Radeon RX %s", model));
        EACH (other, &others)
            if (str_starts(other, "mi"))
                list_add(arena, names, str_format(arena, "Instinct MI%s", str_after(other, "mi")));
    }
}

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
    add_amd_names(arena, &names);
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
