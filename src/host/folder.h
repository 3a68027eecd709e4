/* Folder listings, sorted by name. They ignore the overlay. */
#pragma once

#include "host/find.h"

struct listing {
    string_list names;
    string_list subfolders; /* those that are not links */
};

/* Empty if the folder cannot be read. */
const struct listing *host_list(struct host *host, const char *folder);
/* Whether a file's name matches a shell pattern: in any case, on Windows. */
bool host_name_matches(const struct host *host, const char *pattern, const char *name);
/* The paths that match a shell pattern. */
string_list host_glob(struct host *host, const char *pattern);
/* The first path that matches one of these space-separated patterns, or null. */
const char *host_first_match(struct host *host, const char *patterns);
/* A leading "~/" becomes HOME. If HOME is unset, as in an image, it becomes root's home. */
const char *host_expand_home(const struct host *host, const char *pattern);
