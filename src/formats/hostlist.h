/* Slurm's list of nodes, as in SLURM_STEP_NODELIST: "login,node[01-03,07]". */
#pragma once

#include "base/str.h"

/* The names in their order. None if the text is no such list, or has more than `most` of them. */
string_list hostlist_expand(struct arena *arena, const char *text, size_t most);
