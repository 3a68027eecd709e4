/* Private to write.c and keep.c. Calls return a negative errno if they fail. */
#pragma once

#include "host/write.h"

#include <errno.h>
#include <sys/types.h>
#include <unistd.h>

#define CLOSED_AT_END __attribute__((cleanup(close_descriptor)))

static inline int result_of(long result)
{
    return result < 0 ? -errno : 0;
}

static inline void close_descriptor(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

int open_at(int folder, const char *name, int flags);
/* As root, opens the path one component at a time, so that no other user can insert a link between the check and the
 * write. */
int open_folder_of(struct arena *arena, const char *path);
enum state_kind state_kind_of(mode_t mode);
/* Copies ACLs and SELinux labels. They are skipped if absent, or if we may not set them. */
void copy_attributes(struct arena *arena, int from, int to);
/* Only root can change a file's owner, so a refusal is ignored. */
int give_to(int folder, const char *name, unsigned uid, unsigned gid);
int write_whole(int file, const void *bytes, size_t size);
int remove_name(int folder, const char *name);
