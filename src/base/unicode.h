/* UTF-8 and UTF-16. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* The length of the valid UTF-8 character at the start of the text, or 0. */
size_t utf8_decode(const char *text, uint32_t *code);
/* Returns how many bytes that took: four at most. */
size_t utf8_write(uint32_t code, char *out);
void utf8_encode(struct buffer *out, uint32_t code);
/* The character of a surrogate pair, or 0 if the units are not one. */
uint32_t utf16_join(uint32_t high, uint32_t low);
