/* Names from files are data. These make them safe to show and to paste. */
#pragma once

#include "base/str.h"

/* The length of the character at the start of the text if a terminal would simply show it, else 0. */
size_t escape_printable_length(const char *text);
/* Control characters, direction overrides and invalid UTF-8 become visible escapes. */
const char *escape_for_terminal(struct arena *arena, const char *text);
/* One word of a shell command. */
const char *escape_for_shell(struct arena *arena, const char *word);
