#include "snapshot/folders.h"
#include "snapshot/redact.h"
#include "snapshot/schema.h"
#include "snapshot/shorten.h"

#include <stdint.h>

struct writer {
    struct arena *arena;
    const struct redaction *redaction; /* or null */
    struct map indexes;                /* of the objects and requests of the load under way, by their address */
    const struct json *own_load;       /* of the target under way, once it is written */
};

static struct json *write_record(struct writer *writer, const struct schema *schema, const void *record);

static struct json *write_text(const struct writer *writer, const char *text)
{
    return json_string(writer->arena, writer->redaction ? redact(writer->arena, writer->redaction, text) : text);
}

static void number_entries(struct writer *writer, const void *list)
{
    pointer_list entries;
    memcpy(&entries, list, sizeof entries);
    for (size_t i = 0; i < entries.count; i++)
        map_put(writer->arena, &writer->indexes, str_format(writer->arena, "%p", entries.items[i]),
                json_integer(writer->arena, (long long)i));
}

static struct json *write_index(const struct writer *writer, const void *entry)
{
    const struct json *index = map_get(&writer->indexes, str_format(writer->arena, "%p", entry));
    return index ? arena_copy(writer->arena, index, sizeof *index) : NULL;
}

static struct json *write_load(struct writer *writer, const struct load *load)
{
    writer->indexes = (struct map){0};
    number_entries(writer, &load->objects);
    number_entries(writer, &load->requests);
    struct json *saved = write_record(writer, &load_schema, load);
    shorten_load(writer->arena, load, saved);
    if (writer->own_load)
        shorten_simulation(writer->arena, writer->own_load, saved);
    else
        writer->own_load = saved;
    return saved;
}

static struct json *write_list(struct writer *writer, const struct member *member, const void *place)
{
    pointer_list list;
    memcpy(&list, place, sizeof list);
    struct json *array = json_new(writer->arena, JSON_ARRAY);
    EACH (item, &list)
        json_add(writer->arena, array, NULL,
                 member->schema ? write_record(writer, member->schema, item) : write_text(writer, item));
    return list.count ? array : NULL;
}

/* Null for a default value: null, false, zero or empty. */
static struct json *write_member(struct writer *writer, const struct member *member, const void *place)
{
    uint64_t number = 0;
    const void *pointer = NULL;
    memcpy(&number, place, member->size <= sizeof number ? member->size : 0);
    memcpy(&pointer, place, member->size == sizeof pointer ? member->size : 0);
    switch (member->kind) {
    case MEMBER_VERSION:
        return pointer ? json_string(writer->arena, pointer) : NULL;
    case MEMBER_TEXT:
        return pointer ? write_text(writer, pointer) : NULL;
    case MEMBER_FLAG:
        return number ? json_boolean(writer->arena, true) : NULL;
    case MEMBER_NUMBER:
        return number ? json_integer(writer->arena, (long long)number) : NULL;
    case MEMBER_CHOICE:
        return number || member->required ? json_string(writer->arena, member->choices[number]) : NULL;
    case MEMBER_PART: {
        struct json *part = write_record(writer, member->schema, place);
        return part->members.count ? part : NULL;
    }
    case MEMBER_POINTER:
        if (pointer && member->schema == &load_schema)
            return write_load(writer, pointer);
        return pointer ? write_record(writer, member->schema, pointer) : NULL;
    case MEMBER_TEXTS:
    case MEMBER_LIST:
        return write_list(writer, member, place);
    case MEMBER_OBJECT:
    case MEMBER_REQUEST:
        return pointer ? write_index(writer, pointer) : NULL;
    case MEMBER_LEFT_OUT:
        break;
    }
    return NULL;
}

static struct json *write_record(struct writer *writer, const struct schema *schema, const void *record)
{
    struct json *saved = json_new(writer->arena, JSON_OBJECT);
    if (schema == &target_schema)
        writer->own_load = NULL;
    for (const struct member *member = schema->members; member < schema->members + schema->count; member++) {
        struct json *value = write_member(writer, member, (const char *)record + member->offset);
        if (value)
            json_add(writer->arena, saved, member->key, value);
    }
    return saved;
}

static const char *write_whole(struct writer *writer, const struct snapshot *snapshot)
{
    struct buffer members = buffer_new(writer->arena);
    struct json *saved = write_record(writer, &snapshot_schema, snapshot);
    folders_extract(writer->arena, saved);
    json_print_compact(&members, saved);
    return str_format(writer->arena, SNAPSHOT_OPENING "\"schema\":%d,%s", SNAPSHOT_SCHEMA, members.text + 1);
}

const char *snapshot_write(struct arena *arena, const struct snapshot *snapshot)
{
    return write_whole(&(struct writer){.arena = arena}, snapshot);
}

const char *snapshot_write_redacted(struct arena *arena, const struct snapshot *snapshot, const string_list *users,
                                    const string_list *hosts)
{
    struct snapshot nameless = *snapshot;
    nameless.host = nameless.node = nameless.step_nodes = NULL;
    nameless.redacted = true;
    const char *text = snapshot_write(arena, &nameless);
    return write_whole(&(struct writer){.arena = arena, .redaction = redaction_for(arena, text, users, hosts)},
                       &nameless);
}
