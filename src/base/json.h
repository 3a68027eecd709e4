/* JSON values: built in memory, parsed and printed. */
#pragma once

#include "base/buffer.h"

enum json_type { JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json {
    enum json_type type;
    const char *key;  /* set on the members of an object */
    const char *text; /* a string's value, or a number or boolean as written */
    LIST(struct json *) members;
};

struct json *json_new(struct arena *arena, enum json_type type);
/* Null gives JSON's null. */
struct json *json_string(struct arena *arena, const char *text);
struct json *json_strings(struct arena *arena, const string_list *list);
struct json *json_boolean(struct arena *arena, bool value);
struct json *json_integer(struct arena *arena, long long value);
/* Adds to an object, or with a null key to an array. Returns the value. */
struct json *json_add(struct arena *arena, struct json *parent, const char *key, struct json *value);

/* The same for a string, which may be null. */
void json_add_text(struct arena *arena, struct json *object, const char *key, const char *text);
/* These add an empty one, and return it. */
struct json *json_add_array(struct arena *arena, struct json *object, const char *key);
struct json *json_add_object(struct arena *arena, struct json *array);

/* Null if there is no such member, it has another type, or the object is null. */
const struct json *json_member(const struct json *object, const char *key, enum json_type type);
const char *json_member_string(const struct json *object, const char *key);
/* Zero, false and an empty list in those cases. Items that are not strings are left out. */
long long json_member_integer(const struct json *object, const char *key);
bool json_member_is_true(const struct json *object, const char *key);
string_list json_member_strings(struct arena *arena, const struct json *object, const char *key);
void json_remove(struct json *object, const char *key);
/* The order of members matters. */
bool json_equal(const struct json *a, const struct json *b);

/* Null if the text is not JSON, nests deeper than 64, or has a NUL in a string. */
struct json *json_parse(struct arena *arena, const char *text);
/* The value at the start of the text, whatever follows it. *end is where it ends, or where it stops being JSON. */
struct json *json_parse_start(struct arena *arena, const char *text, const char **end);
/* Indented, and always ASCII: a stray byte is written as a lone surrogate, as Python's os.fsdecode does. */
void json_print(struct buffer *out, const struct json *value);
/* The same with no white space and no final newline. */
void json_print_compact(struct buffer *out, const struct json *value);
