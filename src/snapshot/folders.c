#include "snapshot/folders.h"

#include "base/map.h"
#include "base/path.h"

#include <stdlib.h>

enum { SHORTEST = 24, LONGEST = 4096, FEWEST_USES = 3 };

struct folder {
    const char *path;
    size_t uses;
    struct json *number; /* once it is listed */
};

struct extractor {
    struct arena *arena;
    struct map folders;
    LIST(struct json *) paths;
    struct json *list;
};

static struct folder *folder_of(struct extractor *extractor, const char *path, size_t length)
{
    const char *key = str_copy(extractor->arena, path, length);
    if (!map_get(&extractor->folders, key))
        map_put(extractor->arena, &extractor->folders, key, NEW(extractor->arena, struct folder, .path = key));
    return map_get(&extractor->folders, key);
}

static struct folder *parent_of(struct extractor *extractor, const char *path)
{
    return folder_of(extractor, path, (size_t)(path_name(path) - 1 - path));
}

static void count_paths(struct extractor *extractor, struct json *value)
{
    if (value->type == JSON_STRING && path_is_absolute(value->text)) {
        list_add(extractor->arena, &extractor->paths, value);
        folder_of(extractor, value->text, strlen(value->text))->uses++;
        parent_of(extractor, value->text)->uses++;
    }
    EACH (member, &value->members)
        count_paths(extractor, member);
}

static bool is_worth_listing(const struct folder *folder)
{
    return folder->uses >= FEWEST_USES && strlen(folder->path) >= SHORTEST && strlen(folder->path) <= LONGEST;
}

static const char *number_of(struct extractor *extractor, struct folder *folder)
{
    if (!folder->number) {
        folder->number = json_integer(extractor->arena, (long long)extractor->list->members.count);
        json_add_text(extractor->arena, extractor->list, NULL, folder->path);
    }
    return folder->number->text;
}

static void shorten_path(struct extractor *extractor, struct json *value)
{
    struct arena *arena = extractor->arena;
    const char *path = value->text;
    struct folder *whole = folder_of(extractor, path, strlen(path));
    struct folder *parent = parent_of(extractor, path);
    if (is_worth_listing(whole)) {
        *value = (struct json){.type = JSON_NUMBER, .key = value->key, .text = number_of(extractor, whole)};
    } else if (is_worth_listing(parent)) {
        *value = (struct json){.type = JSON_ARRAY, .key = value->key};
        json_add(arena, value, NULL,
                 NEW(arena, struct json, .type = JSON_NUMBER, .text = number_of(extractor, parent)));
        json_add_text(arena, value, NULL, path + strlen(parent->path));
    }
}

void folders_extract(struct arena *arena, struct json *snapshot)
{
    struct extractor extractor = {.arena = arena, .list = json_new(arena, JSON_ARRAY)};
    struct json *targets = (struct json *)json_member(snapshot, "targets", JSON_ARRAY);
    if (targets)
        count_paths(&extractor, targets);
    EACH (path, &extractor.paths)
        shorten_path(&extractor, path);
    if (extractor.list->members.count)
        json_add(arena, snapshot, "folders", extractor.list);
}

static const char *numbered(const struct json *folders, const struct json *number)
{
    char *end = NULL;
    unsigned long index = number->type == JSON_NUMBER ? strtoul(number->text, &end, 10) : 0;
    const struct json *folder =
        end && !*end && folders && index < folders->members.count ? folders->members.items[index] : NULL;
    return folder && folder->type == JSON_STRING && strnlen(folder->text, LONGEST + 1) <= LONGEST ? folder->text : NULL;
}

const char *folders_expand(struct arena *arena, const struct json *folders, const struct json *value)
{
    if (value->type != JSON_ARRAY)
        return numbered(folders, value);
    const char *folder = value->members.count == 2 ? numbered(folders, value->members.items[0]) : NULL;
    if (!folder || value->members.items[1]->type != JSON_STRING)
        return NULL;
    const char *rest = value->members.items[1]->text;
    char *path = arena_alloc(arena, strlen(folder) + strlen(rest) + 1);
    stpcpy(stpcpy(path, folder), rest);
    return path;
}
