/* The .exe that an installer writes on Windows for a console script, such as pip.exe. */
#pragma once

#include "host/file.h"

struct script_launcher {
    const char *python;
    struct bytes script;
};

/* Null if the file is none. */
const struct script_launcher *script_launcher_read(struct host *host, const char *path);
