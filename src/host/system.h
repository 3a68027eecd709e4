/* Private to host/: the calls to the system that its portable files need. posix/ and win32/ define them.
 * An outer path is one that the system understands, as host_outer_path gives it. */
#pragma once

#include "base/buffer.h"
#include "host/shared.h"
#include "host/terminal.h"

enum { MOST_TEXT = 16 << 20 };
enum { MOUNT_NOEXEC = 1, MOUNT_NOSUID = 2 };
enum entry_kind { ENTRY_FOLDER, ENTRY_OTHER, ENTRY_UNKNOWN };

typedef void take_entry(void *context, const char *name, enum entry_kind kind);

/* On Windows the folder is real, but the last part is as it was typed: the node's path has it as the disk spells it. */
struct node *system_read_node(struct host *host, const char *real_path);
/* These three return zero or a positive errno. */
int system_access(const char *outer_path, int access_mode);
int system_link_owner(const char *outer_path, user_id *owner);
int system_list(struct host *host, const char *real_path, take_entry *take, void *context);

/* Opens a file to read, without following a link or blocking. Returns a descriptor, or -1 and sets errno. */
int system_open(const char *outer_path);
void system_close(int descriptor);
/* On Windows, the size that a node has from a listing may be out of date. */
uint64_t system_size_now(int descriptor, uint64_t size_seen);
/* Returns the number of bytes read, which is zero after an error. */
size_t system_read_at(int descriptor, void *block, size_t size, uint64_t offset);
/* Appends the rest of the file. Returns zero or a negative errno: -EFBIG past MOST_TEXT. */
int system_read_to_end(int descriptor, struct buffer *out);
/* The MOUNT_ bits of the mount that holds the file. */
unsigned system_mount_flags(int descriptor);

/* These take a path of our own, follow links, and return a negative errno if they fail. A null input is the standard
 * one. */
int system_open_input(const char *path);
int system_open_output(const char *path, bool appends);
ptrdiff_t system_read(int descriptor, void *block, size_t size);
int system_write_and_close(int descriptor, const char *text);

struct file_identity {
    bool exists;
    bool is_regular;
    uint64_t device;
    uint64_t inode;
    uint64_t size; /* of a regular file */
};

struct file_identity system_identify(const char *path);
struct file_identity system_identify_stream(enum standard_stream stream);
bool system_real_name_ends(const char *path, const char *suffix);
/* One file at a time. Asking ends the watch. */
void system_watch_opens(const char *path);
bool system_may_have_been_opened(void);

/* Returns no bytes if the file cannot be mapped. */
struct bytes system_map(struct host *host, int descriptor, uint64_t offset, uint64_t size);
/* Its bytes stay valid, but no longer count as our memory. */
void system_release(struct bytes mapping);
void system_unmap(struct bytes mapping);
/* Passes what host_take_news_of_shrinking told another thread on to this one. */
void system_note_shrinking(void);

/* One lock for the whole process. */
void system_lock(void);
void system_unlock(void);
