/* Untrusted bytes, read with bounds checks. */
#pragma once

#include "base/libc.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* They are in memory. An offset or a size that comes from a file has 64 bits until it is known to lie within them. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

/* A file as a parser sees it. Its callbacks return fewer bytes, or none, where the file ends or cannot be read. */
struct byte_source {
    uint64_t size;
    struct bytes (*read)(struct byte_source *source, uint64_t offset, uint64_t size);
    struct bytes (*map)(struct byte_source *source, uint64_t offset, uint64_t size); /* for data that is only probed */
    struct bytes (*peek)(struct byte_source *source, uint64_t offset, uint8_t *block, size_t size); /* keeps nothing */
};

static inline struct bytes bytes_of_whole(struct byte_source *source)
{
    return source->map(source, 0, source->size);
}

static inline bool bytes_hold(struct bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* The part of the range that lies within the bytes. */
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size)
        return (struct bytes){0};
    size_t rest = bytes.size - (size_t)offset;
    return (struct bytes){.data = bytes.data + offset, .size = size < rest ? (size_t)size : rest};
}

/* A little-endian number of up to 8 bytes; zero if it is out of range. */
static inline uint64_t bytes_number(struct bytes bytes, uint64_t offset, size_t width)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "whyload runs on little-endian machines");
    uint64_t number = 0;
    if (!bytes.data || !bytes_hold(bytes, offset, width))
        return 0;
    if (width == 8) /* a known width needs no call */
        memcpy(&number, bytes.data + offset, 8);
    else
        memcpy(&number, bytes.data + offset, width);
    return number;
}

static inline uint16_t bytes_u16(struct bytes bytes, uint64_t offset)
{
    return (uint16_t)bytes_number(bytes, offset, 2);
}

static inline uint32_t bytes_u32(struct bytes bytes, uint64_t offset)
{
    return (uint32_t)bytes_number(bytes, offset, 4);
}

/* The string at this offset, or null if it does not end within the bytes. */
static inline const char *bytes_string(struct bytes bytes, uint64_t offset)
{
    if (offset >= bytes.size || !memchr(bytes.data + offset, 0, bytes.size - (size_t)offset))
        return NULL;
    return (const char *)bytes.data + offset;
}

static inline bool bytes_start_with(struct bytes bytes, const char *text)
{
    return bytes.data && bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

/* The bytes from the first place that holds the text, or none. */
struct bytes bytes_find(struct bytes bytes, const char *text);
size_t bytes_count(struct bytes bytes, uint8_t value);
