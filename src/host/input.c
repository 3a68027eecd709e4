/* Reading what the user gives us: a file of our own, a pipe or standard input. */
#include "host/own.h"
#include "host/stream.h"
#include "host/system.h"

#include <errno.h>
#include <stdlib.h>

enum { PIECE = 64 << 10 };

static const size_t MOST_SIZE = (size_t)1 << 31;

static uint64_t size_of(const char *path)
{
    return (path ? system_identify(path) : system_identify_stream(STANDARD_INPUT)).size;
}

static int finish(const char *path, int descriptor, int result)
{
    if (path)
        system_close(descriptor);
    return result;
}

int system_read_to_end(int descriptor, struct buffer *out)
{
    char block[8192];
    for (ptrdiff_t got = 0; out->length <= MOST_TEXT; buffer_add_bytes(out, block, (size_t)got)) {
        got = system_read(descriptor, block, sizeof block);
        if (got <= 0)
            return (int)got;
    }
    return -EFBIG;
}

int host_read_input(struct arena *arena, const char *path, struct bytes *contents)
{
    int descriptor = system_open_input(path);
    if (descriptor < 0)
        return descriptor;
    struct buffer out = buffer_new(arena);
    int result = size_of(path) > MOST_TEXT ? -EFBIG : system_read_to_end(descriptor, &out);
    *contents = (struct bytes){.data = (const uint8_t *)out.text, .size = out.length};
    return finish(path, descriptor, result);
}

int host_stream_input(const char *path, take_piece *take, void *context)
{
    int descriptor = system_open_input(path);
    if (descriptor < 0)
        return descriptor;
    char piece[PIECE];
    ptrdiff_t size = 0;
    do
        size = system_read(descriptor, piece, sizeof piece);
    while (size > 0 && take(context, piece, (size_t)size));
    return finish(path, descriptor, size < 0 ? (int)size : 0);
}

/* Not in the arena, which would keep every old buffer as this one grows. */
static int read_all(int descriptor, bool (*is_wanted)(struct bytes start), struct bytes *contents)
{
    for (size_t capacity = 0;;) {
        if (contents->size == capacity) {
            if (!is_wanted(*contents))
                return 0;
            capacity = capacity ? 2 * capacity : PIECE;
            uint8_t *grown = capacity <= MOST_SIZE ? realloc((void *)contents->data, capacity) : NULL;
            if (!grown)
                return capacity <= MOST_SIZE ? -ENOMEM : -EFBIG;
            contents->data = grown;
        }
        ptrdiff_t got = system_read(descriptor, (uint8_t *)contents->data + contents->size, capacity - contents->size);
        if (got <= 0)
            return (int)got;
        contents->size += (size_t)got;
    }
}

int own_read_stream(const char *path, bool (*is_wanted)(struct bytes start), struct bytes *contents)
{
    *contents = (struct bytes){0};
    int descriptor = system_open_input(path);
    if (descriptor < 0)
        return descriptor;
    return finish(path, descriptor, size_of(path) >= MOST_SIZE ? -EFBIG : read_all(descriptor, is_wanted, contents));
}

void own_free_stream(struct bytes contents)
{
    free((void *)contents.data);
}
