/* Text files as people save them. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

/* UTF-16 becomes UTF-8, a byte-order mark goes, and lines end in "\n". Null if the file is not text. */
const char *text_decode(struct arena *arena, struct bytes file);

/* The value of the first line that reads "key = value", without spaces and quotes; or null. */
const char *text_setting(struct arena *arena, const char *text, const char *key);
