#include "host/file.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "host/output.h"
#include "host/system.h"

#include <errno.h>
#include <stdio.h>

enum { LEAST_READ = 128, MOST_READ_FOR_MAP = 16 << 10, MOST_USUAL_TEXT = 64 << 10, MOST_MAPPED_WHOLE = 8 << 20 };

static void close_open_file(struct host_shared *shared)
{
    if (shared->descriptor >= 0)
        system_close(shared->descriptor);
    shared->descriptor = -1;
    shared->open_file = NULL;
}

static int descriptor_of(struct host_file *file)
{
    struct host_shared *shared = file->host->shared;
    if (shared->open_file != file) {
        close_open_file(shared);
        shared->descriptor = system_open(host_outer_path(file->host, file->real_path));
        shared->open_file = file;
    }
    return shared->descriptor;
}

static struct bytes read_range(struct byte_source *source, uint64_t offset, uint64_t size)
{
    struct host_file *file = (struct host_file *)source;
    if (offset >= source->size)
        return (struct bytes){0};
    uint64_t room = source->size - offset;
    size = size < room ? size : room;
    if (offset < file->window_offset || !bytes_hold(file->window, offset - file->window_offset, size)) {
        uint64_t wanted = size > LEAST_READ ? size : LEAST_READ;
        uint8_t *block = arena_alloc(file->host->arena, wanted);
        file->window =
            (struct bytes){.data = block, .size = system_read_at(descriptor_of(file), block, wanted, offset)};
        file->window_offset = offset;
    }
    return bytes_slice(file->window, offset - file->window_offset, size);
}

static struct bytes peek_range(struct byte_source *source, uint64_t offset, uint8_t *block, size_t size)
{
    return (struct bytes){.data = block,
                          .size = system_read_at(descriptor_of((struct host_file *)source), block, size, offset)};
}

static struct bytes map_pages(struct host_file *file, uint64_t offset, uint64_t size)
{
    struct bytes bytes = system_map(file->host, descriptor_of(file), offset, size);
    /* Some file systems cannot map files. Reading instead also detects a lack of memory. */
    return bytes.data ? bytes : read_range(&file->source, offset, size);
}

/* A few pages are quicker read than mapped. One mapping serves a small file. Large ones are mapped in parts, since
 * clusters limit the address space. */
static struct bytes map_range(struct byte_source *source, uint64_t offset, uint64_t size)
{
    struct host_file *file = (struct host_file *)source;
    if (offset >= source->size || !size)
        return (struct bytes){0};
    size = size < source->size - offset ? size : source->size - offset;
    if (offset < file->mapping_offset || !bytes_hold(file->mapping, offset - file->mapping_offset, size)) {
        if (size <= MOST_READ_FOR_MAP)
            return read_range(source, offset, size);
        bool in_part = source->size > MOST_MAPPED_WHOLE;
        file->mapping_offset = in_part ? offset : 0;
        file->mapping = map_pages(file, file->mapping_offset, in_part ? size : source->size);
    }
    return bytes_slice(file->mapping, offset - file->mapping_offset, size);
}

static struct host_file *open_regular(struct host *host, struct found found, int *error)
{
    *error = found.error;
    if (!found.node)
        return NULL;
    if (!node_is_file(found.node)) {
        *error = node_is_folder(found.node) ? EISDIR : ENXIO;
        return NULL;
    }
    output_note_read(found.node->device, found.node->inode);
    struct host_file *file =
        NEW(host->arena, struct host_file,
            .source = {.size = found.node->size, .read = read_range, .map = map_range, .peek = peek_range},
            .host = host, .real_path = found.real_path);
    *error = descriptor_of(file) < 0 ? errno : 0;
    if (*error)
        return NULL;
    file->source.size = system_size_now(descriptor_of(file), file->source.size);
    return file;
}

static unsigned mount_flags(struct host_file *file, uint64_t mount)
{
    struct host_shared *shared = file->host->shared;
    if (!mount || mount != shared->last_mount)
        shared->last_mount_flags = system_mount_flags(descriptor_of(file));
    shared->last_mount = mount;
    return shared->last_mount_flags;
}

struct host_file *host_open_found(struct host *host, struct found found, int *error)
{
    struct host_file *file = open_regular(host, found, error);
    if (file && !host->root) {
        unsigned flags = mount_flags(file, found.node->mount);
        file->on_noexec_mount = flags & MOUNT_NOEXEC;
        file->on_nosuid_mount = flags & MOUNT_NOSUID;
    }
    return file;
}

struct host_file *host_open_file(struct host *host, const char *path, int *error)
{
    return host_open_found(host, host_find(host, path), error);
}

struct bytes host_map(struct host *host, const char *path)
{
    int error = 0;
    struct host_file *file = open_regular(host, host_find(host, path), &error);
    return file ? map_range(&file->source, 0, UINT64_MAX) : (struct bytes){0};
}

static struct large_text largest_text;

const struct large_text *host_largest_text(void)
{
    return &largest_text;
}

static bool admit_text(const struct host_file *file)
{
    uint64_t size = file->source.size;
    if (size <= MOST_USUAL_TEXT)
        return true;
    const char *path = escape_for_terminal(file->host->arena, file->real_path);
    system_lock();
    if (size > largest_text.size) {
        largest_text = (struct large_text){.size = size, .was_left_out = size > MOST_TEXT};
        (void)snprintf(largest_text.path, sizeof largest_text.path, "%s", path);
    }
    system_unlock();
    return size <= MOST_TEXT;
}

struct bytes host_read_bytes(struct host *host, const char *path)
{
    int error = 0;
    struct host_file *file = open_regular(host, host_find(host, path), &error);
    if (!file || !admit_text(file))
        return (struct bytes){0};
    struct buffer out = buffer_with_room(host->arena, file->source.size);
    bool whole = system_read_to_end(descriptor_of(file), &out) == 0;
    return whole ? (struct bytes){.data = (const uint8_t *)out.text, .size = out.length} : (struct bytes){0};
}

const char *host_read_text(struct host *host, const char *path)
{
    return (const char *)host_read_bytes(host, path).data;
}

void host_release_pages(struct host *host)
{
    enum { WORTH_RELEASING = 32 << 20 };
    if (host->shared->newly_mapped < WORTH_RELEASING)
        return;
    host->shared->newly_mapped = 0;
    EACH (mapping, &host->shared->mappings)
        system_release(*mapping);
}

void host_close_files(struct host *host)
{
    close_open_file(host->shared);
    EACH (mapping, &host->shared->mappings)
        system_unmap(*mapping);
    list_truncate(&host->shared->mappings, 0);
}
