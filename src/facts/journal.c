#include "facts/journal.h"

#include "base/json.h"
#include "base/path.h"
#include "base/secrets.h"
#include "facts/amd_gpu.h"

/* An older whyload knows only the first format, and would undo only part of a repair that installed packages. */
enum { FORMAT_OF_FILES = 1, FORMAT_WITH_INSTALLS = 2 };

static const char digits[] = "0123456789abcdef";
static const char *const kinds[] = {
    [STATE_NOTHING] = "nothing", [STATE_FOLDER] = "folder", [STATE_LINK] = "link", [STATE_FILE] = "file"};

static const char *to_hex(struct arena *arena, struct bytes bytes)
{
    char *text = arena_alloc(arena, 2 * bytes.size + 1);
    for (size_t i = 0; i < 2 * bytes.size; i++)
        text[i] = digits[bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    return text;
}

static bool from_hex(struct arena *arena, const char *text, struct bytes *bytes)
{
    size_t length = strlen(text);
    if (length % 2 || strspn(text, digits) != length)
        return false;
    uint8_t *data = arena_alloc(arena, length / 2 + 1);
    for (size_t i = 0; i < length; i++)
        data[i / 2] = (uint8_t)(data[i / 2] << 4 | (strchr(digits, text[i]) - digits));
    *bytes = (struct bytes){.data = data, .size = length / 2};
    return true;
}

static struct json *state_to_json(struct arena *arena, const struct file_state *state)
{
    struct json *object = json_new(arena, JSON_OBJECT);
    json_add_text(arena, object, "kind", kinds[state->kind]);
    if (state->kind == STATE_NOTHING)
        return object;
    if (strlen(state_text(state)) != state->content.size)
        json_add_text(arena, object, "hex", to_hex(arena, state->content));
    else if (state->kind != STATE_FOLDER)
        json_add_text(arena, object, "text", state_text(state));
    json_add(arena, object, "mode", json_integer(arena, state->mode));
    if (state->was_seen) {
        json_add(arena, object, "uid", json_integer(arena, state->uid));
        json_add(arena, object, "gid", json_integer(arena, state->gid));
        json_add(arena, object, "seconds", json_integer(arena, state->seconds));
        json_add(arena, object, "nanoseconds", json_integer(arena, state->nanoseconds));
    }
    return object;
}

const char *journal_print(struct arena *arena, const struct journal *journal)
{
    struct json *top = json_new(arena, JSON_OBJECT);
    json_add(arena, top, "format",
             json_integer(arena, journal->installs.count ? FORMAT_WITH_INSTALLS : FORMAT_OF_FILES));
    json_add_text(arena, top, "host", journal->host);
    json_add_text(arena, top, "time", journal->time);
    string_list command = mask_words(arena, &journal->command);
    json_add(arena, top, "command", json_strings(arena, &command));
    struct json *changes = json_add(arena, top, "changes", json_new(arena, JSON_ARRAY));
    EACH (whole, &journal->changes) {
        const struct change *change = change_masked(arena, whole);
        struct json *item = json_add(arena, changes, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "path", change->path);
        json_add(arena, item, "by_ldconfig", json_boolean(arena, change->by_ldconfig));
        if (change->is_masked)
            json_add(arena, item, "masked", json_boolean(arena, true));
        json_add(arena, item, "before", state_to_json(arena, &change->before));
        json_add(arena, item, "after", state_to_json(arena, &change->after));
    }
    json_add_text(arena, top, "carrier", journal->hook);
    struct json *settings = json_add(arena, top, "settings", json_new(arena, JSON_ARRAY));
    EACH (setting, &journal->settings) {
        struct json *item = json_add(arena, settings, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "name", setting->subject);
        json_add(arena, item, "prepends", json_boolean(arena, setting->kind == ACTION_PREPEND));
        /* The next repair writes a script anew from these, but reads a kernel's from its file. */
        bool is_kernel = str_ends(journal->hook, "/kernel.json");
        string_list values = is_kernel ? mask_words(arena, &setting->values) : setting->values;
        json_add(arena, item, "values", json_strings(arena, &values));
    }
    if (journal->installs.count)
        json_add(arena, top, "installs", installs_to_json(arena, &journal->installs));
    struct buffer out = buffer_new(arena);
    json_print(&out, top);
    return out.text;
}

static bool read_state(struct arena *arena, const struct json *object, struct file_state *state)
{
    size_t kind = 0;
    while (object && kind < COUNT(kinds) && !str_eq(kinds[kind], json_member_string(object, "kind")))
        kind++;
    if (!object || kind == COUNT(kinds))
        return false;
    const char *text = json_member_string(object, "text");
    const char *hex = json_member_string(object, "hex");
    *state = state_of_text((enum state_kind)kind, text ? text : "", (unsigned)json_member_integer(object, "mode"));
    state->was_seen = json_member(object, "uid", JSON_NUMBER) != NULL;
    state->uid = (unsigned)json_member_integer(object, "uid");
    state->gid = (unsigned)json_member_integer(object, "gid");
    state->seconds = json_member_integer(object, "seconds");
    state->nanoseconds = (long)json_member_integer(object, "nanoseconds");
    return hex ? from_hex(arena, hex, &state->content) : text || kind == STATE_NOTHING || kind == STATE_FOLDER;
}

static bool read_changes(struct arena *arena, const struct json *items, change_list *changes)
{
    EACH (item, &items->members) {
        struct change *change = NEW(arena, struct change, .path = json_member_string(item, "path"),
                                    .by_ldconfig = json_member_is_true(item, "by_ldconfig"),
                                    .is_masked = json_member_is_true(item, "masked"));
        if (!change->path || !path_is_absolute(change->path) ||
            !read_state(arena, json_member(item, "before", JSON_OBJECT), &change->before) ||
            !read_state(arena, json_member(item, "after", JSON_OBJECT), &change->after))
            return false;
        list_add(arena, changes, change);
    }
    return true;
}

static bool read_settings(struct arena *arena, const struct json *items, action_list *settings)
{
    EACH (item, &items->members) {
        const char *name = json_member_string(item, "name");
        if (!name || !*name || (name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] && !amd_reads_variable(name)))
            return false;
        action_add(arena, settings, json_member_is_true(item, "prepends") ? ACTION_PREPEND : ACTION_SET, name, NULL)
            ->values = json_member_strings(arena, item, "values");
    }
    return true;
}

