/* The start of a zstd frame. The Makefile picks unzstd_libzstd.c where the system's library links, and otherwise
 * unzstd_none.c. */
#pragma once

#include "base/bytes.h"

bool unzstd_is_available(void);
/* Unpacks the frame in this range of the file until `out` is full. Gives no bytes if the frame is damaged. */
struct bytes unzstd_start(struct byte_source *source, uint64_t offset, uint64_t size, uint8_t *out, size_t room);
