/* What `match` says, as rows that a terminal and the web page each lay out in their own way. */
#pragma once

#include "base/buffer.h"
#include "base/os.h"

/* All but the first may be null. The texts are safe for a terminal. */
struct release_line {
    const char *release;
    const char *build; /* "CUDA 12.4, cuDNN 9" */
    const char *command;
    const char *remark;
};

/* One with no lines is a sentence. */
struct release_group {
    const char *heading;
    int width; /* of the first column, in a terminal */
    LIST(const struct release_line *) lines;
};

struct release_table {
    const char *title;
    enum shell_dialect shell; /* of the commands */
    LIST(const struct release_group *) groups;
};

struct release_group *release_table_add(struct arena *arena, struct release_table *releases, const char *heading,
                                        int width);
/* The sentence for a release that the user named and the tables lack. */
void release_table_add_unlisted(struct arena *arena, struct release_table *releases, const char *asked);
void release_table_text(const struct release_table *releases, struct buffer *out);
