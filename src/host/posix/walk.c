#include "host/walk.h"

#include "base/path.h"
#include "host/shared.h"
#include "host/windows_walk.h"
#include "host/workers.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ENTRIES_SIZE = 32 << 10, PROC_MAGIC = 0x9fa0, SYSFS_MAGIC = 0x62656572 };

struct folder {
    const char *path;
    dev_t device; /* of its top */
    struct folder *next;
};

struct walker {
    struct arena arena;
    struct host host; /* for its root alone */
    struct walk_result result;
    struct folder *found; /* not yet shared */
};

struct walk {
    const struct walk_plan *plan;
    struct walker *walkers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct folder *waiting;
    size_t busy;
    atomic_size_t files;
};

static void note_failure(struct walker *walker, const char *path, int error)
{
    if (error != ENOENT && error != ENOTDIR && error != ELOOP) /* it has gone, or something else has taken its place */
        list_add(&walker->arena, &walker->result.failures,
                 NEW(&walker->arena, struct walk_failure, .path = path, .error = error));
}

static bool may_be_run(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

/* A program that cannot be opened is listed, so that the caller can report it. */
static bool passes(int folder, const char *name, enum walk_test test)
{
    if (test == WALK_ALWAYS || (test == WALK_IF_EXECUTABLE_ELF && !may_be_run(folder, name)))
        return test == WALK_ALWAYS;
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return may_be_run(folder, name);
    char magic[SELFMAG];
    bool is_elf = pread(file, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(file);
    return is_elf;
}

static unsigned type_of(int folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN || fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return entry->d_type;
    return IFTODT(status.st_mode);
}

/* Checks the folder before opening it, because opening would trigger an automount. */
static void add_folder(struct walk *walk, struct walker *walker, const struct folder *parent, int descriptor,
                       const char *name)
{
    struct arena *arena = &walker->arena;
    const char *path = path_join(arena, parent->path, name);
    struct stat status;
    if (str_eq(path, "/proc") || str_eq(path, "/sys"))
        return;
    if (walk->plan->leaves_out(path))
        list_add(arena, &walker->result.left_out, path);
    else if (fstatat(descriptor, name, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) != 0)
        note_failure(walker, path, errno);
    else if (status.st_dev != parent->device)
        list_add(arena, &walker->result.mounts, path);
    else
        walker->found = NEW(arena, struct folder, .path = path, .device = parent->device, .next = walker->found);
}

static void add_entry(struct walk *walk, struct walker *walker, const struct folder *folder, int descriptor,
                      const struct dirent *entry)
{
    struct arena *arena = &walker->arena;
    const char *name = entry->d_name;
    unsigned type = type_of(descriptor, entry);
    if (type == DT_DIR && !str_eq(name, ".") && !str_eq(name, "..")) {
        add_folder(walk, walker, folder, descriptor, name);
    } else if (type == DT_LNK && walk->plan->test_for(name) == WALK_ALWAYS) {
        list_add(arena, &walker->result.links, path_join(arena, folder->path, name));
    } else if (type == DT_REG && passes(descriptor, name, walk->plan->test_for(name))) {
        list_add(arena, &walker->result.files, path_join(arena, folder->path, name));
        walk->files++;
    }
}

/* Without readdir, whose buffer is small in musl and comes from a heap that all threads share. */
static void read_folder(struct walk *walk, struct walker *walker, const struct folder *folder)
{
    /* Through "/.", it fails too where the folder may be listed but not entered. */
    const char *outer = path_join(&walker->arena, host_outer_path(&walker->host, folder->path), ".");
    int descriptor = openat(AT_FDCWD, outer, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent) char entries[ENTRIES_SIZE + sizeof(struct dirent)];
    long size = -1;
    while (descriptor >= 0 && (size = syscall(SYS_getdents64, descriptor, entries, ENTRIES_SIZE)) > 0)
        for (long at = 0; at < size; at += ((const struct dirent *)(entries + at))->d_reclen)
            add_entry(walk, walker, folder, descriptor, (const struct dirent *)(entries + at));
    if (size < 0)
        note_failure(walker, folder->path, errno);
    if (descriptor >= 0)
        close(descriptor);
}

/* Shares what the walker has found, and gives it the next folder. Null when all have been read. */
static struct folder *exchange(struct walk *walk, struct walker *walker, bool was_busy)
{
    pthread_mutex_lock(&walk->lock);
    walk->busy -= was_busy;
    while (walker->found) {
        struct folder *folder = walker->found;
        walker->found = folder->next;
        folder->next = walk->waiting;
        walk->waiting = folder;
    }
    while (!walk->waiting && walk->busy)
        pthread_cond_wait(&walk->changed, &walk->lock);
    struct folder *next = walk->waiting;
    walk->waiting = next ? next->next : NULL;
    walk->busy += next != NULL;
    if (walk->waiting || !next)
        pthread_cond_signal(&walk->changed);
    pthread_mutex_unlock(&walk->lock);
    return next;
}

static void work(void *context, size_t number)
{
    struct walk *walk = context;
    struct walker *walker = &walk->walkers[number];
    for (struct folder *folder = exchange(walk, walker, false); folder; folder = exchange(walk, walker, true)) {
        read_folder(walk, walker, folder);
        if (number == 0)
            walk->plan->progress(walk->plan->context, walk->files);
    }
}

static int compare_failures(const void *a, const void *b)
{
    return strcmp((*(const struct walk_failure *const *)a)->path, (*(const struct walk_failure *const *)b)->path);
}

static struct walk_result gather(struct arena *arena, struct walker *walkers, size_t count)
{
    struct walk_result all = {0};
    for (struct walker *walker = walkers; walker < walkers + count; walker++) {
        list_add_all(arena, &all.files, &walker->result.files);
        list_add_all(arena, &all.links, &walker->result.links);
        list_add_all(arena, &all.left_out, &walker->result.left_out);
        list_add_all(arena, &all.mounts, &walker->result.mounts);
        list_add_all(arena, &all.failures, &walker->result.failures);
        arena_absorb(arena, &walker->arena);
    }
    strings_sort(&all.files);
    strings_sort(&all.links);
    strings_sort(&all.left_out);
    strings_sort(&all.mounts);
    if (all.failures.count)
        qsort((void *)all.failures.items, all.failures.count, sizeof *all.failures.items, compare_failures);
    return all;
}

struct walk_result host_walk(struct host *host, const struct walk_plan *plan)
{
    if (host_is_windows(host))
        return windows_walk(host, plan);
    struct walk walk = {.plan = plan,
                        .walkers = arena_alloc(host->arena, plan->jobs * sizeof *walk.walkers),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    for (struct walker *walker = walk.walkers; walker < walk.walkers + plan->jobs; walker++)
        *walker = (struct walker){.arena = {.exhausted = host->arena->exhausted},
                                  .host = {.arena = &walker->arena, .os = host->os, .root = host->root}};
    EACH (top, &plan->tops) {
        struct stat status = {0};
        stat(host_outer_path(host, top), &status);
        walk.waiting = NEW(host->arena, struct folder, .path = top, .device = status.st_dev, .next = walk.waiting);
    }
    host_run_workers(host->arena, plan->jobs, work, &walk);
    return gather(host->arena, walk.walkers, plan->jobs);
}

bool host_is_kernel_folder(struct host *host, const char *real_path)
{
    struct statfs status;
    return statfs(host_outer_path(host, real_path), &status) == 0 &&
           (status.f_type == PROC_MAGIC || status.f_type == SYSFS_MAGIC);
}
