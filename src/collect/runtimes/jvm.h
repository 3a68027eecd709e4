/* The JVMs that are installed, and the one that JPype would start. */
#pragma once

#include "facts/facts.h"
#include "loader/image.h"

/* Null if it finds none. `load` is that of its Python. */
const char *jvm_of_jpype(struct catalog *catalog, struct host *host, const struct load *load);
struct jvms *jvms_collect(struct catalog *catalog, struct host *host, const struct target *target, bool by_jpype);

/* jvm_windows.c. `in_home` is the JVM below JAVA_HOME, or null. */
const char *jvm_of_jpype_on_windows(struct catalog *catalog, struct host *host, const struct load *load,
                                    const char *in_home);
/* Folders that may be the home of a Java. */
string_list java_homes_on_windows(struct host *host, const struct python *python);
