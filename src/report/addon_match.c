#include "report/addon_match.h"

#include "base/escape.h"
#include "base/json.h"
#include "formats/python/pep440.h"
#include "packages/resolve.h"
#include "report/commands.h"

bool addon_match_suits(struct arena *arena, const struct addon_match *match, const struct addon_release *release)
{
    return !match->torch.version || pep440_fit(arena, match->torch.version, release->torch) == PEP440_FITS;
}

/* Null if there is none. */
static const char *install_line(struct arena *arena, enum shell_dialect shell, const struct addon_choice *choice)
{
    string_list command = choice->plan.count ? plan_as_plain_pip(arena, &choice->plan) : (string_list){0};
    return command.count ? command_line_in(arena, shell, &command) : NULL;
}

static const struct release_line *line_of(struct arena *arena, enum shell_dialect shell, const struct addon_pair *pair)
{
    const struct addon_choice *choice = &pair->choice;
    struct release_line *line = NEW(arena, struct release_line, .command = install_line(arena, shell, choice));
    line->release = str_format(arena, "PyTorch %s", escape_for_terminal(arena, pair->torch));
    if (!line->command)
        line->remark = "no release that whyload knows is built for it";
    else if (choice->answer == ADDON_BEYOND_TABLE)
        line->remark = "newer than whyload's tables, so pip chooses";
    else if (choice->tag)
        line->remark = str_format(arena, "or its makers' wheel with %s in its name", choice->tag);
    return line;
}

static const char *title_of(struct arena *arena, const struct addon_match *match)
{
    const struct torch_build *torch = &match->torch;
    string_list parts =
        strings_of_one(arena, torch->version ? str_format(arena, "PyTorch %s", torch->version) : "each PyTorch");
    if (torch->cuda)
        list_add(arena, &parts, str_format(arena, "CUDA %s", torch->cuda));
    list_add(arena, &parts, torch->python ? str_format(arena, "Python %s", torch->python) : "any Python");
    return str_format(arena, "%s, for %s", match->name,
                      escape_for_terminal(arena, strings_phrase(arena, &parts, parts.count)));
}

struct release_table report_addon_match_table(struct arena *arena, const struct addon_match *match)
{
    struct release_table result = {.title = title_of(arena, match), .shell = match->shell};
    if (match->named.count) {
        struct release_group *named = release_table_add(arena, &result, "The release that you named:", 14);
        EACH (release, &match->named) {
            const char *verb = addon_match_suits(arena, match, release) ? "is built for" : "needs";
            list_add(arena, &named->lines,
                     NEW(arena, struct release_line, .release = release->version,
                         .remark = str_format(arena, "%s torch%s", verb, release->torch)));
        }
    } else if (match->asked) {
        release_table_add_unlisted(arena, &result, match->asked);
    }
    struct release_group *pairs = release_table_add(arena, &result, "To install it and keep PyTorch as it is:", 22);
    EACH (pair, &match->pairs)
        list_add(arena, &pairs->lines, line_of(arena, match->shell, pair));
    return result;
}

void report_addon_match_text(const struct addon_match *match, struct buffer *out)
{
    const struct release_table result = report_addon_match_table(out->arena, match);
    release_table_text(&result, out);
}

void report_addon_match_json(const struct addon_match *match, struct buffer *out)
{
    struct arena *arena = out->arena;
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "schema", json_integer(arena, 1));
    json_add_text(arena, top, "package", match->name);
    json_add_text(arena, top, "torch", match->torch.version);
    json_add_text(arena, top, "cuda", match->torch.cuda);
    json_add_text(arena, top, "python", match->torch.python);
    struct json *named = json_add(arena, top, "named", json_new(arena, JSON_ARRAY));
    EACH (release, &match->named) {
        struct json *item = json_add(arena, named, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "version", release->version);
        json_add_text(arena, item, "torch", release->torch);
        json_add(arena, item, "works", json_boolean(arena, addon_match_suits(arena, match, release)));
    }
    struct json *pairs = json_add(arena, top, "pairs", json_new(arena, JSON_ARRAY));
    EACH (pair, &match->pairs) {
        struct json *item = json_add(arena, pairs, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "torch", pair->torch);
        json_add_text(arena, item, "version", pair->choice.version);
        json_add_text(arena, item, "tag", pair->choice.tag);
        json_add_text(arena, item, "command", install_line(arena, match->shell, &pair->choice));
    }
    json_print(out, top);
}
