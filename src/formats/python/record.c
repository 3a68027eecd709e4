/* RECORD is CSV with three fields: the path, a hash and the size. The last two may be empty. */
#include "formats/python/record.h"

#include "base/json.h"

#include "base/map.h"

#include <stdlib.h>

enum { FIELDS = 3 };

/* Takes the quotes off in place. Returns what ended the field: a comma, a line's end or NUL. */
static char take_field(char **at)
{
    char *from = *at;
    char *to = from;
    if (*from == '"') {
        for (from++; *from && (*from != '"' || *++from == '"'); from++)
            *to++ = *from;
    }
    while (*from && *from != ',' && *from != '\r' && *from != '\n')
        *to++ = *from++;
    char end = *from;
    *to = '\0';
    *at = from + (end != '\0');
    return end;
}

static const struct record_row *take_row(struct arena *arena, char **at)
{
    const char *fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) {
        fields[i] = *at;
        if ((take_field(at) == ',') != (i + 1 < FIELDS))
            return NULL;
    }
    if (!*fields[0] || fields[2][strspn(fields[2], "0123456789")])
        return NULL;
    return NEW(arena, struct record_row, .path = fields[0], .hash = fields[1], .size = strtoull(fields[2], NULL, 10),
               .has_size = *fields[2] != '\0');
}

struct record record_read(struct arena *arena, struct bytes file)
{
    struct record record = {.is_malformed = true};
    if (!file.size)
        return record;
    char *at = str_copy(arena, (const char *)file.data, file.size);
    const char *end = at + file.size;
    for (at += strspn(at, "\r\n"); *at; at += strspn(at, "\r\n")) {
        const struct record_row *row = take_row(arena, &at);
        if (!row)
            return record;
        list_add(arena, &record.rows, row);
    }
    record.is_malformed = at != end || !record.rows.count;
    return record;
}

string_list record_tops(struct arena *arena, struct bytes file)
{
    string_list tops = {0};
    struct map seen = {0};
    struct bytes last = {0};
    while (file.size) {
        file = bytes_slice(file, *file.data == '"', UINT64_MAX);
        size_t length = 0;
        while (length < file.size && file.data[length] != '/' && file.data[length] != ',' && file.data[length] >= ' ')
            length++;
        if (length && (length != last.size || memcmp(last.data, file.data, length) != 0)) {
            last = bytes_slice(file, 0, length);
            char *top = str_copy(arena, (const char *)file.data, length);
            if (!map_get(&seen, top))
                list_add(arena, &tops, top);
            map_put(arena, &seen, top, top);
        }
        const uint8_t *end = file.size ? memchr(file.data, '\n', file.size) : NULL;
        file = bytes_slice(file, end ? (uint64_t)(end - file.data) + 1 : file.size, UINT64_MAX);
    }
    return tops;
}

/* These files are JSON of many megabytes, so they are searched and not parsed. */
bool conda_record_lists(struct arena *arena, struct bytes file, const char *path)
{
    return bytes_find(file, str_format(arena, "\"%s\"", path)).size > 0;
}

static const struct json *parse_conda_record(struct arena *arena, struct bytes file)
{
    return json_parse(arena, str_copy(arena, (const char *)file.data, file.size));
}

const char *conda_record_source(struct arena *arena, struct bytes file)
{
    return json_member_string(parse_conda_record(arena, file), "extracted_package_dir");
}

uint64_t conda_record_size(struct arena *arena, struct bytes file, const char *path)
{
    const struct json *record = parse_conda_record(arena, file);
    const struct json *rows = json_member(json_member(record, "paths_data", JSON_OBJECT), "paths", JSON_ARRAY);
    for (size_t i = 0; rows && i < rows->members.count; i++) {
        const struct json *size = json_member(rows->members.items[i], "size_in_bytes", JSON_NUMBER);
        if (size && str_eq(json_member_string(rows->members.items[i], "_path"), path))
            return strtoull(size->text, NULL, 10);
    }
    return 0;
}
