/* systemd's files of settings: units, their drop-ins, and system.conf. */
#pragma once

#include "base/bytes.h"
#include "base/str.h"

/* Adds the value of each line with this key, in any section. An empty value clears the list, as it does for systemd. */
void unit_file_add_values(struct arena *arena, struct bytes file, const char *key, string_list *values);
/* The NAME=value words in the values of Environment= lines, without their quotes. Escapes and specifiers stay. */
string_list unit_file_assignments(struct arena *arena, const string_list *values);