static bool read_body(struct arena *arena, const struct json *top, long long format, struct journal *journal)
{
    const struct json *changes = json_member(top, "changes", JSON_ARRAY);
    const struct json *settings = json_member(top, "settings", JSON_ARRAY);
    const struct json *installs = json_member(top, "installs", JSON_ARRAY);
    journal->time = json_member_string(top, "time");
    journal->command = json_member_strings(arena, top, "command");
    journal->hook = json_member_string(top, "carrier");
    return journal->time && changes && settings && read_changes(arena, changes, &journal->changes) &&
           read_settings(arena, settings, &journal->settings) &&
           (installs ? installs_from_json(arena, installs, &journal->installs) : format == FORMAT_OF_FILES);
}

void journal_parse(struct arena *arena, const char *text, struct journal *journal)
{
    const struct json *top = text ? json_parse(arena, text) : NULL;
    long long format = top ? json_member_integer(top, "format") : 0;
    struct journal whole = *journal;
    if (format > FORMAT_WITH_INSTALLS)
        journal->problem = str_format(arena, "has format %lld, which needs a newer whyload", format);
    else if (format < FORMAT_OF_FILES || !read_body(arena, top, format, &whole))
        journal->problem = text ? "is damaged" : "cannot be read as text";
    else
        *journal = whole;
}
