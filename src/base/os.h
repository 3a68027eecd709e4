/* What differs between operating systems in the names of things. It is chosen at run time, since Linux can inspect a
 * Windows drive, and a snapshot or a log may come from anywhere. */
#pragma once

#include "base/str.h"

/* WSL and containers are Linux, whatever their host is. */
enum os { OS_UNKNOWN, OS_LINUX, OS_WINDOWS, OS_MACOS };

enum shell_dialect { SHELL_POSIX, SHELL_CMD, SHELL_POWERSHELL };

struct os_descriptor {
    enum os id;
    const char *name;
    const char *list_separator;   /* between the folders of PATH */
    const char *library_variable; /* the list of folders that the loader searches */
    const char *jvm_library;
    const char *home_variable;
    const char *program_suffix;
    const char *base_library; /* that every program has */
    const char *cuda_driver;  /* the library of NVIDIA's driver that CUDA opens */
    bool ignores_case;        /* in the names of files and variables */
};

/* Linux's, unless it is Windows. */
const struct os_descriptor *os_descriptor(enum os os);

/* Whether two names of files or variables mean the same there. */
bool os_same_name(const struct os_descriptor *os, const char *name, const char *other);
/* The folders of a list such as PATH. Windows drops quotes and empty entries. On Linux an empty one stays, and means
 * the current folder. Null gives an empty list. */
string_list os_split_list(struct arena *arena, const struct os_descriptor *os, const char *text);
const char *os_join_list(struct arena *arena, const struct os_descriptor *os, const string_list *folders);
