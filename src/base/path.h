/* Paths as text. Nothing here looks at a file. */
#pragma once

#include "base/str.h"

/* An absolute name, or an empty folder, gives the name alone. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_name(const char *path);
/* "." for a path with no slash. */
const char *path_folder(struct arena *arena, const char *path);
const char *path_without_end_slashes(struct arena *arena, const char *path);
/* Whether the path is the folder or lies below it. */
bool path_within(const char *path, const char *folder);
/* Folds "." and ".." in an absolute path. The kernel does not: it follows links first. */
const char *path_fold(struct arena *arena, const char *path);
