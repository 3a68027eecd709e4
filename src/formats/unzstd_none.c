#include "formats/unzstd.h"

bool unzstd_is_available(void)
{
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the other file of the pair writes there */
struct bytes unzstd_start(struct byte_source *source, uint64_t offset, uint64_t size, uint8_t *out, size_t room)
{
    (void)source, (void)offset, (void)size, (void)out, (void)room;
    return (struct bytes){0};
}
