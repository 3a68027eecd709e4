/* The file of --env-file: a dotenv file, lines for a shell, or what `env`, `env -0` or `export -p` prints. */
#pragma once

#include "base/bytes.h"
#include "host/host.h"

struct env_file {
    string_list assignments; /* NAME=value */
    struct map lines;        /* name -> size_t: where a variable that affects loading is last set */
    const char *problem;     /* set if the file is none of these, or if it leaves such a variable in doubt */
};

/* Its lines may refer to the host's variables, and read the host's files with `source`. Nothing is run. */
struct env_file env_file_read(struct host *host, const char *path, struct bytes contents);
/* The assignments alone, from what cmd's `set` prints or from a dotenv file. */
struct env_file env_file_read_windows(struct arena *arena, struct bytes contents);
