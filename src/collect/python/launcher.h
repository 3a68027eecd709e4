/* What a console script's .exe runs on Windows. */
#pragma once

#include "host/file.h"

struct script_launcher {
    const char *python;
    struct bytes script;
};

/* Null if the file is none. */
const struct script_launcher *script_launcher_read(struct host *host, const char *path);
