#include "host/output.h"

#include "host/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

static int watch = -1;

static struct file_identity identity_of(const struct stat *status)
{
    return (struct file_identity){.exists = true,
                                  .is_regular = S_ISREG(status->st_mode),
                                  .device = status->st_dev,
                                  .inode = status->st_ino,
                                  .size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0};
}

struct file_identity system_identify(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? identity_of(&status) : (struct file_identity){0};
}

struct file_identity system_identify_stream(enum standard_stream stream)
{
    struct stat status;
    return fstat((int)stream, &status) == 0 ? identity_of(&status) : (struct file_identity){0};
}

bool system_real_name_ends(const char *path, const char *suffix)
{
    char real[PATH_MAX];
    return str_ends(realpath(path, real), suffix);
}

void system_watch_opens(const char *path)
{
    watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watch >= 0)
        (void)inotify_add_watch(watch, path, IN_OPEN | IN_ONESHOT);
}

bool system_may_have_been_opened(void)
{
    if (watch < 0)
        return false;
    struct inotify_event event;
    bool was_opened = read(watch, &event, sizeof event) > 0 && (event.mask & IN_OPEN);
    close(watch);
    return was_opened;
}

static int write_all(int descriptor, const char *text)
{
    for (size_t left = strlen(text); left;) {
        ssize_t written = write(descriptor, text, left);
        if (written < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return -errno;
        text += written < 0 ? 0 : written;
        left -= written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

int output_write_to(enum standard_stream stream, const char *text)
{
    return write_all((int)stream, text);
}

int system_open_output(const char *path, bool appends)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : O_TRUNC), 0666);
    return file < 0 ? -errno : file;
}

int system_write_and_close(int descriptor, const char *text)
{
    int result = write_all(descriptor, text);
    return close(descriptor) != 0 && !result ? -errno : result;
}
