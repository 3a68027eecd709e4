/* Keeping a Python environment's old files while an installer changes it, and putting them back.
 *
 * Nobody knows in advance which files an installer will touch, so each gets a second name, a number, in a folder inside
 * the environment. That is on the same file system, and costs no room. Installers replace a package's files and never
 * write into them, so the second name keeps the old content. Records, settings and scripts are another matter, and
 * are copied.
 *
 * The folder's state says how far the repair came:
 *
 *     no list      nothing has been changed, or all has been put back
 *     `before`     lists every file. An installer may have run, and what differs from the list is its work
 *     `changed`    lists what the installer changed, and only those files are kept
 *
 * Putting files back takes removals and renames, and no new list, so it works on a full disk.
 * Calls give null, or what went wrong. */
#pragma once

#include "base/map.h"
#include "facts/finding.h"
#include "facts/install_record.h"
#include "formats/kept_list.h"

/* Names the folder and what is left out. Nothing is written, so that the journal can come first. */
struct install_record *kept_plan(struct arena *arena, const char *prefix, unsigned repair);
const char *kept_make(struct arena *arena, const struct install_record *install);
/* The file whose time says when an installer was last known to run. */
const char *kept_heartbeat(struct arena *arena, const struct install_record *install);
/* Finds what the installers changed, and fills in the rest of the install. */
const char *kept_compare(struct arena *arena, struct install_record *install, kept_list *changes);
/* Lists those changes, and discards all other files. */
const char *kept_settle(struct arena *arena, const struct install_record *install, const kept_list *changes);
/* Removes the folder. */
const char *kept_discard(struct arena *arena, const struct install_record *install);

/* Deletes the files that could only be moved aside, since Windows had them loaded. Gives their folder if some stay. */
const char *kept_sweep(struct arena *arena, const struct install_record *install);
/* As strerror, for a negative errno. */
const char *words_for_file_error(const char *path, int error);

struct restoring {
    struct arena *arena;
    struct install_record *install; /* its packages are found anew if the repair was cut short */
    bool is_unfinished;             /* the repair, or an earlier undo */
    struct map spared;              /* absolute paths that the journal's other changes handle */
    const char *way_out;            /* ends a refusal */
    evidence_list *notes;
};

/* Why the files cannot be put back, or null. */
const char *kept_check(const struct restoring *restoring);
const char *kept_restore(const struct restoring *restoring);

/* Shared by kept.c, kept_in_use.c and restore.c. */
#define CONDA_HISTORY "conda-meta/history"

struct tree {
    string_list paths;   /* below the prefix */
    struct map statuses; /* path -> struct file_status */
};

const char *kept_read_tree(struct arena *arena, const struct install_record *install, struct tree *tree);
const struct file_status *tree_status(const struct tree *tree, const char *path);
/* `name` is "before" or "changed". Sets the time of the list, or leaves it zero if there is none. */
const char *kept_read_list(struct arena *arena, const struct install_record *install, const char *name,
                           kept_list *files, long long *written);
const char *kept_path(struct arena *arena, const struct install_record *install, const struct kept_file *file);
/* Whether what is at the path now is what was there before the repair. */
bool kept_is_in_place(struct arena *arena, const struct install_record *install, const struct kept_file *file,
                      const struct file_status *now);
kept_list kept_differences(struct arena *arena, const struct install_record *install, const kept_list *before,
                           const struct tree *tree);
/* Docker's layers and tar keep only whole seconds. */
bool status_looks_same(const struct file_status *recorded, const struct file_status *now);
bool error_may_mean_in_use(const char *path, int error);
/* As host_remove, but a file that is in use is moved aside. */
int kept_remove(struct arena *arena, const struct install_record *install, const char *path);
const char *kept_failure(struct arena *arena, const char *verb, const char *path, int error);
