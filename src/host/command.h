/* Which program a command name stands for. */
#pragma once

#include "host/host.h"

/* Whether a word has a folder or a drive in it, so that no shell would search for it. */
bool host_names_path(const struct host *host, const char *word);
/* Searches PATH. Returns a file that is not executable only if there is no other. Null if there is none.
 * On Windows it tries PATHEXT, also on a path. cmd looks in the current folder first, and PowerShell does not. */
const char *host_which(struct host *host, const char *name);
bool host_is_shim(struct host *host, const char *path);
/* The program that a pyenv shim would start. Null if the path is no shim, or its versions lack the program. */
const char *host_behind_shim(struct host *host, const char *path);
