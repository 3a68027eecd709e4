/* The JVMs that are installed, and the one that JPype would start. */
#pragma once

#include "facts/runtimes.h"
#include "loader/image.h"

/* Null if it finds none. */
const char *jvm_of_jpype(struct host *host);
struct jvms *jvms_collect(struct catalog *catalog, struct host *host, bool by_jpype);
