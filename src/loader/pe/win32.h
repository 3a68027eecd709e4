/* The calls by which a Windows program steers its loader. In a Linux process they do nothing. */
#pragma once

#include "loader/process.h"

/* The flags of LoadLibraryExW. */
enum {
    DLL_DONT_RESOLVE = 0x1,
    DLL_AS_DATA = 0x62,
    DLL_ALTERED_SEARCH_PATH = 0x8,
    DLL_SEARCH_LOAD_DIR = 0x100,
    DLL_SEARCH_APPLICATION_DIR = 0x200,
    DLL_SEARCH_USER_DIRS = 0x400,
    DLL_SEARCH_SYSTEM32 = 0x800,
    DLL_SEARCH_DEFAULT_DIRS = 0x1000,
    DLL_SEARCH_ANY = 0x1f00,
};

enum {
    WIN32_ACCESS_DENIED = 5,
    WIN32_INVALID_PARAMETER = 87,
    WIN32_MOD_NOT_FOUND = 126,
    WIN32_PROC_NOT_FOUND = 127,
    WIN32_BAD_EXE_FORMAT = 193,
    WIN32_DLL_INIT_FAILED = 1114,
};

/* Of the last process_dlopen, even if what it loaded in part has stayed. Zero if it would succeed. */
int process_last_error(const struct process *process);
/* False unless the folder is absolute and exists. */
bool process_add_dll_directory(struct process *process, const char *folder);
void process_remove_dll_directory(struct process *process, const char *folder);
/* Null restores the usual search. An empty name only takes the current folder out of it. */
void process_set_dll_directory(struct process *process, const char *folder);
void process_set_default_dll_directories(struct process *process, unsigned flags);
/* A null value unsets it. PATH and KMP_DUPLICATE_LIB_OK matter here. */
void process_setenv(struct process *process, const char *name, const char *value);
const char *process_getenv(const struct process *process, const char *name);
/* The loaded module of this name, or null. */
const struct object *process_module_handle(struct process *process, const char *name);

/* A copy of a DLL in an added folder, where the search took the one from an added folder. It may be that very file. */
struct dll_rival {
    const char *folder;
    const char *path;
    const char *taken;
};

typedef LIST(struct dll_rival) dll_rival_list;

dll_rival_list process_dll_rivals(const struct process *process);

/* Whether the DLL can be loaded into the process that has made this load. */
bool pe_suits_load(const struct pe *pe, const struct load *load);
