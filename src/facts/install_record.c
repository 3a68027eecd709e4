#include "facts/install_record.h"

#include "base/path.h"

#include <ctype.h>

struct json *installs_to_json(struct arena *arena, const install_records *installs)
{
    struct json *array = json_new(arena, JSON_ARRAY);
    EACH (install, installs) {
        struct json *item = json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
        json_add_text(arena, item, "prefix", install->prefix);
        if (!install->prefix)
            json_add_text(arena, item, "database", install->database);
        json_add_text(arena, item, "kept", install->kept);
        json_add(arena, item, "left_out", json_strings(arena, &install->left_out));
        json_add(arena, item, "bytes_held", json_integer(arena, (long long)install->bytes_held));
        if (install->may_have_run)
            json_add(arena, item, "may_have_run", json_boolean(arena, true));
        struct json *packages = json_add(arena, item, "packages", json_new(arena, JSON_ARRAY));
        EACH (package, &install->packages) {
            struct json *object = json_add(arena, packages, NULL, json_new(arena, JSON_OBJECT));
            json_add_text(arena, object, "name", package->name);
            json_add_text(arena, object, "before", package->before);
            json_add_text(arena, object, "after", package->after);
            if (package->had_settings)
                json_add(arena, object, "had_settings", json_boolean(arena, true));
        }
    }
    return array;
}

/* A system package's name goes to dpkg or rpm, where it must not be taken for an option or a path. */
static bool read_packages(struct arena *arena, const struct json *array, struct install_record *install)
{
    EACH (item, &array->members) {
        const char *name = json_member_string(item, "name");
        if (!name || (!install->prefix && (!isalnum((unsigned char)*name) || strchr(name, '/'))))
            return false;
        list_add(arena, &install->packages,
                 NEW(arena, struct package_change, .name = name, .before = json_member_string(item, "before"),
                     .after = json_member_string(item, "after"),
                     .had_settings = json_member_is_true(item, "had_settings")));
    }
    return true;
}

bool installs_from_json(struct arena *arena, const struct json *array, install_records *installs)
{
    EACH (item, &array->members) {
        struct install_record *install =
            NEW(arena, struct install_record, .prefix = json_member_string(item, "prefix"),
                .kept = json_member_string(item, "kept"), .left_out = json_member_strings(arena, item, "left_out"),
                .may_have_run = json_member_is_true(item, "may_have_run"),
                .bytes_held = (uint64_t)json_member_integer(item, "bytes_held"));
        const struct json *packages = json_member(item, "packages", JSON_ARRAY);
        const char *database = json_member_string(item, "database");
        install->database = database ? database : "dpkg";
        bool is_placed = install->prefix && path_is_absolute(install->prefix) &&
                         str_starts(install->kept, KEPT_FOLDER_START) && !strpbrk(install->kept, "/\\:");
        if ((install->prefix && !is_placed) || !packages || !read_packages(arena, packages, install))
            return false;
        list_add(arena, installs, install);
    }
    return true;
}
