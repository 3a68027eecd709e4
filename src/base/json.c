#include "base/json.h"

#include <stdlib.h>

struct json *json_new(struct arena *arena, enum json_type type)
{
    return NEW(arena, struct json, .type = type);
}

struct json *json_string(struct arena *arena, const char *text)
{
    return NEW(arena, struct json, .type = text ? JSON_STRING : JSON_NULL, .text = text);
}

struct json *json_strings(struct arena *arena, const string_list *list)
{
    struct json *array = json_new(arena, JSON_ARRAY);
    EACH (text, list)
        json_add(arena, array, NULL, json_string(arena, text));
    return array;
}

struct json *json_boolean(struct arena *arena, bool value)
{
    return NEW(arena, struct json, .type = JSON_BOOLEAN, .text = value ? "true" : "false");
}

struct json *json_integer(struct arena *arena, long long value)
{
    return NEW(arena, struct json, .type = JSON_NUMBER, .text = str_format(arena, "%lld", value));
}

struct json *json_add(struct arena *arena, struct json *parent, const char *key, struct json *value)
{
    value->key = key;
    list_add(arena, &parent->members, value);
    return value;
}

const struct json *json_member(const struct json *object, const char *key, enum json_type type)
{
    if (!object)
        return NULL;
    const struct json *last = NULL;
    EACH (member, &object->members)
        if (str_eq(member->key, key))
            last = member;
    return last && last->type == type ? last : NULL;
}

const char *json_member_string(const struct json *object, const char *key)
{
    const struct json *member = json_member(object, key, JSON_STRING);
    return member ? member->text : NULL;
}

struct json *json_add_array(struct arena *arena, struct json *object, const char *key)
{
    return json_add(arena, object, key, json_new(arena, JSON_ARRAY));
}

struct json *json_add_object(struct arena *arena, struct json *array)
{
    return json_add(arena, array, NULL, json_new(arena, JSON_OBJECT));
}

void json_add_text(struct arena *arena, struct json *object, const char *key, const char *text)
{
    json_add(arena, object, key, json_string(arena, text));
}

long long json_member_integer(const struct json *object, const char *key)
{
    const struct json *number = json_member(object, key, JSON_NUMBER);
    return number ? strtoll(number->text, NULL, 10) : 0;
}

bool json_member_is_true(const struct json *object, const char *key)
{
    const struct json *flag = json_member(object, key, JSON_BOOLEAN);
    return flag && str_eq(flag->text, "true");
}

string_list json_member_strings(struct arena *arena, const struct json *object, const char *key)
{
    const struct json *array = json_member(object, key, JSON_ARRAY);
    string_list strings = {0};
    for (size_t i = 0; array && i < array->members.count; i++)
        if (array->members.items[i]->type == JSON_STRING)
            list_add(arena, &strings, array->members.items[i]->text);
    return strings;
}

void json_remove(struct json *object, const char *key)
{
    size_t kept = 0;
    EACH (member, &object->members)
        if (!str_eq(member->key, key))
            object->members.items[kept++] = member;
    object->members.count = kept;
}

bool json_equal(const struct json *a, const struct json *b)
{
    if (a->type != b->type || a->members.count != b->members.count || (a->text && !str_eq(a->text, b->text)))
        return false;
    for (size_t i = 0; i < a->members.count; i++) {
        const struct json *member = a->members.items[i];
        if ((member->key && !str_eq(member->key, b->members.items[i]->key)) || !json_equal(member, b->members.items[i]))
            return false;
    }
    return true;
}
