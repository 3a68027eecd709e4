/* Changing files. Each change is atomic, and none writes into a file that exists, which may have other names.
 * Paths are absolute, with a real folder: as root, a link on the way gives ELOOP. Calls return a negative errno or 0.
 */
#pragma once

#include "base/file_state.h"
#include "base/path.h"

#define DRAFT ".whyload-draft"

/* From the disk as it is now. Below a folder that is gone there is nothing. */
int host_read_state(struct arena *arena, const char *path, struct file_state *state);
/* Only an empty folder is removed. */
int host_put_state(struct arena *arena, const char *path, const struct file_state *state);
/* Removes what a host_put_state that was killed may have left beside the path. */
int host_clear_leftover(struct arena *arena, const char *path);
int host_rename(struct arena *arena, const char *path, const char *new_name);
int host_make_folders(struct arena *arena, const char *path, unsigned mode);

static inline bool host_is_leftover(const char *path)
{
    return str_eq(path_name(path), DRAFT);
}

/* A descriptor that holds the lock until it is closed or we die. Gives -EAGAIN where it is taken and we do not wait. */
int host_lock(const char *path, bool waits);
void host_unlock(int lock);
