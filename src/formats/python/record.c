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

/* These files are JSON of many megabytes, so they are parsed only when a file is damaged. */
bool conda_record_lists(struct arena *arena, struct bytes file, const char *path)
{
    return bytes_find(file, str_format(arena, "\"%s\"", path)).size > 0;
}

struct conda_record conda_record_parse(struct arena *arena, struct bytes file)
{
    const struct json *top = json_parse(arena, str_copy(arena, (const char *)file.data, file.size));
    const struct json *rows = json_member(json_member(top, "paths_data", JSON_OBJECT), "paths", JSON_ARRAY);
    struct conda_record record = {.source = json_member_string(top, "extracted_package_dir")};
    for (size_t i = 0; rows && i < rows->members.count; i++) {
        const struct json *row = rows->members.items[i];
        const struct json *size = json_member(row, "size_in_bytes", JSON_NUMBER);
        const char *path = json_member_string(row, "_path");
        const char *installed = json_member_string(row, "sha256_in_prefix");
        if (size && path)
            map_put(arena, &record.files, path,
                    NEW(arena, struct conda_file, .size = strtoull(size->text, NULL, 10),
                        .is_rewritten = installed && !str_eq(installed, json_member_string(row, "sha256"))));
    }
    return record;
}
