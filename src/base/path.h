/* Paths as text. Nothing here looks at a file.
 *
 * A path shows its own style. One that starts with a drive ("C:\" or "C:/") or with two backslashes is Windows': it may
 * have either slash, and its letter case does not count. Any other, a relative one too, is read as Linux reads it. */
#pragma once

#include "base/str.h"

bool path_is_windows(const char *path);
bool path_is_absolute(const char *path);
/* "/", "C:\" or "\\server\share": a path that is its own folder. */
bool path_is_root(const char *path);

/* An absolute name, or an empty folder, gives the name alone. In a Windows folder the result has backslashes, and a
 * name that starts with a slash starts at that folder's drive. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_name(const char *path);
/* "." for a path with no slash. */
const char *path_folder(struct arena *arena, const char *path);
const char *path_without_end_slashes(struct arena *arena, const char *path);
const char *path_with_backslashes(struct arena *arena, const char *path);
/* A Windows path with forward slashes, to look for parts in it. Any other stays as it is. */
const char *path_with_slashes(struct arena *arena, const char *path);

/* In these, null matches nothing. */
bool path_equal(const char *path, const char *other);
/* Whether the path is the folder or lies below it. */
bool path_within(const char *path, const char *folder);
/* What follows the folder and its slash: empty for the folder itself, and null for a path outside it. */
const char *path_below(const char *path, const char *folder);
bool paths_have(const string_list *paths, const char *path);

/* The same text for all paths that are equal, for use in a map. */
const char *path_key(struct arena *arena, const char *path);
/* Folds "." and ".." in an absolute path. Linux does not: it follows links first. Windows does, and also drops the dots
 * and spaces at the path's end. Its paths lose a "\\?\" too. */
const char *path_fold(struct arena *arena, const char *path);
/* The "C:\" or "\\server\share" of a Windows path, or "/". */
const char *path_root(struct arena *arena, const char *path);
