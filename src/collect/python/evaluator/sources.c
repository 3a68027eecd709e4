/* Each Python file is read and parsed once, however many imports and simulations reach it. Only a large environment
 * makes the trees so many that they are dropped from time to time. */
#include "collect/python/evaluator/evaluator.h"
#include "collect/python/evaluator/import.h"
#include "collect/python/launcher.h"
#include "formats/text.h"

enum { LARGEST_SOURCE = 16 << 20, MOST_KEPT = 48 << 20 };

static struct python_sources *sources_new(struct arena *arena, struct arena *scratch)
{
    return NEW(arena, struct python_sources, .names = py_names_new(arena), .scratch = scratch);
}

struct python_sources *sources_of(struct catalog *catalog)
{
    if (!catalog->python_sources)
        catalog->python_sources = sources_new(arena_child(catalog->arena), arena_child(catalog->arena));
    return catalog->python_sources;
}

void python_sources_trim(struct catalog *catalog)
{
    const struct python_sources *sources = catalog->python_sources;
    if (!sources || sources->names->arena->size < MOST_KEPT)
        return;
    struct arena *arena = sources->names->arena;
    struct arena *scratch = sources->scratch;
    arena_free(arena);
    arena_free(scratch);
    catalog->python_sources = sources_new(arena, scratch);
}

/* The text lasts until the next call. */
static const char *read_source(struct python_sources *sources, struct host *host, struct found found)
{
    const struct script_launcher *launcher = found.node ? script_launcher_read(host, found.real_path) : NULL;
    if (launcher)
        return text_decode(sources->scratch, launcher->script);
    int error = 0;
    struct host_file *file = host_open_found(host, found, &error);
    if (!file || file->source.size > LARGEST_SOURCE)
        return NULL;
    if (sources->block_size <= file->source.size) {
        sources->block_size = 2 * file->source.size + 1;
        sources->block = arena_alloc(sources->names->arena, sources->block_size);
    }
    uint8_t *text = sources->block;
    text[file->source.size] = '\0';
    struct bytes bytes = file->source.peek(&file->source, 0, text, file->source.size);
    if (bytes.size != file->source.size)
        return NULL;
    if (*text >= 128 || strlen((const char *)text) != bytes.size)
        return text_decode(sources->scratch, bytes);
    if (bytes_find(bytes, "\r").size)
        text_unify_line_ends((char *)text, bytes);
    return (const char *)text;
}

struct py_file *sources_file(struct python_sources *sources, struct host *host, const char *path)
{
    struct found found = host_find(host, path);
    struct py_file *file = found.node ? map_get(&sources->files, found.real_path) : NULL;
    const char *text = file || !found.node ? NULL : read_source(sources, host, found);
    if (text) {
        file = py_parse(sources->names, text);
        map_put(sources->names->arena, &sources->files, found.real_path, file);
    }
    return file;
}

const char *sources_text(struct python_sources *sources, struct host *host, const char *path)
{
    struct arena *arena = sources->names->arena;
    char *kept = map_get(&sources->texts, path);
    if (!kept) {
        const char *text = read_source(sources, host, host_find(host, path));
        kept = str_copy(arena, text ? text : "", text ? strlen(text) : 0);
        map_put(arena, &sources->texts, str_copy(arena, path, strlen(path)), kept);
    }
    return kept;
}
