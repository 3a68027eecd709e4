/* The word that someone meant to type. */
#pragma once

#include "base/str.h"

/* "; did you mean X?", or an empty string. */
const char *suggestion(struct arena *arena, const char *word, const string_list *choices);
