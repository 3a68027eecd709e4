/* Finds the snapshots in a file, or in what a launcher printed for many nodes, among whatever else it printed. */
#pragma once

#include "base/str.h"

struct snapshot_input {
    const char *label;   /* the launcher's: a rank's number or a host's name; or null */
    const char *text;    /* starts with the snapshot; null if none came whole */
    const char *problem; /* why not, as in "sent nothing" */
    bool may_be_mixed;   /* it lacks chunks, which a launcher's labels might have saved */
};

typedef LIST(struct snapshot_input *) snapshot_input_list;

snapshot_input_list stream_split(struct arena *arena, const char *stream);
