#include "facts/stated.h"

#include "base/version.h"
#include "facts/tables.h"

#include <ctype.h>

/* A number below 300 is no driver's; it is most likely a CUDA version. */
const char *stated_driver(struct arena *arena, const char *text, const char **driver)
{
    if (!version_is_valid(text) || !version_at_least(text, "300") || version_at_least(text, "1000")) {
        string_list near = driver_branches_near(arena, text);
        return str_format(arena, "'%s' is not a driver version such as 535.104.05; did you mean %s?", text,
                          strings_join(arena, &near, " or "));
    }
    *driver = text;
    return NULL;
}

static const char *stated_amd_gpu(struct arena *arena, const char *text, amd_device_list *gpus)
{
    const struct amd_device *device = amd_device_from_words(arena, text);
    if (!device)
        return str_format(
            arena,
            "'%s' does not name one GPU that whyload knows; for AMD's, give the target that rocminfo shows, "
            "such as gfx1100",
            text);
    list_add(arena, gpus, device);
    return NULL;
}

const char *stated_gpu(struct arena *arena, const char *text, device_list *gpus, amd_device_list *amd_gpus)
{
    if (amd_is_named(arena, text))
        return stated_amd_gpu(arena, text, amd_gpus);
    string_list nearest = {0};
    struct device *device = device_from_words(arena, text, &nearest);
    if (!device)
        return str_format(arena,
                          "'%s' does not name one GPU that whyload knows; the nearest are %s. A compute capability "
                          "such as sm_86 always works",
                          text, strings_phrase(arena, &nearest, 8));
    list_add(arena, gpus, device);
    return NULL;
}

const char *stated_python(struct arena *arena, const char *text, struct target_platform *platform)
{
    bool is_free_threaded = str_ends(text, "t");
    const char *version = str_copy(arena, text, strlen(text) - is_free_threaded);
    if (!version_is_valid(version) || !strchr(version, '.') || !version_in_range(version, "2-4"))
        return str_format(arena, "'%s' is not a version of Python, such as 3.11", text);
    platform->is_free_threaded |= is_free_threaded;
    platform->python = version_prefix(arena, version, 2);
    return NULL;
}

const char *stated_cuda(struct arena *arena, const char *text, struct target_platform *platform)
{
    if (!version_is_valid(text) || !version_in_range(text, "8-99"))
        return str_format(arena, "'%s' is not a version of CUDA, such as 12.4", text);
    platform->cuda = version_prefix(arena, text, 2);
    return NULL;
}

/* "Ubuntu 24.04" becomes "ubuntu-24.04". */
static const char *as_word(struct arena *arena, const char *title)
{
    char *word = str_copy(arena, title, strlen(title));
    for (char *at = word; *at; at++)
        *at = (char)(*at == ' ' ? '-' : tolower((unsigned char)*at));
    return word;
}

os_choice_list os_choices(struct arena *arena)
{
    static const struct os_choice systems[] = {
        {.word = "linux", .title = "Linux", .os = {.os = OS_LINUX}},
        {.word = "windows", .title = "Windows", .os = {.os = OS_WINDOWS}},
        {.word = "wsl", .title = "WSL", .os = {.os = OS_LINUX, .is_wsl = true}},
        {.word = "macos", .title = "macOS", .os = {.os = OS_MACOS}},
    };
    os_choice_list choices = {0};
    for (size_t i = 0; i < COUNT(systems); i++)
        list_add(arena, &choices, &systems[i]);
    table rows = table_load(arena, TABLE_DISTRIBUTIONS);
    for (size_t i = rows.count; i-- > 0;) {
        const struct stated_os os = {.os = OS_LINUX,
                                     .distribution = row_get(rows.items[i], "name"),
                                     .release = row_get(rows.items[i], "release")};
        const char *title = str_format(arena, "%s %s", os.distribution, os.release);
        list_add(arena, &choices,
                 NEW(arena, struct os_choice, .word = as_word(arena, title), .title = title, .os = os));
    }
    return choices;
}

const char *stated_os(struct arena *arena, const char *text, struct stated_os *os)
{
    os_choice_list choices = os_choices(arena);
    string_list words = {0};
    EACH (choice, &choices) {
        if (str_eq(as_word(arena, text), choice->word)) {
            *os = choice->os;
            return NULL;
        }
        list_add(arena, &words, choice->word);
    }
    return str_format(arena, "'%s' is not a system that whyload knows; there are %s", text,
                      strings_phrase(arena, &words, words.count));
}
