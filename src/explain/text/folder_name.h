/* People name projects and environments after frameworks, so such a name in a path may say nothing. */
#pragma once

#include <stdbool.h>

/* Whether this place of a normalised text is in a folder's name, and that folder is neither an installed package nor
 * part of the sources that a C++ library cites. */
bool is_in_users_folder(const char *at);
