/* The variables that affect loading, CUDA, Python and Java. No other is ever shown or saved: they may hold secrets. */
#pragma once

#include "base/os.h"

bool variable_bears_on_loading(const char *name);
/* Whether its value is a list with colons between the entries. */
bool variable_is_list(const char *name);
/* Whether the name is nearly LD_LIBRARY_PATH. */
bool variable_is_misspelt(struct arena *arena, const char *name);

/* The entries of a list, or else the whole value as one. None for null or an empty value. */
string_list variable_entries(struct arena *arena, const char *name, const char *value);
/* The NAME=value entries that affect loading, sorted by name. */
string_list variables_of_interest(struct arena *arena, const struct os_descriptor *os, const string_list *environment);
/* The rest of an environment of Windows. */
string_list variables_of_no_interest(struct arena *arena, const string_list *environment);
