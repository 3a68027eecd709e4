/* Reading files and folders. */
#include "host/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Not open, which in musl makes a second call for O_CLOEXEC. */
int system_open(const char *outer_path)
{
    return openat(AT_FDCWD, outer_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

void system_close(int descriptor)
{
    close(descriptor);
}

uint64_t system_size_now(int descriptor, uint64_t size_seen)
{
    (void)descriptor;
    return size_seen;
}

size_t system_read_at(int descriptor, void *block, size_t size, uint64_t offset)
{
    ssize_t got = pread(descriptor, block, size, (off_t)offset);
    return got < 0 ? 0 : (size_t)got;
}

int system_open_input(const char *path)
{
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
    return descriptor < 0 ? -errno : descriptor;
}

ptrdiff_t system_read(int descriptor, void *block, size_t size)
{
    ssize_t got = 0;
    do
        got = read(descriptor, block, size);
    while (got < 0 && errno == EINTR);
    return got < 0 ? -errno : got;
}

unsigned system_mount_flags(int descriptor)
{
    struct statvfs status;
    if (fstatvfs(descriptor, &status) != 0)
        return 0;
    return (status.f_flag & ST_NOEXEC ? MOUNT_NOEXEC : 0U) | (status.f_flag & ST_NOSUID ? MOUNT_NOSUID : 0U);
}

bool host_has_capabilities(struct host *host, const char *real_path)
{
    return lgetxattr(host_outer_path(host, real_path), "security.capability", NULL, 0) > 0;
}

int system_list(struct host *host, const char *real_path, take_entry *take, void *context)
{
    const char *outer_path = host_outer_path(host, real_path);
    DIR *stream = opendir(outer_path);
    if (!stream)
        return errno;
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream))
        take(context, entry->d_name,
             entry->d_type == DT_DIR       ? ENTRY_FOLDER
             : entry->d_type == DT_UNKNOWN ? ENTRY_UNKNOWN
                                           : ENTRY_OTHER);
    closedir(stream);
    return 0;
}
