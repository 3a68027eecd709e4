#include "host/write.h"

#include "base/buffer.h"
#include "base/path.h"
#include "host/output.h"
#include "host/posix/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_CONTENT = 4 << 20, MOST_ATTRIBUTE = 64 << 10 };

static const char draft[] = DRAFT;

int open_at(int folder, const char *name, int flags)
{
    int descriptor = openat(folder, name, flags | O_CLOEXEC, 0600);
    return descriptor < 0 ? -errno : descriptor;
}

static int step_down(int folder, const char *name)
{
    struct stat status;
    int next = open_at(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    if (next == -ENOTDIR && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
        next = -ELOOP;
    close(folder);
    return next;
}

int open_folder_of(struct arena *arena, const char *path)
{
    if (geteuid() != 0)
        return open_at(AT_FDCWD, path_folder(arena, path), O_PATH | O_DIRECTORY);
    int folder = open_at(AT_FDCWD, "/", O_PATH | O_DIRECTORY);
    string_list parts = str_words(arena, path_folder(arena, path), "/");
    EACH (part, &parts)
        folder = folder < 0 ? folder : step_down(folder, part);
    return folder;
}

static int read_content(struct arena *arena, int folder, const char *name, struct file_state *state)
{
    char block[PATH_MAX];
    struct buffer out = buffer_new(arena);
    CLOSED_AT_END int file = state->kind == STATE_FILE ? open_at(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (state->kind == STATE_FILE && file < 0)
        return file;
    ssize_t got = 0;
    do {
        got = file < 0 ? readlinkat(folder, name, block, sizeof block) : read(file, block, sizeof block);
        if (got < 0)
            return -errno;
        buffer_add_bytes(&out, block, (size_t)got);
    } while (file >= 0 && got && out.length <= MOST_CONTENT);
    state->content = (struct bytes){.data = (const uint8_t *)out.text, .size = out.length};
    state->kind = out.length > MOST_CONTENT ? STATE_OTHER : state->kind;
    return 0;
}

enum state_kind state_kind_of(mode_t mode)
{
    if (S_ISDIR(mode))
        return STATE_FOLDER;
    return S_ISLNK(mode) ? STATE_LINK : S_ISREG(mode) ? STATE_FILE : STATE_OTHER;
}

int host_read_state(struct arena *arena, const char *path, struct file_state *state)
{
    *state = (struct file_state){.kind = STATE_NOTHING};
    struct stat status = {0};
    CLOSED_AT_END int folder = open_folder_of(arena, path);
    int error = folder < 0 ? folder : result_of(fstatat(folder, path_name(path), &status, AT_SYMLINK_NOFOLLOW));
    if (error)
        return error == -ENOENT || error == -ENOTDIR ? 0 : error;
    output_note_read(status.st_dev, status.st_ino);
    *state = (struct file_state){.kind = state_kind_of(status.st_mode),
                                 .mode = status.st_mode & 07777,
                                 .was_seen = true,
                                 .uid = status.st_uid,
                                 .gid = status.st_gid,
                                 .seconds = status.st_mtim.tv_sec,
                                 .nanoseconds = status.st_mtim.tv_nsec};
    bool has_content = state->kind == STATE_FILE || state->kind == STATE_LINK;
    return has_content ? read_content(arena, folder, path_name(path), state) : 0;
}

void copy_attributes(struct arena *arena, int from, int to)
{
    if (from < 0 || flistxattr(from, NULL, 0) <= 0)
        return;
    char *names = malloc((size_t)2 * MOST_ATTRIBUTE);
    if (!names)
        arena_run_out(arena);
    char *value = names + MOST_ATTRIBUTE;
    ssize_t length = flistxattr(from, names, MOST_ATTRIBUTE);
    for (const char *each = names; each - names < length; each += strlen(each) + 1) {
        ssize_t size = fgetxattr(from, each, value, MOST_ATTRIBUTE);
        if (size >= 0)
            (void)fsetxattr(to, each, value, (size_t)size, 0);
    }
    free(names);
}

int give_to(int folder, const char *name, unsigned uid, unsigned gid)
{
    int error = result_of(fchownat(folder, name, uid, gid, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
    return error == -EPERM || error == -EINVAL ? 0 : error;
}

static int restore_owner(int file, const struct file_state *state)
{
    return state->was_seen ? give_to(file, "", state->uid, state->gid) : 0;
}

int write_whole(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, (const char *)bytes + done, size - done);
        if (written < 0)
            return -errno;
        done += (size_t)written;
    }
    return 0;
}

static int restore_time(int folder, const struct file_state *state)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                {.tv_sec = (time_t)state->seconds, .tv_nsec = state->nanoseconds}};
    return state->seconds ? result_of(utimensat(folder, draft, times, AT_SYMLINK_NOFOLLOW)) : 0;
}

static int draft_file(struct arena *arena, int folder, const char *name, const struct file_state *state)
{
    CLOSED_AT_END int file = open_at(folder, draft, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return file;
    int error = write_whole(file, state->content.data, state->content.size);
    CLOSED_AT_END int old = open_at(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    copy_attributes(arena, old, file);
    error = error ? error : restore_owner(file, state);
    error = error ? error : result_of(fchmod(file, state->mode));
    return error ? error : result_of(fsync(file));
}

static int draft_link(int folder, const struct file_state *state)
{
    if (symlinkat(state_text(state), folder, draft) != 0)
        return -errno;
    struct stat status;
    CLOSED_AT_END int link = state->was_seen ? open_at(folder, draft, O_PATH | O_NOFOLLOW) : -1;
    bool is_ours = link >= 0 && fstat(link, &status) == 0 && S_ISLNK(status.st_mode) && status.st_nlink == 1;
    return is_ours ? restore_owner(link, state) : 0;
}

static int remove_draft(int folder)
{
    struct stat status;
    return fstatat(folder, draft, &status, AT_SYMLINK_NOFOLLOW) == 0 ? result_of(unlinkat(folder, draft, 0)) : 0;
}

static int replace(struct arena *arena, int folder, const char *name, const struct file_state *state)
{
    int error = remove_draft(folder);
    if (!error)
        error = state->kind == STATE_FILE ? draft_file(arena, folder, name, state) : draft_link(folder, state);
    error = error ? error : restore_time(folder, state);
    error = error ? error : result_of(renameat(folder, draft, folder, name));
    if (error)
        (void)remove_draft(folder);
    return error;
}

int remove_name(int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? 0 : -errno;
    return result_of(unlinkat(folder, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0));
}

/* Folders that root creates must be usable by everyone, even under a strict umask. */
static int make_folder(int folder, const char *name, unsigned mode)
{
    mode_t mask = umask(0);
    int error = result_of(mkdirat(folder, name, mode));
    umask(mask);
    return error;
}

/* The change is already made, and not every file system can sync, so a failure is ignored. */
static int settled(int folder, int error)
{
    CLOSED_AT_END int readable = error ? -1 : open_at(folder, ".", O_RDONLY | O_DIRECTORY);
    if (readable >= 0)
        (void)fsync(readable);
    return error;
}

int host_put_state(struct arena *arena, const char *path, const struct file_state *state)
{
    const char *name = path_name(path);
    CLOSED_AT_END int folder = open_folder_of(arena, path);
    if (folder < 0)
        return folder;
    if (state->kind == STATE_NOTHING)
        return settled(folder, remove_name(folder, name));
    return settled(folder, state->kind == STATE_FOLDER ? make_folder(folder, name, state->mode)
                                                       : replace(arena, folder, name, state));
}

int host_clear_leftover(struct arena *arena, const char *path)
{
    CLOSED_AT_END int folder = open_folder_of(arena, path);
    return folder < 0 ? 0 : remove_draft(folder);
}

int host_rename(struct arena *arena, const char *path, const char *new_name)
{
    CLOSED_AT_END int folder = open_folder_of(arena, path);
    return folder < 0 ? folder : settled(folder, result_of(renameat(folder, path_name(path), folder, new_name)));
}

int host_make_folders(struct arena *arena, const char *path, unsigned mode)
{
    if (access(path, F_OK) == 0)
        return 0;
    int error = str_eq(path, "/") ? 0 : host_make_folders(arena, path_folder(arena, path), mode);
    error = error ? error : make_folder(AT_FDCWD, path, mode);
    return error == -EEXIST ? 0 : error;
}

/* Not flock: on some network file systems it locks only within one host. */
int host_lock(const char *path, bool waits)
{
    int lock = open_at(AT_FDCWD, path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (lock < 0 || fcntl(lock, waits ? F_SETLKW : F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return lock;
    int error = errno == EACCES ? EAGAIN : errno;
    close(lock);
    return -error;
}

void host_unlock(int lock)
{
    close_descriptor(&lock);
}
