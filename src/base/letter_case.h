/* Text in any letter case and script, compared as Windows compares the names of files and variables. */
#pragma once

#include "base/str.h"

#include <stdint.h>

/* In small letters: a key for a map. */
const char *case_fold(struct arena *arena, const char *text);
/* The first character as a small letter. Moves the text past it. */
uint32_t case_next(const char **text);

/* As str_after, str_eq and str_ends. */
const char *case_after(const char *text, const char *prefix);
bool case_eq(const char *text, const char *other);
bool case_ends(const char *text, const char *suffix);
