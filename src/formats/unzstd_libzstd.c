#include "formats/unzstd.h"

#include <zstd.h>

/* libzstd unpacks whole blocks, of up to 128 KB, and refuses a frame whose window is over 128 MB. */
enum { READ_SIZE = 16 << 10, MOST_INPUT = 3 * ZSTD_BLOCKSIZE_MAX };

bool unzstd_is_available(void)
{
    return true;
}

struct bytes unzstd_start(struct byte_source *source, uint64_t offset, uint64_t size, uint8_t *out, size_t room)
{
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    ZSTD_outBuffer output = {.dst = out, .size = room};
    bool is_sound = stream != NULL;
    size_t left = 1; /* zero at the end of the frame */
    size = size < MOST_INPUT ? size : MOST_INPUT;
    for (uint64_t at = 0; is_sound && left && output.pos < room;) {
        uint8_t block[READ_SIZE];
        struct bytes part = source->peek(source, offset + at, block, size - at < READ_SIZE ? size - at : READ_SIZE);
        ZSTD_inBuffer input = {.src = part.data, .size = part.size};
        left = part.size ? ZSTD_decompressStream(stream, &output, &input) : left;
        is_sound = input.pos && !ZSTD_isError(left);
        at += input.pos;
    }
    ZSTD_freeDCtx(stream);
    return is_sound || output.pos == room ? (struct bytes){.data = out, .size = output.pos} : (struct bytes){0};
}
