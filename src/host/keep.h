/* Keeping many files, of any size, and putting them back. Paths and results are as in write.h, but nothing is flushed
 * to the disk, and no file is read into memory. */
#pragma once

#include "base/file_state.h"
#include "base/str.h"

struct room {
    uint64_t free_bytes;
    bool links_copy; /* overlayfs copies a file of the image as soon as it gets another name */
};

/* A link is not followed. What is not there has the kind STATE_NOTHING. */
int host_read_status(struct arena *arena, const char *path, struct file_status *status);
int host_read_names(struct arena *arena, const char *folder, string_list *names);
int host_read_room(const char *folder, struct room *room);
/* False too if either cannot be read. */
bool host_same_content(const char *path, const char *other);

/* Gives a file a second name. Windows refuses one that is read-only or in use. */
int host_link_file(const char *from, const char *to);
/* With its mode, owner, time and attributes. `to` must not exist. */
int host_copy_file(struct arena *arena, const char *from, const char *to);
/* Replaces `to` at once, also from another file system. */
int host_move_file(struct arena *arena, const char *from, const char *to);
/* Makes a folder or a link, which must not exist. */
int host_make_entry(struct arena *arena, const char *path, const struct file_status *status);
/* Sets the mode and the owner of a file or a folder, where they differ. */
int host_set_access(struct arena *arena, const char *path, const struct file_status *status);
/* A file, a link or an empty folder. It is no error if there is none. */
int host_remove(struct arena *arena, const char *path);
