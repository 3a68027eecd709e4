/* The names in a zip file. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

/* None if it is no zip file, or is one that needs 64-bit sizes. */
string_list zip_names(struct arena *arena, struct byte_source *source);
